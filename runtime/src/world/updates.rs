//! Components that move on by themselves at the start of each frame.

use super::{Engine, Handle};
use crate::Fault;
use crate::registry::{Context, Update, guarded};
use crate::scene::EntityKey;

/// Scratch space.
#[derive(Default)]
pub(crate) struct Holders {
    keys: Vec<EntityKey>,
    /// Each with its place in spawn order.
    handles: Vec<(u64, Handle)>,
}

impl Engine {
    pub(crate) fn collect_refunds(&mut self) {
        crate::value::heap::unreserve(self.refunds.swap(0, std::sync::atomic::Ordering::Relaxed));
    }

    /// It runs before the frame is counted, so what it sends arrives in that frame.
    #[inline(never)]
    pub(super) fn update_components(&mut self, seconds: f64) {
        let (delta, main) = (seconds * self.registers().world_scale, self.main);
        let mut holders = self.storage().holders.take();
        self.registers().machine = main;
        self.collect_refunds();
        for update in &self.program().registry.updates {
            if let Err(fault) = self.update_each(update, &mut holders, delta) {
                self.fail(main, 0, fault, Vec::new());
            }
        }
        self.storage().holders.set(holders);
    }

    fn update_each(
        &mut self,
        update: &Update,
        Holders { keys, handles }: &mut Holders,
        delta: f64,
    ) -> Result<(), Fault> {
        keys.clear();
        handles.clear();
        self.storage().with_scene(|scene| {
            scene.list_entities_with(&update.ty, keys);
            Ok(())
        })?;
        for &key in keys.iter() {
            let handle = self.adopt(key)?;
            handles.push((self.entities.living(handle)?.serial, handle));
        }
        handles.sort_unstable_by_key(|holder| holder.0);
        handles.iter().try_for_each(|&(_, handle)| {
            self.start_turn();
            // SAFETY: no script is running, and the engine is used only through the context until it is gone.
            guarded(|| (update.run)(unsafe { Context::new(self.registers_for_host()) }, handle, delta))
        })
    }
}
