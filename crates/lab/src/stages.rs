//! Runs the optimizer, and on request builds the whole program as it stands after each pass.

use crate::image::Image;
use crate::report::Pass;
use crate::{harness, trim};
use optbook_base::{Message, Remark, message};
use optbook_compiler::{Compiler, Failed, Part};
use optbook_ir::Module;
use std::collections::BTreeMap;

/// One step of the pipeline, over all files.
struct Step {
    name: &'static str,
    description: Message,
    remarks: Vec<Remark>,
    /// The parts that it changed, by index.
    changed: Vec<(usize, Module)>,
}

/// Optimizes `parts`. Given a way to `link`, it returns the program before any pass and after each that changed it.
pub fn optimize(
    compiler: &mut Compiler,
    parts: &mut [Part],
    link: Option<&optbook_link::Options>,
) -> Result<Vec<(Pass, Image)>, Failed> {
    let mut current = if link.is_some() { parts.to_vec() } else { Vec::new() };
    let description = message!("The code as the front end wrote it, before any pass.");
    let mut steps =
        BTreeMap::from([(0, Step { name: "source", description, remarks: Vec::new(), changed: Vec::new() })]);
    for (index, part) in parts.iter_mut().enumerate() {
        let Part::Ir(module, stage) = part else { continue };
        let mut observer = |seen: optbook_opt::Step, module: &Module| {
            let new = || Step {
                name: seen.pass.name,
                description: (seen.pass.description)(),
                remarks: Vec::new(),
                changed: Vec::new(),
            };
            let step = steps.entry(seen.number).or_insert_with(new);
            step.remarks.extend(seen.remarks.iter().filter(|remark| harness::is_not_about_it(remark)).cloned());
            step.changed.extend(seen.changed.then(|| (index, module.clone())));
        };
        compiler.optimize(module, *stage, link.map(|_| &mut observer as optbook_opt::Observer));
    }
    let Some(link) = link else { return Ok(Vec::new()) };
    let mut stages: Vec<(Pass, Image)> = Vec::new();
    for Step { name, description, remarks, changed } in steps.into_values() {
        if changed.is_empty() && !stages.is_empty() {
            continue;
        }
        for (index, module) in changed {
            if let Part::Ir(old, _) = &mut current[index] {
                **old = module;
            }
        }
        // A pass that changed only the harness is no news.
        let ir = trim::shown_ir(current.iter().filter_map(Part::module));
        if stages.last().is_none_or(|(previous, _)| previous.ir != ir) {
            let mut quiet = compiler.fork();
            let image =
                Image::link(&mut quiet, &current, link).map_err(|Failed| compiler.log.fail(quiet.log.diagnostics))?;
            let pass = Pass {
                name: name.into(),
                description,
                ir,
                counts: Default::default(),
                code_size: image.code_size(),
                remarks,
            };
            stages.push((pass, image));
        }
    }
    Ok(stages)
}
