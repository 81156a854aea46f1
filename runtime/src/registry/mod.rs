//! The registry of everything that scripts can use. The standard library fills it through the same API as a game.

mod borrowed;
mod category;
mod containers;
mod context;
mod entities;
mod entries;
mod files;
mod in_place;
mod inspect;
mod levels;
mod marshal;
mod precedence;
mod thunk;

use std::any::{Any, TypeId};
use std::sync::Arc;

pub(crate) use borrowed::Lent;
pub use borrowed::State;
pub use category::{Category, Entry};
pub use containers::*;
pub use context::{Context, Reservation};
pub use entries::{MapOf, MapOfLists};
pub use files::{AssetFile, Files, Folder};
pub use in_place::{InPlace, Written};
pub use inspect::SortKey;
pub use levels::Levels;
pub use marshal::{Argument, Output};
pub(crate) use marshal::{Operands, views};
use rustc_hash::FxHashSet;
pub use thunk::Function;
pub(crate) use thunk::{CallSite, Changes, Reach, Thunk, guarded};
use versa_lang::schema::{Generic, NativeId, NativeParameter, Schema};
use versa_lang::types::{Type, TypeKind, Types};

use crate::compile::Intrinsic;
use crate::reflect::{Marked, RuntimeType};
use crate::scene::Scene;
use crate::value::{Shapes, Slot};
pub use crate::world::stage::{FoundMachine, FoundMachines, MachineType};

/// The types, functions and conversions that scripts can use. Scripts reach nothing else.
///
/// The default has nothing in it, not even the standard library.
#[derive(Clone, Default)]
pub struct Registry {
    pub(crate) schema: Schema,
    /// One for each of the schema's functions.
    pub(crate) natives: Vec<Native>,
    /// One for each of the schema's constants.
    pub(crate) constants: Vec<Vec<Slot>>,
    /// One for each of the schema's types.
    pub(crate) types: Vec<Arc<RuntimeType>>,
    pub(crate) known_types: FxHashSet<TypeId>,
    /// Finds the game's own storage in the state that it lends.
    pub(crate) scene: Option<FindScene>,
    sources: files::Sources,
    library: precedence::Library,
    pub(crate) updates: Vec<Update>,
    pub(crate) host_searches_space: bool,
    pub(crate) engine: crate::EngineChoice,
    pub(crate) threads: Option<usize>,
    /// The marked items that have been added, by their addresses.
    discovered: FxHashSet<usize>,
}

/// What [`Registry::each_frame`] was given.
#[derive(Clone)]
pub(crate) struct Update {
    pub ty: crate::ComponentType,
    pub run: fn(Context<'_>, crate::Handle, f64) -> Result<(), crate::Fault>,
}

pub(crate) type FindScene = fn(&mut dyn Any) -> Option<&mut (dyn Scene + 'static)>;

#[derive(Clone)]
pub(crate) struct Native {
    pub thunk: Thunk,
    pub closure: Arc<dyn Any + Send + Sync>,
    /// What the compiler emits in place of a call.
    pub intrinsic: Option<Intrinsic>,
    pub searches_space: bool,
    pub reach: Reach,
}

impl Registry {
    /// Lets independent machines take their turns on this many threads, the caller's among them. Zero is one for each
    /// core. Unless this is called, no thread is started.
    pub fn set_threads(&mut self, threads: usize) -> &mut Registry {
        self.threads = Some(threads);
        self
    }

    /// Chooses what runs the programs that are compiled against it from now on.
    pub fn set_engine(&mut self, engine: crate::EngineChoice) -> &mut Registry {
        self.engine = engine;
        self
    }

    /// The standard library alone.
    pub fn standard() -> Registry {
        let mut registry = Registry::default();
        crate::library::register(&mut registry);
        registry.end_library();
        registry
    }

    /// The standard library, and every type and function of this program that one of the macros marks.
    pub fn discover() -> Registry {
        let mut registry = Registry::standard();
        registry.discover_in("");
        registry
    }

    /// Adds what is marked in one module and those inside it, for a program that gives different scripts different
    /// powers. `module` is a path as `module_path!()` gives it.
    pub fn discover_in(&mut self, module: &str) -> &mut Registry {
        let is_inside = |path: &str| {
            path.strip_prefix(module).is_some_and(|rest| module.is_empty() || rest.is_empty() || rest.starts_with("::"))
        };
        // The standard library's own types come with `Registry::standard`, or not at all.
        let is_wanted = |it: &&Marked| is_inside(it.module) && !it.module.starts_with("versa_runtime::");
        let mut marked: Vec<&Marked> = inventory::iter::<Marked>.into_iter().filter(is_wanted).collect();
        // The linker's order is arbitrary, and the exported file should not change from build to build.
        marked.sort_by_key(|it| (it.module, it.line));
        for item in marked {
            if self.discovered.insert(std::ptr::from_ref(item).addr()) {
                (item.register)(self);
            }
        }
        self
    }

    /// Says that the game keeps its entities in `S`, the state that it lends, and not in the built-in hecs world.
    pub fn scene<S: Scene + Any>(&mut self) -> &mut Registry {
        self.scene = Some(|state| Some(state.downcast_mut::<S>()?));
        self
    }

    /// Says that the game finds entities by place, as with [`World::nearby`](crate::World::nearby), whether or not a
    /// script does. Scripts then tell the world of each entity that they move.
    pub fn search_space(&mut self) -> &mut Registry {
        self.host_searches_space = true;
        self
    }

    /// Has `run` called before each frame for each entity with a component of type `T`, in spawn order, with the
    /// frame's seconds times `time.world_scale`. What it sends arrives in that frame. A world starts doing this once
    /// a script or [`World::insert`](crate::World::insert) has added such a component.
    pub fn each_frame<T: crate::reflect::HostType + Send + Sync>(
        &mut self,
        run: fn(Context<'_>, crate::Handle, f64) -> Result<(), crate::Fault>,
    ) -> &mut Registry {
        self.add::<T>().updates.push(Update { ty: crate::ComponentType::of::<T>(), run });
        self
    }

    /// What is registered, as plain data: the types with their fields, the functions and the methods.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The text of a registry file, which tells `versa check` and the editor what scripts can use.
    pub fn export(&self) -> String {
        self.schema.to_json()
    }

    /// The site of a call of a registered function, with operands and a result of these types.
    pub(crate) fn call_site(
        &self,
        id: NativeId,
        types: &Types,
        shapes: &Shapes,
        generics: [Type; Generic::COUNT],
        operands: &[Type],
        result: Type,
    ) -> CallSite {
        let (native, function) = (&self.natives[id.0 as usize], &self.schema.functions[id.0 as usize]);
        // A receiver may be a child of the declared type, and is then read as far as that goes.
        let parameter =
            |(declared, &given): (&NativeParameter, &Type)| shapes.of(types.find(&declared.ty).unwrap_or(given));
        let changes = function.parameters.iter().any(|parameter| parameter.changed);
        CallSite {
            thunk: native.thunk,
            closure: Some(native.closure.clone()),
            shapes: generics.map(|ty| shapes.of(ty)),
            parameters: function.parameters.iter().zip(operands).map(parameter).collect(),
            result: shapes.of(result),
            number: match types.kind(generics[Generic::Item as usize]) {
                TypeKind::Machine(machine) => machine.0.into(),
                _ => u64::MAX,
            },
            frame: 0,
            changes: match native.reach {
                Reach::Anything => Changes::Anything,
                _ if changes => Changes::First,
                _ => Changes::Nothing,
            },
            reach: match operands.iter().chain([&result]).any(|&ty| shapes.of(ty).is_counted()) || changes {
                true => native.reach.max(Reach::InOrder),
                false => native.reach,
            },
        }
    }

    /// Starts adding functions under a heading of the library's reference and the node palette.
    pub fn category(&mut self, name: &str) -> Category<'_> {
        Category { registry: self, name: name.into() }
    }
}
