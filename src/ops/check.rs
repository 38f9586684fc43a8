//! The `test` command.

use super::{Context, Error, LabResult};
use crate::check::{self, Options, Results};
use crate::model::Lab;

/// Runs the tests of one copy of the lab.
pub async fn test(context: &Context, lab: &Lab, options: &Options) -> Result<Results, Error> {
    if lab.tests.is_empty() {
        let help = "add one under `tests`, such as `reach: {from: PC1, ping: PC2}`".to_owned();
        return Err(Error::refused("the lab file has no tests", help));
    }
    let Context { client, workspace, .. } = context;
    let live = context.live(lab).await?;
    context.check_variables(lab, live.project.as_ref().and_then(|project| project.record.as_ref()))?;
    check::run(client, lab, &live, &workspace.profiles, options).await.map_err(|problems| workspace.report(problems))
}

/// Returns results for every copy, so that a student whose project could not be read is still on the grade sheet.
pub fn grades(copies: &[LabResult<Results>], options: &Options) -> Vec<Results> {
    let grade = |copy: &LabResult<Results>| match &copy.result {
        Ok(results) => results.clone(),
        Err(error) => check::untested(copy.lab, options, &error.plain()),
    };
    copies.iter().map(grade).collect()
}
