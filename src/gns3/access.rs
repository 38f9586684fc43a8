//! Users, groups, roles, pools and access rules. Only 3.x has them.

use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use uuid::Uuid;

use super::error::found;
use super::http::Request;
use super::{Client, Error, Result, retry};

#[derive(Clone, Debug, Deserialize)]
pub struct User {
    #[serde(rename = "user_id")]
    pub id: Uuid,
    #[serde(rename = "username")]
    pub name: String,
    pub full_name: Option<String>,
}

/// A group, role, privilege or pool.
#[derive(Clone, Debug, Deserialize)]
pub struct Named {
    #[serde(alias = "user_group_id", alias = "role_id", alias = "privilege_id", alias = "resource_pool_id")]
    pub id: Uuid,
    pub name: String,
}

/// Gives a user or a group a role on a path of the API and all below it.
#[derive(Clone, Debug, Deserialize)]
pub struct Rule {
    #[serde(rename = "ace_id")]
    pub id: Uuid,
    pub path: String,
    #[serde(rename = "user_id")]
    pub user: Option<Uuid>,
    #[serde(rename = "group_id")]
    pub group: Option<Uuid>,
    #[serde(rename = "role_id")]
    pub role: Uuid,
}

#[derive(Clone, Copy, Debug)]
pub enum Holder {
    User(Uuid),
    Group(Uuid),
}

/// What the server lists by name.
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Group,
    Role,
    Privilege,
    Pool,
}

impl Kind {
    fn path(self) -> &'static str {
        match self {
            Self::Group => "access/groups",
            Self::Role => "access/roles",
            Self::Privilege => "access/privileges",
            Self::Pool => "pools",
        }
    }
}

/// The requests that concern who may do what.
#[derive(Clone, Copy, Debug)]
pub struct AccessApi<'a>(&'a Client);

impl Client {
    /// `None` on 2.2.
    pub fn access(&self) -> Option<AccessApi<'_>> {
        self.version().has_users().then_some(AccessApi(self))
    }

    pub async fn is_password_valid(&self, user: &str, password: &SecretString) -> Result<bool> {
        match self.http().authenticate(user, password).await {
            Err(Error::WrongPassword { .. }) => Ok(false),
            result => result.map(|_| true),
        }
    }
}

impl AccessApi<'_> {
    pub async fn list(self, kind: Kind) -> Result<Vec<Named>> {
        self.0.http().get(kind.path()).await
    }

    pub async fn create(self, kind: Kind, name: &str) -> Result<Uuid> {
        Ok(self.post(kind.path(), &json!({"name": name}), |made: &Named| made.name == name).await?.id)
    }

    /// Deleting a group or a role deletes its rules too.
    pub async fn delete(self, kind: Kind, id: Uuid) -> Result<()> {
        self.remove(format!("{}/{id}", kind.path())).await
    }

    pub async fn users(self) -> Result<Vec<User>> {
        self.0.http().get("access/users").await
    }

    pub async fn create_user(self, name: &str, full_name: &str, password: &SecretString) -> Result<Uuid> {
        let password = password.expose_secret();
        let user = json!({"username": name, "full_name": full_name, "password": password});
        match self.post("access/users", &user, |made: &User| made.name == name).await {
            Err(Error::Refused { request, status, message }) => {
                Err(Error::Refused { request, status, message: message.replace(password, "(password)") })
            }
            made => Ok(made?.id),
        }
    }

    pub async fn delete_user(self, id: Uuid) -> Result<()> {
        self.remove(format!("access/users/{id}")).await
    }

    pub async fn members(self, group: Uuid) -> Result<Vec<User>> {
        self.0.http().get(format!("access/groups/{group}/members")).await
    }

    pub async fn add_member(self, group: Uuid, user: Uuid) -> Result<()> {
        let joined = || async { Ok(self.members(group).await?.iter().any(|member| member.id == user)) };
        self.put(format!("access/groups/{group}/members/{user}"), joined).await
    }

    pub async fn privileges(self, role: Uuid) -> Result<Vec<Named>> {
        self.0.http().get(format!("access/roles/{role}/privileges")).await
    }

    pub async fn add_privilege(self, role: Uuid, privilege: Uuid) -> Result<()> {
        let added = || async { Ok(self.privileges(role).await?.iter().any(|other| other.id == privilege)) };
        self.put(format!("access/roles/{role}/privileges/{privilege}"), added).await
    }

    /// The ids of a pool's projects. A deleted project stays among them.
    pub async fn pooled(self, pool: Uuid) -> Result<Vec<Uuid>> {
        #[derive(Deserialize)]
        struct Resource {
            resource_id: Uuid,
        }

        let resources: Vec<Resource> = self.0.http().get(format!("pools/{pool}/resources")).await?;
        Ok(resources.into_iter().map(|resource| resource.resource_id).collect())
    }

    pub async fn add_to_pool(self, pool: Uuid, project: Uuid) -> Result<()> {
        let added = || async { Ok(self.pooled(pool).await?.contains(&project)) };
        self.put(format!("pools/{pool}/resources/{project}"), added).await
    }

    /// Removes `project` from `pool`. Otherwise no project with the same name can join any pool, even after `pool` is
    /// deleted.
    pub async fn take_from_pool(self, pool: Uuid, project: Uuid) -> Result<()> {
        self.remove(format!("pools/{pool}/resources/{project}")).await
    }

    pub async fn rules(self) -> Result<Vec<Rule>> {
        self.0.http().get("access/acl").await
    }

    /// Creates a rule. The server accepts duplicates, so the caller must check for an existing rule.
    pub async fn allow(self, holder: Holder, role: Uuid, path: &str) -> Result<()> {
        let (kind, key, id) = match holder {
            Holder::User(id) => ("user", "user_id", id),
            Holder::Group(id) => ("group", "group_id", id),
        };
        let rule =
            json!({"ace_type": kind, key: id, "role_id": role, "path": path, "propagate": true, "allowed": true});
        let is_it = |made: &Rule| made.path == path && made.role == role && made.user.or(made.group) == Some(id);
        self.post("access/acl", &rule, is_it).await.map(drop)
    }

    pub async fn delete_rule(self, id: Uuid) -> Result<()> {
        self.remove(format!("access/acl/{id}")).await
    }

    async fn post<T: DeserializeOwned>(self, path: &str, body: &Value, is_it: impl Fn(&T) -> bool) -> Result<T> {
        let (http, request) = (self.0.http(), Request::post(path, body));
        let made = || async { Ok(http.get::<Vec<T>>(path).await?.into_iter().find(&is_it)) };
        retry::write(|| http.json(&request), made).await
    }

    async fn put<F: Future<Output = Result<bool>>>(self, path: String, done: impl Fn() -> F) -> Result<()> {
        let request = Request::put(path, &json!({}));
        let send = || async { self.0.http().send(&request).await.map(drop) };
        retry::write(send, || async { Ok(done().await?.then_some(())) }).await
    }

    async fn remove(self, path: String) -> Result<()> {
        let request = Request::delete(path);
        found(retry::repeat(|| self.0.http().send(&request)).await).map(drop)
    }
}
