use std::collections::BTreeMap;

use proptest::prelude::*;
use strum::VariantArray;

use super::clutter::ICON_RADIUS;
use super::*;

type Places = BTreeMap<String, Point>;

/// Reads links such as `R1-SW1 SW1-PC1,PC2`, where lists are linked each to each and a lone name has no link.
fn parse(lab: &str) -> (Vec<&str>, Vec<(usize, usize)>) {
    let names: indexmap::IndexSet<&str> = lab.split([' ', '-', ',']).collect();
    let mut links = Vec::new();
    for chain in lab.split(' ') {
        let hops: Vec<Vec<usize>> = chain
            .split('-')
            .map(|hop| hop.split(',').map(|name| names.get_index_of(name).unwrap()).collect())
            .collect();
        links.extend(
            hops.windows(2).flat_map(|pair| pair[0].iter().flat_map(|&a| pair[1].iter().map(move |&b| (a, b)))),
        );
    }
    (names.into_iter().collect(), links)
}

/// Lays out `lab` around the `fixed` positions, and checks that no link crosses a node.
fn extend(lab: &str, fixed: &Places) -> Places {
    let (names, links) = parse(lab);
    let node_type = |name: &str| match name.trim_end_matches(char::is_numeric) {
        "PC" => NodeType::Vpcs,
        "SW" => NodeType::EthernetSwitch,
        "NAT" => NodeType::Nat,
        _ => NodeType::Qemu,
    };
    let node = |name| Node { name, node_type: node_type(name), at: fixed.get(name).map(|&point| point.into()) };
    let nodes: Vec<Node> = names.iter().copied().map(node).collect();
    let points: Vec<Point> = place(&nodes, &links).into_iter().map(Point::from).collect();
    for (a, b) in links {
        let crossed = points.iter().position(|point| point.lies_on(points[a], points[b], ICON_RADIUS));
        assert_eq!(crossed.map(|node| names[node]), None, "under the link {}-{}", names[a], names[b]);
    }
    names.into_iter().map(str::to_owned).zip(points).collect()
}

fn drawn(lab: &str) -> Places {
    extend(lab, &Places::new())
}

/// Lists the node names row by row, top to bottom and left to right.
fn rows(places: &Places) -> String {
    let mut rows: BTreeMap<i64, BTreeMap<i64, &str>> = BTreeMap::new();
    for (name, point) in places {
        rows.entry(point.y).or_default().insert(point.x, name);
    }
    rows.into_values().map(|row| row.into_values().collect::<Vec<_>>().join(" ")).collect::<Vec<_>>().join(" / ")
}

fn distance(a: Point, b: Point) -> i64 {
    a.distance_squared(b).isqrt()
}

const FABRIC: &str = "spine1,spine2-leaf1,leaf2,leaf3 leaf1-PC1,PC2 leaf2-PC3";

#[test]
fn hierarchies_are_drawn_in_tiers() {
    for (lab, expected) in [
        (FABRIC, "spine1 spine2 / leaf1 leaf2 leaf3 / PC1 PC2 PC3"),
        ("leaf1,leaf2,leaf3-spine1,spine2", "spine1 spine2 / leaf1 leaf2 leaf3"),
        ("PC1-leaf1 PC2-leaf2 leaf1,leaf2-spine1,spine2", "spine1 spine2 / leaf1 leaf2 / PC1 PC2"),
        (
            "NAT-Edge-Core1-Core2 Core1,Core2-SW1,SW2,SW3 SW1-PC1 SW2-PC2 SW3-PC3",
            "NAT / Edge / Core1 Core2 / SW1 SW2 SW3 / PC1 PC2 PC3",
        ),
        ("PC10,PC2-SW1-R1", "R1 / SW1 / PC2 PC10"),
        ("R1-R2,R3 R2-R6,R7 R3-R4,R5", "R1 / R2 R3 / R6 R7 R4 R5"),
    ] {
        assert_eq!(rows(&drawn(lab)), expected, "{lab}");
    }
}

#[test]
fn a_chain_is_a_line() {
    assert_eq!(rows(&drawn("PC2-R1-SW1-R2-PC1")), "PC1 R2 SW1 R1 PC2");
    assert_eq!(rows(&drawn("Oslo-Bern-Rome Oslo-PC1 Bern-PC2 Rome-PC3")), "Oslo Bern Rome / PC1 PC2 PC3");
}

#[test]
fn a_ring_is_round_with_its_hosts_outside() {
    let places = drawn("R1-R2-R3-R4-R5-R6-R1 R1-PC1 R2-PC2 R3-PC3 R4-PC4 R5-PC5 R6-PC6");
    assert_eq!(rows(&places), "PC1 PC2 / R1 R2 / PC6 R6 R3 PC3 / R5 R4 / PC5 PC4");
    for (name, point) in places {
        let radius = if name.starts_with('R') { 325 } else { 585 };
        assert!(distance(point, Point::default()).abs_diff(radius) <= 2, "{name} at {point:?}");
    }
}

#[test]
fn a_small_mesh_is_the_same_polygon_on_every_platform() {
    let places = drawn("R1-R2,R3,R4,R5 R2-R3,R4,R5 R3-R4,R5 R4-R5");
    let points: Vec<_> = places.values().map(|point| (point.x, point.y)).collect();
    assert_eq!(points, [(0, -249), (262, -58), (162, 250), (-162, 250), (-262, -58)]);
}

#[test]
fn many_hosts_wrap() {
    for (count, expected_rows) in [(8, 1), (9, 2), (24, 2), (48, 3), (100, 4)] {
        let hosts: Vec<String> = (1..=count).map(|n| format!("PC{n}")).collect();
        assert_eq!(rows(&drawn(&format!("SW1-{}", hosts.join(",")))).matches('/').count(), expected_rows);
    }
}

#[test]
fn a_node_steps_off_a_link_in_its_row() {
    let places = drawn("R1-R2-R3-R1 R1,R2,R3-SW1,SW2");
    assert_ne!(places["R1"].y, places["R2"].y);
}

#[test]
fn separate_parts_stand_side_by_side() {
    assert_eq!(rows(&drawn("PC9 R1-R2 SW1-PC1,PC2,PC3")), "SW1 R1 R2 PC9 / PC1 PC2 PC3");
    assert_eq!(rows(&extend("R1-R2 PC1-PC2", &drawn("R1-R2"))), "R1 R2 PC1 PC2");
}

#[test]
fn the_order_of_the_file_does_not_matter() {
    assert_eq!(drawn(FABRIC), drawn("PC3-leaf2 PC2,PC1-leaf1 leaf3,leaf2,leaf1-spine2,spine1"));
}

#[test]
fn one_fixed_node_moves_the_picture_whole() {
    let (free, at) = (drawn(FABRIC), Point::new(1000, -7));
    let moved: Places = free.iter().map(|(name, &point)| (name.clone(), point - free["leaf2"] + at)).collect();
    assert_eq!(extend(FABRIC, &Places::from([("leaf2".to_owned(), at)])), moved);
}

#[test]
fn added_nodes_join_their_siblings_near_their_neighbours() {
    let places = extend(&format!("{FABRIC} leaf3-PC4 spine1,spine2-leaf4 spine3-leaf1,leaf2,leaf3"), &drawn(FABRIC));
    assert_eq!((places["leaf4"].y, places["spine3"].y), (places["leaf1"].y, places["spine1"].y));
    assert!(distance(places["PC4"], places["leaf3"]) < 2 * PITCH);
}

/// Up to 100 nodes, so that pictures both small and large are drawn, and from no links to two for each node.
fn labs(
    at: impl Strategy<Value = Option<Position>>,
) -> impl Strategy<Value = (Vec<Node<'static>>, Vec<(usize, usize)>)> {
    let names = prop::sample::select(&["R1", "R2", "SW1", "PC1", "spine", "é 1", "7", ""]);
    let node = (names, prop::sample::select(NodeType::VARIANTS), at).prop_map(|(name, node_type, at)| Node {
        name,
        node_type,
        at,
    });
    let size = prop_oneof![3 => 1..12_usize, 1 => 12..100_usize];
    (size, prop::collection::vec(node, 100)).prop_flat_map(|(size, nodes)| {
        (Just(nodes[..size].to_vec()), prop::collection::vec((0..size, 0..size), 0..=2 * size))
    })
}

fn anywhere() -> impl Strategy<Value = Option<Position>> {
    let coordinate = || prop_oneof![20 => -600..600, 1 => Just(i32::MIN), 1 => Just(i32::MAX)];
    prop::option::weighted(0.3, (coordinate(), coordinate()).prop_map(|(x, y)| Position { x, y }))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn fixed_nodes_stay_and_the_rest_keep_their_distance(
        (nodes, links) in prop_oneof![labs(Just(None)), labs(anywhere())],
    ) {
        let positions = place(&nodes, &links);
        prop_assert_eq!(positions.len(), nodes.len());
        for (n, (node, position)) in nodes.iter().zip(&positions).enumerate() {
            let gap = |other: &Position| (f64::from(other.x) - f64::from(position.x)).hypot(f64::from(other.y) - f64::from(position.y));
            match node.at {
                Some(at) => prop_assert_eq!(*position, at),
                None => prop_assert!(positions.iter().enumerate().all(|(m, other)| m == n || gap(other) >= 250.0)),
            }
        }
        prop_assert_eq!(place(&nodes, &links), positions);
    }

    #[test]
    fn a_new_picture_is_centred((nodes, links) in labs(Just(None))) {
        let centre = Bounds::of(place(&nodes, &links).into_iter().map(Point::from)).centre();
        prop_assert!(distance(centre, Point::default()) <= PITCH);
    }
}
