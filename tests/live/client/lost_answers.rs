use std::sync::{Arc, Mutex};

use labctl::gns3::{Imported, NodeUpdate, ProjectArchive};
use labctl::model::{Power, Record};
use xtask::bed::Machine;

use super::*;
use crate::proxy::{self, InjectedFailure};

/// The mishap that awaits the next request with this method.
type Trap = Arc<Mutex<Option<(&'static str, InjectedFailure)>>>;

fn start_proxy(server: &Server, trap: Trap) -> String {
    proxy::start(server, move |request| {
        trap.lock().unwrap().take_if(|(method, _)| request.starts_with(*method)).unzip().1
    })
}

#[tokio::test]
async fn a_write_with_an_unclear_outcome_happens_once() {
    use InjectedFailure::*;

    let _permit = Machine::hosts(1).unwrap();
    for version in Version::ALL {
        let (server, trap) = (server(version), Trap::default());
        let set_trap =
            |method, injected_failure| assert!(trap.lock().unwrap().replace((method, injected_failure)).is_none());
        let url = start_proxy(server, trap.clone());
        set_trap("GET", AnswerLost);
        let client = Client::connect(&Connection { url, ..connection(server) }).await.unwrap();

        set_trap("POST", AnswerLost);
        let Imported::Created(entry) =
            client.import(Uuid::new_v4(), "lossy", &ProjectArchive::default()).await.unwrap()
        else {
            panic!()
        };
        let lab = TemporaryProject { server, api: client.project(entry.id), client };
        set_trap("POST", BadGateway);
        lab.api.open().await.unwrap();
        set_trap("POST", AnswerLost);
        let lock = acquire(&lab.api, Timing::default()).await.unwrap();
        set_trap("POST", AnswerLost);
        let a = lab.add("A", "VPCS").await;
        set_trap("POST", RequestLost);
        let b = lab.add("B", "VPCS").await;
        set_trap("POST", BadGateway);
        lab.api.create_link(&cable((a.id, 0), (b.id, 0))).await.unwrap();
        set_trap("PUT", AnswerLost);
        lab.api.update_node(&b, &NodeUpdate { name: Some("C".to_owned()), ..NodeUpdate::default() }).await.unwrap();
        set_trap("POST", AnswerLost);
        lab.api.set_power(&a, Power::Started, Proof::Read).await.unwrap();
        set_trap("POST", AnswerLost);
        lab.api.write_record(&Record::default()).await.unwrap();
        set_trap("DELETE", RequestLost);
        lock.release().await;
        set_trap("GET", BadGateway);
        assert_eq!(lab.read().await.record, Some(Record::default()));

        let nodes: Vec<Value> = lab.list("nodes").iter().map(|node| json!([node["name"], node["status"]])).collect();
        assert_eq!(json!(nodes), json!([["A", "started"], ["C", "stopped"]]), "{version}");
        assert_eq!((lab.list("links").len(), lab.list("drawings").len()), (1, 0), "{version}");
        set_trap("DELETE", AnswerLost);
        lab.api.delete().await.unwrap();
        assert_eq!(lab.client.find_project("lossy").await.unwrap(), None);
    }
}

#[tokio::test]
async fn freeing_a_lock_once_more_leaves_the_next_holders_alone() {
    let lab = TemporaryProject::new(Version::V2_2).await;
    let (server, drawings, is_freed) = (lab.server, lab.path("/drawings"), Mutex::new(false));
    let next_holders = json!({"drawing_id": lab.api.lock_id(), "svg": "<svg/>", "x": 0, "y": 0});
    let url = proxy::start(lab.server, move |request| {
        let mut is_freed = is_freed.lock().unwrap();
        if *is_freed {
            server.api().post(&drawings, &next_holders).unwrap();
            return None;
        }
        *is_freed = request.starts_with("DELETE");
        is_freed.then_some(InjectedFailure::AnswerLost)
    });
    let client = Client::connect(&Connection { url, ..connection(lab.server) }).await.unwrap();
    acquire(&client.project(lab.api.id()), Timing::default()).await.unwrap().release().await;
    assert_eq!(lab.list("drawings")[0]["svg"], "<svg/>");
}
