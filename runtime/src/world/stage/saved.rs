//! Taking the stage from a snapshot, which is not trusted.

use super::{Stage, name_bytes};
use crate::Fault;
use crate::value::heap;
use crate::world::{Engine, Handle};

impl Engine {
    pub(in crate::world) fn restore_stage(&mut self, stage: Stage) -> Result<(), Fault> {
        let names = stage.details.iter().flat_map(|details| &details.tags).map(|tag| name_bytes(tag));
        heap::reserve(names.sum::<usize>() + stage.details.capacity() * size_of::<super::Details>())?;
        stage
            .details
            .iter()
            .filter_map(|details| details.shape)
            .try_for_each(|shape| super::shapes::valid(shape).map(drop))?;
        stage.input.validate()?;
        self.stage = stage;
        Ok(())
    }

    /// Gives a clone the tags and the shape of its original.
    pub(in crate::world) fn copy_details(&mut self, original: Handle, clone: Handle) -> Result<(), Fault> {
        self.note_labelled(clone);
        self.note_moved(clone);
        let Some(details) = self.stage.details.get(original.index() as usize).cloned() else { return Ok(()) };
        heap::reserve(details.tags.iter().map(|tag| name_bytes(tag)).sum())?;
        *self.details_mut(clone)? = super::Details { level: None, ..details };
        Ok(())
    }
}
