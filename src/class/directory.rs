//! A snapshot of a server's users and access rules, and the names that identify what labctl created.

use std::collections::{HashMap, HashSet};

use uuid::Uuid;

use crate::gns3::{self, AccessApi, Kind, Named, Rule, User};
use crate::model::Lab;

/// The group of the accounts that labctl made, and their role.
pub(super) const STUDENTS: &str = "labctl-students";
/// Set when an account is created, so that labctl recognizes the account before it joins the group.
pub(super) const FULL_NAME: &str = "Student (made by labctl)";

/// GNS3 refuses a shorter user name.
const SHORTEST_USER: usize = 3;

pub(super) fn user_name(lab: &Lab) -> String {
    let from_id =
        || if lab.student.len() < SHORTEST_USER { format!("student-{}", lab.student) } else { lab.student.clone() };
    lab.user.clone().unwrap_or_else(from_id)
}

/// Neither a lab's name nor an id has a `/`, so no two copies share a pool.
pub(super) fn pool_name(lab: &Lab) -> String {
    format!("labctl/{}/{}", lab.name, lab.student)
}

pub(super) fn pool_path(pool: Uuid) -> String {
    format!("/pools/{pool}")
}

/// Read once for a whole class.
pub(super) struct Directory {
    pub users: HashMap<String, User>,
    pub pools: HashMap<String, Uuid>,
    pub roles: HashMap<String, Uuid>,
    pub group: Option<Uuid>,
    pub members: HashSet<Uuid>,
    by_path: HashMap<String, Vec<Rule>>,
    /// The paths on which each user has a rule.
    paths: HashMap<Uuid, Vec<String>>,
}

impl Directory {
    pub async fn read(api: AccessApi<'_>) -> Result<Self, gns3::Error> {
        let (users, rules, pools, roles, groups) = tokio::try_join!(
            api.users(),
            api.rules(),
            api.list(Kind::Pool),
            api.list(Kind::Role),
            api.list(Kind::Group)
        )?;
        let by_name = |all: Vec<Named>| all.into_iter().map(|one| (one.name, one.id)).collect::<HashMap<_, _>>();
        let group = by_name(groups).remove(STUDENTS);
        let members = match group {
            Some(group) => api.members(group).await?.into_iter().map(|user| user.id).collect(),
            None => HashSet::new(),
        };
        let (mut by_path, mut paths) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for rule in rules {
            if let Some(user) = rule.user {
                paths.entry(user).or_default().push(rule.path.clone());
            }
            by_path.entry(rule.path.clone()).or_default().push(rule);
        }
        let users = users.into_iter().map(|user| (user.name.clone(), user)).collect();
        Ok(Self { users, pools: by_name(pools), roles: by_name(roles), group, members, by_path, paths })
    }

    /// Whether labctl made the account.
    pub fn owns(&self, user: &User) -> bool {
        self.members.contains(&user.id) || user.full_name.as_deref() == Some(FULL_NAME)
    }

    pub fn rules_on(&self, path: &str) -> &[Rule] {
        self.by_path.get(path).map_or(&[], Vec::as_slice)
    }

    pub fn paths_of(&self, user: Uuid) -> &[String] {
        self.paths.get(&user).map_or(&[], Vec::as_slice)
    }

    /// Whether any rule but the group's gives the students' role.
    pub fn role_is_used(&self, role: Uuid) -> bool {
        self.by_path
            .values()
            .flatten()
            .any(|rule| rule.role == role && (rule.group.is_none() || rule.group != self.group))
    }
}
