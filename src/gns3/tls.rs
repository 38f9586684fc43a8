//! Building an HTTP client that trusts the right certificates.

use std::net::IpAddr;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use reqwest::{Certificate, ClientBuilder, Url};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{self, WebPkiSupportedAlgorithms, ring};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{DigitallySignedStruct, SignatureScheme};
use sha2::{Digest, Sha256};

use super::error::root_cause;
use super::{Connection, Error, Result};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// 3.x closes an idle connection after 5 s, and a request sent just then is lost.
const IDLE_TIMEOUT: Duration = Duration::from_secs(3);

type Fingerprint = [u8; 32];

pub(super) fn http_client(url: &Url, connection: &Connection) -> Result<reqwest::Client> {
    let without_roots = || builder(url).tls_certs_only([]).build();
    let built = match (&connection.fingerprint, &connection.ca_file) {
        (Some(text), _) => pinned(url, Arc::new(Pin::new(Some(parse_fingerprint(text)?)))),
        (None, Some(path)) => builder(url).tls_certs_only(read_certificates(path)?).build(),
        (None, None) if url.scheme() == "http" => without_roots(),
        // A bare container has no system roots, and its user should still be told the fingerprint.
        (None, None) => builder(url).build().or_else(|_| without_roots()),
    };
    built.map_err(|error| Error::Invalid(format!("cannot set up TLS: {}", root_cause(&error))))
}

/// Returns the fingerprint of the certificate that a server shows. The handshake is broken off, so nothing is sent.
pub(super) async fn shown_fingerprint(url: &Url) -> Option<String> {
    let pin = Arc::new(Pin::new(None));
    pinned(url, pin.clone()).ok()?.head(url.clone()).send().await.err()?;
    Some(pin.seen.get()?.map(|byte| format!("{byte:02X}")).join(":"))
}

fn builder(url: &Url) -> ClientBuilder {
    // It fails only when a provider is already installed.
    let _ = provider().install_default();
    let builder = reqwest::Client::builder()
        .user_agent(concat!("labctl/", env!("CARGO_PKG_VERSION")))
        .http1_only()
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT)
        .pool_idle_timeout(IDLE_TIMEOUT);
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let is_loopback = host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
    if is_loopback { builder.no_proxy() } else { builder }
}

fn pinned(url: &Url, pin: Arc<Pin>) -> reqwest::Result<reqwest::Client> {
    let config = rustls::ClientConfig::builder_with_provider(Arc::new(provider()))
        .with_safe_default_protocol_versions()
        .expect("ring has ciphers for the default versions")
        .dangerous()
        .with_custom_certificate_verifier(pin)
        .with_no_client_auth();
    builder(url).tls_backend_preconfigured(config).build()
}

#[expect(deprecated, reason = "ring has no post-quantum key exchange, but it builds with nothing but a C compiler")]
fn provider() -> crypto::CryptoProvider {
    ring::default_provider()
}

/// Takes bare digits, or the line that `openssl x509 -fingerprint -sha256` prints.
fn parse_fingerprint(text: &str) -> Result<Fingerprint> {
    let digits = text.rsplit('=').next().unwrap_or(text).trim().to_lowercase().replace(':', "");
    hex::FromHex::from_hex(digits.trim_start_matches("sha256")).map_err(|_| Error::BadFingerprint)
}

fn read_certificates(path: &Path) -> Result<Vec<Certificate>> {
    let unusable = |cause: String| Error::BadCaFile { path: path.to_owned(), cause };
    let pem = std::fs::read_to_string(path).map_err(|error| unusable(error.to_string()))?;
    let certificates = Certificate::from_pem_bundle(pem.trim_start_matches('\u{feff}').as_bytes());
    certificates.ok().filter(|all| !all.is_empty()).ok_or_else(|| unusable("it holds no certificate".to_owned()))
}

/// Trusts one certificate, whatever its names, dates and issuer. The server must still prove that it has the key.
#[derive(Debug)]
struct Pin {
    trusted: Option<Fingerprint>,
    seen: OnceLock<Fingerprint>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Pin {
    fn new(trusted: Option<Fingerprint>) -> Self {
        let algorithms = provider().signature_verification_algorithms;
        Self { trusted, seen: OnceLock::new(), algorithms }
    }
}

impl ServerCertVerifier for Pin {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        _intermediates: &[CertificateDer<'_>],
        _name: &ServerName<'_>,
        _ocsp: &[u8],
        _now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let fingerprint = Sha256::digest(certificate).into();
        self.seen.get_or_init(|| fingerprint);
        if self.trusted == Some(fingerprint) {
            Ok(ServerCertVerified::assertion())
        } else {
            Err(rustls::Error::General("the fingerprint is not the pinned one".to_owned()))
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
