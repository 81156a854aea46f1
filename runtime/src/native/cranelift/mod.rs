//! All that needs Cranelift.

mod arithmetic;
mod calls;
mod lists;
mod lookups;
mod module;
mod plan;
mod reals;
mod support;
mod translate;
mod values;

pub(super) use module::Module;
