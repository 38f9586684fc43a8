use futures_util::future::try_join_all;
use labctl::gns3::{Error, NodeUpdate};
use labctl::model::Power;
use xtask::bed::Machine;

use super::*;

async fn host(lab: &TemporaryProject, number: usize) -> LiveNode {
    let host = lab.add(&format!("PC{number}"), "VPCS").await;
    lab.api.write_node_file(&host, "startup.vpc", format!("ip 10.0.0.{number}/24\n").as_bytes()).await.unwrap();
    host
}

#[tokio::test]
async fn traffic_returns_when_an_impairment_is_lifted() {
    let _permit = Machine::hosts(2).unwrap();
    for version in Version::ALL {
        let lab = TemporaryProject::new(version).await;
        let hosts = [host(&lab, 1).await, host(&lab, 2).await];
        lab.api.create_link(&cable((hosts[0].id, 0), (hosts[1].id, 0))).await.unwrap();
        try_join_all(hosts.iter().map(|host| lab.api.set_power(host, Power::Started, Proof::Read))).await.unwrap();
        host_console(&lab.api, &hosts[1]).await;
        let mut console = host_console(&lab.api, &hosts[0]).await;
        let link = async || lab.api.links().await.unwrap().remove(0);
        let clean = Impairment::default();
        assert!(pings(&mut console, "10.0.0.2").await, "{version}");

        for broken in [Impairment { loss_percent: 100, ..clean.clone() }, Impairment { down: true, ..clean.clone() }] {
            lab.api.impair_link(&link().await, &broken, false).await.unwrap();
            assert!(!pings(&mut console, "10.0.0.2").await, "{version}: {broken}");
            lab.api.impair_link(&link().await, &clean, false).await.unwrap();
            assert!(pings(&mut console, "10.0.0.2").await, "{version}: after {broken}");
        }

        // What a run leaves that dies between the change and the reset.
        for suspend in [true, false] {
            lab.server
                .api()
                .put(&lab.path(&format!("/links/{}", link().await.id)), &json!({"suspend": suspend}))
                .unwrap();
        }
        lab.api.impair_link(&link().await, &clean, true).await.unwrap();
        assert!(pings(&mut console, "10.0.0.2").await, "{version}: after a forced reset");

        let nonsense = Impairment { drop: Some("not a filter".to_owned()), ..clean.clone() };
        assert!(lab.api.impair_link(&link().await, &nonsense, false).await.is_err(), "{version}");
        assert_eq!(link().await.impairment, clean, "{version}");
        assert!(pings(&mut console, "10.0.0.2").await, "{version}: after a refused filter");

        lab.api.set_power(&hosts[0], Power::Stopped, Proof::Read).await.unwrap();
        let closing = async { while console.read().await.unwrap().is_some() {} };
        tokio::time::timeout(Duration::from_secs(30), closing).await.unwrap();
    }
}

#[tokio::test]
async fn a_port_never_gets_two_links() {
    for version in Version::ALL {
        let lab = TemporaryProject::new(version).await;
        let (a, b, router) = (lab.add("A", "VPCS").await, lab.add("B", "VPCS").await, lab.add("R", "FRR").await);
        let wanted = cable((a.id, 0), (router.id, 3));
        let link = lab.api.create_link(&wanted).await.unwrap();
        let moved = NodeUpdate { position: Some(Position { x: 1, y: 1 }), ..NodeUpdate::default() };
        try_join_all([&a, &router].map(|node| lab.api.update_node(node, &moved))).await.unwrap();

        assert_eq!(lab.api.create_link(&wanted).await.unwrap(), link);
        let second = lab.api.create_link(&cable((a.id, 0), (b.id, 0))).await;
        assert!(matches!(second, Err(Error::Invalid(_))), "{version}: {second:?}");
        assert_eq!(lab.list("links").len(), 1);

        // The link now dangles from an adapter that is gone.
        let shrink = json!({"properties": {"adapters": 1}});
        lab.server.api().put(&lab.path(&format!("/nodes/{}", router.id)), &shrink).unwrap();
        lab.api.delete_link(&link).await.unwrap();
        lab.api.delete_link(&link).await.unwrap();
        assert_eq!(lab.list("links").len(), 0);
    }
}

#[tokio::test]
async fn links_asked_for_at_once_all_carry_traffic_on_3_0() {
    let _permit = Machine::hosts(16).unwrap();
    let lab = TemporaryProject::new(Version::V3_0).await;
    let hosts = futures_util::future::join_all((1..=16).map(|number| host(&lab, number))).await;
    let pairs = hosts.chunks(2).enumerate().map(async |(index, pair)| {
        lab.api.create_link(&cable((pair[0].id, 0), (pair[1].id, 0))).await?;
        try_join_all(pair.iter().map(|host| lab.api.set_power(host, Power::Started, Proof::Read))).await?;
        host_console(&lab.api, &pair[1]).await;
        Ok::<_, Error>(pings(&mut host_console(&lab.api, &pair[0]).await, &format!("10.0.0.{}", 2 * index + 2)).await)
    });
    assert_eq!(try_join_all(pairs).await.unwrap(), [true; 8]);
}
