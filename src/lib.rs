//! Topology as code for GNS3.
//!
//! The modules are listed as the data flows, and each imports only from those above it.

pub mod model;

pub mod device;
pub mod layout;

pub mod lab;

pub mod plan;

pub mod gns3;

pub mod console;

pub mod apply;

pub mod analyze;
pub mod check;

pub mod fault;

pub mod class;

pub mod ops;

pub mod render;

pub mod cli;
pub mod mcp;
