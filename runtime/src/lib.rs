//! Compiles and runs Versa scripts inside a Rust game.
//!
//! A [`Registry`] says what scripts can use, a [`Program`] is scripts compiled against one, and a [`World`] runs a
//! program's machines. The macros below mark a game's types and functions, and [`Registry::discover`] finds them.
//!
//! ```

#![cfg_attr(not(feature = "native"), allow(unused, reason = "some of the compiler's output is only for native code"))]
#![doc = include_str!("../examples/smallest.rs")]
//! ```

#![warn(missing_docs)]

// The macros name this crate, and the standard library uses them too.
extern crate self as versa_runtime;

pub mod animation;
mod compile;
mod error;
mod exports;
mod fault;
mod helpers;
mod interpreter;
mod library;
mod native;
mod program;
pub mod recording;
pub mod reflect;
pub mod registry;
mod scene;
mod value;
mod world;

pub use error::Error;
pub use fault::{Fault, FaultKind, FaultReport, StackFrame};
pub use native::EngineChoice;
pub use program::Program;
pub use recording::Recording;
pub use reflect::{
    Asset, Behaviour, Component, Finisher, Listeners, Object, Pending, Reflect, Shared, Task, Value, Waiting, Weak,
};
pub use registry::{AssetFile, Context, Files, Folder, Registry, State};
pub use scene::{ComponentType, EntityKey, Scene, Transform};
pub use value::{Plain, Text};
pub use versa_lang::config::Limits;
/// Makes a struct or an enum a type of scripts. Doc comments come along.
///
/// | On a struct, in `#[versa(…)]` | |
/// |---|---|
/// | nothing | a value, copied like a script's struct |
/// | `message` | a value that can also be sent |
/// | `object` | shared, and held in Rust as [`Shared`] or [`Weak`] |
/// | `component` | data on an entity; it must be `Clone + Send + Sync` |
/// | `asset` | an object that [`Registry::file_asset`] or [`Registry::asset_loader`] loads by path |
/// | `behaviour` | mounted with `use`; it must implement [`Behaviour`] |
/// | `name = "…"` | its name in scripts; also on an enum, a case or a field |
/// | `marked` | only the fields with a `#[versa(…)]` of their own are shown |
/// | `default` | every field may be left out, and then comes from `Default` |
/// | `sealed` | scripts can't make this object or component |
/// | `implements(Trait, …)` | the object's [interfaces](interface) |
/// | `on_create = f`, `on_destroy = f` | the object's hooks, each a `fn(&mut Self)` |
///
/// | On a field | |
/// |---|---|
/// | `skip`, `show` | hides it, or shows it in a `marked` struct |
/// | `parent` | the struct inherits this field's fields and methods |
/// | `read_only` | scripts can't assign to it |
/// | `default`, `default = value` | a constructor may leave it out |
/// | `label = "…"`, `category = "…"`, `range = low..=high` | for editors |
///
/// A hidden field takes its `default`, or else `Default`, when a script makes the struct. In a value it must be
/// `Clone`, because it is carried through scripts unchanged.
pub use versa_macros::Reflect;
/// Makes a function callable from scripts. Its doc comment and its parameters' names come along.
///
/// | Option | |
/// |---|---|
/// | `name = "…"`, `category = "…"` | its name in scripts, and its heading in the palette |
/// | `pure`, `action` | by default it is an action if it has no result, or takes `&mut`, [`Context`] or [`State`] |
/// | `results(a, b)` | names the parts of the tuple that it returns |
/// | `node` | it has an exit for each case of the enum that it returns, alone or first in a tuple |
/// | `conversion = "safe"` | it is an entry of the table of conversions; or `"lossy"`, `"fallible"` |
///
/// A parameter takes `#[versa(default = literal)]` and `#[versa(name = "…")]`.
pub use versa_macros::function;
/// Makes a trait a type of scripts, which the objects that `implements(…)` it convert to. Each method with a
/// receiver becomes a method in scripts, with the options of [`methods`].
pub use versa_macros::interface;
/// Makes the `pub` functions of an `impl` block callable from scripts: as `value.name(…)` if they have a receiver, and
/// else as `Type.name(…)`. Each takes the options of [`function`] in `#[versa(…)]`, and `skip`.
pub use versa_macros::methods;
pub use world::debug;
pub use world::stage::{Filter, Found, Placement, RayHit, Shape, VisibleShape};
pub use world::{
    Arguments, Changes, Event, Handle, Host, Level, MachineInfo, ScriptFunction, Settings, Snapshot, Stdio, Stopped,
    Trace, Warning, World,
};
pub use {glam, hecs, versa_lang as lang};
