//! Writes the record, each time with the next serial. That also ends an importer's claim.

use super::Error;
use crate::gns3::ProjectApi;
use crate::model::Record;

pub async fn write(api: &ProjectApi, record: &mut Record) -> Result<(), Error> {
    record.serial = record.serial.saturating_add(1);
    record.importer = None;
    record.project_id = Some(api.id());
    Ok(api.write_record(record).await?)
}

/// Writes `record` if it differs from `stored`, the copy on the server, and then updates `stored`.
pub async fn write_if_changed(api: &ProjectApi, record: &mut Record, stored: &mut Option<Record>) -> Result<(), Error> {
    if stored.as_ref() != Some(record) {
        write(api, record).await?;
        *stored = Some(record.clone());
    }
    Ok(())
}
