//! Names, paths, types and literals are stored as they are written, so that whatever loads can be written again.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smol_str::SmolStr;

use crate::script::{Ident, Literal, Path, TypeName, TypeNameKind, normal_name};
use crate::source::Span;
use crate::syntax::{MAX_BRACKET_DEPTH, is_name, literal};

macro_rules! stored_as_text {
    ($type:ident, $what:literal, $write:expr, $read:expr) => {
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(&$write(self))
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let written = SmolStr::deserialize(deserializer)?;
                $read(&written).ok_or_else(|| D::Error::custom(format!("{written:?} is not {}", $what)))
            }
        }

        #[cfg(test)]
        impl schemars::JsonSchema for $type {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({ "type": "string", "description": concat!("As in text: ", $what, ".") })
            }
        }
    };
}

stored_as_text!(Ident, "a name", |ident: &Ident| ident.name.clone(), ident);
stored_as_text!(Path, "one or more names joined by dots", Path::to_string, path);
stored_as_text!(TypeName, "a type", TypeName::to_string, |written| type_name(written, 0));
stored_as_text!(Literal, "a literal", literal::spelled, literal::parse);

pub fn ident(written: &str) -> Option<Ident> {
    let name = normal_name(written);
    (name == "_" || is_name(&name)).then_some(Ident { name, span: Span::default() })
}

pub fn path(written: &str) -> Option<Path> {
    written.split('.').map(ident).collect::<Option<_>>().map(Path)
}

fn type_name(written: &str, depth: usize) -> Option<TypeName> {
    let written = written.trim();
    let inner = |written: &str| type_name(written, depth + 1).map(Box::new);
    let between = |open: char, close: char| written.strip_prefix(open)?.strip_suffix(close);
    let kind = if let Some(held) = written.strip_suffix('?') {
        (!held.trim_end().ends_with('?')).then_some(())?;
        TypeNameKind::Optional(Box::new(type_name(held, depth)?))
    } else if let Some(shared) = written.strip_prefix("weak ") {
        TypeNameKind::Weak(Box::new(TypeName { kind: TypeNameKind::Named(path(shared)?), span: Span::default() }))
    } else if depth > MAX_BRACKET_DEPTH {
        return None;
    } else if let Some(element) = between('[', ']') {
        TypeNameKind::List(inner(element)?)
    } else if let Some(entry) = between('{', '}') {
        let mut open = 0;
        let colon = entry.bytes().position(|byte| {
            open += i32::from(byte == b'{') - i32::from(byte == b'}');
            byte == b':' && open == 0
        })?;
        TypeNameKind::Map(inner(&entry[..colon])?, inner(&entry[colon + 1..])?)
    } else {
        TypeNameKind::Named(path(written)?)
    };
    Some(TypeName { kind, span: Span::default() })
}
