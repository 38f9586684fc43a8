//! A class: one copy of a lab for each student of a roster.

mod access;
mod directory;
mod logins;
mod roster;
mod spread;

pub use access::{Access, AccessChange};
pub use logins::{Logins, LoginsError};
pub use roster::{Roster, RosterError};
pub use spread::deal;
