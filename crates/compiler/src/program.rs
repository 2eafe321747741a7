//! The stages that take all files together: link-time merging, and linking.

use crate::{Compiler, Failed, File, Object, Part, lto};
use optbook_base::Symbol;
use optbook_link::{Input, Linked, Options};
use optbook_opt::{Level, Stage};
use rustc_hash::FxHashSet;

/// What errors and link maps call the bundled C library.
pub const LIBRARY_NAME: &str = "libc.a";

impl Compiler<'_> {
    /// If any part carries IR for link time, merges those that do into one. The parts then have one stage left.
    pub fn prepare_link(&mut self, parts: Vec<Part>, link: &Options) -> Result<Vec<Part>, Failed> {
        let may_carry_ir = |part: &Part| match part {
            Part::Ir(_, stage) => *stage == Stage::BeforeLink,
            Part::Object(object) => {
                object.file.extension() == "a" || optbook_link::section(&object.file.bytes, lto::SECTION).is_some()
            }
        };
        if !parts.iter().any(may_carry_ir) {
            return Ok(parts);
        }
        let objects = parts.into_iter().map(|part| self.finish(part)).collect::<Result<Vec<_>, _>>()?;
        let inputs = self.inputs(&objects);
        // Whether a name is really missing shows only after optimization.
        let lenient = Options { allow_undefined: true, ..link.clone() };
        let participants = optbook_link::resolve(&inputs, &lenient).map_err(|errors| self.log.fail(errors))?;

        let mut visible: FxHashSet<Symbol> = link.entry.iter().chain(&link.roots).copied().collect();
        let has_roots = !visible.is_empty();
        let (mut modules, mut parts) = (Vec::new(), Vec::new());
        for participant in participants {
            let Some(section) = optbook_link::section(participant.bytes, lto::SECTION) else {
                visible.extend(participant.imported.iter().chain(&participant.prevailing));
                if let Some(object) = objects.get(participant.input) {
                    parts.push(Part::Object(Object {
                        file: File::new(participant.name, participant.bytes),
                        ..object.clone()
                    }));
                }
                continue;
            };
            let (level, module) = self.log.check(lto::unpack(&participant.name, section))?;
            if !self.options.names_level && level != Level::O0 {
                self.link_level = level;
            }
            modules.push(module);
        }
        if !modules.is_empty() {
            let merged = self.log.check(optbook_opt::merge(modules, &|name| !has_roots || visible.contains(&name)))?;
            parts.insert(0, Part::Ir(Box::new(merged), Stage::Link));
        }
        Ok(parts)
    }

    /// The map numbers its inputs as `objects` does, with the library last.
    pub fn link(&mut self, objects: &[Object], link: &Options) -> Result<Linked, Failed> {
        let profile = self.options.optimizer.profile.as_ref().filter(|_| self.profile_fits);
        let order = profile.map(|profile| profile.function_order()).unwrap_or_default();
        let options = Options { gc_sections: self.options.gc_sections, order, ..link.clone() };
        let linked = optbook_link::link(&self.inputs(objects), &options).map_err(|errors| self.log.fail(errors))?;
        self.log
            .notices
            .extend(linked.map.removed.iter().filter(|_| self.options.print_gc_sections).map(ToString::to_string));
        Ok(linked)
    }

    fn inputs<'o>(&self, objects: &'o [Object]) -> Vec<Input<'o>> {
        let library =
            Some(self.files.library.archive).filter(|archive| !archive.is_empty() && !self.options.no_library);
        let own = objects.iter().map(|object| Input::new(&object.file.name, &object.file.bytes));
        own.chain(library.map(|archive| Input::runtime(LIBRARY_NAME, archive))).collect()
    }
}
