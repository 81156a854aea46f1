//! The names by which a host reaches into a program.

use std::any::TypeId;

use rustc_hash::FxHashMap;
use versa_lang::check::{Checked, FunctionId, MachineId, MessageId, VariableId, VariableRole};
use versa_lang::diagnostic::nearest;
use versa_lang::script::Name;
use versa_lang::source::FileId;

use crate::scene::ComponentType;
use crate::{Fault, FaultKind, Registry};

/// Where two files declare one name, the file that was loaded first has it. A machine's members are `Machine.name`.
#[derive(Default)]
pub(crate) struct Exports {
    machines: FxHashMap<Name, MachineId>,
    messages: FxHashMap<Name, u32>,
    functions: FxHashMap<Name, FunctionId>,
    globals: FxHashMap<Name, VariableId>,
    /// For each machine, its root variables.
    pub members: Vec<FxHashMap<Name, VariableId>>,
    pub components: FxHashMap<TypeId, ComponentType>,
}

pub(crate) fn unknown<'n>(what: &str, name: &str, known: impl Iterator<Item = &'n Name>) -> Fault {
    let suggestion = nearest(name, known).map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
    Fault::new(FaultKind::InvalidUse, format_args!("there is no {what} `{name}`{suggestion}"))
}

fn find<T: Copy>(table: &FxHashMap<Name, T>, what: &str, name: &str) -> Result<T, Fault> {
    table.get(name).copied().ok_or_else(|| unknown(what, name, table.keys()))
}

impl Exports {
    pub fn new(program: &Checked, registry: &Registry) -> Exports {
        let mut exports = Exports { members: vec![FxHashMap::default(); program.machines.len()], ..Exports::default() };
        for id in MachineId::all(program).rev().filter(|&id| !program[id].is_behaviour) {
            exports.machines.insert(program[program[id].root].name.clone(), id);
        }
        // The host's own messages come first in the table, and a script's hide them.
        let mut messages: Vec<MessageId> = MessageId::all(program).rev().collect();
        messages.sort_by_key(|&id| program.message_record(id).location.file != FileId::HOST);
        exports.messages.extend(messages.into_iter().map(|id| (program.message_record(id).name.clone(), id.0)));
        for id in FunctionId::all(program).rev() {
            let name = match program[id].scope.state {
                None => program[id].name.clone(),
                Some(root) if program[root].parent.is_none() => {
                    format!("{}.{}", program[root].name, program[id].name).into()
                }
                Some(_) => continue,
            };
            exports.functions.insert(name, id);
        }
        for id in VariableId::all(program).rev().filter(|&id| program[id].kind != VariableRole::Wire) {
            let table = match program[id].scope.state {
                None => &mut exports.globals,
                Some(root) if program[root].parent.is_none() => &mut exports.members[program[root].machine.index()],
                Some(_) => continue,
            };
            table.insert(program[id].name.clone(), id);
        }
        exports.components.extend(registry.types.iter().filter_map(|ty| ty.component).map(|ty| (ty.type_id(), ty)));
        exports
    }

    pub fn machine(&self, name: &str) -> Result<MachineId, Fault> {
        find(&self.machines, "machine", name)
    }

    pub fn message(&self, name: &str) -> Result<u32, Fault> {
        find(&self.messages, "message", name)
    }

    pub fn function(&self, name: &str) -> Result<FunctionId, Fault> {
        find(&self.functions, "function", name)
    }

    pub fn global(&self, name: &str) -> Result<VariableId, Fault> {
        find(&self.globals, "file-level variable", name)
    }
}
