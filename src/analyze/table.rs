//! Lists selected fields of the packets that match a filter, without running checks.

use indexmap::IndexSet;
use serde::Serialize;

use super::tshark::{self, NEXT_VALUE, is_field_character, is_field_name};
use super::{CaptureFile, Error, Pack, Result, Tshark};

const SUMMARY: [(&str, &str); 6] = [
    ("frame.number", "frame"),
    ("frame.time_relative", "time"),
    ("_ws.col.Source", "source"),
    ("_ws.col.Destination", "destination"),
    ("_ws.col.Protocol", "protocol"),
    ("_ws.col.Info", "info"),
];
/// The protocols whose summary can quote a password.
const INDISCREET: [&str; 7] = ["PPP PAP", "FTP", "POP", "IMAP", "SMTP", "TELNET", "Rlogin"];

/// A display filter and fields, as a user gave them.
#[derive(Clone, Debug, Default)]
pub struct Query {
    pub filter: Option<String>,
    /// Empty selects Wireshark's summary columns.
    pub fields: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Table {
    pub columns: Vec<String>,
    /// The occurrences of a field are joined by commas.
    pub rows: Vec<Vec<String>>,
    /// How many more packets match.
    pub more: u64,
    pub notices: Vec<String>,
}

impl Query {
    /// Restricts the filter to the protocols of `packs`. Does nothing if `packs` is empty.
    pub fn within(self, packs: &[&Pack]) -> Self {
        let protocols = packs.iter().map(|pack| pack.filter.as_str()).collect::<Vec<_>>().join(" || ");
        let filter = match self.filter {
            filter if packs.is_empty() => filter,
            Some(filter) => Some(format!("({protocols}) && ({filter})")),
            None => Some(protocols),
        };
        Self { filter, ..self }
    }

    /// Validates the filter and fields by running tshark on an empty capture.
    pub async fn validate(&self, tshark: &Tshark) -> Result<()> {
        let malformed: Vec<_> = self.fields.iter().filter(|name| !is_field_name(name)).cloned().collect();
        if !malformed.is_empty() {
            let help = "give each --field one name, such as ip.src".to_owned();
            return Err(Error::UnknownFields { names: malformed, help: Some(help) });
        }
        match (tshark.read(&CaptureFile::empty()?, &self.arguments(), |_| {}).await, &self.filter) {
            (Err(Error::UnknownFields { names, .. }), _) => {
                let help = tshark.advise(&names.iter().map(String::as_str).collect::<Vec<_>>()).await?;
                Err(Error::UnknownFields { names, help: Some(help) })
            }
            (Err(Error::Failed(reason)), Some(filter)) => {
                let is_blamed = |word: &&str| word.starts_with(char::is_alphabetic) && reason.contains(*word);
                let words: Vec<_> = filter.split(|c| !is_field_character(c)).filter(is_blamed).collect();
                Err(Error::BadFilter { filter: filter.clone(), help: tshark.advise(&words).await?, reason })
            }
            (outcome, _) => outcome.map(drop),
        }
    }

    /// Returns the first `limit` matching packets. The query must have passed [`Self::validate`].
    pub async fn table(&self, tshark: &Tshark, file: &CaptureFile, limit: usize) -> Result<Table> {
        let columns = self.columns().into_iter().map(|(_, heading)| heading.to_owned()).collect();
        let mut table = Table { columns, rows: Vec::new(), more: 0, notices: Vec::new() };
        let add = |line: &str| if table.rows.len() < limit { table.rows.push(self.row(line)) } else { table.more += 1 };
        if tshark.read(file, &self.arguments(), add).await? {
            table.notices.push("the last packet is cut short, and was left out".to_owned());
        }
        if table.rows.is_empty() && table.more == 0 {
            let mut first_packet = tshark::printing(["frame.number"], None);
            first_packet.extend(["-c", "1"].map(str::to_owned));
            let mut error = Error::Empty;
            tshark
                .read(file, &first_packet, |_| error = Error::NoMatch(self.filter.clone().unwrap_or_default()))
                .await?;
            return Err(error);
        }
        Ok(table)
    }

    pub(super) fn arguments(&self) -> Vec<String> {
        tshark::printing(self.columns().into_iter().map(|(field, _)| field), self.filter.as_deref())
    }

    pub(super) fn row(&self, line: &str) -> Vec<String> {
        let mut cells: Vec<_> = line.split('\t').map(|cell| cell.replace(NEXT_VALUE, ",")).collect();
        if let ([], [.., protocol, info]) = (&self.fields[..], &mut cells[..])
            && INDISCREET.contains(&protocol.as_str())
        {
            "(hidden)".clone_into(info);
        }
        cells
    }

    /// Each field once, with its heading.
    fn columns(&self) -> IndexSet<(&str, &str)> {
        match &self.fields[..] {
            [] => SUMMARY.into(),
            fields => fields.iter().map(|field| (field.as_str(), field.as_str())).collect(),
        }
    }
}
