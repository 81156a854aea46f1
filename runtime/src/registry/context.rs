//! What a registered function can ask of the world that calls it.

use std::any::Any;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::marshal::{Argument, Operands};
use super::{Item, State, TypeParameter};
use crate::Fault;
use crate::interpreter::Registers;
use crate::value::{self, Printer};
use crate::world::{Engine, Handle, Level};

/// A share of a world's cap on memory, for what a script makes the host hold. Dropping it gives the share back.
#[derive(Default)]
pub struct Reservation(Option<(usize, Arc<AtomicUsize>)>);

impl Reservation {
    /// How large the share is.
    pub fn bytes(&self) -> usize {
        self.0.as_ref().map_or(0, |(bytes, _)| *bytes)
    }
}

/// A copy has no share.
impl Clone for Reservation {
    fn clone(&self) -> Reservation {
        Reservation(None)
    }
}

/// It may be dropped anywhere, so it only leaves word for its world.
impl Drop for Reservation {
    fn drop(&mut self) {
        self.0.iter().for_each(|(bytes, refunds)| _ = refunds.fetch_add(*bytes, Ordering::Relaxed));
    }
}

/// The running world. A function gets one by having a parameter of this type, which scripts don't see.
pub struct Context<'a> {
    registers: *mut Registers,
    call: PhantomData<&'a mut ()>,
}

super::marshal::views! {
    [] Context<'_> => Context<'a>, None, |operands| Context::new(operands.registers);
}

impl<'a> Context<'a> {
    /// # Safety
    /// The registers must be those of an engine that is paused, and not otherwise used, for `'a`.
    #[inline(always)]
    pub(crate) unsafe fn new(registers: *mut Registers) -> Context<'a> {
        Context { registers, call: PhantomData }
    }

    /// The game's own state, if it has been lent as this type and isn't in use.
    #[inline(always)]
    pub fn state<S: Any>(&mut self) -> Result<State<'a, S>, Fault> {
        self.engine().storage().lent.take(std::any::type_name::<S>(), <dyn Any>::downcast_mut)
    }

    /// The running machine's entity: a script's `self`. There is none in `main`, a test or a call from the host.
    pub fn entity(&mut self) -> Result<Handle, Fault> {
        Some(self.registers().machine.handle).filter(|handle| handle.0 != 0).ok_or_else(Fault::no_machine)
    }

    /// The running machine's `time.delta`.
    pub fn delta(&mut self) -> f64 {
        self.registers().machine.delta
    }

    /// The running machine's `time.global`.
    pub fn time(&mut self) -> f64 {
        self.registers().machine.now
    }

    /// The world's `time.frame`.
    pub fn frame(&mut self) -> u64 {
        self.registers().frame as u64
    }

    #[inline(always)]
    pub(crate) fn registers(&mut self) -> &mut Registers {
        // SAFETY: the interpreter is paused in this call, and no borrow outlives one of our methods.
        unsafe { &mut *self.registers }
    }

    #[inline(always)]
    pub(crate) fn engine(&mut self) -> &mut Engine {
        // SAFETY: as above.
        unsafe { &mut *self.registers().engine }
    }

    /// Takes from the machine's budget. A function whose time grows with its arguments spends about one unit for
    /// each element, so that no loop around it can hang the game.
    #[inline(always)]
    pub fn spend(&mut self, work: usize) -> Result<(), Fault> {
        value::spend(&mut self.registers().fuel, work)
    }

    /// Fails unless a result of this many bytes would fit under the world's cap.
    pub fn check_room(&self, bytes: usize) -> Result<(), Fault> {
        if bytes > value::heap::room() / 2 { Err(Fault::out_of_memory()) } else { Ok(()) }
    }

    /// Counts bytes against the world's cap for as long as the result lives, or fails if there is no room.
    pub fn reserve(&mut self, bytes: usize) -> Result<Reservation, Fault> {
        self.engine().collect_refunds();
        value::heap::reserve(bytes).map(|()| Reservation(Some((bytes, self.engine().refunds.clone()))))
    }

    /// The next 64 bits of the running machine's random stream.
    pub fn random_bits(&mut self) -> u64 {
        self.registers().machine.random_bits()
    }

    /// Adds a value to `out` as `print` shows it.
    pub fn show<G: TypeParameter>(&mut self, item: Item<'_, G>, out: &mut String) -> Result<(), Fault> {
        // SAFETY: an item is a valid value of its shape.
        unsafe { Printer { out, fuel: &mut self.registers().fuel, decimals: None }.show(item.slots, item.shape) }
    }

    /// Compares as `==` does.
    pub fn equal<'v, G: TypeParameter>(&mut self, a: Item<'v, G>, b: Item<'v, G>) -> Result<bool, Fault> {
        // SAFETY: items are valid values of their shapes.
        Ok(std::ptr::eq(a.shape, b.shape)
            && unsafe { value::equal(a.slots, b.slots, a.shape, &mut self.registers().fuel) }?)
    }

    /// Lends an empty buffer that keeps its room from call to call.
    pub fn with_buffer<R>(&mut self, work: impl FnOnce(&mut Self, &mut String) -> R) -> R {
        let mut buffer = self.engine().take_buffer();
        let result = work(self, &mut buffer);
        self.engine().buffer = buffer;
        result
    }

    /// Hands a line to the host.
    pub fn log(&mut self, level: Level, category: &str, text: &str) -> Result<(), Fault> {
        /// Output takes far longer than an instruction, and a loop that prints should stop as soon as one that adds.
        const LINE_WORK: usize = 500;
        self.spend(LINE_WORK + text.len())?;
        self.engine().host.log(level, category, text)
    }

    // These run script code, which could free what another operand borrows, so they aren't public.

    /// A host that steps through `main` gets the frames to run after the call has returned, so nothing may follow it.
    pub(crate) fn ask_for_frames(&mut self, seconds: f64, frames: i64) -> Result<(), Fault> {
        let caller = self.registers().machine;
        self.engine().ask_for_frames(caller, seconds, frames)
    }

    pub(crate) fn destroy_now(&mut self, entity: Handle) {
        let caller = self.registers().machine;
        self.engine().destroy_from_script(caller, entity);
    }
}
