//! Integration tests that need no GNS3 server, linked as one binary.

mod analysis;
mod files;
mod formats;
mod layers;
mod plans;
mod reference;
