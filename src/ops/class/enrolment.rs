//! Grants student access after an apply, and revokes it after a destroy.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use serde::Serialize;
use tokio_util::sync::CancellationToken;

use super::ClassPlan;
use crate::apply::{self, Outcome, PreparedPlan};
use crate::class::{Access, AccessChange, Logins};
use crate::gns3::{self, ProjectEntry};
use crate::lab::some_of;
use crate::model::Lab;
use crate::ops::context::fan_out;
use crate::ops::{Context, Error, LabResult};

/// What a run does about access.
#[derive(Clone, Copy)]
pub enum Enrolment<'a> {
    Unchanged,
    /// Give each student a login, and write new passwords to this file.
    Grant(&'a Path),
    Revoke,
}

/// The result of one student's access change.
#[derive(Debug, Serialize)]
pub struct AccessOutcome {
    pub change: AccessChange,
    pub error: Option<String>,
}

type Outcomes = BTreeMap<String, AccessOutcome>;

impl Enrolment<'_> {
    /// Plans for the class as a whole. It writes nothing.
    pub async fn plan(
        self,
        context: &Context,
        proposals: &[LabResult<'_, PreparedPlan>],
        adopt: bool,
    ) -> Result<ClassPlan, Error> {
        let mut plan = ClassPlan { dropped: super::dropped(context).await?, adopt, ..ClassPlan::default() };
        let Some(access) = self.access(context).await? else { return Ok(plan) };
        let access = &access;
        let planned = proposals.iter().filter(|each| each.result.is_ok()).map(|&LabResult { lab, .. }| {
            let change = async move {
                match self {
                    Self::Grant(_) => Ok(access.to_grant(lab, context.entry(lab)?.as_ref()).await?),
                    _ => Ok(access.to_revoke(lab)),
                }
            };
            (lab, change)
        });
        for LabResult { lab, result } in fan_out(planned.collect()).await {
            plan.access.extend(result?.map(|change| (lab.student.clone(), change)));
        }
        if let Self::Grant(path) = self {
            let labs: Vec<_> = proposals.iter().map(|each| each.lab).collect();
            check_accounts(context, access, &Logins::read(path)?, &labs, adopt).await?;
        }
        Ok(plan)
    }

    /// Carries out the plan for the students whose copy the run has made, or deleted.
    pub async fn apply_plan(
        self,
        context: &Context,
        plan: &ClassPlan,
        outcomes: &[LabResult<'_, Outcome>],
        interrupt: &CancellationToken,
    ) -> Result<Outcomes, Error> {
        // Lock before reading the accounts, so that those created by the previous lock holder are included.
        let _turn = match self {
            Self::Grant(path) => {
                // The logins file may be inside the state directory.
                let state = &context.workspace.state;
                state.create().map_err(Error::writing(state.path()))?;
                let turn = interrupt.run_until_cancelled(Logins::turn(path)).await;
                Some(turn.ok_or(Error::Run(apply::Error::Interrupted))??)
            }
            _ => None,
        };
        let Some(access) = self.access(context).await? else { return Ok(Outcomes::new()) };
        let server_snapshot = context.server_snapshot.with_projects(context.client.projects().await?);
        // A copy that could not be planned may be someone else's project of the same name.
        let labs = outcomes.iter().filter(|each| each.result.is_ok()).map(|each| each.lab);
        let copies = labs.filter_map(|lab| Some((lab, server_snapshot.find_project(lab).ok()?)));
        let results = match self {
            Self::Grant(path) => {
                let made: Vec<_> = copies.filter_map(|(lab, project)| Some((lab, project?))).collect();
                let granted = interrupt.run_until_cancelled(grant(context, &access, path, plan, &made)).await;
                granted.ok_or(Error::Run(apply::Error::Interrupted))??
            }
            _ => {
                let mut results = Vec::new();
                for (lab, _) in copies.filter(|(_, project)| project.is_none()) {
                    results.push((lab, access.revoke(lab).await));
                }
                access.tidy().await?;
                results
            }
        };
        let outcome = |(lab, result): (&Lab, Result<(), gns3::Error>)| {
            let error = result.err().map(|error| Error::from(error).plain());
            Some((lab.student.clone(), AccessOutcome { change: *plan.access.get(&lab.student)?, error }))
        };
        Ok(results.into_iter().filter_map(outcome).collect())
    }

    async fn access(self, context: &Context) -> Result<Option<Access<'_>>, Error> {
        let refused = |message: &str, help: &str| Err(Error::refused(message, help.to_owned()));
        match (self, context.workspace.is_class()) {
            (Self::Grant(_), false) => refused("--logins gives logins to the students of a class", "add --roster FILE"),
            (Self::Grant(_), true) => match Access::read(&context.client).await? {
                None => refused("GNS3 2.2 has no users, so --logins cannot work", "leave it out, or use GNS3 3.x"),
                access => Ok(access),
            },
            (Self::Revoke, true) => match Access::read(&context.client).await {
                // A user who may not list accounts cannot have created logins.
                Err(error) if error.status() == Some(403) => Ok(None),
                read => Ok(read?),
            },
            _ => Ok(None),
        }
    }
}

/// One student at a time: the server's database takes one writer, and hashing a password blocks it anyway.
async fn grant<'a>(
    context: &Context,
    access: &Access<'_>,
    path: &Path,
    plan: &ClassPlan,
    copies: &[(&'a Lab, ProjectEntry)],
) -> Result<Vec<(&'a Lab, Result<(), gns3::Error>)>, Error> {
    let (url, mut logins) = (context.client.url(), Logins::read(path)?);
    // Check again, as another run may have created an account since planning.
    check_accounts(context, access, &logins, &Vec::from_iter(copies.iter().map(|(lab, _)| *lab)), plan.adopt).await?;
    let mut unknown = Vec::new();
    for (lab, project) in copies {
        let user = Access::user_name(lab);
        logins.list(url, &lab.student, &user, &project.name);
        match access.made_account(lab) {
            None => logins.generate_password(url, &user),
            Some(true) if logins.password(url, &user).is_none() => unknown.push(user),
            Some(_) => {}
        }
    }
    if !unknown.is_empty() {
        tracing::warn!("{} lacks the password of {}: labctl never resets one", path.display(), unknown.join(", "));
    }
    logins.save()?;

    let changed: Vec<_> = copies.iter().filter(|(lab, _)| plan.access.contains_key(&lab.student)).collect();
    if changed.is_empty() {
        return Ok(Vec::new());
    }
    let (common, mut results) = (access.prepare().await?, Vec::new());
    for &(lab, ref project) in changed {
        let user = Access::user_name(lab);
        let password = logins.password(url, &user).cloned().unwrap_or_default();
        let result = match access.account(lab, &password).await {
            Ok(account) => access.grant(common, lab, account, project).await,
            Err(error) if error.is_indeterminate() => Err(error),
            Err(error) => {
                logins.forget_password(url, &user);
                Err(error)
            }
        };
        results.push((lab, result));
    }
    logins.save()?;
    Ok(results)
}

/// Refuses to give a project to an account that may be another person's, such as a student of another course.
async fn check_accounts(
    context: &Context,
    access: &Access<'_>,
    logins: &Logins,
    labs: &[&Lab],
    adopt: bool,
) -> Result<(), Error> {
    let (mut users, mut foreign_users) = (HashSet::new(), Vec::new());
    for lab in labs {
        let user = Access::user_name(lab);
        if !users.insert(user.clone()) {
            let help = "give each student another value in the roster's column `user`".to_owned();
            return Err(Error::refused(format!("two students would share the account `{user}`"), help));
        }
        if adopt || !access.is_account_foreign(lab) {
            continue;
        }
        // The file can list a password from an earlier term, for an account that another course has made since.
        let is_proven = match logins.password(context.client.url(), &user) {
            Some(password) => context.client.is_password_valid(&user, password).await?,
            None => false,
        };
        foreign_users.extend((!is_proven).then_some(user));
    }
    if foreign_users.is_empty() {
        return Ok(());
    }
    Err(Error::refused(
        format!(
            "these accounts exist already, and the logins file does not have their passwords: {}",
            some_of(&foreign_users)
        ),
        "if they are these students' accounts, pass --adopt; otherwise name other accounts in a roster column `user`"
            .to_owned(),
    ))
}
