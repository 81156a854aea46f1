//! TOML values as values of a program's types.

use toml::de::DeValue;

use super::document::{Entry, Node};
use super::*;
use crate::schema::HostKind;
use crate::types::{Field, TypeKind};

/// The entities of the file being read.
#[derive(Default)]
pub(super) struct Names {
    pub indices: FxHashMap<Name, usize>,
    /// The machines and components that values expect entities to have.
    pub wanted: Vec<(usize, Type, Location)>,
}

impl Planner<'_> {
    pub(super) fn mismatch<T>(&mut self, node: Node, wanted: &str) -> Option<T> {
        let found = match node.value() {
            DeValue::String(_) => "a string".into(),
            DeValue::Integer(_) if node.int().is_none() => "too large".into(),
            DeValue::Integer(_) => "a whole number".into(),
            DeValue::Float(_) => "a number with a fraction".into(),
            DeValue::Boolean(value) => format!("`{value}`"),
            DeValue::Datetime(_) => "a date".into(),
            DeValue::Array(elements) => format!("a list of {}", elements.len()),
            DeValue::Table(_) => "a table".into(),
        };
        self.report(&node.at(), format!("expected {wanted}, but this is {found}"), "correct the value")
    }

    pub(super) fn text<'d>(&mut self, node: Node<'d>, what: &str) -> Option<&'d str> {
        node.value().as_str().or_else(|| self.mismatch(node, &format!("{what} in quotes")))
    }

    pub(super) fn table<'d>(&mut self, node: Node<'d>, what: &str) -> Option<Vec<Entry<'d>>> {
        node.entries().or_else(|| self.mismatch(node, what))
    }

    /// Reads every element, so that each one's fault is reported.
    pub(super) fn each<T>(
        &mut self,
        node: Node,
        what: &str,
        read: &mut dyn FnMut(&mut Self, Node) -> Option<T>,
    ) -> Option<Vec<T>> {
        let elements = node.elements().or_else(|| self.mismatch(node, what))?;
        elements.map(|element| read(self, element)).collect::<Vec<_>>().into_iter().collect()
    }

    pub(super) fn floats<const N: usize>(&mut self, node: Node) -> Option<[f64; N]> {
        if node.elements().is_none_or(|elements| elements.len() != N) {
            return self.mismatch(node, &format!("a list of {N} numbers"));
        }
        self.each(node, "", &mut Self::float)?.try_into().ok()
    }

    fn float(&mut self, node: Node) -> Option<f64> {
        node.float().or_else(|| self.mismatch(node, "a number"))
    }

    /// A table of numbers under some of these keys.
    pub(super) fn numbers<const N: usize>(&mut self, node: Node, keys: [&str; N]) -> Option<[Option<f64>; N]> {
        let (mut numbers, listed) = ([None; N], format!("`{}`", keys.join("`, `")));
        for Entry { key, at, node } in self.table(node, &format!("a table of {listed}"))? {
            let index = keys.iter().position(|known| *known == key).or_else(|| {
                self.report_unknown(
                    &at,
                    format!("unknown key `{key}`"),
                    (key, keys),
                    format!("the keys here are {listed}"),
                )
            })?;
            numbers[index] = Some(self.float(node)?);
        }
        Some(numbers)
    }

    pub(super) fn rotation(&mut self, node: Node) -> Option<Rotation> {
        if node.elements().is_none_or(|elements| elements.len() != 4) {
            return Some(Rotation::Degrees(
                self.numbers(node, ["yaw", "pitch", "roll"])?.map(Option::unwrap_or_default),
            ));
        }
        let parts: [f64; 4] = self.floats(node)?;
        match parts.iter().map(|part| part * part).sum::<f64>().sqrt() {
            // Dividing again and again would change the last digits of a file each time that it is loaded and written.
            length if (length - 1.0).abs() < 1e-12 => Some(Rotation::Quaternion(parts)),
            length if length.is_normal() => Some(Rotation::Quaternion(parts.map(|part| part / length))),
            _ => self.report(&node.at(), "this quaternion is no rotation", "write degrees, as in `{ yaw = 90 }`"),
        }
    }

    pub(super) fn color(&mut self, node: Node) -> Option<[f64; 4]> {
        let Some(text) = node.value().as_str() else { return self.floats(node) };
        crate::color::parse(text).map_or_else(
            |cause| cause.split_once("; ").and_then(|(message, help)| self.report(&node.at(), message, help)),
            Some,
        )
    }

    pub(super) fn entity(&mut self, key: &str, at: &Location, names: &Names) -> Option<usize> {
        names.indices.get(key).copied().or_else(|| {
            let (message, help) = (format!("this file has no entity `{key}`"), format!("add `[entity.{key}]`"));
            self.report_unknown(at, message, (key, names.indices.keys()), help)
        })
    }

    /// Fills in the fields of `owner` that a table gives.
    pub(super) fn fields(
        &mut self,
        node: Node,
        owner: Type,
        fields: &[Field],
        values: &mut [Option<Datum>],
        names: &mut Names,
    ) -> Option<()> {
        let (program, sound_before) = (self.program, self.faults.len());
        let name = program.types.show(owner);
        let entries =
            node.entries().or_else(|| self.mismatch(node, &format!("a table for the `{name}`, such as `{{}}`")))?;
        for Entry { key, at, node } in entries {
            if let Some(index) = fields.iter().position(|field| field.name == key && !key.is_empty()) {
                values[index] = self.value(node, fields[index].ty, names);
                continue;
            }
            let known: Vec<&str> = fields.iter().map(|field| field.name.as_str()).filter(|it| !it.is_empty()).collect();
            let (noun, variables) = match program.types.kind(owner) {
                TypeKind::Machine(machine) => ("parameter", &program[program[machine].root].variables[..]),
                _ => ("field", &[][..]),
            };
            let help = match &known[..] {
                _ if variables.iter().any(|&id| program[id].name == key) => {
                    format!("a level sets only parameters: declare it as in `machine {name}({key}: …)`")
                }
                [] => format!("it has none: write `{name} = {{}}`"),
                known => format!("it has `{}`", known.join("`, `")),
            };
            self.report_unknown::<(), _>(&at, format!("`{name}` has no {noun} `{key}`"), (key, known), help);
        }
        (self.faults.len() == sound_before).then_some(())
    }

    fn value(&mut self, node: Node, ty: Type, names: &mut Names) -> Option<Datum> {
        let types = &self.program.types;
        let floats = |parts: &[f64]| Datum::Floats(types.show(ty).to_string().into(), parts.into());
        match types.kind(ty) {
            TypeKind::Bool => {
                node.value().as_bool().map(Datum::Bool).or_else(|| self.mismatch(node, "`true` or `false`"))
            }
            TypeKind::Int => node.int().map(Datum::Int).or_else(|| self.mismatch(node, "a whole number")),
            TypeKind::Float => self.float(node).map(Datum::Float),
            TypeKind::Vec2 => Some(floats(&self.floats::<2>(node)?)),
            TypeKind::Vec3 => Some(floats(&self.floats::<3>(node)?)),
            TypeKind::Vec4 => Some(floats(&self.color(node)?)),
            TypeKind::Mat4 => Some(floats(&self.floats::<16>(node)?)),
            TypeKind::Quat => self.rotation(node).map(Datum::Rotation),
            TypeKind::Optional(_) | TypeKind::Any if is_none(node) => Some(Datum::None),
            TypeKind::Optional(inner) => self.value(node, inner, names),
            TypeKind::List(element) => {
                self.each(node, "a list", &mut |planner, node| planner.value(node, element, names)).map(Datum::List)
            }
            TypeKind::Map(key, value) => self.map(node, key, value, names),
            TypeKind::Any => match node.value() {
                DeValue::Boolean(_) => self.value(node, Type::BOOL, names),
                DeValue::Integer(_) => self.value(node, Type::INT, names),
                DeValue::Float(_) => self.value(node, Type::FLOAT, names),
                DeValue::Table(_) => self.map(node, Type::STRING, ty, names),
                DeValue::Array(_) => self.each(node, "", &mut |it, node| it.value(node, ty, names)).map(Datum::List),
                _ => self.value(node, Type::STRING, names),
            },
            TypeKind::Record(record) => self.record(node, ty, record, names),
            TypeKind::Host(id) if types[id].kind == HostKind::Object && !types[id].sealed => {
                self.record(node, ty, types[id].record, names)
            }
            TypeKind::Host(id) if types[id].kind == HostKind::Asset => {
                let (type_name, path) = (types[id].name.clone(), self.text(node, "a path")?);
                if self.schema.host_type(&type_name).is_some_and(|host| host.from_file) {
                    let (type_name, location) = (type_name.clone(), node.at());
                    self.plan.assets.push(AssetLiteral { type_name, path: path.into(), location });
                }
                Some(Datum::Asset(type_name, path.into()))
            }
            _ if types.is_key(ty) => {
                let what =
                    if types.is_handle(ty) { "an entity's key".into() } else { format!("a `{}`", types.show(ty)) };
                self.text(node, &what).and_then(|word| self.word(word, &node.at(), ty, names))
            }
            _ => self.report(&node.at(), format!("a file can't hold a `{}`", types.show(ty)), "set it from a script"),
        }
    }

    /// A value that is written as a string, as every key of a map is.
    fn word(&mut self, word: &str, at: &Location, ty: Type, names: &mut Names) -> Option<Datum> {
        let types = &self.program.types;
        let parsed = match types.kind(ty) {
            TypeKind::String => Some(Datum::Text(word.into())),
            TypeKind::Int => word.parse().ok().map(Datum::Int),
            TypeKind::Bool => word.parse().ok().map(Datum::Bool),
            TypeKind::Enum(id) => {
                let crate::types::Enum { name, cases, .. } = &types[id];
                return types[id].parse(word).map(|case| Datum::Case(name.clone(), cases[case].clone())).or_else(
                    || {
                        let help = format!("it has `{}`", cases.join("`, `"));
                        self.report_unknown(at, format!("`{name}` has no case `{word}`"), (word, cases), help)
                    },
                );
            }
            _ => {
                let index = self.entity(word, at, names)?;
                names.wanted.extend((ty != Type::ENTITY).then(|| (index, ty, at.clone())));
                Some(Datum::Entity(index, ty))
            }
        };
        parsed.or_else(|| self.report(at, format!("the key `{word}` is no `{}`", types.show(ty)), "correct the key"))
    }

    fn map(&mut self, node: Node, key: Type, value: Type, names: &mut Names) -> Option<Datum> {
        let entries = self.table(node, "a table")?.into_iter();
        let entries = entries.map(|it| self.word(it.key, &it.at, key, names).zip(self.value(it.node, value, names)));
        entries.collect::<Vec<_>>().into_iter().collect::<Option<_>>().map(Datum::Map)
    }

    fn record(&mut self, node: Node, ty: Type, record: RecordId, names: &mut Names) -> Option<Datum> {
        let (program, fields) = (self.program, &self.program.types[record].fields);
        let mut values = vec![None; fields.len()];
        self.fields(node, ty, fields, &mut values, names)?;
        self.faults.extend(order::missing(program, ty, fields, &values, &node.at()));
        Some(Datum::Record(record, values))
    }
}

/// TOML has no null, so `none` is `{ none = true }`.
fn is_none(node: Node) -> bool {
    matches!(node.entries().as_deref(), Some([only]) if only.key == "none" && only.node.value().as_bool() == Some(true))
}
