//! Loads the lab file once for each student.

use crate::class::Roster;
use crate::lab::{self, Inputs, Source, Student};
use crate::model::Lab;
use crate::ops::{Error, Selection};

/// Loads the copy of each student that is picked.
pub fn copies(source: &Source, roster: &Roster, selection: &Selection) -> Result<Vec<Lab>, Error> {
    let load = |student: &Student| source.load(&Inputs { student: student.clone(), ..selection.inputs.clone() });
    let mut labs = Vec::new();
    for student in picked(roster, selection)? {
        match load(&student) {
            Ok(lab) => labs.push(lab),
            Err(error) => {
                let same = |other: &Student| load(other).is_err_and(|other| other.lines() == error.lines());
                return Err(blame(roster.students().iter().all(same), student, error));
            }
        }
    }
    Ok(labs)
}

/// Attributes `error` to the lab file if all roster rows share it, otherwise to `student`.
fn blame(shared: bool, student: Student, error: lab::Error) -> Error {
    if shared { error.into() } else { Error::Row { student: student.id, error } }
}

fn picked(roster: &Roster, selection: &Selection) -> Result<Vec<Student>, Error> {
    if selection.students.is_empty() {
        return Ok(roster.students().to_vec());
    }
    let mut picked = indexmap::IndexMap::new();
    for id in &selection.students {
        let student = match roster.student(id) {
            // Match the id exactly: two copies may differ only in letter case, and only the named one may be removed.
            _ if selection.dropped_too && !id.is_empty() && !roster.has(id) => roster.make_placeholder(id),
            found => found?.clone(),
        };
        picked.insert(student.id.clone(), student);
    }
    Ok(picked.into_values().collect())
}
