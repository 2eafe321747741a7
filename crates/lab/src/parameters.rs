//! Which registers a function's parameters arrive in.

use cranelift_entity::PrimaryMap;
use iced_x86::Register;
use optbook_base::{Scope, SourceType, SourceTypes, Variable, VariableId};

const GENERAL: [Register; 6] = [Register::RDI, Register::RSI, Register::RDX, Register::RCX, Register::R8, Register::R9];

/// Each with its whole register. It stops at a struct, from where it would take the whole calling convention to tell.
pub fn in_registers<'a>(
    variables: &'a PrimaryMap<VariableId, Variable>,
    types: &'a SourceTypes,
) -> impl Iterator<Item = (Register, VariableId, Variable)> + 'a {
    let (mut general, mut vector) = (GENERAL.into_iter(), (0..8).map(|number: u32| Register::ZMM0 + number));
    let parameters =
        variables.iter().filter(|(_, variable)| variable.scope == Scope::Parameter && variable.inlined_at.is_none());
    parameters.map_while(move |(id, &variable)| match types.get(variable.ty)? {
        SourceType::Record { .. } | SourceType::Void => None,
        SourceType::Float { .. } => Some((vector.next()?, id, variable)),
        _ => Some((general.next()?, id, variable)),
    })
}
