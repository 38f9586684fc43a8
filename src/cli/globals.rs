//! The options that every command takes.

use std::env;
use std::path::PathBuf;

use clap::ArgAction;

use crate::gns3::Connection;
use crate::lab::Inputs;
use crate::ops::{self, Context, Error, Selection, Workspace};

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct Globals {
    /// The lab file [default: lab.yaml, lab.yml or lab.kdl]
    #[arg(short, long, global = true, value_name = "FILE")]
    pub file: Option<PathBuf>,
    /// Override a variable of the lab file, as LABCTL_VAR_<name> does
    #[arg(long = "var", global = true, value_name = "NAME=VALUE")]
    vars: Vec<String>,
    /// Work on a copy of the lab for each student in this CSV file, which has the columns id and n
    #[arg(long, global = true, value_name = "FILE")]
    pub roster: Option<PathBuf>,
    /// Only this student of the roster. Repeat it, or separate ids with commas
    #[arg(long = "student", global = true, value_name = "ID", value_delimiter = ',')]
    pub students: Vec<String>,
    /// Set by a command that may name a student who has left the roster.
    #[arg(skip)]
    pub dropped_too: bool,
    /// The GNS3 server. Its login comes from GNS3_USER and GNS3_PASSWORD, or GNS3_TOKEN
    #[arg(long, global = true, value_name = "URL", env = "GNS3_SERVER", hide_env_values = true)]
    #[arg(default_value = "http://127.0.0.1:3080")]
    server: String,
    /// Trust the certificates in this PEM file
    #[arg(long, global = true, value_name = "FILE", env = "GNS3_CA_FILE", hide_env_values = true)]
    ca_file: Option<PathBuf>,
    /// Trust the server certificate that has this SHA-256 fingerprint
    #[arg(long, global = true, value_name = "HEX", env = "GNS3_FINGERPRINT", hide_env_values = true)]
    fingerprint: Option<String>,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Log each change; twice, each request
    #[arg(short, long, global = true, action = ArgAction::Count)]
    pub verbose: u8,
}

impl Globals {
    pub fn selection(&self) -> Result<Selection, Error> {
        let pair = |text: &String| match text.split_once('=') {
            Some((name, value)) => Ok((name.to_owned(), value.to_owned())),
            None => Err(Error::refused("a --var has no `=`", "write it as --var site=2".to_owned())),
        };
        let from_environment = env::vars_os().filter_map(|(name, value)| {
            Some((name.to_str()?.strip_prefix("LABCTL_VAR_")?.to_owned(), value.into_string().ok()?))
        });
        let vars = self.vars.iter().map(pair).collect::<Result<_, _>>()?;
        let inputs = Inputs { vars, environment_vars: from_environment.collect(), ..Inputs::default() };
        let (file, roster, students) = (self.file.clone(), self.roster.clone(), self.students.clone());
        Ok(Selection { file, inputs, roster, students, dropped_too: self.dropped_too })
    }

    pub fn connection(&self) -> Connection {
        // CI systems set a secret that does not exist to the empty text.
        let setting = |name| env::var(name).ok().filter(|value| !value.is_empty());
        Connection {
            url: self.server.clone(),
            user: setting("GNS3_USER"),
            password: setting("GNS3_PASSWORD").map(Into::into),
            token: setting("GNS3_TOKEN").map(Into::into),
            ca_file: self.ca_file.clone(),
            fingerprint: self.fingerprint.clone(),
        }
    }

    pub fn workspace(&self) -> Result<Workspace, Error> {
        let workspace = Workspace::open(&self.selection()?)?;
        ops::logging::audit_to(&workspace.state);
        Ok(workspace)
    }

    pub async fn context(&self) -> Result<Context, Error> {
        Context::connect(self.workspace()?, &self.connection()).await
    }
}
