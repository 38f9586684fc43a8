//! Makes a live project safe to print without changing what is planned from it.

use super::field;
use super::identify::identify;
use super::options::Options;
use crate::model::{FieldKey, Lab, Live, Properties, Value, config, property, secret};

/// Masks the secrets in `live`, and stores the original digest of each masked field and note.
///
/// Planning from the result with the default seed gives the same steps as planning from the server.
pub fn conceal(lab: &Lab, live: &mut Live) {
    let record = identify(lab, live.project.as_ref(), &Options::default()).record;
    for template in &mut live.templates {
        mask_properties(&mut template.properties);
    }
    for node in live.project.iter_mut().flat_map(|project| &mut project.nodes) {
        let clear = node.clone();
        let mut masked = mask_properties(&mut node.description.properties);
        for (path, text) in &mut node.files {
            let hidden = secret::mask(text).into_owned();
            if hidden != *text {
                *text = hidden;
                masked.push(FieldKey::File(path.clone()));
                masked.extend((Some(path) == config::path(&clear.description).as_ref()).then_some(FieldKey::Config));
            }
        }
        for key in masked {
            let digest = record.digest(&field::observed(&key, &clear));
            live.concealed.entry(node.id).or_default().insert(key, digest);
        }
    }
    for drawing in live.project.iter_mut().flat_map(|project| &mut project.drawings) {
        let Some(text) = &mut drawing.text else { continue };
        let hidden = secret::mask(text).into_owned();
        if hidden != *text {
            drawing.concealed = Some(record.digest(text));
            *text = hidden;
        }
    }
}

fn mask_properties(properties: &mut Properties) -> Vec<FieldKey> {
    let mut masked = Vec::new();
    for (name, value) in &mut properties.0 {
        let text = property::text(Some(value));
        let hidden = secret::mask_setting(name, &text);
        if hidden != text {
            *value = Value::from(hidden);
            masked.push(FieldKey::Property(name.clone()));
        }
    }
    masked
}
