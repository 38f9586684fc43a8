//! The lab that a new user begins with.

use super::Syntax;
use super::write::Outline;

/// Returns a lab file that has a test, and needs nothing that a server may lack.
pub fn starter(name: &str, syntax: Syntax) -> String {
    let body = match syntax {
        Syntax::Yaml => include_str!("lab.yaml"),
        Syntax::Kdl => include_str!("lab.kdl"),
    };
    format!(
        "{}\n{body}",
        Outline { name: name.to_owned(), id: Some(uuid::Uuid::new_v4()), ..Outline::default() }.text(syntax)
    )
}
