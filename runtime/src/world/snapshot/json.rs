//! A snapshot as JSON, and back: the stream is walked by its [`Form`], and each number in it gets its name.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use versa_lang::with_stack;

use super::outline::{Kind, Outline, TypeIndex};
use super::records::{EMPTY, FIRST_PART, INLINE, Reference, world_form};
use super::stream::{Sink, Source, damaged};
use super::{Part, Snapshot, VERSION, newer, not_a_snapshot};
use crate::reflect::Float;
use crate::{Fault, FaultKind};

const FORMAT: &str = "versa-snapshot";

/// serde_json reads 128 levels. The writer puts deeper lists and maps in parts, so only structs get near this.
const DEEPEST: u32 = 120;

#[derive(Clone)]
pub(super) enum Form {
    Value(TypeIndex),
    Floats(u32),
    /// A record that derives serde's traits.
    Fixed(fn(&mut Source) -> Result<Value, Fault>, fn(&Value, &mut Sink) -> Result<(), Fault>),
    Record(Vec<(String, Form)>),
    List(Box<Form>),
    /// The content's length in bytes comes first.
    Sized(Box<Form>),
    /// An index. In JSON it is the label.
    Name(Rc<Labels>),
    /// An index, and then that form. In JSON it is an object with the label as its one key.
    Choice(Rc<Labels>, Vec<Form>),
    /// These are choices among all of the outline's.
    Message,
    MessageName,
    Frame,
}

/// Names, with a number added to each that an earlier one has.
pub(super) struct Labels {
    all: Vec<String>,
    indices: FxHashMap<String, usize>,
}

impl Labels {
    fn new(names: impl IntoIterator<Item = impl AsRef<str>>) -> Rc<Labels> {
        let (mut all, mut counts) = (Vec::new(), FxHashMap::<String, u32>::default());
        for name in names {
            let name = name.as_ref();
            all.push(match *counts.entry(name.into()).and_modify(|count| *count += 1).or_insert(1) {
                1 => name.into(),
                count => format!("{name}#{count}"),
            });
        }
        Rc::new(Labels { indices: all.iter().cloned().zip(0..).collect(), all })
    }

    fn find(&self, label: &str) -> Result<usize, Fault> {
        self.indices.get(label).copied().ok_or_else(|| damaged(format_args!("its outline has no `{label}`")))
    }
}

impl Form {
    pub fn fixed<T: Serialize + DeserializeOwned>() -> Form {
        Form::Fixed(to_json::<T>, from_json::<T>)
    }

    pub fn list(item: Form) -> Form {
        Form::List(item.into())
    }

    pub fn names(names: impl IntoIterator<Item = impl AsRef<str>>) -> Form {
        Form::Name(Labels::new(names))
    }

    pub fn record(fields: impl IntoIterator<Item = (impl AsRef<str>, Form)>) -> Form {
        let (names, forms): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
        Form::Record(Labels::new(names).all.iter().cloned().zip(forms).collect())
    }

    pub fn choice(cases: impl IntoIterator<Item = (impl AsRef<str>, Form)>) -> Form {
        let (names, forms): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
        Form::Choice(Labels::new(names), forms)
    }
}

fn to_json<T: Serialize + DeserializeOwned>(from: &mut Source) -> Result<Value, Fault> {
    serde_json::to_value(from.take::<T>()?).map_err(damaged)
}

fn from_json<T: Serialize + DeserializeOwned>(value: &Value, to: &mut Sink) -> Result<(), Fault> {
    T::deserialize(value).map(|value| to.put(&value)).map_err(damaged)
}

#[derive(Serialize, Deserialize)]
struct Document {
    format: String,
    version: u64,
    world: Value,
    /// What `{"$part": n}` and `{"object": n}` refer to.
    parts: Vec<Value>,
    outline: Arc<Outline>,
}

struct Grammar<'a> {
    outline: &'a Outline,
    /// What each type's value is, after the number that may start it.
    contents: Vec<Form>,
    any: Form,
    message: Form,
    message_name: Form,
    frame: Form,
}

impl Grammar<'_> {
    fn new(outline: &Outline) -> Grammar<'_> {
        let fields = |fields: &[(versa_lang::script::Name, TypeIndex)]| {
            Form::record(fields.iter().map(|(name, ty)| (name, Form::Value(*ty))))
        };
        let content = |kind: &Kind| match kind {
            Kind::Nothing | Kind::Any => Form::Record(Vec::new()),
            Kind::Bool => Form::fixed::<bool>(),
            Kind::Int => Form::fixed::<i64>(),
            Kind::Float => Form::fixed::<Float>(),
            &Kind::Floats(count) => Form::Floats(count.into()),
            Kind::String => Form::fixed::<String>(),
            Kind::Handle => Form::fixed::<u64>(),
            Kind::Enum(cases) => Form::names(cases),
            Kind::Struct(all) => fields(all),
            &Kind::Optional(inner) => Form::Value(inner),
            &Kind::List(element) => Form::list(Form::Value(element)),
            &Kind::Map(key, value) => Form::list(fields(&[("key".into(), key), ("value".into(), value)])),
            Kind::Reference => Form::fixed::<Reference>(),
        };
        let frames = outline.pauses.iter().map(|it| (format!("{} @{}", it.body, it.node.0), fields(&it.holds)));
        Grammar {
            outline,
            contents: outline.types.iter().map(|ty| content(&ty.kind)).collect(),
            any: Form::choice(outline.types.iter().zip(0..).map(|(ty, index)| (&ty.name, Form::Value(index)))),
            message: Form::choice(outline.messages.iter().map(|it| (&it.name, Form::Value(it.holds)))),
            message_name: Form::names(outline.messages.iter().map(|it| &it.name)),
            frame: Form::choice(frames),
        }
    }

    /// A value's form, and what it is in JSON when it is empty, if it starts with a number that says so.
    fn of_type(&self, ty: TypeIndex) -> (&Form, Option<Value>) {
        let content = &self.contents[ty as usize];
        match &self.outline[ty].kind {
            Kind::String => (content, Some(json!(""))),
            Kind::List(_) | Kind::Map(..) => (content, Some(json!([]))),
            Kind::Optional(_) => (content, Some(Value::Null)),
            Kind::Any => (&self.any, Some(Value::Null)),
            Kind::Nothing => (content, Some(json!({}))),
            Kind::Struct(fields) if fields.is_empty() => (content, Some(json!({}))),
            _ => (content, None),
        }
    }

    fn write(&self, form: &Form, from: &mut Source, depth: u32) -> Result<Value, Fault> {
        if depth > DEEPEST {
            let message = format_args!("structs nest over {DEEPEST} deep, too deep for JSON; save in binary");
            return Err(Fault::new(FaultKind::DepthLimit, message));
        }
        let inner = |form: &Form, from: &mut Source| with_stack(|| self.write(form, from, depth + 1));
        Ok(match form {
            &Form::Value(ty) => match self.of_type(ty) {
                (content, None) => self.write(content, from, depth)?,
                (content, Some(empty)) => match from.take()? {
                    EMPTY => empty,
                    INLINE => self.write(content, from, depth + u32::from(matches!(content, Form::Value(_))))?,
                    part => json!({ PART: part - FIRST_PART }),
                },
            },
            Form::Floats(count) => (0..*count).map(|_| to_json::<Float>(from)).collect::<Result<_, _>>()?,
            Form::Fixed(to_json, _) => to_json(from)?,
            Form::Record(fields) => {
                let field = |(name, form): &(String, Form)| Ok((name.clone(), inner(form, from)?));
                Value::Object(fields.iter().map(field).collect::<Result<_, Fault>>()?)
            }
            Form::List(item) => (0..from.count()?).map(|_| inner(item, from)).collect::<Result<_, _>>()?,
            Form::Sized(content) => self.write(content, &mut from.sized()?, depth)?,
            Form::Name(labels) => json!(from.choice(&labels.all)?.1),
            Form::Choice(labels, forms) => {
                let (index, form) = from.choice(forms)?;
                Value::Object([(labels.all[index].clone(), inner(form, from)?)].into_iter().collect())
            }
            Form::Message => self.write(&self.message, from, depth)?,
            Form::MessageName => self.write(&self.message_name, from, depth)?,
            Form::Frame => self.write(&self.frame, from, depth)?,
        })
    }

    fn read(&self, form: &Form, value: &Value, to: &mut Sink) -> Result<(), Fault> {
        let wrong = |wanted: &str| damaged(format_args!("expected {wanted}"));
        let within = |name: &str, outcome: Result<(), Fault>| {
            outcome.map_err(|fault| Fault::new(fault.kind(), format_args!("{fault}, in `{name}`")))
        };
        match form {
            &Form::Value(ty) => match (self.of_type(ty), value.get(PART).and_then(Value::as_u64)) {
                ((content, None), _) => self.read(content, value, to)?,
                ((_, Some(empty)), _) if *value == empty => to.put(&EMPTY),
                (_, Some(part)) => to.put(&part.saturating_add(FIRST_PART.into())),
                ((&Form::Value(inner), _), _) if matches!(self.outline[inner].kind, Kind::Optional(_)) => {
                    return Err(damaged("optionals don't nest"));
                }
                ((content, _), _) => {
                    to.put(&INLINE);
                    self.read(content, value, to)?
                }
            },
            &Form::Floats(count) => {
                let numbers = value.as_array().filter(|numbers| numbers.len() == count as usize);
                let numbers = numbers.ok_or_else(|| wrong(&format!("{count} numbers")))?;
                numbers.iter().try_for_each(|number| from_json::<Float>(number, to))?
            }
            Form::Fixed(_, from_json) => from_json(value, to)?,
            Form::Record(fields) => {
                for (name, form) in fields {
                    let field = value.get(name).ok_or_else(|| damaged(format_args!("`{name}` is missing")))?;
                    within(name, with_stack(|| self.read(form, field, to)))?;
                }
            }
            Form::List(item) => {
                let items = value.as_array().ok_or_else(|| wrong("a list"))?;
                to.put(&items.len());
                items.iter().try_for_each(|it| self.read(item, it, to))?
            }
            Form::Sized(content) => {
                let mut sized = Sink::default();
                self.read(content, value, &mut sized)?;
                to.put_sized(&sized);
            }
            Form::Name(labels) => to.put(&labels.find(value.as_str().ok_or_else(|| wrong("a name"))?)?),
            Form::Choice(labels, forms) => {
                let only = value.as_object().filter(|object| object.len() == 1).and_then(|it| it.iter().next());
                let (label, content) = only.ok_or_else(|| wrong("an object with one key"))?;
                let index = labels.find(label)?;
                to.put(&index);
                within(label, self.read(&forms[index], content, to))?
            }
            Form::Message => self.read(&self.message, value, to)?,
            Form::MessageName => self.read(&self.message_name, value, to)?,
            Form::Frame => self.read(&self.frame, value, to)?,
        }
        Ok(())
    }
}

/// No field can be called this.
const PART: &str = "$part";

pub(super) fn write(snapshot: &Snapshot) -> Result<String, Fault> {
    let grammar = Grammar::new(&snapshot.outline);
    let part = |part: &Part| {
        let mut typed = Sink::default();
        typed.put(&part.ty);
        typed.0.extend(&part.value);
        grammar.write(&grammar.any, &mut Source(&typed.0), 2)
    };
    let document = Document {
        format: FORMAT.into(),
        version: VERSION.into(),
        world: grammar.write(&world_form(&snapshot.outline), &mut Source(&snapshot.world), 1)?,
        parts: snapshot.parts.iter().map(part).collect::<Result<_, _>>()?,
        outline: snapshot.outline.clone(),
    };
    Ok(serde_json::to_string_pretty(&document).map_err(damaged)? + "\n")
}

pub(super) fn read(bytes: &[u8]) -> Result<Snapshot, Fault> {
    #[derive(Deserialize)]
    struct Heading {
        format: Option<Value>,
        version: Option<u64>,
    }

    let bytes = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
    let is_object = bytes.trim_ascii_start().starts_with(b"{");
    match serde_json::from_slice(bytes).map_err(|error| if is_object { damaged(error) } else { not_a_snapshot() })? {
        Heading { format, .. } if format != Some(json!(FORMAT)) => return Err(not_a_snapshot()),
        Heading { version: Some(version), .. } if version > VERSION.into() => return Err(newer(version)),
        Heading { version: Some(0), .. } => return Err(damaged("there is no version 0")),
        _ => {}
    }
    let Document { world, parts, outline, .. } = serde_json::from_slice(bytes).map_err(damaged)?;
    outline.validate()?;
    let grammar = Grammar::new(&outline);
    let stream = |form: &Form, value: &Value| {
        let mut bytes = Sink::default();
        grammar.read(form, value, &mut bytes).map(|()| bytes.0)
    };
    let part = |part: &Value| {
        let typed = stream(&grammar.any, part)?;
        let mut rest = Source(&typed);
        Ok(Part { ty: rest.take()?, value: rest.0.into() })
    };
    let (world, parts) =
        (stream(&world_form(&outline), &world)?, parts.iter().map(part).collect::<Result<_, Fault>>()?);
    Ok(Snapshot { outline: outline.clone(), world, parts })
}
