//! Test results as text, as JUnit XML and as a grade sheet. Each takes the results of one lab or of a whole class.

use std::collections::HashMap;
use std::fmt::Write as _;
use std::io;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use indexmap::IndexSet;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::{printable, xml_text};
use crate::check::{Outcome, Results, TestResult};
use crate::model::spreadsheet::cell;

/// A line for each test and a summary. A test that did not pass shows its transcript, and with `transcripts` all do.
pub fn text(results: &Results, transcripts: bool) -> String {
    let width = results.tests.iter().map(|test| printable(&test.name).chars().count()).max().unwrap_or_default();
    let mut text = String::new();
    for test in &results.tests {
        let (style, label) = label(test.outcome);
        let (name, reason) = (printable(&test.name), printable(&test.reason));
        let _ = writeln!(text, "{style}{label:8}{style:#}  {name:width$}  {reason} ({:.1} s)", test.time.as_secs_f64());
        for line in test.transcript.lines().filter(|_| transcripts || test.outcome != Outcome::Pass) {
            let _ = writeln!(text, "{}", format!("{:8}  | {}", "", printable(line)).trim_end());
        }
    }
    let [passed, failed, untested] = [Outcome::Pass, Outcome::Fail, Outcome::CouldNotTest].map(|it| results.count(it));
    let Results { project, points, possible, .. } = results;
    let counts = format!("{passed} passed, {failed} failed, {untested} could not be tested");
    format!("{text}\n{}: {counts}. {points} of {possible} points.\n", printable(project))
}

fn label(outcome: Outcome) -> (Style, &'static str) {
    match outcome {
        Outcome::Pass => (AnsiColor::Green.on_default(), "pass"),
        Outcome::Fail => (AnsiColor::Red.on_default().bold(), "FAIL"),
        Outcome::CouldNotTest => (AnsiColor::Yellow.on_default().bold(), "UNTESTED"),
    }
}

/// Writes a suite for each lab. A test that could not be run is an `error`, as a skipped one would leave CI green.
pub fn junit(class: &[Results], out: impl io::Write) -> io::Result<()> {
    let mut xml = Writer::new_with_indent(out, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let totals = |labs: &[Results]| {
        let count = |outcome| labs.iter().map(|lab| lab.count(outcome)).sum::<usize>().to_string();
        let tests = || labs.iter().flat_map(|lab| &lab.tests);
        [
            ("tests", tests().count().to_string()),
            ("failures", count(Outcome::Fail)),
            ("errors", count(Outcome::CouldNotTest)),
            ("time", seconds(tests().map(|test| test.time).sum())),
        ]
    };
    xml.create_element("testsuites").with_attributes(borrowed(&totals(class))).write_inner_content(|xml| {
        for lab in class {
            let project = xml_text(&lab.project);
            (xml.create_element("testsuite").with_attribute(("name", &*project)))
                .with_attributes(borrowed(&totals(std::slice::from_ref(lab))))
                .write_inner_content(|xml| lab.tests.iter().try_for_each(|test| test_case(xml, &project, test)))?;
        }
        Ok(())
    })?;
    writeln!(xml.into_inner())
}

fn test_case(xml: &mut Writer<impl io::Write>, project: &str, test: &TestResult) -> io::Result<()> {
    let attributes = [("name", xml_text(&test.name)), ("classname", project.to_owned()), ("time", seconds(test.time))];
    let case = xml.create_element("testcase").with_attributes(borrowed(&attributes));
    let problem = match test.outcome {
        Outcome::Pass => return case.write_empty().map(drop),
        Outcome::Fail => "failure",
        Outcome::CouldNotTest => "error",
    };
    let transcript: Vec<_> = test.transcript.lines().map(xml_text).collect();
    case.write_inner_content(|xml| {
        let problem = xml.create_element(problem).with_attribute(("message", &*xml_text(&test.reason)));
        problem.write_text_content(BytesText::new(&transcript.join("\n"))).map(drop)
    })?;
    Ok(())
}

fn borrowed<'a>(attributes: &'a [(&'a str, String)]) -> impl Iterator<Item = (&'a str, &'a str)> {
    attributes.iter().map(|(name, value)| (*name, value.as_str()))
}

fn seconds(time: Duration) -> String {
    format!("{:.3}", time.as_secs_f64())
}

/// Writes a row for each lab and a column for each test, which holds the points earned.
pub fn csv(class: &[Results], out: impl io::Write) -> io::Result<()> {
    // Templating can give students different tests.
    let columns: IndexSet<&str> = class.iter().flat_map(|lab| &lab.tests).map(|test| test.name.as_str()).collect();
    let mut sheet = csv::Writer::from_writer(out);
    let fixed = ["student", "project", "points", "possible"].map(str::to_owned);
    // Prefix a test name that equals a fixed column, such as `points`, so that the headers stay unique.
    let heading = |name: &&str| if fixed.iter().any(|it| it == name) { format!("test {name}") } else { cell(name) };
    sheet.write_record(fixed.iter().cloned().chain(columns.iter().map(heading)))?;
    for lab in class {
        let tests: HashMap<&str, &TestResult> = lab.tests.iter().map(|test| (test.name.as_str(), test)).collect();
        let marks = columns.iter().map(|name| match tests.get(name) {
            None => String::new(),
            Some(test) if test.outcome == Outcome::CouldNotTest => test.outcome.to_string(),
            Some(test) => test.points.to_string(),
        });
        let totals = [cell(&lab.student), cell(&lab.project), lab.points.to_string(), lab.possible.to_string()];
        sheet.write_record(totals.into_iter().chain(marks))?;
    }
    sheet.flush()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Lab;

    const ODD: &str = "=a<b & \"c\", 'd' ]]>";

    fn results(student: &str, tests: &[(&str, Outcome)]) -> Results {
        let result = |&(name, outcome): &(&str, Outcome)| TestResult {
            name: name.to_owned(),
            outcome,
            reason: format!("saw {name}"),
            points: if outcome == Outcome::Pass { 2 } else { 0 },
            possible: 2,
            time: Duration::from_millis(1500),
            transcript: format!("ping {name}\n\x1b[2J\u{ffff}"),
        };
        let lab = Lab { name: "lab".into(), student: student.into(), ..Lab::default() };
        Results::new(&lab, tests.iter().map(result).collect())
    }

    fn class() -> [Results; 2] {
        use Outcome::*;
        [
            results("ana", &[("points", Pass), (ODD, Fail)]),
            results("-bo", &[(ODD, CouldNotTest), ("+1", Pass), (" @x", Pass)]),
        ]
    }

    #[test]
    fn text_shows_the_transcripts_of_what_did_not_pass() {
        let results = results("", &[("up", Outcome::Pass), ("down", Outcome::Fail)]);
        let plain = |transcripts| anstream::adapter::strip_str(&text(&results, transcripts)).to_string();
        let expected = "pass      up    saw up (1.5 s)\nFAIL      down  saw down (1.5 s)\n          | ping down\n          \
                        | \\u{1b}[2J\u{ffff}\n\nlab: 1 passed, 1 failed, 0 could not be tested. 2 of 4 points.\n";
        assert_eq!(plain(false), expected);
        assert!(plain(true).contains("| ping up\n"));
    }

    #[test]
    fn junit_has_a_suite_for_each_student_and_keeps_text_as_text() {
        let mut bytes = Vec::new();
        junit(&class(), &mut bytes).unwrap();
        let xml = String::from_utf8(bytes).unwrap();
        let document = roxmltree::Document::parse(&xml).unwrap();
        let all = |tag: &'static str| document.descendants().filter(move |node| node.has_tag_name(tag));
        let counts = |tag| {
            let keys = ["name", "tests", "failures", "errors"];
            all(tag).map(|node| keys.map(|key| node.attribute(key).unwrap_or_default())).collect::<Vec<_>>()
        };
        assert_eq!(counts("testsuites"), [["", "5", "1", "1"]]);
        assert_eq!(counts("testsuite"), [["lab-ana", "2", "1", "0"], ["lab--bo", "3", "0", "1"]]);
        for tag in ["failure", "error"] {
            let problem = all(tag).next().unwrap();
            assert_eq!(problem.parent().unwrap().attribute("name"), Some(ODD));
            assert_eq!(problem.attribute("message").unwrap(), format!("saw {ODD}"));
            assert_eq!(problem.text().unwrap(), format!("ping {ODD}\n\\u{{1b}}[2J\u{fffd}"));
        }
    }

    #[test]
    fn the_grade_sheet_has_a_row_for_each_student_and_no_formula() {
        let mut bytes = Vec::new();
        csv(&class(), &mut bytes).unwrap();
        let expected = r#"student,project,points,possible,test points,"'=a<b & ""c"", 'd' ]]>",'+1,' @x
ana,lab-ana,2,4,2,0,,
'-bo,lab--bo,4,6,,could not test,2,2
"#;
        assert_eq!(String::from_utf8(bytes).unwrap(), expected);
    }
}
