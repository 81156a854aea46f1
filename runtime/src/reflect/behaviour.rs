//! Behaviours written in Rust.

use std::marker::PhantomData;
use std::sync::Arc;

use super::{HostType, Object, Reader, Reflect};
use crate::registry::Context;
use crate::{Fault, Registry};

/// A behaviour that a state mounts with `use`. Its fields are its parameters, and what its `as` name reaches.
///
/// Each `use` makes one afresh at each entry of its state. [`Context::entity`] is the script's `self`.
#[diagnostic::on_unimplemented(note = "a type marked `#[versa(behaviour)]` needs `impl Behaviour for …`")]
#[allow(unused_variables, reason = "the defaults do nothing")]
pub trait Behaviour: HostType {
    /// As `on enter`.
    fn enter(&mut self, context: Context<'_>) -> Result<(), Fault> {
        Ok(())
    }

    /// As `on update`.
    fn update(&mut self, context: Context<'_>) -> Result<(), Fault> {
        Ok(())
    }

    /// As `on exit`, so it doesn't run in a machine that has failed.
    fn exit(&mut self, context: Context<'_>) -> Result<(), Fault> {
        Ok(())
    }

    /// What `name.done` gives.
    fn is_done(&self) -> bool {
        false
    }

    /// Names its message handlers, once, when it is registered.
    fn listen(listeners: &mut Listeners<Self>) {}
}

/// Runs on a behaviour's object, with the message if there is one.
pub(crate) type Hook = Arc<dyn Fn(&Object, Context<'_>, Reader<'_>) -> Result<(), Fault> + Send + Sync>;

#[derive(Clone)]
pub(crate) struct Hooks {
    /// Enter, update and exit, and then one for each of `messages`.
    pub hooks: Vec<Hook>,
    pub messages: Vec<&'static str>,
    pub is_done: fn(&Object) -> Result<bool, Fault>,
}

/// The message handlers of the behaviour `B`.
pub struct Listeners<B> {
    pub(super) hooks: Hooks,
    pub(super) needs: Vec<fn(&mut Registry)>,
    behaviour: PhantomData<B>,
}

impl<B: Behaviour> Listeners<B> {
    pub(super) fn new() -> Listeners<B> {
        let hook = |run: fn(&mut B, Context<'_>) -> Result<(), Fault>| -> Hook {
            Arc::new(move |object, context, _| run(&mut *object.borrow_mut()?, context))
        };
        let hooks = vec![hook(B::enter), hook(B::update), hook(B::exit)];
        let hooks = Hooks { hooks, messages: Vec::new(), is_done: |object| Ok(object.borrow::<B>()?.is_done()) };
        let mut listeners = Listeners { hooks, needs: Vec::new(), behaviour: PhantomData };
        B::listen(&mut listeners);
        listeners
    }

    /// As `on M`, for a message that the host declares.
    pub fn on<M: HostType + Reflect>(&mut self, handler: fn(&mut B, Context<'_>, M) -> Result<(), Fault>) -> &mut Self {
        const { assert!(matches!(M::KIND, super::HostKind::Message), "mark the message `#[versa(message)]`") };
        self.needs.push(M::register);
        self.hooks.messages.push(M::NAME);
        self.hooks.hooks.push(Arc::new(move |object, context, message| {
            handler(&mut *object.borrow_mut()?, context, M::read(message)?)
        }));
        self
    }
}
