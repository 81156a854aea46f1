//! A game's names come before the library's, whose entries are a schema's first.

use super::{CallForm, NativeFunction, Schema, TypeRef};
use crate::script::Name;

/// What the name of a library's type starts with once a game has taken its plain one.
const LIBRARY_PREFIX: &str = "Versa";

impl Schema {
    /// What the library's type of this name is called here.
    pub fn library_name(&self, name: &str) -> Name {
        let prefixed = Name::from([LIBRARY_PREFIX, name].concat());
        if self.host_type(&prefixed).is_some() { prefixed } else { name.into() }
    }

    /// Gives a type of the library its prefix, among the first `types` types and `functions` functions.
    pub fn step_aside(&mut self, old: &str, types: usize, functions: usize) -> Name {
        let new = Name::from([LIBRARY_PREFIX, old].concat());
        for host in &mut self.types[..types] {
            if host.name == old {
                host.name = new.clone();
            }
            host.fields.iter_mut().for_each(|field| field.ty.rename(old, &new));
        }
        for function in &mut self.functions[..functions] {
            if let Some((_, member)) = function.name.split_once('.').filter(|(owner, _)| *owner == old) {
                function.name = format!("{new}.{member}").into();
            }
            function.parameters.iter_mut().for_each(|parameter| parameter.ty.rename(old, &new));
            function.result.rename(old, &new);
        }
        new
    }
}

impl NativeFunction {
    /// Whether no call could tell the two apart. The later then hides the earlier.
    pub fn is_twin_of(&self, other: &NativeFunction) -> bool {
        let (own, theirs) = (self.parameters.iter().map(|it| &it.ty), other.parameters.iter().map(|it| &it.ty));
        let is_conversion = matches!(self.form, CallForm::Conversion(_));
        self.form == other.form && self.name == other.name && !is_conversion && own.eq(theirs)
    }
}

impl TypeRef {
    fn rename(&mut self, old: &str, new: &Name) {
        match self {
            TypeRef::Named(name) if name == old => *name = new.clone(),
            TypeRef::List(inner) | TypeRef::Optional(inner) | TypeRef::Weak(inner) => inner.rename(old, new),
            TypeRef::Map(key, value) => [key, value].into_iter().for_each(|part| part.rename(old, new)),
            TypeRef::Results(results) => results.iter_mut().for_each(|(_, result)| result.rename(old, new)),
            _ => {}
        }
    }
}
