//! Run-time errors: unwinding, stopping the machine, and telling the host.

use super::engine::Halt;
use super::instance::FAILED;
use super::{Engine, Host, Instance};
use crate::compile::chart::StateIndex;
use crate::compile::ir::SiteId;
use crate::registry::guarded;
use crate::value::Slot;
use crate::{Error, Fault, FaultReport, StackFrame};

impl Engine {
    /// Unwinds the run from `base` that has just faulted, and stops its machine.
    #[cold]
    pub(super) fn faulted(&mut self, machine: Instance, state: StateIndex, base: *mut Slot) -> Halt {
        if let Some(halt) = self.registers().fault.take_if(|fault| fault.is_halt()) {
            let (program, registers) = (self.program(), self.registers());
            // SAFETY: the registers say where the run stopped.
            unsafe { program.code.unwind(registers.instruction, registers.stopped_frame, base, drop) };
            registers.trail = Vec::new();
            self.spare_halt = Some(halt);
            return Halt;
        }
        let (fault, sites) = self.unwind(base);
        self.fail(machine, self.program().state_at(&sites).unwrap_or(state), fault, self.program().call_stack(&sites))
    }

    /// The same for a call from the host, which gets the error as its result.
    #[cold]
    pub(super) fn host_call_faulted(&mut self) -> Error {
        let (fault, sites) = self.unwind(self.base);
        let stack = self.program().call_stack(&sites);
        if stack.is_empty() {
            return Error::Call(fault);
        }
        let report =
            FaultReport { fault, state: None, active: Vec::new(), stack, frame: self.registers().frame as u64 };
        self.program().script_error(report)
    }

    pub(super) fn unwind(&mut self, base: *mut Slot) -> (Fault, Vec<SiteId>) {
        self.observer.clone().inspect(|observer| observer.faulting(self));
        self.take_depth();
        let (program, registers) = (self.program(), self.registers());
        let (fault, mut sites) =
            (registers.fault.take().expect("a run that faults leaves its fault"), std::mem::take(&mut registers.trail));
        if !registers.instruction.is_null() {
            // SAFETY: the registers say where the run stopped.
            unsafe {
                program.code.unwind(registers.instruction, registers.stopped_frame, base, |site| sites.push(site))
            };
        }
        (fault, sites)
    }

    /// Stops a machine for a fault of one of its states, and tells the host.
    #[cold]
    pub(super) fn fail(
        &mut self,
        mut machine: Instance,
        state: StateIndex,
        fault: Fault,
        mut stack: Vec<StackFrame>,
    ) -> Halt {
        let (program, chart) = (self.program(), machine.chart());
        let (mut path, mut active) = (None, Vec::new());
        if !machine.is_main() {
            (path, active) = (Some(program.state_path(chart, state, true)), self.active_paths(machine));
            machine.status |= FAILED;
            self.stop(machine);
            self.cancel_tasks(machine);
        }
        if stack.is_empty() {
            // The fault is in no script's code, so it is shown at its state, or at the `use` of a behaviour.
            let written = chart.states.get(state as usize).and_then(|state| {
                let mount = state.mount.map(|mount| &program.checked[mount].location);
                mount.or(state.source.map(|source| &program.checked[source].location))
            });
            stack.push(StackFrame {
                body: path.clone().unwrap_or_default(),
                location: written.cloned().unwrap_or_default(),
                repeats: 1,
            });
        }
        self.observer.clone().inspect(|observer| observer.failing(self, machine, &fault, &stack[0].location));
        self.faults += 1;
        let frame = self.registers().frame as u64;
        self.tell(|host| host.fault(FaultReport { fault, state: path, active, stack, frame }));
        Halt
    }

    /// A panic in the host's handler must not unwind through the engine, and has nowhere else to go.
    pub(super) fn tell(&mut self, tell: impl FnOnce(&mut dyn Host)) {
        _ = guarded(|| {
            tell(&mut *self.host);
            Ok(())
        });
    }
}
