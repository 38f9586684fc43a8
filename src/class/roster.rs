//! The roster, as spreadsheets and course systems save it.

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use miette::Diagnostic;

use crate::lab::Student;
use crate::model::{did_you_mean, text};

const SEPARATORS: [u8; 3] = *b",;\t";
const LONGEST_ID: usize = 64;
/// Labels of the summary rows that spreadsheets add below a table.
const SUMS: [&str; 6] = ["total", "totals", "subtotal", "sum", "count", "average"];

#[derive(Debug, thiserror::Error, Diagnostic)]
pub enum RosterError {
    #[error("cannot read the roster {}", .0.display())]
    Unreadable(PathBuf, #[source] io::Error),

    #[error("{place}: {message}")]
    Invalid {
        place: String,
        message: String,
        #[help]
        help: String,
    },

    #[error("the roster has no student `{id}`")]
    NoStudent {
        id: String,
        #[help]
        help: Option<String>,
    },
}

/// At least one student, in the order of the file. No two share an id or a number.
#[derive(Clone, Debug)]
pub struct Roster {
    students: Vec<Student>,
    /// Each student's index in `students`, by lowercase id.
    places: HashMap<String, usize>,
}

struct Row {
    /// Counts from 1.
    line: usize,
    cells: Vec<String>,
}

/// A parse error, with its line number if it has one.
#[derive(Debug)]
struct Mistake {
    line: Option<usize>,
    message: String,
    help: &'static str,
}

fn mistake<T>(line: impl Into<Option<usize>>, message: impl Into<String>, help: &'static str) -> Result<T, Mistake> {
    Err(Mistake { line: line.into(), message: message.into(), help })
}

impl Roster {
    pub fn read(path: &Path) -> Result<Self, RosterError> {
        let bytes = fs::read(path).map_err(|error| RosterError::Unreadable(path.to_owned(), error))?;
        Self::parse(&bytes).map_err(|Mistake { line, message, help }| {
            let row = line.map(|line| format!(", row {line}")).unwrap_or_default();
            RosterError::Invalid { place: format!("{}{row}", path.display()), message, help: help.to_owned() }
        })
    }

    pub fn students(&self) -> &[Student] {
        &self.students
    }

    /// Finds a student by id, in any letter case.
    pub fn student(&self, id: &str) -> Result<&Student, RosterError> {
        self.places.get(&id.to_lowercase()).map(|place| &self.students[*place]).ok_or_else(|| {
            let help = did_you_mean(id, self.students.iter().map(|student| student.id.as_str()));
            RosterError::NoStudent { id: id.to_owned(), help }
        })
    }

    /// Whether a student has exactly this id.
    pub fn has(&self, id: &str) -> bool {
        self.places.get(&id.to_lowercase()).is_some_and(|place| self.students[*place].id == id)
    }

    /// A row for a student who has left. The lab file needs one to load, though removing a copy uses only the id.
    pub fn make_placeholder(&self, id: &str) -> Student {
        Student { id: id.to_owned(), ..self.students[0].clone() }
    }

    fn parse(bytes: &[u8]) -> Result<Self, Mistake> {
        let Some(text) = text::decode(bytes).filter(|text| !text.contains('\0')) else {
            return mistake(None, "this is not UTF-8 text", "save the roster as \"CSV UTF-8\"");
        };
        let (columns, rows) = table(&text)?;
        let (mut students, mut places, mut numbers) = (Vec::new(), HashMap::new(), HashMap::new());
        for row in &rows {
            let student = student(&columns, row)?;
            if let Some(first) = places.insert(student.id.to_lowercase(), students.len()) {
                let message = format!("the id `{}` is in row {} too", student.id, rows[first].line);
                return mistake(row.line, message, "each student has one row; letter case does not tell ids apart");
            }
            if let Some(first) = numbers.insert(student.n, row.line) {
                let message = format!("the number {} is in row {first} too", student.n);
                return mistake(row.line, message, "give each student a number of their own");
            }
            students.push(student);
        }
        if students.is_empty() {
            return mistake(None, "there is no student below the header", "add a row for each, as in `s01,1`");
        }
        Ok(Self { students, places })
    }
}

/// Returns the column names and the student rows. The header is the first row with the columns `id` and `n`, and its
/// separator is used for all rows.
fn table(text: &str) -> Result<(Vec<String>, Vec<Row>), Mistake> {
    let names = |row: &Row| row.cells.iter().map(|cell| column_name(cell)).collect::<Vec<_>>();
    let has = |row: &Row, name: &str| row.cells.iter().any(|cell| column_name(cell) == name);
    // Append a sentinel line to detect an unclosed quote, which would absorb the sentinel into a cell.
    let readings = SEPARATORS.map(|separator| rows(&format!("{text}\n\0"), separator));
    let lacks_number = readings.iter().flatten().find(|row| has(row, "id")).map(|row| row.line);
    let found = readings
        .into_iter()
        .find_map(|rows| Some((rows.iter().position(|row| has(row, "id") && has(row, "n"))?, rows)));
    let Some((header, mut rows)) = found else {
        let help = "a roster has the columns `id` and `n`, separated by commas, semicolons or tabs. `n` is a number \
                    that stays the student's, so that a drop does not readdress the others";
        let message = lacks_number.map_or("no row names a column `id`", |_| "the header has no column `n`");
        return mistake(lacks_number, message, help);
    };
    if let Some(last) = rows.pop().filter(|last| last.cells != ["\0"]) {
        return mistake(last.line, "a quote is never closed", "end the cell with `\"`, and double a quote inside it");
    }
    let (columns, mut seen) = (names(&rows[header]), HashSet::new());
    if let Some(twice) = columns.iter().find(|name| !name.is_empty() && !seen.insert(*name)) {
        return mistake(rows[header].line, format!("two columns are called `{twice}`"), "rename one of them");
    }
    let id_first = columns[0] == "id";
    let is_comment = |row: &Row| row.cells[0].starts_with('#') && (id_first || row.cells.len() == 1);
    let students = rows.into_iter().skip(header + 1).filter(|row| !is_comment(row) && names(row) != columns).collect();
    Ok((columns, students))
}

/// The rows that are not blank, with their cells trimmed.
fn rows(text: &str, separator: u8) -> Vec<Row> {
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader.has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes());
    let row = |record: csv::StringRecord| {
        // A record's position is before the empty lines that lead up to it.
        let (line, byte) = record.position().map_or((1, 0), |at| (at.line() as usize, at.byte() as usize));
        let line = line + text.as_bytes()[byte..].iter().take_while(|byte| **byte == b'\n').count();
        Row { line, cells: record.iter().map(|cell| cell.trim().to_owned()).collect() }
    };
    reader.into_records().flatten().map(row).filter(|row| row.cells.iter().any(|cell| !cell.is_empty())).collect()
}

/// Converts a header to a template variable name: `Lab Group` becomes `lab_group`.
fn column_name(header: &str) -> String {
    let words = header.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_lowercase()
}

fn student(names: &[String], row: &Row) -> Result<Student, Mistake> {
    if row.cells.iter().skip(names.len()).any(|cell| !cell.is_empty()) {
        let help = "put a cell that holds the separator in quotes";
        return mistake(row.line, "this row has more cells than the header", help);
    }
    let cells = row.cells.iter().cloned().chain(std::iter::repeat(String::new()));
    let mut columns: BTreeMap<_, _> = names.iter().cloned().zip(cells).filter(|(name, _)| !name.is_empty()).collect();
    let [id, n] = ["id", "n"].map(|name| columns.remove(name).unwrap_or_default());
    if id.is_empty() {
        return mistake(row.line, "this row has no id", "fill it in, or delete the row");
    }
    if SUMS.contains(&id.to_lowercase().as_str()) {
        return mistake(row.line, format!("`{id}` looks like a row of sums, not a student"), "delete the row");
    }
    let allowed = |c: char| c.is_ascii_alphanumeric() || "._-@".contains(c);
    if !id.chars().all(allowed) || !id.starts_with(|c: char| c.is_ascii_alphanumeric()) || id.len() > LONGEST_ID {
        let help = "an id goes into the names of a project and a user: use up to 64 of A-Z, a-z, 0-9 and `._-@`, \
                    starting with a letter or digit";
        return mistake(row.line, format!("`{}` cannot be an id", id.escape_debug()), help);
    }
    // A cell that is formatted with decimals is saved with them.
    let whole = [".0", ".00", ",0", ",00"].iter().find_map(|zeros| n.strip_suffix(zeros)).unwrap_or(&n);
    match whole.parse() {
        Ok(n) => Ok(Student { id, n, columns }),
        Err(_) => {
            let found = if n.is_empty() { "nothing".to_owned() } else { format!("`{}`", n.escape_debug()) };
            let help = "give each student a whole number, and delete rows that are not students";
            mistake(row.line, format!("`{id}` has {found} in the column `n`"), help)
        }
    }
}
