use std::assert_matches;
use std::time::Duration;

use regex::Regex;
use tokio::time::Instant;

use super::transcript::Device;
use crate::console::{Error, PingOutcome};

#[tokio::test(start_paused = true)]
async fn boot_is_noticed_at_the_prompt_with_no_key_pressed() {
    let device = Device::printing("\x1bcSeaBIOS\n⏳⏳Press Ctrl-B⏳\nR1# ·is the name⏳\n⏳R1# ");
    let start = Instant::now();
    device.session("frr").wait_for_boot().await.unwrap();
    assert_eq!(start.elapsed(), Duration::from_millis(5105));
    assert_eq!(device.state().writes, []);
}

#[tokio::test(start_paused = true)]
async fn a_key_is_pressed_only_after_silence() {
    let device = Device::at("R1# ");
    device.state().print("loading⏳⏳⏳.\n");
    let start = Instant::now();
    device.session("frr").wait_for_boot().await.unwrap();
    assert_eq!(device.state().writes, [(start + Duration::from_secs(13), "\x05\x15\r".to_owned())]);
}

#[tokio::test(start_paused = true)]
async fn a_boot_loader_is_no_prompt_and_gets_no_key() {
    for loader in ["grub> ", "Hit [Enter] to boot immediately, or space bar for command prompt.\n"] {
        let device = Device::printing(loader);
        let error = device.session("generic").wait_for_boot().await.unwrap_err().to_string();
        assert!(error.starts_with("no `generic` prompt within 10m") && error.ends_with(loader.trim()), "{error}");
        assert_eq!(device.state().writes, []);
    }
}

#[tokio::test(start_paused = true)]
async fn a_console_that_refuses_or_closes_is_tried_again() {
    let device = Device::printing("booting\n✂⏳R1# ");
    device.state().refused_connections = 5;
    device.session("frr").wait_for_boot().await.unwrap();

    device.state().refused_connections = usize::MAX;
    assert_matches!(device.session("frr").attach().await, Err(Error::Connect(_)));
}

#[tokio::test(start_paused = true)]
async fn a_command_is_not_run_twice_when_the_console_closes_under_it() {
    let device = Device::at("R1# ").line("clear ip ospf process", "✂R1# ");
    assert_matches!(device.session("frr").run("clear ip ospf process").await, Err(Error::Closed(_)));
}

#[tokio::test(start_paused = true)]
async fn a_match_is_waited_for() {
    let pattern = Regex::new("^cloud-init finished$").unwrap();
    let device = Device::printing("~ # ⏳\ncloud-init finished\n");
    device.session("linux").wait_for_match(&pattern, None).await.unwrap();
    let missed = device.session("linux").wait_for_match(&pattern, Some(Duration::from_secs(3))).await;
    assert!(missed.unwrap_err().to_string().starts_with("nothing matched `^cloud-init finished$` within 3s"));
}

#[tokio::test(start_paused = true)]
async fn a_half_typed_line_never_runs() {
    for (profile, prompt) in [("frr", "R1# "), ("vpcs", "PC1> "), ("routeros", "[admin@R1] > ")] {
        let device = Device::at(prompt).line("show", &format!("it\n{prompt}"));
        device.state().line = "reload".to_owned();
        assert_eq!(device.session(profile).run("show").await.unwrap(), "it");
    }
}

#[tokio::test(start_paused = true)]
async fn a_line_that_is_lost_or_typed_into_is_typed_again() {
    let device = Device::at("R1# ").line("show a", "1\nR1# ").line("show b", "2\nR1# ");
    let mut session = device.session("frr");
    session.attach().await.unwrap();
    device.state().intrusion = "no ".to_owned();
    assert_eq!(session.run("show a").await.unwrap(), "1");
    device.state().lost_writes = 1;
    assert_eq!(session.run("show b").await.unwrap(), "2");
}

#[tokio::test(start_paused = true)]
async fn output_is_clean_of_wrapped_echo_colour_and_lookalike_prompts() {
    let command = format!("show {}", "long ".repeat(20).trim());
    for wrap in [" \r", "\n", "\x08\x08\x08\x08$ng "] {
        let reply = "\x1b[1mbold\x1b[0m\nR1# ·show history\nR1# \n⏳R2# ·······x\n  last\nR1# ";
        let device = Device::at("R1# ").line(&command, reply);
        device.state().wrap = wrap;
        let output = device.session("frr").run(&command).await.unwrap();
        assert_eq!(output, "bold\nR1# show history\nR1#\nR2# x\n  last");
    }
}

#[tokio::test(start_paused = true)]
async fn log_messages_do_not_hide_a_prompt() {
    let log = "*Mar  1 00:00:09.123: %LINK-3-UPDOWN: Interface Ethernet0/0, changed state to up\n";
    for gap in ["", "\n"] {
        let device = Device::printing(&format!("R1#{gap}{log}{log}"));
        let mut session = device.session("ios");
        session.wait_for_boot().await.unwrap();
        assert_eq!(device.state().writes, []);
        let device = Device::at("R1#").line("show logging", &format!("{log}R1#{gap}{log}"));
        assert_eq!(device.session("ios").run("show logging").await.unwrap(), log.trim());
    }
}

#[tokio::test(start_paused = true)]
async fn endless_commands_are_interrupted() {
    let device = Device::at("~ # ").line("sleep 999", "").key("\x03", "^C\n~ # ").line("yes", "");
    let mut session = device.session("linux");
    assert_matches!(session.run("sleep 999").await, Err(Error::Unfinished { .. }));
    session.attach().await.unwrap();
    device.state().flood = true;
    assert_matches!(session.run("yes").await, Err(Error::TooMuchOutput { .. }));
}

#[tokio::test(start_paused = true)]
async fn a_ping_with_no_count_is_stopped() {
    let addresses = "  inet 10.0.0.1/24\nR1# ";
    let device = (Device::at("R1# ").line("show interface", addresses))
        .line("ping 10.0.0.2", "64 bytes from 10.0.0.2: seq=0 ttl=64 time=1.1 ms\n")
        .key("\x03", "^C\n1 packets transmitted, 1 packets received\nR1# ")
        .line("show interface", addresses)
        .line("ping 10.0.0.3", "PING 10.0.0.3 (10.0.0.3): 56 data bytes\n")
        .key("\x03", "^C\n5 packets transmitted, 0 packets received\nR1# ");
    let mut session = device.session("frr");
    assert_eq!(session.ping([10, 0, 0, 2].into()).await.unwrap().outcome, PingOutcome::Replied);
    assert_eq!(session.ping([10, 0, 0, 3].into()).await.unwrap().outcome, PingOutcome::NoReply);
}

#[tokio::test(start_paused = true)]
async fn a_password_is_never_shown() {
    let mut device = Device::at("host login: ");
    for _ in 0..3 {
        device = device.line("me", "Password: ").line("hunter2", "hunter2 is wrong\nhost login: ");
    }
    let error = device.session_as("linux", "me", "hunter2").attach().await.unwrap_err();
    assert!(matches!(error, Error::LoginRefused(_)) && !format!("{error} {error:?}").contains("hunter2"), "{error}");

    let device = Device::at("~ # ").line("cat f", "label=lab\n~ # ");
    assert_eq!(device.session_as("linux", "me", "lab").run("cat f").await.unwrap(), "label=********");

    let device = (Device::at("R1# ").line("configure terminal", "R1(config)# "))
        .line("nieghbor x password s3cret", "% Unknown command: nieghbor x password s3cret\nR1(config)# ")
        .line("end", "R1# ");
    let error = device.session("frr").configure("\nnieghbor x password s3cret", true).await.unwrap_err();
    let expected =
        "the device rejected line 2 of the configuration\n  | % Unknown command: nieghbor x password <secret>";
    assert_eq!(error.to_string(), expected);
    device.assert_played_out();
}

#[tokio::test(start_paused = true)]
async fn a_login_prompt_is_booted_but_not_usable_without_a_login() {
    let device = Device::printing("debian login: ");
    let mut session = device.session("linux");
    session.wait_for_boot().await.unwrap();
    assert_matches!(session.run("id").await, Err(Error::NeedsLogin(_)));
}

#[tokio::test(start_paused = true)]
async fn what_cannot_be_typed_is_refused_before_any_key() {
    let device = Device::at("R1#");
    let mut session = device.session("ios");
    assert_matches!(session.run("show clock\rreload").await, Err(Error::NotOneLine));
    assert_matches!(session.configure("a\nb\x1a", false).await, Err(Error::ControlCharacter { line: 2 }));
    assert_matches!(session.configure("a\nbanner motd #\nhi", false).await, Err(Error::Unclosed { line: 2 }));
    assert_matches!(device.session("generic").configure("a", false).await, Err(Error::Unsupported { .. }));
    assert_eq!(device.session("generic").running_config().await.unwrap(), None);
    assert_eq!(device.state().writes, []);
}
