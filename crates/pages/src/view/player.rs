//! The data that the page script steps through. `assets/js/player.js` describes its shape.

use super::Speech;
use optbook_base::OrderedSet;
use optbook_lab::Report;
use optbook_lab::report::{State, Steps};
use serde_json::{Value, json};

/// Most of the machine is the same from step to step, so each register, slot and array is stored once and referred
/// to by its index.
#[derive(Default)]
struct Parts(OrderedSet<String>);

impl Parts {
    fn add(&mut self, parts: impl Iterator<Item = Value>) -> Vec<usize> {
        parts.map(|part| self.0.insert_full(part.to_string()).0).collect()
    }

    fn state(&mut self, state: &State, speech: &Speech) -> Value {
        let registers = state.registers.iter().map(|register| {
            json!({
                "name": register.name, "value": register.value, "bits": format!("{:#x}", register.bits),
                "variable": register.variable, "changed": register.changed,
            })
        });
        let vectors = state.vectors.iter().map(|vector| {
            json!({
                "name": vector.name, "type": vector.lane_type, "lanes": vector.lanes,
                "variable": vector.variable, "changed": vector.changed,
            })
        });
        let stack = state.stack.iter().map(|slot| {
            json!({
                "function": slot.function, "operand": slot.operand, "label": speech.product.say(&slot.label),
                "value": slot.value, "read": slot.read, "written": slot.written,
            })
        });
        let arrays = state.arrays.iter().map(|array| {
            json!({
                "name": array.name, "values": array.values, "more": array.has_more,
                "read": array.read, "written": array.written,
            })
        });
        json!({
            "registers": self.add(registers), "vectors": self.add(vectors), "stack": self.add(stack),
            "arrays": self.add(arrays), "flags": state.flags, "flagsChanged": state.flags_changed,
        })
    }
}

/// JSON that is safe inside a `<script>` element.
pub fn steps(steps: &Steps, report: &Report, speech: &Speech) -> minijinja::Value {
    let mut parts = Parts::default();
    let start = parts.state(&steps.start, speech);
    let list = steps.steps.iter().map(|step| {
        let accesses = step.accesses.iter().map(|access| {
            let name = access.name.clone().unwrap_or_else(|| format!("{:#x}", access.address));
            json!({ "name": name, "value": access.value, "written": access.is_write })
        });
        let function = report.functions.iter().find(|function| function.holds(step.address));
        json!({
            "address": format!("{:x}", step.address), "function": function.map(|function| function.name),
            "skipped": step.skipped, "accesses": accesses.collect::<Vec<_>>(),
            "totals": [step.totals.instructions, step.totals.reads, step.totals.writes],
            "state": parts.state(&step.state, speech),
        })
    });
    let list = Value::Array(list.collect());
    let parts = parts.0.into_iter().collect::<Vec<_>>().join(",");
    let data = format!(r#"{{"start":{start},"steps":{list},"parts":[{parts}]}}"#);
    let shown = steps.steps.last().map_or(0, |step| step.totals.instructions);
    minijinja::context! {
        json => crate::templates::html(data.replace('<', "\\u003c").replace("{{", "{\\u007b")),
        count => steps.steps.len(),
        left_at_end => report.counts.instructions.saturating_sub(shown),
    }
}
