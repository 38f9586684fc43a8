//! The example course.

use xtask::bed::{Machine, Version};

use super::{class, copy};
use crate::harness::Lab;
use crate::server;

#[test]
fn the_example_course_is_graded() {
    let lab = Lab::new(server(Version::V2_2), "");
    lab.edit(&include_str!("../../../examples/labs/course/lab.yaml").replace("name: course", ""));
    lab.write("roster.csv", include_str!("../../../examples/labs/course/roster.csv"));
    let _permit = Machine::hosts(6).unwrap();
    class(&lab, "apply --yes --student s01,s03").assert_exit_code(0);
    for command in ["ip 10.3.0.9/24", "save"] {
        copy(&lab, "s03").send_command("Printer", command);
    }
    let status = class(&lab, "status --student s01,s03").assert_exit_code(0).stdout;
    let saved: Vec<_> = status.lines().filter(|line| line.contains("a config was saved")).collect();
    assert!(matches!(saved[..], [line] if line.starts_with("s03") && line.contains("Printer")), "{status}");
    class(&lab, "test --student s03").assert_exit_code(0);
    class(&lab, "test --student s01").assert_exit_code(3);
}
