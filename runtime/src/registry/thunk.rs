//! How compiled code calls Rust: through a function made for the callee's types, with pointers to the operands.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use versa_lang::schema::{Generic, NativeParameter, TypeRef};

use super::marshal::{Argument, Operands, Output};
use crate::interpreter::Registers;
use crate::value::{ShapeRef, Slot};
use crate::{Fault, FaultKind};

/// Takes the result's place, then the first two operands, then the others packed one after another.
pub(crate) type Thunk =
    unsafe fn(&CallSite, *mut Registers, *mut Slot, *mut Slot, *mut Slot, *mut Slot) -> Result<(), Fault>;

/// What the compiler worked out for one call of a thunk.
#[derive(Clone)]
pub struct CallSite {
    pub(crate) thunk: Thunk,
    pub(crate) closure: Option<Arc<dyn Any + Send + Sync>>,
    /// For a registered function, the shape of each generic; for a helper, whatever it documents.
    pub(crate) shapes: [ShapeRef; Generic::COUNT],
    pub(crate) result: ShapeRef,
    /// A helper's own setting, such as a message's index.
    pub(crate) number: u64,
    /// How many slots from the caller's frame the next one starts, where passed values are and a nested run may begin.
    pub(crate) frame: usize,
}

/// A Rust function or closure that can be registered. `A` stands for its parameters, and is inferred.
///
/// Its parameters implement [`Argument`] and its result [`Output`]. A result that borrows from a parameter needs a
/// `fn` item, because Rust can't infer that for a closure.
pub trait Function<A>: Send + Sync + 'static {
    #[doc(hidden)]
    fn parameters() -> Vec<NativeParameter>;

    #[doc(hidden)]
    fn result() -> TypeRef;

    /// # Safety
    /// The operands must be valid values of the parameters' types, and `out` must have room for the result.
    #[doc(hidden)]
    unsafe fn invoke(&self, operands: Operands<'_>, out: *mut Slot) -> Result<(), Fault>;
}

/// A call with arguments that borrow for `'a`, whose result may borrow from them.
#[doc(hidden)]
pub trait CallWith<'a, A> {
    type Output: Output;

    /// # Safety
    /// As [`Function::invoke`].
    unsafe fn call(&self, operands: Operands<'a>) -> Self::Output;
}

macro_rules! functions {
    ($($argument:ident)*) => {
        impl<'a, F, R: Output, $($argument: Argument),*> CallWith<'a, ($($argument,)*)> for F
        where
            F: Fn($($argument::Item<'a>),*) -> R,
        {
            type Output = R;

            #[inline(always)]
            #[allow(unused_mut, unused_variables, unused_unsafe, reason = "a function may have no parameters")]
            unsafe fn call(&self, mut operands: Operands<'a>) -> R {
                // SAFETY: as the caller promises.
                unsafe { self($($argument::read(&mut operands)),*) }
            }
        }

        // The `Fn` bound is there for inference alone: it is what finds the parameters' types.
        impl<F, R, $($argument: Argument),*> Function<(R, $($argument,)*)> for F
        where
            F: Fn($($argument),*) -> R + for<'a> CallWith<'a, ($($argument,)*)> + Send + Sync + 'static,
        {
            fn parameters() -> Vec<NativeParameter> {
                let described: &[Option<NativeParameter>] = &[$($argument::describe()),*];
                described.iter().flatten().cloned().collect()
            }

            fn result() -> TypeRef {
                <F as CallWith<'static, ($($argument,)*)>>::Output::describe()
            }

            #[inline(always)]
            unsafe fn invoke(&self, operands: Operands<'_>, out: *mut Slot) -> Result<(), Fault> {
                let shape = &operands.site.result;
                // SAFETY: as the caller promises.
                unsafe { CallWith::<($($argument,)*)>::call(self, operands).write(out, shape) }
            }
        }
    };
}

functions!();
functions!(A);
functions!(A B);
functions!(A B C);
functions!(A B C D);
functions!(A B C D E);
functions!(A B C D E G);
functions!(A B C D E G H);
functions!(A B C D E G H I);

pub(super) unsafe fn thunk<A, F: Function<A>>(
    site: &CallSite,
    registers: *mut Registers,
    out: *mut Slot,
    first: *mut Slot,
    second: *mut Slot,
    rest: *mut Slot,
) -> Result<(), Fault> {
    // SAFETY: the site was made from the same entry as this thunk, and the checker has matched the types.
    let call = || unsafe {
        let function = &*Arc::as_ptr(site.closure.as_ref().unwrap_unchecked()).cast::<F>();
        function.invoke(Operands::new(site, registers, [first, second, rest]), out)
    };
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| Err(panicked(&*panic)))
}

#[cold]
fn panicked(panic: &(dyn Any + Send)) -> Fault {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    Fault::new(FaultKind::Host, format_args!("a host function panicked: {}", text.unwrap_or("no message")))
}
