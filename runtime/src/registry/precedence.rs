//! A game's names come before the library's. A type of the library whose name a game takes becomes `VersaName`.

use std::any::TypeId;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Registry;
use crate::reflect::{Named, Object};

/// Which of a registry's entries are the standard library's: its first ones.
#[derive(Clone, Default)]
pub(crate) struct Library {
    types: usize,
    functions: usize,
    /// Its types that have given up their names, by their indices, each with the new name.
    renamed: Vec<(usize, &'static str)>,
    /// Its types that the game's entries mention.
    mentioned: FxHashSet<TypeId>,
}

impl Registry {
    pub(super) fn end_library(&mut self) {
        self.library = Library { types: self.types.len(), functions: self.natives.len(), ..Library::default() };
    }

    pub(crate) fn note_mention(&mut self, ty: TypeId) {
        self.library.mentioned.insert(ty);
    }

    /// Frees a name for a type of the game. Its own entries may have it already, in the fields that await that type.
    pub(crate) fn free_name(&mut self, name: &str) {
        let Library { types, functions, .. } = self.library;
        let Some(index) = self.schema.types[..types].iter().position(|host| host.name == name) else { return };
        // A type of component keeps its name for good.
        let new: &'static str = self.schema.step_aside(name, types, functions).to_string().leak();
        self.library.renamed.push((index, new));
        let runtime = Arc::make_mut(&mut self.types[index]);
        runtime.component = runtime.component.map(|ty| ty.renamed(new));
    }

    /// What scripts call a Rust type.
    #[inline]
    pub(crate) fn name_of<T: Named>(&self) -> &'static str {
        let is_it = |renamed: &&(usize, _)| self.types[renamed.0].type_id == Some(TypeId::of::<T>());
        self.library.renamed.iter().find(is_it).map_or(T::NAME, |renamed| renamed.1)
    }

    /// What scripts call an object's type.
    pub(crate) fn name_of_object(&self, object: &Object) -> &'static str {
        let is_it = |renamed: &&(usize, _)| (self.types[renamed.0].accepts)(object) == Some(true);
        self.library.renamed.iter().find(is_it).map_or(object.type_name(), |renamed| renamed.1)
    }

    /// Finds the first entry that is malformed, or that scripts couldn't tell from another.
    pub(crate) fn validate(&self) -> Result<(), String> {
        self.schema.validate().map_err(|problem| problem.message)?;
        let is_mentioned =
            |index: usize| self.types[index].type_id.is_some_and(|it| self.library.mentioned.contains(&it));
        if let Some((_, name)) = self.library.renamed.iter().find(|renamed| is_mentioned(renamed.0)) {
            return Err(format!(
                "the game has a type with the name of the library's `{name}`, and uses that one too; \
                give its own another name, with `#[versa(name = \"…\")]`"
            ));
        }
        let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for function in &self.schema.functions[self.library.functions..] {
            let earlier = by_name.entry((&function.name, function.parameters.first().map(|it| &it.ty))).or_default();
            if earlier.iter().any(|&other| function.is_twin_of(other)) {
                return Err(format!("two functions are `{function}`"));
            }
            earlier.push(function);
        }
        Ok(())
    }
}
