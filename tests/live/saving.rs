//! When `stop` saves a running config, and when it must not.

use xtask::bed::{Machine, Version};

use crate::harness::Lab;
use crate::server;

const HOST: &str = "nodes: {PC1: {template: VPCS, ip: 10.0.0.1/24}}";
const EDITED_STARTUP_CONFIG: &str = "set pcname PC1\n# edited in the GUI\nip 10.0.0.99/24\n";

/// Makes labctl take the VPCS prompt for a password prompt, which fails without the timeout of a silent console.
const PASSWORD_PROFILE: &str = "prompt: '^no such prompt$'\nlogin: {password_prompt: '^PC1> $'}\n";

fn start_host(version: Version) -> Lab<'static> {
    let lab = Lab::new(server(version), HOST);
    lab.ok("apply --yes");
    lab
}

/// Replaces the startup file of `PC1` as the GUI's config editor does.
fn edit_startup_config(lab: &Lab) {
    let project = lab.project();
    let path = format!("{}/files/startup.vpc", project.node_path("PC1"));
    project.api.post_bytes(&path, EDITED_STARTUP_CONFIG.as_bytes()).unwrap();
}

fn stop_saves_a_removed_setting(version: Version) {
    let _permit = Machine::hosts(1).unwrap();
    let lab = start_host(version);
    lab.project().send_command("PC1", "clear ip");
    lab.ok("stop");
    lab.ok("start");
    let output = lab.project().send_command("PC1", "show ip");
    assert!(output.contains("0.0.0.0/0") && !output.contains("10.0.0.1/24"), "{output}");
}

fn stop_backs_up_a_config_that_was_reverted_after_a_save(version: Version) {
    let _permit = Machine::hosts(1).unwrap();
    let lab = start_host(version);
    let project = lab.project();
    for command in ["ip 10.0.0.77/24", "save", "ip 10.0.0.1/24"] {
        project.send_command("PC1", command);
    }
    lab.ok("stop");
    // This state is the same as after an edit of the startup file, which must survive.
    assert!(project.startup_config("PC1").contains("10.0.0.77"));
    assert!(lab.backups().contains("ip 10.0.0.1/24"), "{}", lab.backups());
}

fn stop_keeps_an_edited_startup_file(version: Version) {
    let _permit = Machine::hosts(1).unwrap();
    let lab = start_host(version);
    edit_startup_config(&lab);
    lab.ok("stop");
    assert_eq!(lab.project().node("PC1")["status"], "stopped");
    assert_eq!(lab.project().startup_config("PC1"), EDITED_STARTUP_CONFIG);
}

fn rename_keeps_an_edited_startup_file(version: Version) {
    let _permit = Machine::hosts(1).unwrap();
    let lab = start_host(version);
    edit_startup_config(&lab);
    lab.edit(&HOST.replace("PC1: {", "PC2: {was: PC1, "));
    lab.ok("apply --yes");
    assert_eq!(lab.project().startup_config("PC2"), EDITED_STARTUP_CONFIG.replace("PC1", "PC2"));
}

fn stop_fails_until_forced_if_both_configs_changed(version: Version) {
    let _permit = Machine::hosts(1).unwrap();
    let lab = start_host(version);
    let project = lab.project();
    project.send_command("PC1", "ip 10.0.0.77/24");
    edit_startup_config(&lab);
    lab.run("stop").assert_exit_code(1).assert_contains("--force");
    assert!(project.send_command("PC1", "show ip").contains("10.0.0.77/24"));

    lab.ok("stop --force");
    assert_eq!(project.node("PC1")["status"], "stopped");
    assert_eq!(project.startup_config("PC1"), EDITED_STARTUP_CONFIG);
    assert!(lab.backups().contains("10.0.0.77"));
}

fn stop_fails_until_forced_without_a_command_prompt(version: Version) {
    let _permit = Machine::hosts(1).unwrap();
    let lab = start_host(version);
    let project = lab.project();
    project.send_command("PC1", "ip 10.0.0.77/24");
    lab.write("devices/vpcs.yaml", PASSWORD_PROFILE);
    for command in ["stop", "stop --no-backup"] {
        lab.run(command).assert_exit_code(1).assert_contains("--force");
        assert_eq!(project.node("PC1")["status"], "started", "after `{command}`");
    }
    assert!(project.send_command("PC1", "show ip").contains("10.0.0.77/24"));

    lab.ok("stop --force");
    assert_eq!(project.node("PC1")["status"], "stopped");
}

crate::on_versions! {
    [on_2_2: V2_2; on_3_0: V3_0]
    stop_saves_a_removed_setting,
    stop_backs_up_a_config_that_was_reverted_after_a_save,
    stop_keeps_an_edited_startup_file,
    rename_keeps_an_edited_startup_file,
    stop_fails_until_forced_if_both_configs_changed,
    stop_fails_until_forced_without_a_command_prompt
}
