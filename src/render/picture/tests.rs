use std::collections::HashMap;
use std::path::Path;

use super::geometry::{Point, Rect};
use super::*;
use crate::lab::{Inputs, Source};

const ODD: &str = r#"
name: <lab> & "co"
defaults: {template: VPCS}
nodes: {'=a<b>&"c"': {}, 'x\N`y`': {}}
links: ['=a<b>&"c" -- x\N`y`']
notes: {n: {text: "</text><script>&amp; \"]; x\n- 1. \a"}}
"#;

fn diagram(text: &str) -> Diagram {
    let lab = Source::from_text(Path::new("lab.yaml"), text).unwrap().load(&Inputs::default()).unwrap();
    Diagram::of(&lab, &HashMap::new(), &[])
}

fn texts(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    document.descendants().filter(|it| it.has_tag_name("text")).map(|it| it.text().unwrap().to_owned()).collect()
}

/// Returns how many boxes there are on the page.
fn assert_nothing_overlaps(svg: &str) -> usize {
    let document = roxmltree::Document::parse(svg).unwrap();
    let rect = |node: roxmltree::Node| {
        let [x, y, width, height] =
            ["x", "y", "width", "height"].map(|it| node.attribute(it).unwrap().parse().unwrap());
        Rect::at(Point { x, y }, width, height)
    };
    let rects: Vec<Rect> = document.descendants().filter(|it| it.has_tag_name("rect")).map(rect).collect();
    let (page, boxes) = rects.split_first().unwrap();
    for (index, one) in boxes.iter().enumerate() {
        assert_eq!(page.union(*one), *page);
        assert_eq!(boxes[..index].iter().find(|other| other.overlaps(*one)), None, "over {one:?}");
    }
    boxes.len()
}

fn plan_of(steps: &[(Verb, &str, &[usize])]) -> PlanReport {
    let step = |(id, (action, target, needs)): (usize, &(Verb, &str, &[usize]))| StepReport {
        id,
        action: *action,
        target: (*target).to_owned(),
        reason: String::new(),
        needs: needs.to_vec(),
        disruptive: false,
        changes: Vec::new(),
    };
    let steps = steps.iter().enumerate().map(step).collect();
    PlanReport { format_version: 1, project: "lab".to_owned(), steps, held: Vec::new(), drift: Vec::new() }
}

#[test]
fn odd_names_and_notes_stay_text_in_svg() {
    let expected = [r#"=a<b>&"c""#, r"x\N`y`", "e0", "e0", r#"</text><script>&amp; "]; x"#, r"- 1. \u{7}"];
    assert_eq!(texts(&topology(&diagram(ODD), Format::Svg)), expected);
}

#[test]
fn odd_names_and_notes_stay_text_in_dot() {
    let dot = topology(&diagram(ODD), Format::Dot);
    for label in [r#""=a<b>&amp;\"c\"""#, r#""x\\N`y`""#, r#""</text><script>&amp;amp; \"]; x\n- 1. \\u{7}""#] {
        assert!(dot.contains(&format!("[label={label},")), "{label} in {dot}");
    }
    assert!(dot.contains(r#"n0 -- n1 [taillabel="e0", headlabel="e0"];"#), "{dot}");
}

#[test]
fn odd_names_and_notes_stay_text_in_mermaid() {
    let chart = topology(&diagram(ODD), Format::Mermaid);
    assert!(chart.contains(r##"n0("#61;a#60;b#62;#38;#34;c#34;")"##), "{chart}");
    assert!(chart.contains(r##"n1("x#92;N#96;y#96;")"##) && chart.contains("x<br>#45; 1"), "{chart}");
    assert!(chart.contains(r#"n0 ---|"e0<br>e0"| n1"#), "{chart}");
}

#[test]
fn a_fabric_with_parallel_links_has_room_for_every_label() {
    let mut lab = "name: dc\ndefaults: {template: R}\nnodes: {spine1..4: {}, leaf1..8: {}}\nlinks:\n".to_owned();
    for spine in 1..=4 {
        lab += &format!("  - spine{spine}:Gi0/1..8 -- leaf1..8:Gi0/{spine}\n");
    }
    lab += "  - {link: 'leaf1:Gi1/1..3 -- leaf2:Gi1/1..3', delay: 5ms}\n";
    assert_eq!(assert_nothing_overlaps(&topology(&diagram(&lab), Format::Svg)), 12 + 2 * 35 + 3);
}

#[test]
fn nodes_and_notes_that_were_put_on_one_spot_are_drawn_apart() {
    let lab =
        "name: heap\nnodes: {PC1..3: {template: VPCS, at: [0, 0]}}\nnotes: {a: {text: A, at: [0, 0]}, b: {text: B}}";
    assert_eq!(assert_nothing_overlaps(&topology(&diagram(lab), Format::Svg)), 5);
}

#[test]
fn a_plan_is_drawn_with_an_arrow_for_each_need() {
    let steps = plan_of(&[(Verb::Create, "<A>", &[]), (Verb::Create, "B", &[]), (Verb::Link, "<A> -- B", &[0, 1])]);
    let svg = plan(&steps, Format::Svg);
    assert_eq!(texts(&svg), ["lab: 3 steps", "create <A>", "create B", "link <A> -- B"]);
    assert_eq!((assert_nothing_overlaps(&svg), svg.matches("<path").count()), (3, 2));
    assert!(plan(&steps, Format::Dot).contains("  s0 -> s2;\n  s1 -> s2;\n"));
    assert!(plan(&steps, Format::Mermaid).contains("  s0 --> s2\n  s1 --> s2\n"));
    assert_eq!(texts(&plan(&plan_of(&[]), Format::Svg)), ["lab: no steps"]);
}
