//! The directory that holds the installed bed and its lock files.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::path::{self, PathBuf};
use std::{env, io};

use anyhow::{Context, Result, ensure};

use crate::bed::Version;

pub const KERNEL: &str = "frr-vmlinuz";
pub const INITRD: &str = "frr-initrd.img";
pub const DISK: &str = "frr-config.qcow2";
pub const FRR_ROOTFS: &str = "frr-rootfs.tar";
pub const HOST_ROOTFS: &str = "host-rootfs.tar";

pub struct Cache {
    root: PathBuf,
}

impl Cache {
    /// Finds the directory, which need not exist yet.
    pub fn locate() -> Result<Self> {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let user_cache = variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
        let root = variable("LABCTL_TESTBED")
            .or_else(|| Some(user_cache?.join("labctl-testbed")))
            .context("there is no home directory; set LABCTL_TESTBED to a directory for the test bed")?;
        Ok(Self { root: path::absolute(root)? })
    }

    /// Finds the directory and checks that it holds everything `version` needs.
    pub fn installed(version: Version) -> Result<Self> {
        let cache = Self::locate()?;
        ensure!(
            cache.ready_mark().exists() && cache.python(version).exists(),
            "the test bed is not installed in {}; run `cargo xtask setup`",
            cache.root.display()
        );
        Ok(cache)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    /// The file that setup writes last.
    pub fn ready_mark(&self) -> PathBuf {
        self.path("stamps/ready")
    }

    pub fn program(&self, name: &str) -> PathBuf {
        self.path("bin").join(name)
    }

    /// Returns the caller's `PATH` with the test bed's programs first.
    pub fn search_path(&self) -> Result<OsString> {
        let inherited = env::var_os("PATH").unwrap_or_default();
        Ok(env::join_paths([self.path("bin")].into_iter().chain(env::split_paths(&inherited)))?)
    }

    pub fn image(&self, name: &str) -> PathBuf {
        self.path("images").join(name)
    }

    pub fn confinement_library(&self) -> PathBuf {
        self.path("lib/confine.so")
    }

    pub fn alias_library(&self) -> PathBuf {
        self.path("lib/aliases.so")
    }

    pub fn venv(&self, version: Version) -> PathBuf {
        self.path(&format!("gns3-{version}"))
    }

    pub fn python(&self, version: Version) -> PathBuf {
        self.venv(version).join("bin/python")
    }

    /// Waits for a lock, which lasts until the file is closed or the process ends.
    pub fn lock(&self, name: &str) -> Result<File> {
        let file = self.lock_file(name)?;
        file.lock().with_context(|| format!("cannot lock {name}"))?;
        Ok(file)
    }

    /// Takes a lock if it is free.
    pub fn try_lock(&self, name: &str) -> Result<Option<File>> {
        let file = self.lock_file(name)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(error) => Err(io::Error::from(error)).with_context(|| format!("cannot lock {name}")),
        }
    }

    fn lock_file(&self, name: &str) -> Result<File> {
        let directory = self.path("locks");
        fs::create_dir_all(&directory)
            .and_then(|()| File::create(directory.join(name)))
            .with_context(|| format!("cannot create a lock file in {}", directory.display()))
    }
}
