//! How compiled code calls Rust: through a function made for the callee's types, with pointers to the operands.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use versa_lang::schema::{Generic, NativeParameter, TypeRef};

use super::Context;
use super::marshal::{Argument, Operands, Output};
use crate::interpreter::Registers;
use crate::reflect::Value;
use crate::value::{ShapeRef, Slot};
use crate::{Fault, Registry};

/// Takes the result's place, then the first two operands, then the others packed one after another.
pub(crate) type Thunk =
    unsafe extern "C" fn(&CallSite, *mut Registers, *mut Slot, *mut Slot, *mut Slot, *mut Slot) -> Result<(), Fault>;

/// What the compiler worked out for one call of a thunk.
#[derive(Clone)]
pub(crate) struct CallSite {
    pub(crate) thunk: Thunk,
    pub(crate) closure: Option<Arc<dyn Any + Send + Sync>>,
    /// For a registered function, the shape of each generic; for a helper, whatever it documents.
    pub(crate) shapes: [ShapeRef; Generic::COUNT],
    /// A registered function's parameters.
    pub(crate) parameters: Box<[ShapeRef]>,
    pub(crate) result: ShapeRef,
    /// A helper's own setting, such as a message's index. For a registered function, the machine that its `T` is.
    pub(crate) number: u64,
    /// How many slots from the caller's frame the next one starts, where passed values are and a nested run may begin.
    pub(crate) frame: usize,
    pub(crate) changes: Changes,
    pub(crate) reach: Reach,
}

/// What a thunk touches besides its operands and its result.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    /// At most the running machine's own slots, so any thread may call it.
    Own,
    /// Also reference counts, the output, queues and the like, but nothing that another machine's turn depends on.
    InOrder,
    Anything,
}

/// What a thunk may change of all that compiled code reads, besides its result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Changes {
    Nothing,
    /// Its first operand.
    First,
    /// The headers of machines.
    Headers,
    /// Its first two operands, and all that is not a local.
    Anything,
}

impl CallSite {
    /// A call that takes and gives nothing.
    pub fn bare(thunk: Thunk, shapes: &crate::value::Shapes) -> CallSite {
        let nothing = shapes.of(versa_lang::types::Type::NOTHING);
        CallSite {
            thunk,
            closure: None,
            shapes: [nothing; _],
            parameters: Box::default(),
            result: nothing,
            number: 0,
            frame: 0,
            changes: Changes::Anything,
            reach: Reach::Anything,
        }
    }

    /// # Safety
    /// The site must have been made with a closure of this type.
    #[inline(always)]
    pub unsafe fn closure<T>(&self) -> &T {
        // SAFETY: as the caller promises.
        unsafe { &*Arc::as_ptr(self.closure.as_ref().unwrap_unchecked()).cast() }
    }
}

/// A Rust function or closure that can be registered. `A` stands for its parameters, and is inferred.
///
/// Its parameters implement [`Argument`] and its result [`Output`]. A result that borrows from a parameter needs a
/// `fn` item, because Rust can't infer that for a closure.
#[diagnostic::on_unimplemented(
    message = "this function can't be registered",
    label = "a parameter or the result is not a type that scripts can use",
    note = "derive `Reflect` for your own types, take the game's state as `State<Game>`, and return an object as `Shared<T>`"
)]
pub trait Function<A>: Send + Sync + 'static {
    /// The parameters, the result, and whether the caller waits.
    #[doc(hidden)]
    fn describe(registry: &mut Registry) -> (Vec<NativeParameter>, TypeRef, bool);

    /// # Safety
    /// The operands must be valid values of the parameters' types, and `out` must have room for the result.
    #[doc(hidden)]
    unsafe fn invoke(&self, operands: Operands<'_>, out: *mut Slot) -> Result<(), Fault>;
}

/// A tuple of parameters, each paired with how it is passed.
#[doc(hidden)]
pub trait Arguments {
    type Items<'h>;
}

/// A call with arguments that borrow for `'h`, whose result may borrow from them.
#[doc(hidden)]
pub trait CallWith<'h, A: Arguments> {
    type Output: Output;

    fn call(&self, arguments: A::Items<'h>) -> Self::Output;
}

macro_rules! functions {
    ($($argument:ident $how:ident $held:ident),*) => {
        impl<$($argument: Argument<$how>, $how),*> Arguments for ($(($argument, $how),)*) {
            type Items<'h> = ($($argument::Item<'h>,)*);
        }

        impl<'h, F, R: Output, $($argument: Argument<$how>, $how),*> CallWith<'h, ($(($argument, $how),)*)> for F
        where
            F: Fn($($argument::Item<'h>),*) -> R,
        {
            type Output = R;

            #[inline(always)]
            fn call(&self, ($($held,)*): ($($argument::Item<'h>,)*)) -> R {
                self($($held),*)
            }
        }

        // The `Fn` bound is there for inference alone: it is what finds the parameters' types.
        impl<F, R, $($argument: Argument<$how>, $how),*> Function<(R, $(($argument, $how),)*)> for F
        where
            F: Fn($($argument),*) -> R + Send + Sync + 'static,
            F: for<'h> CallWith<'h, ($(($argument, $how),)*)>,
        {
            fn describe(registry: &mut Registry) -> (Vec<NativeParameter>, TypeRef, bool) {
                let parameters: &[Option<NativeParameter>] = &[$($argument::describe(registry)),*];
                let waits = <F as CallWith<'static, ($(($argument, $how),)*)>>::Output::WAITS;
                let result = <F as CallWith<'static, ($(($argument, $how),)*)>>::Output::describe(registry);
                (parameters.iter().flatten().cloned().collect(), result, waits)
            }

            #[inline(always)]
            #[allow(unused_mut, reason = "a function may have no parameters")]
            unsafe fn invoke(&self, mut operands: Operands<'_>, out: *mut Slot) -> Result<(), Fault> {
                let shape = operands.site.result.get();
                // SAFETY: as the caller promises. If writing back fails, the result is taken back.
                unsafe {
                    $(let mut $held = $argument::hold(&mut operands)?;)*
                    CallWith::<($(($argument, $how),)*)>::call(self, ($($argument::lend(&mut $held),)*)).give(out, shape)?;
                    $($argument::finish($held).inspect_err(|_| shape.release(out))?;)*
                }
                Ok(())
            }
        }
    };
}

functions!();
functions!(A1 H1 a);
functions!(A1 H1 a, A2 H2 b);
functions!(A1 H1 a, A2 H2 b, A3 H3 c);
functions!(A1 H1 a, A2 H2 b, A3 H3 c, A4 H4 d);
functions!(A1 H1 a, A2 H2 b, A3 H3 c, A4 H4 d, A5 H5 e);
functions!(A1 H1 a, A2 H2 b, A3 H3 c, A4 H4 d, A5 H5 e, A6 H6 f);
functions!(A1 H1 a, A2 H2 b, A3 H3 c, A4 H4 d, A5 H5 e, A6 H6 f, A7 H7 g);
functions!(A1 H1 a, A2 H2 b, A3 H3 c, A4 H4 d, A5 H5 e, A6 H6 f, A7 H7 g, A8 H8 h);

/// A function whose types are known only while the program runs.
pub(super) struct Dynamic<F>(pub F);

impl<F: Fn(Context<'_>, Vec<Value>) -> Result<Value, Fault> + Send + Sync + 'static> Function<Dynamic<()>>
    for Dynamic<F>
{
    fn describe(_: &mut Registry) -> (Vec<NativeParameter>, TypeRef, bool) {
        Default::default()
    }

    unsafe fn invoke(&self, mut operands: Operands<'_>, out: *mut Slot) -> Result<(), Fault> {
        let (site, registers) = (operands.site, operands.registers);
        // SAFETY: there is an operand for each parameter, and the result is written through checks.
        unsafe {
            let arguments =
                site.parameters.iter().map(|_| operands.next_checked().2.value()).collect::<Result<_, _>>()?;
            self.0(Context::new(registers), arguments).give(out, &site.result)
        }
    }
}

pub(super) unsafe extern "C" fn thunk<A, F: Function<A>>(
    site: &CallSite,
    registers: *mut Registers,
    out: *mut Slot,
    first: *mut Slot,
    second: *mut Slot,
    rest: *mut Slot,
) -> Result<(), Fault> {
    // SAFETY: the site was made from the same entry as this thunk, and the checker has matched the types.
    guarded(|| unsafe { site.closure::<F>().invoke(Operands::new(site, registers, [first, second, rest]), out) })
}

/// Runs the host's code, so that a panic in it is a fault like any other.
#[inline(always)]
pub(crate) fn guarded<R>(host_code: impl FnOnce() -> Result<R, Fault>) -> Result<R, Fault> {
    #[cold]
    fn panicked(panic: Box<dyn Any + Send>) -> Fault {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Fault::host(format_args!("the host's code panicked: {}", text.unwrap_or("no message")))
    }
    catch_unwind(AssertUnwindSafe(host_code)).unwrap_or_else(|panic| Err(panicked(panic)))
}
