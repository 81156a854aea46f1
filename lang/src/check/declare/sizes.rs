//! Structs and behaviours are laid out inline, so each must have a size, and a sane one.

use super::*;

/// The most numbers that one struct may hold inline. A few lines of nested structs could otherwise ask for terabytes.
const MAX_RECORD_SIZE: u64 = 1 << 16;

/// The most states of one machine, with those of its behaviours at each `use`, for the same reason.
const MAX_STATES: u64 = 1 << 17;

/// How deep a machine's states and behaviours may nest. Entering and updating them recurses this far.
const MAX_STATE_DEPTH: u64 = 256;

#[derive(Clone, Copy)]
enum Size<T = u64> {
    Unknown,
    Measuring,
    Known(T),
}

impl Checker<'_> {
    pub(super) fn check_record_sizes(&mut self) {
        let mut sizes = vec![Size::Unknown; self.program.types.records.len()];
        for record in RecordId::all(&self.program.types) {
            self.record_size(record, &mut sizes);
        }
    }

    /// `None` while the record is being measured.
    fn record_size(&mut self, id: RecordId, sizes: &mut [Size]) -> Option<u64> {
        match sizes[id.index()] {
            Size::Known(size) => return Some(size),
            Size::Measuring => return None,
            Size::Unknown => sizes[id.index()] = Size::Measuring,
        }
        let mut total = 0;
        for index in 0..self.program.types[id].fields.len() {
            let ty = self.program.types[id].fields[index].ty;
            let TypeKind::Record(inner) = self.program.types.kind(ty) else {
                total += if ty == Type::MAT4 { 16 } else { ty.components().len().max(1) as u64 };
                continue;
            };
            let size = with_stack(|| self.record_size(inner, sizes));
            total += size.unwrap_or(0);
            if size.is_none() {
                let name = self.program.types[inner].name.clone();
                let field = &mut self.program.types[id].fields[index];
                field.ty = Type::ERROR;
                let diagnostic =
                    Diagnostic::error(Code::RecursiveType, field.location.clone(), format!("`{name}` holds itself"));
                self.diagnostics.push(diagnostic.help(format!("make this field `{name}?` or `[{name}]`")));
            }
        }
        if total > MAX_RECORD_SIZE {
            let Record { name, location, .. } = &self.program.types[id];
            let message = format!("`{name}` holds {total} values, and the limit is {MAX_RECORD_SIZE}");
            let diagnostic = Diagnostic::error(Code::LimitExceeded, location.clone(), message);
            self.diagnostics.push(diagnostic.help("keep its large parts in lists"));
            total = 0;
        }
        sizes[id.index()] = Size::Known(total);
        Some(total)
    }

    pub(super) fn check_mounts(&mut self) {
        let mut sizes = vec![Size::Unknown; self.program.machines.len()];
        for machine in MachineId::all(&self.program) {
            self.machine_size(machine, &mut sizes);
        }
    }

    /// The number of states and their depth, or `None` while they are being counted.
    fn machine_size(&mut self, id: MachineId, sizes: &mut [Size<(u64, u64)>]) -> Option<(u64, u64)> {
        match sizes[id.index()] {
            Size::Known(size) => return Some(size),
            Size::Measuring => return None,
            Size::Unknown => sizes[id.index()] = Size::Measuring,
        }
        let root = self.program[id].root;
        let (mut total, mut deepest) = (0, 0);
        let mut pending = vec![(root, 1)];
        while let Some((state, depth)) = pending.pop() {
            (total, deepest) = (total + 1, deepest.max(depth));
            pending.extend(self.program[state].children.iter().map(|&child| (child, depth + 1)));
            for mount in self.program[state].mounts.clone() {
                let behaviour = self.program[mount].behaviour;
                let size = with_stack(|| self.machine_size(behaviour, sizes));
                let (states, below) = size.unwrap_or_default();
                (total, deepest) = (total + states, deepest.max(depth + below));
                if size.is_none() {
                    let message = format!("`{}` uses itself", self.program[self.program[behaviour].root].name);
                    let diagnostic =
                        Diagnostic::error(Code::RecursiveType, self.program[mount].location.clone(), message);
                    self.diagnostics.push(diagnostic.help("remove this `use`, or `spawn` a machine instead"));
                }
            }
        }
        if total > MAX_STATES || deepest > MAX_STATE_DEPTH {
            let State { name, location, .. } = &self.program[root];
            let message = if total > MAX_STATES {
                format!("`{name}` has {total} states with its behaviours', and the limit is {MAX_STATES}")
            } else {
                format!("the states of `{name}` nest {deepest} deep, and the limit is {MAX_STATE_DEPTH}")
            };
            let diagnostic = Diagnostic::error(Code::LimitExceeded, location.clone(), message);
            self.diagnostics.push(diagnostic.help("split it into several machines"));
            (total, deepest) = (0, 0);
        }
        sizes[id.index()] = Size::Known((total, deepest));
        Some((total, deepest))
    }
}
