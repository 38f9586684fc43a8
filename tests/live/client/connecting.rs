use std::assert_matches;
use std::fs;
use std::net::TcpListener;
use std::process::Command;

use labctl::gns3::Error;
use labctl::model::Power;
use miette::Diagnostic;
use xtask::bed::{Machine, Options};

use super::*;

const WRONG_PASSWORD: &str = "wr0ng";

async fn refusal(connection: Connection) -> Error {
    match Client::connect(&connection).await {
        Ok(client) => client.projects().await.unwrap_err(),
        Err(error) => error,
    }
}

fn help(error: &Error) -> String {
    error.help().unwrap().to_string()
}

async fn check_logins(server: &Server) {
    let wrong = refusal(Connection { password: Some(WRONG_PASSWORD.into()), ..connection(server) }).await;
    assert_matches!(wrong, Error::WrongPassword { .. });
    assert!(help(&wrong).contains("GNS3_PASSWORD") && !format!("{wrong} {wrong:?}").contains(WRONG_PASSWORD));

    let anonymous = Connection { url: server.url().to_owned(), ..Connection::default() };
    assert_matches!(refusal(anonymous.clone()).await, Error::LoginNeeded { .. });

    let login = format!("://{}:{}@", server.user().unwrap(), server.password().unwrap());
    let client = Client::connect(&Connection { url: server.url().replace("://", &login), ..anonymous }).await.unwrap();
    client.projects().await.unwrap();
    assert_eq!(client.url(), server.url());
    assert!(!format!("{client:?}").contains(server.password().unwrap()));
}

#[tokio::test]
async fn each_version_is_detected_and_lists_its_templates_and_compute() {
    for version in Version::ALL {
        let client = Client::connect(&connection(server(version))).await.unwrap();
        assert!(version.to_string().starts_with(&client.version().to_string()));
        assert!(client.computes().await.unwrap().iter().any(|compute| compute.id == "local" && compute.connected));
        let templates = client.templates().await.unwrap();
        assert!(templates.is_sorted_by_key(|template| &template.name));
        let vpcs = templates.iter().find(|template| template.name == "VPCS").unwrap();
        assert_eq!(vpcs.properties.text("base_script_file"), Some("vpcs_base_config.txt"), "{version}");
        assert_eq!(vpcs.properties.get("category"), None, "{version}");
    }
}

#[tokio::test]
async fn a_login_is_checked_on_3_x() {
    check_logins(server(Version::V3_0)).await;
    check_logins(server(Version::V3_1)).await;
}

#[tokio::test]
async fn basic_auth_is_checked_on_2_2() {
    check_logins(&Server::start_with(Version::V2_2, Options { basic_auth: true, ..Options::default() }).unwrap()).await;
}

#[tokio::test]
async fn an_address_with_no_gns3_says_what_to_check() {
    let unused = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let error = refusal(Connection { url: format!("http://ann:hunter2@{unused}"), ..Connection::default() }).await;
    assert!(matches!(error, Error::Unreachable { .. }) && help(&error).contains("GNS3_SERVER"), "{error:?}");
    assert!(!format!("{error:?}").contains("hunter2"));

    let elsewhere = Connection { url: format!("{}/elsewhere", server(Version::V2_2).url()), ..Connection::default() };
    assert_matches!(refusal(elsewhere).await, Error::NotGns3 { .. });
}

#[tokio::test]
async fn an_expired_token_leads_to_a_new_login() {
    // 3.0.6 does not check a token's expiry.
    let server = Server::start(Version::V3_1).unwrap();
    let config_file = server.data_dir().join("config/gns3_server.conf");
    let config = fs::read_to_string(&config_file).unwrap();
    let login = json!({"username": server.user(), "password": server.password()});
    let with_token =
        |token: &str| Connection { url: server.url().to_owned(), token: Some(token.into()), ..Connection::default() };
    // The server reloads its settings a moment after they change.
    let token_with_lifetime = async |minutes: i32| {
        let setting = format!("[Controller]\njwt_access_token_expire_minutes = {minutes}");
        fs::write(&config_file, config.replace("[Controller]", &setting)).unwrap();
        for _ in 0..30 {
            let grant = server.api().post("/access/users/authenticate", &login).unwrap();
            let token = grant["access_token"].as_str().unwrap().to_owned();
            if Client::connect(&with_token(&token)).await.unwrap().projects().await.is_ok() == (minutes > 0) {
                return token;
            }
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
        panic!("the server did not take a lifetime of {minutes} minutes");
    };
    let expired = token_with_lifetime(-10).await;
    let fresh = token_with_lifetime(10).await;

    let log = tempfile::NamedTempFile::new().unwrap();
    let logger = tracing_subscriber::fmt().with_max_level(tracing::Level::DEBUG).with_writer(log.reopen().unwrap());
    let _logging = tracing::subscriber::set_default(logger.finish());
    let logged = || fs::read_to_string(&log).unwrap();

    let error = refusal(with_token(&expired)).await;
    assert_matches!(error, Error::WrongToken);

    let client = Client::connect(&with_token(&fresh)).await.unwrap();
    let id = Uuid::new_v4();
    server.api().post("/projects", &json!({"project_id": id, "name": "lab"})).unwrap();
    let _permit = Machine::hosts(1).unwrap();
    let host = client.project(id).create_node(Uuid::new_v4(), &describe(&client, "PC", "VPCS").await).await.unwrap();
    client.project(id).set_power(&host, Power::Started, Proof::Read).await.unwrap();

    let renewable = Connection { token: Some(expired.as_str().into()), ..connection(&server) };
    let client = Client::connect(&renewable).await.unwrap();
    let logins = || logged().matches("access/users/authenticate").count();
    let before = logins();
    futures_util::future::try_join_all((0..8).map(|_| client.projects())).await.unwrap();
    assert_eq!(logins() - before, 1);

    host_console(&Client::connect(&renewable).await.unwrap().project(id), &host).await;
    let refused = Client::connect(&with_token(&expired)).await.unwrap().project(id).console(host.id).await;
    assert_matches!(refused.err(), Some(Error::WrongToken));
    assert!(logged().contains("console/ws"));
    for secret in [&expired, &fresh, server.password().unwrap()] {
        assert!(!logged().contains(secret));
    }
}

#[tokio::test]
#[ignore = "runs in `cargo xtask matrix`"]
async fn https_needs_a_ca_file_or_the_right_fingerprint() {
    for version in [Version::V2_2, Version::V3_0] {
        let server =
            Server::start_with(version, Options { basic_auth: true, tls: true, ..Options::default() }).unwrap();
        let certificate = server.certificate().unwrap();
        let openssl = Command::new("openssl")
            .args(["x509", "-noout", "-fingerprint", "-sha256", "-in"])
            .arg(&certificate)
            .output();
        let printed = String::from_utf8(openssl.unwrap().stdout).unwrap();
        let fingerprint = printed.trim().split_once('=').unwrap().1;
        let pinned = |text: &str| Connection { fingerprint: Some(text.to_owned()), ..connection(&server) };

        for untrusting in [connection(&server), pinned(&"00".repeat(32))] {
            let error = refusal(untrusting).await;
            assert!(matches!(error, Error::Untrusted { .. }) && help(&error).contains(fingerprint), "{error:?}");
        }
        for trusting in
            [Connection { ca_file: Some(certificate), ..connection(&server) }, pinned(fingerprint), pinned(&printed)]
        {
            assert_eq!(Client::connect(&trusting).await.unwrap().projects().await.unwrap(), []);
        }
        assert_matches!(refusal(pinned("AB:CD")).await, Error::BadFingerprint);
    }
}
