//! Which function calls which.

use crate::Module;

/// The direct calls of a module. A function is known by its index in `Module::functions`.
pub struct CallGraph {
    /// The definitions, each after those that it calls, except around a cycle.
    pub bottom_up: Vec<usize>,
    /// Whether a chain of direct calls leads from the function back to itself.
    pub recursive: Vec<bool>,
    /// Functions that call each other, directly or not, have the same number here.
    pub component: Vec<usize>,
}

impl CallGraph {
    pub fn compute(module: &Module) -> CallGraph {
        let count = module.functions.len();
        let (mut callees, mut callers) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        for (caller, function) in module.functions.values().enumerate() {
            let names = function.all_insts().filter_map(|inst| function[inst].callee());
            for callee in names.filter_map(|name| module.functions.get_index_of(&name)) {
                callees[caller].push(callee);
                callers[callee].push(caller);
            }
        }
        // Kosaraju's algorithm: taken in reverse postorder, each search of the reversed graph finds one component.
        let (mut order, mut seen) = (Vec::new(), vec![false; count]);
        (0..count).for_each(|root| postorder(&callees, root, &mut seen, &mut order));
        let (mut component, mut members) = (vec![0; count], Vec::new());
        seen.fill(false);
        for &root in order.iter().rev() {
            postorder(&callers, root, &mut seen, &mut members);
            members.drain(..).for_each(|member| component[member] = root);
        }
        let in_cycle = |caller: usize| callees[caller].iter().any(|&callee| component[callee] == component[caller]);
        let recursive = (0..count).map(in_cycle).collect();
        order.retain(|&index| module.functions[index].has_body());
        CallGraph { bottom_up: order, recursive, component }
    }
}

fn postorder(edges: &[Vec<usize>], root: usize, seen: &mut [bool], order: &mut Vec<usize>) {
    if std::mem::replace(&mut seen[root], true) {
        return;
    }
    let mut path = vec![(root, edges[root].iter())];
    while let Some((node, rest)) = path.last_mut() {
        match rest.next() {
            Some(&next) if !std::mem::replace(&mut seen[next], true) => path.push((next, edges[next].iter())),
            Some(_) => {}
            None => {
                order.push(*node);
                path.pop();
            }
        }
    }
}
