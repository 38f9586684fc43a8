use std::net::{Ipv4Addr, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};

use super::keeper::Keeper;
use super::ports::PortBlock;
use super::settings::{self, PASSWORD, USER};
use super::{Api, Version, images, sandbox};
use crate::cache::Cache;

/// Far above the usual few seconds, because tests start servers while routers boot.
const START_DEADLINE: Duration = Duration::from_secs(240);

/// How a server differs from the plain one.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Makes 2.2 ask for a login. 3.x always does.
    pub basic_auth: bool,
    /// Serves HTTPS with a self-signed [`Server::certificate`]. [`Server::api`] cannot reach such a server.
    pub tls: bool,
    /// The loopback address that the server takes for its own. It still listens on 127.0.0.1.
    pub alias: Option<Ipv4Addr>,
}

/// A running gns3-server with the `FRR` template, on loopback ports and in a data directory of its own.
/// In the sandbox it also has the templates `FRR container` and `Linux container`.
///
/// Its processes and data go when it is dropped or when this process ends, so it may live in a `static`.
pub struct Server {
    // First, so that the server has ended before its ports are released.
    keeper: Mutex<Keeper>,
    ports: PortBlock,
    version: Version,
    options: Options,
    data: PathBuf,
    url: String,
    api: Api,
}

impl Server {
    pub fn start(version: Version) -> Result<Self> {
        Self::start_with(version, Options::default())
    }

    pub fn start_with(version: Version, options: Options) -> Result<Self> {
        Self::start_in_blocks(version, options, 1)
    }

    /// Starts a server with ports for over 3,000 hosts, ten times the usual. A VPCS takes two.
    pub fn start_with_large_port_range(version: Version) -> Result<Self> {
        Self::start_in_blocks(version, Options::default(), 10)
    }

    fn start_in_blocks(version: Version, options: Options, port_blocks: u16) -> Result<Self> {
        let cache = Cache::installed(version)?;
        let ports = PortBlock::claim(&cache, port_blocks)?;
        let data = tempfile::Builder::new().prefix("labctl-bed-").tempdir()?;
        let command = settings::server_command(&cache, version, data.path(), &options)?;
        let keeper = Mutex::new(Keeper::spawn(&cache.program("keeper"), data.path(), &command)?);
        let url = format!("http://127.0.0.1:{}", ports.api);
        let api = Api::new(&url, version);
        // The template goes in through the API helper, which has no TLS, so every server begins without it.
        let plain = Options { tls: false, ..options.clone() };
        let mut server = Self { keeper, ports, version, options: plain, data: data.keep(), url, api };
        server.configure_and_launch(&cache)?;
        images::install_frr(&server.api, version, &cache)?;
        if sandbox::is_active() {
            images::install_container_templates(&server.api)?;
        }
        if options.tls {
            server.options = options;
            server.url = format!("https://127.0.0.1:{}", server.ports.api);
            server.api = Api::new(&server.url, version);
            server.configure_and_launch(&cache)?;
        }
        Ok(server)
    }

    /// Starts a server, and another that it uses as its compute `second`.
    pub fn start_pair(version: Version) -> Result<[Self; 2]> {
        let [own, other] = [2, 3].map(|last| Ipv4Addr::new(127, 0, 0, last));
        let start = |alias| Self::start_with(version, Options { alias: Some(alias), ..Options::default() });
        let (server, second) = (start(own)?, start(other)?);
        let compute = serde_json::json!({
            "compute_id": "5ec0d000-0000-4000-8000-000000000002", "name": "second", "protocol": "http",
            "host": other, "port": second.ports.api, "user": USER, "password": PASSWORD,
        });
        server.api.post("/computes", &compute)?;
        Ok([server, second])
    }

    /// Returns a client that is logged in as another user of a 3.x server.
    pub fn api_as(&self, user: &str, password: &str) -> Result<Api> {
        let api = Api::new(&self.url, self.version).with_account(user, password);
        api.log_in()?;
        Ok(api)
    }

    /// Sends the server SIGTERM, ends what it leaves running, and starts it again on the same port and data.
    pub fn restart(&self) -> Result<()> {
        let mut keeper = self.keeper.lock().unwrap_or_else(PoisonError::into_inner);
        let process = keeper.launch()?;
        let deadline = Instant::now() + START_DEADLINE;
        while !self.is_ready() {
            let is_alive = rustix::process::test_kill_process(process).is_ok();
            ensure!(is_alive && Instant::now() < deadline, "GNS3 {} did not start:\n{}", self.version, self.log());
            thread::sleep(Duration::from_millis(50));
        }
        Ok(())
    }

    pub fn version(&self) -> Version {
        self.version
    }

    /// Returns the address with no path, such as `http://127.0.0.1:10300`.
    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn web_ui(&self) -> String {
        format!("{}/static/web-ui/bundled", self.url)
    }

    pub fn user(&self) -> Option<&'static str> {
        self.needs_login().then_some(USER)
    }

    pub fn password(&self) -> Option<&'static str> {
        self.needs_login().then_some(PASSWORD)
    }

    /// Returns the variables that point labctl at this server.
    pub fn env(&self) -> Vec<(&'static str, String)> {
        [("GNS3_SERVER", Some(self.url())), ("GNS3_USER", self.user()), ("GNS3_PASSWORD", self.password())]
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?.to_owned())))
            .collect()
    }

    /// Returns the PEM file of a server started with [`Options::tls`].
    pub fn certificate(&self) -> Option<PathBuf> {
        self.options.tls.then(|| settings::certificate(&self.data))
    }

    /// Returns the server's `HOME`. Projects are in `GNS3/projects` below it.
    pub fn data_dir(&self) -> &Path {
        &self.data
    }

    /// Returns all that the server has logged.
    pub fn log(&self) -> String {
        String::from_utf8_lossy_owned(fs::read(self.data.join("server.log")).unwrap_or_default())
    }

    /// Returns the processor time that the server has used since it started, without that of its emulators.
    pub fn cpu_time(&self) -> Result<Duration> {
        self.keeper.lock().unwrap_or_else(PoisonError::into_inner).server_cpu_time()
    }

    pub fn api(&self) -> &Api {
        &self.api
    }

    /// Uploads [`STUB_IOS_IMAGE`](super::STUB_IOS_IMAGE) and [`STUB_IOU_IMAGE`](super::STUB_IOU_IMAGE), with which
    /// Dynamips and IOU nodes can be created but not started. It is safe to repeat.
    pub fn install_stub_images(&self) -> Result<()> {
        // Keeps two threads from uploading the same file.
        let _turn = self.keeper.lock().unwrap_or_else(PoisonError::into_inner);
        let mark = self.data.join("has-stub-images");
        if !mark.exists() {
            images::install_stubs(&self.api, self.version).context("cannot install the stub images")?;
            fs::write(mark, "")?;
        }
        Ok(())
    }

    fn configure_and_launch(&self, cache: &Cache) -> Result<()> {
        settings::write_config(cache, &self.data, &self.ports, &self.options)?;
        self.restart()
    }

    fn needs_login(&self) -> bool {
        self.version != Version::V2_2 || self.options.basic_auth
    }

    fn is_ready(&self) -> bool {
        if self.options.tls {
            return TcpStream::connect((Ipv4Addr::LOCALHOST, self.ports.api)).is_ok();
        }
        // The controller answers before it has reached its own compute.
        match self.version {
            // Left alone, 2.2 would try after five seconds. A request for the compute makes it try at once.
            Version::V2_2 => self.api.get("/computes/local/qemu/images").is_ok(),
            // 3.0 cannot show that compute, and connects to it when first needed.
            Version::V3_0 => self.api.log_in().is_ok(),
            Version::V3_1 => self.api.get("/computes/local").is_ok_and(|compute| compute["connected"] == true),
        }
    }
}
