//! The file of the students' passwords.

use std::path::{Path, PathBuf};
use std::{fs, io};

use indexmap::IndexMap;
use miette::Diagnostic;
use secrecy::{ExposeSecret, SecretString};
use tempfile::NamedTempFile;
use uuid::Uuid;

use crate::apply::acquire_file_lock;
use crate::model::spreadsheet;

const HEADER: [&str; 5] = ["id", "user", "password", "project", "url"];

#[derive(Debug, thiserror::Error, Diagnostic)]
pub enum LoginsError {
    #[error("cannot use the logins file {}", .0.display())]
    Io(PathBuf, #[source] io::Error),

    #[error("{} is not a logins file as labctl writes it, so it is left as it is", .0.display())]
    #[diagnostic(help("name a new file, or one with the columns id,user,password,project,url, separated by commas"))]
    Foreign(PathBuf),
}

/// Identifies a login: server URL, user name and project name.
type Key = (String, String, String);

/// The rows of a logins file. It may serve several labs and servers, and no row is ever taken out.
pub struct Logins {
    path: PathBuf,
    /// The student's id for each login.
    rows: IndexMap<Key, String>,
    /// By server and user, as one account may serve several labs.
    passwords: IndexMap<(String, String), SecretString>,
    changed: bool,
}

impl Logins {
    /// Locks the logins file, as each run rewrites all of it. Dropping the result releases the lock.
    pub async fn turn(path: &Path) -> Result<fs::File, LoginsError> {
        acquire_file_lock(&path.with_added_extension("lock"))
            .await
            .map_err(|error| LoginsError::Io(path.to_owned(), error))
    }

    /// A file that does not exist yet has no rows.
    pub fn read(path: &Path) -> Result<Self, LoginsError> {
        let mut logins =
            Self { path: path.to_owned(), rows: IndexMap::new(), passwords: IndexMap::new(), changed: false };
        let bytes = match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            read => read.map_err(|error| LoginsError::Io(path.to_owned(), error))?,
        };
        let foreign = || LoginsError::Foreign(path.to_owned());
        let mut reader = csv::Reader::from_reader(&bytes[..]);
        if !reader.headers().is_ok_and(|header| header.is_empty() || header.iter().eq(HEADER)) {
            return Err(foreign());
        }
        for row in reader.deserialize() {
            let [id, user, password, project, url]: [String; 5] = row.map_err(|_| foreign())?;
            if !password.is_empty() {
                logins.passwords.insert((url.clone(), user.clone()), password.into());
            }
            logins.rows.insert((url, user, project), id);
        }
        Ok(logins)
    }

    /// Adds a row, unless the file has it.
    pub fn list(&mut self, url: &str, id: &str, user: &str, project: &str) {
        let key = (url.to_owned(), user.to_owned(), spreadsheet::cell(project));
        self.changed |= self.rows.insert(key, id.to_owned()).is_none();
    }

    pub fn password(&self, url: &str, user: &str) -> Option<&SecretString> {
        self.passwords.get(&(url.to_owned(), user.to_owned()))
    }

    /// Generates a new password for all rows of `user`. A previous student with the same id may know the old one.
    pub fn generate_password(&mut self, url: &str, user: &str) {
        self.passwords.insert((url.to_owned(), user.to_owned()), new_password());
        self.changed = true;
    }

    /// Removes a password that was never set on the server.
    pub fn forget_password(&mut self, url: &str, user: &str) {
        self.changed |= self.passwords.swap_remove(&(url.to_owned(), user.to_owned())).is_some();
    }

    /// Replaces the file atomically. Only its owner can read the new file.
    pub fn save(&mut self) -> Result<(), LoginsError> {
        if self.changed {
            self.replace().map_err(|error| LoginsError::Io(self.path.clone(), error))?;
        }
        self.changed = false;
        Ok(())
    }

    fn replace(&self) -> io::Result<()> {
        // A temporary file has mode 0600, and a rename works only within one file system.
        let draft = NamedTempFile::new_in(self.path.with_file_name("."))?;
        let mut writer = csv::Writer::from_writer(draft.as_file());
        writer.write_record(HEADER)?;
        for ((url, user, project), id) in &self.rows {
            let password = self.password(url, user).map_or("", ExposeSecret::expose_secret);
            writer.write_record([id, user, password, project, url])?;
        }
        writer.flush()?;
        drop(writer);
        draft.as_file().sync_all()?;
        draft.persist(&self.path)?;
        Ok(())
    }
}

/// 70 random bits, in characters that are not mistaken for each other, after a letter so that it stays text in a
/// spreadsheet.
fn new_password() -> SecretString {
    const ALPHABET: &[u8; 32] = b"abcdefghijkmnpqrstuvwxyz23456789";
    // The bytes 6 and 8 of a UUID are not wholly random.
    let random = Uuid::new_v4().into_bytes().into_iter().enumerate().filter(|(at, _)| ![6, 8].contains(at));
    let tail = random.map(|(_, byte)| char::from(ALPHABET[usize::from(byte % 32)]));
    std::iter::once('p').chain(tail).collect::<String>().into()
}

#[cfg(test)]
mod tests {
    use std::assert_matches;

    use super::*;

    #[test]
    fn an_account_has_one_password_in_all_its_rows() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("logins.csv");
        fs::write(&path, "\u{feff}id,user,password,project,url\r\ns01,s01,old,a-s01,u\r\ns01,s01,kept,a-s01,v\r\n")
            .unwrap();
        let mut logins = Logins::read(&path).unwrap();
        logins.list("u", "s01", "s01", "=b-s01");
        logins.generate_password("u", "s01");
        logins.save().unwrap();
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(&path).unwrap()) & 0o777, 0o600);
        assert_eq!(fs::read_dir(&directory).unwrap().count(), 1);
        let new = logins.password("u", "s01").unwrap().expose_secret();
        assert_eq!(new.len(), 15);
        assert_eq!(
            fs::read_to_string(&path).unwrap(),
            format!(
                "id,user,password,project,url\ns01,s01,{new},a-s01,u\ns01,s01,kept,a-s01,v\ns01,s01,{new},'=b-s01,u\n"
            )
        );
    }

    #[test]
    fn another_file_is_not_taken_for_one() {
        let file = NamedTempFile::new().unwrap();
        fs::write(&file, "id,n\ns01,1\n").unwrap();
        assert_matches!(Logins::read(file.path()).err(), Some(LoginsError::Foreign(_)));
    }
}
