//! Devices whose images cannot be shipped. The transcripts were written for these tests, and none was recorded.

use std::assert_matches;
use std::net::IpAddr;

use super::transcript::Device;
use crate::console::{Error, PingOutcome};

const PEER: IpAddr = IpAddr::V4(std::net::Ipv4Addr::new(10, 0, 0, 2));

#[tokio::test(start_paused = true)]
async fn ios_boots_takes_a_pasted_config_and_saves() {
    let pasted = "\u{feff}R1#show run\r\nBuilding configuration...\r\n\r\nCurrent configuration : 812 bytes\r\n!\r\n\
        version 15.9\r\nboot-start-marker\r\nhostname R1\r\nrouter rip\r\n\tversion 2\r\n description why?\r\nexit\r\nexit\r\n\
        banner motd ^C\r\n! keep out\r\nend\r\n^C\r\nend\r\n";
    let device = Device::printing("Would you like to enter the initial configuration dialog? [yes/no]: ")
        .line("no", "⏳\nPress RETURN to get started!\n\n*Mar  1 00:00:05.1: %SYS-5-RESTART: System restarted\n")
        .line("", "Router>")
        .line("enable", "Router#")
        .line("configure terminal", "Enter configuration commands, one per line.  End with CNTL/Z.\nRouter(config)#")
        .line("hostname R1", "R1(config)#")
        .line("router rip", "R1(config-router)#")
        .line("version 2", "R1(config-router)#")
        .line("description why?", "R1(config-router)#")
        .line("exit", "R1(config)#")
        .line("exit", "R1#")
        .line("configure terminal", "R1(config)#")
        .line("banner motd ^", "Enter TEXT message.  End with the character '^'.\n")
        .line("! keep out", "")
        .line("end", "")
        .line("^", "R1(config)#")
        .line("end", "R1#\n*Mar  1 00:01:00.0: %SYS-5-CONFIG_I: Configured from console by console\n")
        .line("write memory", "Overwrite the previous NVRAM configuration?[confirm]")
        .line("", "Building configuration...\n⏳[OK]\nR1#");
    let mut session = device.session("ios");
    session.wait_for_boot().await.unwrap();
    session.configure(pasted, true).await.unwrap();
    device.assert_played_out();
    assert!(device.state().writes.iter().any(|(_, keys)| keys == "description why\x16?"));
}

#[tokio::test(start_paused = true)]
async fn ios_logs_in_pages_and_pings() {
    let erase = "\x08\x08\x08\x08\x08\x08\x08\x08\x08\x08          \x08\x08\x08\x08\x08\x08\x08\x08\x08\x08";
    let device = (Device::at("Username: ").line("me", "Password: ").line("pw", "R1>"))
        .line("enable", "Password: ")
        .line("pw", "R1#")
        .line("show running-config", "hostname R1\n --More-- ")
        .key(" ", &format!("{erase} ip cef\nend\n\nR1#"))
        .line("show ip interface brief", "Ethernet0/0   10.0.0.1   YES NVRAM  up\nEthernet0/1   unassigned\nR1#")
        .line("show ipv6 interface brief", "Ethernet0/0   [up/up]\n    FE80::1\n    2001:DB8::1\nR1#")
        .line("ping 10.0.0.2 repeat 3 timeout 1", "⏳.!!\nSuccess rate is 66 percent (2/3)\nR1#");
    let mut session = device.session_as("ios", "me", "pw");
    assert_eq!(session.running_config().await.unwrap().unwrap(), "hostname R1\n ip cef\nend\n");
    assert_eq!(session.ping(PEER).await.unwrap().outcome, PingOutcome::Replied);
}

#[tokio::test(start_paused = true)]
async fn nxos_gets_through_its_first_boot() {
    let device = Device::printing("Abort Power On Auto Provisioning [yes - continue with normal setup, skip, no]: ")
        .line("yes", "Do you want to enforce secure password standard (yes/no) [y]: ")
        .line("no", "  Enter the password for \"admin\": ")
        .line("admin", "  Confirm the password for \"admin\": ")
        .line("admin", "Would you like to enter the basic configuration dialog (yes/no): ")
        .line("no", "User Access Verification\n login: ")
        .line("admin", "Password: ")
        .line("admin", "switch# ")
        .line("copy running-config startup-config", "[####] 100%\nCopy complete.\nswitch# ");
    let mut session = device.session("nxos");
    session.wait_for_boot().await.unwrap();
    session.save().await.unwrap();
    device.assert_played_out();
}

#[tokio::test(start_paused = true)]
async fn iosxr_aborts_a_failed_commit() {
    let (exec, config) = ("RP/0/0/CPU0:ios#", "RP/0/0/CPU0:ios(config)#");
    let device = (Device::printing("  Enter root-system username: ").line("me", "  Enter secret: "))
        .line("pw", "  Enter secret again: ")
        .line("pw", "User Access Verification\n\nUsername: ")
        .line("me", "Password: ")
        .line("pw", exec)
        .line("configure terminal", config)
        .line("router bgp 1", config)
        .line("commit", &format!("% Failed to commit one or more configuration items.\n{config}"))
        .line("abort", exec);
    let mut session = device.session_as("iosxr", "me", "pw");
    session.wait_for_boot().await.unwrap();
    let error = session.configure("!! IOS XR Configuration 6.1.3\nrouter bgp 1\nend\n", true).await.unwrap_err();
    assert!(error.to_string().starts_with("the device refused `commit`\n  | % Failed"), "{error}");
    device.assert_played_out();
}

#[tokio::test(start_paused = true)]
async fn asa_enables_with_no_password_and_names_a_rejected_line() {
    let device = (Device::at("ciscoasa> ").line("enable", "Password: ").line("", "ciscoasa# "))
        .line("configure terminal", "Help to improve the ASA platform? [Y]es, [N]o, [A]sk later: ")
        .line("A", "ciscoasa(config)# ")
        .line("nameif x", "         ^\nERROR: % Invalid input detected at '^' marker.\nciscoasa(config)# ")
        .line("end", "ciscoasa# ");
    let result = device.session("asa").configure(": Saved\nASA Version 9.8(1)\nnameif x\n", true).await;
    assert_matches!(result, Err(Error::Rejected { line: 3, .. }));
    device.assert_played_out();
}

#[tokio::test(start_paused = true)]
async fn eos_takes_a_banner() {
    let device = (Device::at("localhost login: ").line("admin", "localhost>").line("enable", "localhost#"))
        .line("configure terminal", "localhost(config)#")
        .line("banner motd", "Enter TEXT message. Type 'EOF' on its own line to end.\n")
        .line("hello", "")
        .line("EOF", "localhost(config)#")
        .line("end", "localhost#")
        .line("write memory", "Copy completed successfully.\nlocalhost#");
    device.session("eos").configure("banner motd\nhello\nEOF\n", true).await.unwrap();
    device.assert_played_out();
}

#[tokio::test(start_paused = true)]
async fn junos_leaves_the_shell_and_commits() {
    let device = (Device::at("login: ").line("root", "--- JUNOS 21.2R3\nroot@:~ # ").line("cli", "root> "))
        .line("configure private", "warning: uncommitted changes will be discarded on exit\n\n[edit]\nroot# ")
        .line("set system host-name R1", "\n[edit]\nroot# ")
        .line("commit", "⏳commit complete\n\n[edit]\nroot@R1# ")
        .line("exit configuration-mode", "Exiting configuration mode\n\nroot@R1> ");
    device.session("junos").configure("set version 21.2R3\nset system host-name R1\n", true).await.unwrap();
    device.assert_played_out();
}

#[tokio::test(start_paused = true)]
async fn uncommitted_work_is_neither_dropped_nor_committed() {
    for (profile, prompt) in [("junos", "me@R1# "), ("vyos", "vyos@R1# ")] {
        let device = Device::at(prompt).line("run show version", &format!("1.0\n{prompt}"));
        let mut session = device.session(profile);
        assert_eq!(session.run("show version").await.unwrap(), "1.0");
        assert_matches!(session.configure("set a", false).await, Err(Error::SomeoneIsConfiguring));
    }
}

#[tokio::test(start_paused = true)]
async fn routeros_declines_the_licence_and_a_new_password() {
    let prompt = "[admin@MikroTik] > ";
    let device = (Device::printing("MikroTik Login: ").line("admin+ct240w", "Password: "))
        .line("", "Do you want to see the software license? [Y/n]: ")
        .key("n", "\nChange your password\nnew password> ")
        .key("\x03", &format!("\n{prompt}"))
        .line("/ip address", "[admin@MikroTik] /ip/address> ")
        .line("add address=10.0.0.1/24 \\", "\\... ")
        .line("    interface=ether9", "input does not match any value of interface\n[admin@MikroTik] /ip/address> ")
        .line("/", prompt);
    let text = "# by RouterOS\n/ip address\nadd address=10.0.0.1/24 \\\n    interface=ether9\n";
    let result = device.session("routeros").configure(text, true).await;
    assert_matches!(result, Err(Error::Rejected { line: 3, .. }));
    device.assert_played_out();
}

#[tokio::test(start_paused = true)]
async fn vyos_commits_saves_and_pages() {
    let (exec, config) = ("vyos@vyos:~$ ", "[edit]\nvyos@vyos# ");
    let device = (Device::at("vyos login: ").line("vyos", "Password: ").line("vyos", exec))
        .line("configure", config)
        .line("set system host-name R1", config)
        .line("commit", config)
        .line("exit", &format!("exit\n{exec}"))
        .line("configure", config)
        .line("save", &format!("Saving configuration to '/config/config.boot'...\nDone\n{config}"))
        .line("exit", &format!("exit\n{exec}"))
        .line("show configuration commands", "\x1b[?1h\x1b=\rset a\n:\x1b[K")
        .key(" ", "\r\x1b[Kset b\n\x1b[7m(END)\x1b[27m\x1b[K")
        .key("q", &format!("\r\x1b[K{exec}"));
    let mut session = device.session("vyos");
    session.configure("set system host-name R1\ncommit\nsave\n", true).await.unwrap();
    assert_eq!(session.running_config().await.unwrap().unwrap(), "set a\nset b\n");
}
