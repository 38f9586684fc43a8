//! Classes, on real servers.

mod computes;
mod course;
mod logins;
mod running;
mod term;

use std::fs;

use xtask::bed::{Api, Server};

use crate::harness::{Lab, Project, Run, text};

/// Writes `roster.csv` with the students `s01`, `s02`... of these numbers.
fn enrol(lab: &Lab, numbers: impl IntoIterator<Item = u32>) {
    lab.write("roster.csv", &numbers.into_iter().fold("id,n\n".to_owned(), |rows, n| rows + &format!("s{n:02},{n}\n")));
}

/// Runs a command for the roster.
fn class(lab: &Lab, command: &str) -> Run {
    lab.run(&format!("--roster roster.csv {command}"))
}

#[track_caller]
fn copy<'a>(lab: &Lab<'a>, student: &str) -> Project<'a> {
    Project::named(lab.server, &format!("{}-{student}", lab.name)).expect("the student has a project")
}

/// A student's user and password in `logins.csv`.
#[track_caller]
fn login(lab: &Lab, student: &str) -> (String, String) {
    let file = fs::read_to_string(lab.path().join("logins.csv")).unwrap();
    let row: Vec<&str> = file.lines().find(|row| row.starts_with(&format!("{student},"))).unwrap().split(',').collect();
    (row[1].to_owned(), row[2].to_owned())
}

#[track_caller]
fn log_in(lab: &Lab, student: &str) -> Api {
    let (user, password) = login(lab, student);
    lab.server.api_as(&user, &password).unwrap()
}

/// One field of each thing in a listing, in order.
fn listed(api: &Api, path: &str, field: &str) -> Vec<String> {
    let mut values: Vec<_> = api.get(path).unwrap().as_array().unwrap().iter().map(|one| text(&one[field])).collect();
    values.sort();
    values
}

/// The server's users, groups, roles, pools and rules.
fn access(server: &Server) -> [Vec<String>; 5] {
    [
        ("/access/users", "username"),
        ("/access/groups", "name"),
        ("/access/roles", "name"),
        ("/pools", "name"),
        ("/access/acl", "path"),
    ]
    .map(|(path, field)| listed(server.api(), path, field))
}
