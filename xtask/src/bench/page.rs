//! Figures as Markdown, and their place in `docs/performance.md`.

use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result};

use crate::command::workspace_root;

const PAGE: &str = "docs/performance.md";

pub fn table(title: &str, header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rows: String = rows.into_iter().map(|row| format!("| {} |\n", row.join(" | "))).collect();
    format!("**{title}**\n\n| {} |\n|---|{}\n{rows}", header.join(" | "), "--:|".repeat(header.len() - 1))
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

/// Describes the hardware, and how busy it is now.
pub fn machine() -> Result<String> {
    let processors = fs::read_to_string("/proc/cpuinfo")?;
    let model = processors.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    let cores = thread::available_parallelism()?;
    // The load average would still show the case before.
    let before = idle_seconds()?;
    thread::sleep(Duration::from_secs(2));
    let idle = 100.0 * (idle_seconds()? - before) / (2 * cores.get()) as f64;
    Ok(format!("{cores} cores of {}, {:.0}% idle beforehand.", model.unwrap_or_default().1, idle.min(100.0)))
}

/// Since the boot, summed over the cores.
fn idle_seconds() -> Result<f64> {
    Ok(fs::read_to_string("/proc/uptime")?.split_whitespace().nth(1).unwrap_or_default().parse()?)
}

pub fn rewrite(case: &str, figures: &str) -> Result<()> {
    let path = workspace_root().join(PAGE);
    let page = fs::read_to_string(&path).with_context(|| format!("cannot read {PAGE}"))?;
    Ok(fs::write(path, with_figures(&page, case, figures)?)?)
}

fn with_figures(page: &str, case: &str, figures: &str) -> Result<String> {
    let (open, close) = (format!("<!-- bench {case} -->\n"), format!("<!-- end {case} -->"));
    let missing = || format!("{PAGE} lacks the lines {open}{close}");
    let (before, rest) = page.split_once(&open).with_context(missing)?;
    let (_, after) = rest.split_once(&close).with_context(missing)?;
    Ok(format!("{before}{open}{figures}{close}{after}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_figures_of_one_case_are_replaced() {
        let page =
            |a| format!("<!-- bench a-2 -->\nold\n<!-- end a-2 -->\n<!-- bench a -->\n{a}\n<!-- end a -->\ntext");
        assert_eq!(with_figures(&page("old"), "a", "new\n").unwrap(), page("new"));
        assert!(with_figures(&page("old"), "b", "new\n").is_err());
    }

    #[test]
    fn the_median_of_an_even_number_is_between_the_middle_two() {
        assert_eq!((median([9.0, 1.0, 2.0]), median([4.0, 9.0, 1.0, 2.0])), (2.0, 3.0));
    }
}
