//! A report as the JSON that scripts read.

use crate::{Experiment, Report};
use optbook_base::Message;
use serde_json::Value;

const CACHE_COUNTS: [&str; 3] = ["instruction_misses", "data_misses", "last_level_misses"];

/// Messages become English text. A model's counts appear only if it ran, and its parameters under `models`.
pub fn to_json(report: &Report, experiment: &Experiment) -> Value {
    let machine = &experiment.machine;
    let mut absent = Vec::new();
    absent.extend(machine.caches.is_none().then_some(CACHE_COUNTS).into_iter().flatten());
    absent.extend(machine.predictor.is_none().then_some("mispredictions"));
    absent.extend(machine.cycles.is_none().then_some("cycles"));
    let mut json = serde_json::to_value(report).expect("a report is plain data");
    simplify(&mut json, &absent);
    json["models"] =
        serde_json::json!({ "caches": machine.caches, "predictor": machine.predictor, "core": machine.cycles });
    json
}

fn simplify(json: &mut Value, absent: &[&str]) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(|item| simplify(item, absent)),
        Value::Object(fields) if fields.contains_key("template") => {
            *json = serde_json::from_value::<Message>(json.take()).map(|message| message.to_string()).ok().into();
        }
        Value::Object(fields) => {
            fields.retain(|key, _| !absent.contains(&key.as_str()));
            fields.values_mut().for_each(|field| simplify(field, absent));
        }
        _ => {}
    }
}
