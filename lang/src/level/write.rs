//! Entities as the text of a level or template, with a line for each value.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use super::document::VERSION;
use super::entities::fields_of;
use super::*;

/// What reads back as these entities. Members that have their usual values are left out.
pub fn write(kind: Kind, scripts: &[String], entities: &[PlannedEntity], program: &Checked) -> String {
    let writer = Writer { program, keys: keys(entities) };
    let mut text = format!("format = \"versa-{}\"\nversion = {VERSION}\n", kind.ending());
    if !scripts.is_empty() {
        text += &format!("scripts = {}\n", list(scripts.iter().map(|path| quoted(path))));
    }
    for (entity, own) in entities.iter().zip(&writer.keys) {
        _ = writeln!(text, "\n[entity.{}]", key(own));
        writer.members(entity, own).iter().for_each(|(key, value)| _ = writeln!(text, "{key} = {value}"));
    }
    text
}

/// Each entity's name, with a number after it if an earlier entity has that.
fn keys(entities: &[PlannedEntity]) -> Vec<String> {
    let names: FxHashSet<&str> = entities.iter().map(|entity| entity.name.as_str()).collect();
    let mut counts = FxHashMap::default();
    let key = |name| {
        let count = counts.entry(name).or_insert(0);
        loop {
            *count += 1;
            match format!("{name}_{count}") {
                _ if *count == 1 => return String::from(name),
                numbered if !names.contains(numbered.as_str()) => return numbered,
                _ => {}
            }
        }
    };
    entities.iter().map(|entity| if entity.name.is_empty() { "unnamed" } else { &entity.name }).map(key).collect()
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\u{7F}', "\\u007F")
}

fn key(text: &str) -> String {
    let is_bare = !text.is_empty() && text.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-".contains(&it));
    if is_bare { text.into() } else { quoted(text) }
}

fn float(value: f64) -> String {
    format!("{value:?}").to_lowercase()
}

fn list(elements: impl Iterator<Item = String>) -> String {
    format!("[{}]", elements.collect::<Vec<_>>().join(", "))
}

fn floats(parts: &[f64]) -> String {
    list(parts.iter().copied().map(float))
}

fn table(entries: impl Iterator<Item = (String, String)>) -> String {
    let entries: Vec<String> = entries.map(|(key, value)| format!("{key} = {value}")).collect();
    if entries.is_empty() { "{}".into() } else { format!("{{ {} }}", entries.join(", ")) }
}

fn rotation(rotation: Rotation) -> String {
    match rotation {
        Rotation::Quaternion(parts) => floats(&parts),
        Rotation::Degrees(angles) => table(["yaw", "pitch", "roll"].map(key).into_iter().zip(angles.map(float))),
    }
}

fn color(parts: [f64; 4]) -> String {
    let digits = format!("#{:08x}", u32::from_be_bytes(parts.map(|part| (part * 255.0).round() as u8)));
    let digits = digits.strip_suffix("ff").unwrap_or(&digits);
    if crate::color::parse(digits) == Ok(parts) { quoted(digits) } else { floats(&parts) }
}

struct Writer<'a> {
    program: &'a Checked,
    keys: Vec<String>,
}

impl Writer<'_> {
    fn members(&self, entity: &PlannedEntity, own_key: &str) -> Vec<(String, String)> {
        let usual = PlannedEntity::default();
        let shape = entity.shape.map(|shape| match shape {
            Shape::Sphere { radius } => ("sphere", float(radius)),
            Shape::Box { size } => ("box", floats(&size)),
            Shape::Capsule { radius, height } => {
                ("capsule", table([(key("radius"), float(radius)), (key("height"), float(height))].into_iter()))
            }
        });
        let members = [
            (entity.name != own_key).then(|| ("name", quoted(&entity.name))),
            entity.parent.map(|parent| ("parent", quoted(&self.keys[parent]))),
            (entity.position != usual.position).then(|| ("position", floats(&entity.position))),
            (entity.rotation != usual.rotation).then(|| ("rotation", rotation(entity.rotation))),
            (entity.scale != usual.scale).then(|| ("scale", floats(&entity.scale))),
            (!entity.tags.is_empty()).then(|| ("tags", list(entity.tags.iter().map(|tag| quoted(tag))))),
            shape,
            entity.color.map(|parts| ("color", color(parts))),
            (!entity.is_visible).then(|| ("visible", "false".into())),
        ];
        let mut lines: Vec<_> = members.into_iter().flatten().map(|(key, value)| (key.into(), value)).collect();
        for Part { ty, values, .. } in &entity.parts {
            let (name, before) = (key(&self.program.types.show(*ty).to_string()), lines.len());
            let fields = self.fields(fields_of(self.program, *ty), values);
            lines.extend(fields.map(|(field, value)| (format!("{name}.{field}"), value)));
            lines.extend((lines.len() == before).then(|| (name, "{}".into())));
        }
        lines
    }

    fn fields(
        &self,
        fields: &[crate::types::Field],
        values: &[Option<Datum>],
    ) -> impl Iterator<Item = (String, String)> {
        fields.iter().zip(values).filter_map(|(field, value)| Some((key(&field.name), self.value(value.as_ref()?))))
    }

    fn value(&self, datum: &Datum) -> String {
        match datum {
            Datum::None => "{ none = true }".into(),
            Datum::Bool(value) => value.to_string(),
            Datum::Int(value) => value.to_string(),
            Datum::Float(value) => float(*value),
            Datum::Text(text) | Datum::Asset(_, text) => quoted(text),
            Datum::Floats(_, parts) => floats(parts),
            Datum::Rotation(written) => rotation(*written),
            Datum::Case(_, case) => quoted(case),
            Datum::Entity(index, _) => quoted(&self.keys[*index]),
            Datum::List(elements) => list(elements.iter().map(|element| self.value(element))),
            // Each type of key is written in a way that TOML takes as a key too.
            Datum::Map(entries) => table(entries.iter().map(|(key, value)| (self.value(key), self.value(value)))),
            Datum::Record(id, values) => table(self.fields(&self.program.types[*id].fields, values)),
        }
    }
}
