//! Grants and revokes each student's access to their own project.
//!
//! Each project has its own pool, and a rule on the pool gives the student's account the student role. Every step is
//! idempotent, so the next run completes an interrupted one.

use std::collections::HashSet;

use secrecy::SecretString;
use serde::Serialize;
use uuid::Uuid;

use super::directory::{Directory, FULL_NAME, STUDENTS, pool_name, pool_path, user_name};
use crate::gns3::{AccessApi, Client, Error, Holder, Kind, ProjectEntry, User};
use crate::model::Lab;

/// The privileges needed to work inside a project. Omits `Project.Allocate`, which allows deleting it, and
/// `Project.Modify`, which allows renaming it or rewriting its record.
const PRIVILEGES: [&str; 21] = [
    "Project.Audit",
    "Snapshot.Allocate",
    "Snapshot.Audit",
    "Snapshot.Restore",
    "Node.Allocate",
    "Node.Audit",
    "Node.Modify",
    "Node.Console",
    "Node.PowerMgmt",
    "Link.Allocate",
    "Link.Audit",
    "Link.Modify",
    "Link.Capture",
    "Drawing.Allocate",
    "Drawing.Audit",
    "Drawing.Modify",
    "Template.Audit",
    "Symbol.Audit",
    "Image.Audit",
    "Compute.Audit",
    "Appliance.Audit",
];

/// The API path of node icons, which belong to no pool.
const SYMBOLS: &str = "/symbols";
const OPEN: &str = "/open";
/// The built-in role that may open a project.
const OPENER: &str = "User";

/// What is to change in one student's access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum AccessChange {
    CreateLogin,
    /// For an account that labctl made earlier.
    Grant,
    /// For an account that labctl did not create. Rules are added, and the account is not modified.
    GrantExisting,
    /// The account stays, as labctl did not make it or it has other rules.
    Revoke,
    DeleteLogin,
}

/// A snapshot of a server's access control, with the operations that change it.
pub struct Access<'a> {
    client: &'a Client,
    api: AccessApi<'a>,
    directory: Directory,
}

/// The role and the group that all classes on a server share.
#[derive(Clone, Copy)]
pub struct Common {
    role: Uuid,
    group: Uuid,
}

impl<'a> Access<'a> {
    /// `None` on a server that has no users.
    pub async fn read(client: &'a Client) -> Result<Option<Self>, Error> {
        let Some(api) = client.access() else { return Ok(None) };
        Ok(Some(Self { client, api, directory: Directory::read(api).await? }))
    }

    pub fn user_name(lab: &Lab) -> String {
        user_name(lab)
    }

    /// Whether the student has an account, and if so whether labctl made it.
    pub fn made_account(&self, lab: &Lab) -> Option<bool> {
        self.user(lab).map(|user| self.directory.owns(user))
    }

    /// Whether the student's account exists and has no access to this lab, so that it may be someone else's.
    pub fn is_account_foreign(&self, lab: &Lab) -> bool {
        let has_access = |user: &User| {
            self.pool(lab).is_some_and(|pool| self.directory.paths_of(user.id).contains(&pool_path(pool)))
        };
        self.user(lab).is_some_and(|user| !has_access(user))
    }

    /// What [`Self::grant`] would change.
    pub async fn to_grant(&self, lab: &Lab, project: Option<&ProjectEntry>) -> Result<Option<AccessChange>, Error> {
        let Some(user) = self.user(lab) else { return Ok(Some(AccessChange::CreateLogin)) };
        let own = self.directory.owns(user);
        if let (Some(pool), Some(project)) = (self.pool(lab), project)
            && self.lacking(user.id, pool, project.id).is_empty()
            && (!own || self.directory.members.contains(&user.id))
            && (project.auto_open || self.students_can_open())
            && self.api.pooled(pool).await?.contains(&project.id)
        {
            return Ok(None);
        }
        Ok(Some(if own { AccessChange::Grant } else { AccessChange::GrantExisting }))
    }

    /// Creates the shared role and group, and any of their privileges and rules that are missing.
    pub async fn prepare(&self) -> Result<Common, Error> {
        let Self { api, directory, .. } = self;
        let role = self.or_create(directory.roles.get(STUDENTS).copied(), Kind::Role, STUDENTS).await?;
        let has: HashSet<Uuid> = api.privileges(role).await?.into_iter().map(|privilege| privilege.id).collect();
        for privilege in api.list(Kind::Privilege).await? {
            if PRIVILEGES.contains(&privilege.name.as_str()) && !has.contains(&privilege.id) {
                api.add_privilege(role, privilege.id).await?;
            }
        }
        let group = self.or_create(directory.group, Kind::Group, STUDENTS).await?;
        if directory.rules_on(SYMBOLS).iter().all(|rule| rule.group != Some(group)) {
            api.allow(Holder::Group(group), role, SYMBOLS).await?;
        }
        Ok(Common { role, group })
    }

    /// Returns the student's account, which is made with this password if there is none.
    pub async fn account(&self, lab: &Lab, password: &SecretString) -> Result<Uuid, Error> {
        match self.user(lab) {
            Some(user) => Ok(user.id),
            None => self.api.create_user(&Self::user_name(lab), FULL_NAME, password).await,
        }
    }

    /// Lets an account work in the student's project.
    pub async fn grant(&self, common: Common, lab: &Lab, user: Uuid, project: &ProjectEntry) -> Result<(), Error> {
        let Self { client, api, directory } = self;
        if self.made_account(lab) != Some(false) && !directory.members.contains(&user) {
            api.add_member(common.group, user).await?;
        }
        let pool = self.or_create(self.pool(lab), Kind::Pool, &pool_name(lab)).await?;
        let pooled = api.pooled(pool).await?;
        if !pooled.contains(&project.id) {
            for earlier in pooled {
                if client.project(earlier).entry().await?.is_none() {
                    self.release(lab, pool, earlier).await?;
                }
            }
            api.add_to_pool(pool, project.id).await?;
        }
        for path in self.lacking(user, pool, project.id) {
            let opener = directory.roles.get(OPENER).filter(|_| path != pool_path(pool));
            api.allow(Holder::User(user), *opener.unwrap_or(&common.role), &path).await?;
        }
        if !project.auto_open && !self.students_can_open() {
            client.project(project.id).open_with_server().await?;
        }
        Ok(())
    }

    /// What [`Self::revoke`] would change once the project is deleted.
    pub fn to_revoke(&self, lab: &Lab) -> Option<AccessChange> {
        match self.spare_account(lab) {
            Some(_) => Some(AccessChange::DeleteLogin),
            None => self.pool(lab).map(|_| AccessChange::Revoke),
        }
    }

    /// Deletes the pool, rules and account that only the student's deleted project needed.
    pub async fn revoke(&self, lab: &Lab) -> Result<(), Error> {
        if let Some(pool) = self.pool(lab) {
            for project in self.api.pooled(pool).await? {
                self.release(lab, pool, project).await?;
            }
            // 3.1 refuses to delete a pool that a rule names.
            for rule in self.directory.rules_on(&pool_path(pool)) {
                self.api.delete_rule(rule.id).await?;
            }
            self.api.delete(Kind::Pool, pool).await?;
        }
        match self.spare_account(lab) {
            Some(user) => self.api.delete_user(user).await,
            None => Ok(()),
        }
    }

    /// Removes the role and the group, once no class needs them.
    pub async fn tidy(&self) -> Result<(), Error> {
        let directory = Directory::read(self.api).await?;
        let role = directory.roles.get(STUDENTS).copied();
        if directory.members.is_empty() && !role.is_some_and(|role| directory.role_is_used(role)) {
            for (kind, id) in [(Kind::Group, directory.group), (Kind::Role, role)] {
                if let Some(id) = id {
                    self.api.delete(kind, id).await?;
                }
            }
        }
        Ok(())
    }

    /// Whether students can be granted the `/open` path alone. On the whole project, that privilege also allows
    /// deletion.
    fn students_can_open(&self) -> bool {
        self.client.version().grants_paths_in_pools()
    }

    /// The paths on which the user still needs a rule.
    fn lacking(&self, user: Uuid, pool: Uuid, project: Uuid) -> Vec<String> {
        let wanted = [pool_path(pool)].into_iter().chain(self.students_can_open().then(|| open_path(project)));
        wanted.filter(|path| !self.directory.paths_of(user).contains(path)).collect()
    }

    /// Removes `project` from `pool`. Deletes its `/open` rule first, as that rule would outlive the project.
    async fn release(&self, lab: &Lab, pool: Uuid, project: Uuid) -> Result<(), Error> {
        let student = self.user(lab).map(|user| user.id);
        for rule in self.directory.rules_on(&open_path(project)) {
            if student.is_some() && rule.user == student {
                self.api.delete_rule(rule.id).await?;
            }
        }
        self.api.take_from_pool(pool, project).await
    }

    /// The student's account, if labctl made it and it gives access to nothing but this copy.
    fn spare_account(&self, lab: &Lab) -> Option<Uuid> {
        let user = self.user(lab).filter(|user| self.directory.owns(user))?.id;
        let pool = self.pool(lab).map(pool_path);
        let is_spare = |path: &String| Some(path) == pool.as_ref() || path.ends_with(OPEN);
        self.directory.paths_of(user).iter().all(is_spare).then_some(user)
    }

    fn user(&self, lab: &Lab) -> Option<&User> {
        self.directory.users.get(&Self::user_name(lab))
    }

    fn pool(&self, lab: &Lab) -> Option<Uuid> {
        self.directory.pools.get(&pool_name(lab)).copied()
    }

    async fn or_create(&self, found: Option<Uuid>, kind: Kind, name: &str) -> Result<Uuid, Error> {
        match found {
            Some(id) => Ok(id),
            None => self.api.create(kind, name).await,
        }
    }
}

fn open_path(project: Uuid) -> String {
    format!("/projects/{project}{OPEN}")
}
