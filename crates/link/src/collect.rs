//! `--gc-sections`: keeps the sections that can be reached, through relocations, from the entry point and the roots.

use crate::Options;
use crate::object_file::Role;
use crate::resolve::{BySection, Meaning, Program, SectionId};
use object::LittleEndian as LE;
use rustc_hash::FxHashMap;

/// Whether each section goes into the executable.
pub fn collect(program: &Program, options: &Options) -> BySection<bool> {
    let mut pending: Vec<SectionId> = Vec::new();
    let mut by_name: FxHashMap<&str, Vec<SectionId>> = FxHashMap::default();
    for (id, section) in program.sections().filter(|(_, section)| section.role.is_program()) {
        if section.is_root || !(options.gc_sections || program.files[id.file].is_runtime) {
            pending.push(id);
        } else if !section.name.starts_with('.') {
            by_name.entry(section.name).or_default().push(id);
        }
    }
    pending.extend(program.named(options.entry_and_roots()).into_iter().filter_map(|(_, id)| program.home(id)));

    let mut kept = BySection::new(program);
    let mut is_used = vec![false; program.files.len()];
    while let Some(id) = pending.pop() {
        let section = program.section(id);
        if !section.role.is_program() || std::mem::replace(&mut kept[id], true) {
            continue;
        }
        is_used[id.file] = true;
        for relocation in section.relocations {
            match program.meaning(id.file, relocation.r_sym(LE, false) as usize) {
                Meaning::Symbol(symbol) => pending.extend(program.home(symbol)),
                Meaning::Missing(name) => {
                    pending.extend(bounded(name).and_then(|name| by_name.remove(name)).into_iter().flatten())
                }
                Meaning::Predefined(_) => {}
            }
        }
        let group = section.group.iter().flat_map(|&group| &program.files[id.file].groups[group].sections);
        pending.extend(group.map(|&index| SectionId { index, ..id }));
    }

    // These describe code, and are no reason to keep it.
    for (id, section) in program.sections() {
        kept[id] |= matches!(section.role, Role::Unwind | Role::Debug) && is_used[id.file];
    }
    kept
}

/// The section that `__start_NAME` or `__stop_NAME` is an end of.
pub fn bounded(symbol: &str) -> Option<&str> {
    symbol.strip_prefix("__start_").or_else(|| symbol.strip_prefix("__stop_"))
}
