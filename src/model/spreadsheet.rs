//! Text for CSV files that people open in a spreadsheet.

/// Keeps a spreadsheet from running a user's text as a formula.
pub fn cell(text: &str) -> String {
    let quote = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("{quote}{text}")
}
