//! The table of `backup list`.

use indicatif::HumanBytes;

use super::text::table;
use crate::lab::some_of;
use crate::ops::backup::BackupSummary;

pub fn format_list(backups: &[BackupSummary]) -> String {
    if backups.is_empty() {
        return "No backups.\n".to_owned();
    }
    let format_row = |backup: &BackupSummary| {
        let name = backup.name.as_ref().map(|name| format!(" --name {name}")).unwrap_or_default();
        [
            backup.id.clone(),
            backup.time.map(|time| time.strftime("%Y-%m-%d %H:%M:%S UTC").to_string()).unwrap_or_default(),
            backup.command.clone().unwrap_or_default() + &name,
            HumanBytes(backup.size).to_string(),
            describe_contents(backup),
        ]
    };
    table(["ID", "TIME", "COMMAND", "SIZE", "CONTENTS"], backups.iter().map(format_row))
}

fn describe_contents(backup: &BackupSummary) -> String {
    if backup.time.is_none() {
        return "no manifest; cannot be restored".to_owned();
    }
    if backup.export {
        return "the whole project".to_owned();
    }
    let partial: Vec<_> = backup.nodes.iter().filter(|name| !backup.complete_nodes.contains(name)).cloned().collect();
    let groups = [("all files of", &backup.complete_nodes), ("configs of", &partial)];
    let groups = groups.into_iter().filter(|(_, names)| !names.is_empty());
    groups.fold("topology".to_owned(), |text, (label, names)| format!("{text}; {label} {}", some_of(names)))
}
