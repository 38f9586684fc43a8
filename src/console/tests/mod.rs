//! Sessions with scripted devices, on a paused clock.

mod behaviour;
mod transcript;
mod vendors;
