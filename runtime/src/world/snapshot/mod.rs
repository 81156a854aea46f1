//! A world as data: saving, restoring, reloading and cloning, all by one writer and one reader.
//!
//! A snapshot is an [`Outline`], which names what its program declared, and a stream of values that the outline
//! describes. The reader matches those names against the program at hand, so restoring a save and reloading a script
//! are the same thing. `records` gives the stream's grammar.

mod catalogue;
mod changes;
mod fingerprint;
mod fresh_assets;
mod json;
mod matching;
mod mending;
mod outline;
mod plans;
mod read_machines;
mod read_objects;
mod read_values;
mod read_world;
mod records;
mod stream;
mod write_values;
mod write_world;

use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;

pub(crate) use catalogue::Catalogue;
pub use changes::Changes;
pub(super) use fingerprint::all_uses;
use outline::{Outline, TypeIndex};
use read_world::Reading;
use serde::{Deserialize, Serialize};
use stream::damaged;
use write_values::Writing;
use xxhash_rust::xxh3::xxh3_64;

use super::{Engine, Handle, World};
use crate::reflect::{Object, RunningTask};
use crate::{Error, Fault, FaultKind, Program};

/// The first byte is not text, so that no tool takes the file for that.
const MAGIC: &[u8] = b"\x89VSS";
const VERSION: u8 = 1;

/// A whole world between two frames. It refers to scripts by names, so it outlives edits to them.
#[derive(Clone, Serialize, Deserialize)]
pub struct Snapshot {
    outline: Arc<Outline>,
    #[serde(with = "serde_bytes")]
    world: Vec<u8>,
    parts: Vec<Part>,
}

/// A value that the stream refers to by number: an object, or a value that is shared or deeply nested.
#[derive(Clone, Serialize, Deserialize)]
struct Part {
    ty: TypeIndex,
    #[serde(with = "serde_bytes")]
    value: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Save,
    /// The host's objects, tasks and components stay as they are, and are handed over.
    Reload,
    /// Objects are shared, as by an assignment. Components and behaviours are copied.
    Clone,
}

/// Something of the host's that goes from the writer to the reader as it is.
enum Carried<'w> {
    Object(Object),
    Hidden(Rc<dyn Any>),
    Task(&'w RunningTask),
}

fn newer(version: u64) -> Fault {
    let message =
        format_args!("this snapshot has version {version}, from a newer Versa; this one reads version {VERSION}");
    Fault::new(FaultKind::InvalidValue, message)
}

fn not_a_snapshot() -> Fault {
    Fault::new(FaultKind::InvalidValue, "this is not a Versa snapshot")
}

impl Snapshot {
    /// The binary form: a magic number, the version, the content in postcard's encoding, and a checksum.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = stream::Sink(Vec::with_capacity(self.size() + 4096));
        bytes.0.extend(MAGIC.iter().chain([&VERSION]));
        bytes.put(self);
        let checksum = xxh3_64(&bytes.0);
        bytes.0.extend(checksum.to_le_bytes());
        bytes.0
    }

    /// Reads the binary form or the JSON. A damaged or newer one is refused.
    pub fn from_bytes(bytes: &[u8]) -> Result<Snapshot, Fault> {
        let snapshot = match bytes.strip_prefix(MAGIC) {
            None if MAGIC.starts_with(bytes) => return Err(damaged("it is cut short")),
            None => return json::read(bytes),
            Some(&[version, ..]) if version > VERSION => return Err(newer(version.into())),
            Some(_) => match bytes.split_last_chunk() {
                Some((summed, &sum)) if xxh3_64(summed) == u64::from_le_bytes(sum) => {
                    stream::Source(summed.get(MAGIC.len() + 1..).unwrap_or_default()).take::<Snapshot>()?
                }
                _ => return Err(damaged("its checksum doesn't match, so it is cut short or has been changed")),
            },
        };
        snapshot.outline.validate().map(|()| snapshot)
    }

    /// The same as JSON, with everything by its name.
    pub fn to_json(&self) -> Result<String, Fault> {
        json::write(self)
    }

    /// Gives back the spare room, for one that is to be kept, and tells its size.
    pub(super) fn shrink(&mut self) -> usize {
        self.world.shrink_to_fit();
        self.parts.iter_mut().for_each(|part| part.value.shrink_to_fit());
        self.size()
    }

    /// About how many bytes of memory it takes.
    pub fn size(&self) -> usize {
        self.world.len() + self.parts.iter().map(|part| size_of::<Part>() + part.value.len()).sum::<usize>()
    }
}

impl World {
    /// Everything that scripts can observe. What can't be saved, such as a host's wait in progress, is an error that
    /// names it. A game with its own scene calls this inside [`World::lend`].
    pub fn save(&mut self) -> Result<Snapshot, Fault> {
        self.enter(|engine| Ok(Writing::new(engine, Purpose::Save).world()?.0))
    }

    /// Makes the world what it was when `snapshot` was taken, under today's scripts. On an error it stays as it is.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<Changes, Error> {
        self.replace(self.program().clone(), snapshot, Purpose::Save, &[])
    }

    /// Goes on with other scripts, keeping all that they still have a name for. On an error the old ones go on.
    pub fn reload(&mut self, program: Arc<Program>) -> Result<Changes, Error> {
        // A debugger or a profiler needs its probes in the new scripts too.
        let probes = self.program().compiled.probes.as_ref().filter(|_| self.engine().observer.is_some());
        let program = match probes {
            Some(probes) => program.with_probes(Some(crate::compile::probes::Probes::new(probes.has_pins)))?,
            None => program,
        };
        let (snapshot, carried) = self.enter(|engine| Writing::new(engine, Purpose::Reload).world())?;
        self.replace(program, &snapshot, Purpose::Reload, &carried)
    }

    /// A copy of an entity with its components, machines and children, each just as far on as the original. Handles
    /// among them lead to the copies, and each machine gets a random stream of its own.
    pub fn clone_entity(&mut self, entity: Handle) -> Result<Handle, Error> {
        self.enter(|engine| {
            let (snapshot, carried) = Writing::new(engine, Purpose::Clone).family(entity)?;
            Reading::new(engine, &snapshot, Purpose::Clone, &carried).family()
        })
    }

    /// The scripts that it runs.
    pub fn program(&self) -> &Arc<Program> {
        self.engine().shared_program()
    }

    /// The new engine is built beside the old, which is touched only once nothing can go wrong any more.
    fn replace(
        &mut self,
        program: Arc<Program>,
        snapshot: &Snapshot,
        purpose: Purpose,
        carried: &[Carried],
    ) -> Result<Changes, Error> {
        let mut new = World::new(program, self.engine().settings(), super::host::Silent)?;
        let changes = new.enter(|engine| {
            self.enter(|old| engine.share_surroundings(old, purpose));
            let outcome = Reading::new(engine, snapshot, purpose, carried).world(self);
            outcome.inspect_err(|_| self.enter(|old| engine.give_back_surroundings(old)))
        })?;
        *self = new;
        Ok(changes)
    }
}

impl Engine {
    /// What belongs to the game, and not to the scripts. A reload reads assets afresh.
    fn share_surroundings(&mut self, old: &mut Engine, purpose: Purpose) {
        std::mem::swap(&mut self.host, &mut old.host);
        (self.storage, self.faults) = (old.storage.clone(), old.faults);
        self.observer = old.observer.clone();
        if purpose == Purpose::Save {
            self.assets = old.assets.clone();
        }
    }

    fn give_back_surroundings(&mut self, old: &mut Engine) {
        std::mem::swap(&mut self.host, &mut old.host);
        self.doomed.clear();
        old.despawned.extend(self.handles.keys().filter(|key| !old.handles.contains_key(key)));
        old.report_despawned();
    }

    /// Tells the tasks that `new` has not taken over that nothing waits for them any more.
    fn stop_waiting(&mut self, new: &mut Engine) {
        if self.program().has_tasks {
            std::mem::swap(&mut self.host, &mut new.host);
            self.schedule.clone().into_iter().filter_map(|it| it.machine).for_each(|machine| self.stop(machine));
            std::mem::swap(&mut self.host, &mut new.host);
            self.doomed.clear();
        }
    }
}
