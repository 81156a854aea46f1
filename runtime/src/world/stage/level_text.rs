//! Entities as the text of a level or template, for a game's own editor.

use rustc_hash::FxHashMap;
use versa_lang::check::Checked;
use versa_lang::level::{self, Datum, Kind, Part, PlannedEntity, Rotation};
use versa_lang::schema::HostKind;
use versa_lang::types::{Field, Type, TypeKind};

use super::NO_DETAILS;
use crate::reflect::Reader;
use crate::world::entities::EntityRef;
use crate::{Fault, FaultKind, Handle, Transform, Value, World};

/// Turns values into what a file holds.
struct Storing<'a> {
    program: &'a Checked,
    indices: FxHashMap<Handle, usize>,
}

fn refusal(why: impl std::fmt::Display) -> Fault {
    Fault::new(FaultKind::InvalidValue, why)
}

impl Storing<'_> {
    fn fields(&self, fields: &[Field], whole: &Value) -> Result<Vec<Option<Datum>>, Fault> {
        let field = |field: &Field| {
            let datum = (!field.name.is_empty()).then(|| self.datum(&whole.get(&field.name)?, field.ty));
            datum.transpose().map_err(|fault| refusal(format_args!("in `{}`: {fault}", field.name)))
        };
        fields.iter().map(field).collect()
    }

    fn datum(&self, value: &Value, ty: Type) -> Result<Datum, Fault> {
        let types = &self.program.types;
        let ty = types.without_optional(ty);
        let (key, inner) = match types.kind(ty) {
            TypeKind::List(inner) => (inner, inner),
            TypeKind::Map(key, inner) => (key, inner),
            _ => (Type::STRING, Type::ANY),
        };
        Ok(match (value, types.kind(ty)) {
            (Value::None, _) => Datum::None,
            (Value::Bool(value), TypeKind::Bool | TypeKind::Any) => Datum::Bool(*value),
            (Value::Int(value), TypeKind::Int | TypeKind::Any) => Datum::Int(*value),
            (Value::Float(value), _) => Datum::Float(*value),
            (Value::String(text), _) => Datum::Text(text.clone()),
            (Value::List(all), _) => Datum::List(all.iter().map(|it| self.datum(it, inner)).collect::<Result<_, _>>()?),
            (Value::Map(entries), _) => {
                let entry = |(k, v): &(Value, Value)| Ok((self.datum(k, key)?, self.datum(v, inner)?));
                Datum::Map(entries.iter().map(entry).collect::<Result<_, Fault>>()?)
            }
            (Value::Floats(name, parts), kind) if kind != TypeKind::Any => Datum::Floats(name.clone(), parts.clone()),
            (Value::Case(name, case), TypeKind::Enum(_)) => Datum::Case(name.clone(), case.clone()),
            (Value::Entity(handle), _) if types.is_handle(ty) => {
                let outside = || refusal("this handle leads to no entity that is being written");
                Datum::Entity(*self.indices.get(handle).ok_or_else(outside)?, ty)
            }
            (Value::Struct(..), TypeKind::Record(id)) => Datum::Record(id, self.fields(&types[id].fields, value)?),
            (Value::Object(asset), TypeKind::Host(id)) if let Some(path) = asset.path() => {
                Datum::Asset(types[id].name.clone(), path.into())
            }
            _ => Err(refusal(format_args!("a `{}` can't be written as a `{}`", value.type_name(), types.show(ty))))?,
        })
    }
}

impl World {
    /// The text of a `.level` file that has the entities inside `holder`, with their components, and their machines'
    /// parameters as they are now. It fails on a shared object, or on a handle that leads out of them.
    pub fn level_text(&mut self, holder: Handle) -> Result<String, Fault> {
        self.text_of(holder, Kind::Level)
    }

    /// The same for a `.template` file, of an entity and those inside it.
    pub fn template_text(&mut self, entity: Handle) -> Result<String, Fault> {
        self.text_of(entity, Kind::Template)
    }

    fn text_of(&mut self, top: Handle, kind: Kind) -> Result<String, Fault> {
        let (program, entities) = (self.engine().program(), &self.engine().entities);
        let top = entities.living(top)?;
        let mut all: Vec<EntityRef> =
            entities.descendants(top).chain((kind == Kind::Template).then_some(top)).collect();
        all.sort_unstable_by_key(|entity| entity.serial);
        let storing = Storing { program: &program.checked, indices: all.iter().map(|it| it.handle).zip(0..).collect() };
        let planned = all.iter().map(|&entity| {
            let planned = self.planned(entity, &storing);
            planned.map_err(|fault| refusal(format_args!("can't write the entity `{}`: {fault}", entity.name.as_str())))
        });
        let planned: Vec<PlannedEntity> = planned.collect::<Result<_, _>>()?;

        let machines = all.iter().flat_map(|entity| entity.each_machine()).filter_map(|it| it.chart().machine);
        let files: std::collections::BTreeSet<_> =
            machines.map(|id| program.checked[program.checked[id].root].location.file).collect();
        let scripts: Vec<String> = files.into_iter().map(|file| program.levels().path_of(file)).collect();
        Ok(level::write(kind, &scripts, &planned, &program.checked))
    }

    fn planned(&mut self, entity: EntityRef, storing: &Storing) -> Result<PlannedEntity, Fault> {
        let (program, handle, mut parts) = (self.engine().program(), entity.handle, Vec::new());
        let types = &program.checked.types;
        for host in types.hosts.iter().filter(|host| host.kind == HostKind::Component && !host.sealed) {
            let component = self.component_named(&host.name)?;
            if let Some(ty) = types.named(&host.name)
                && self.enter(|engine| engine.has_component(handle, &component))?
            {
                let values = storing.fields(&types[host.record].fields, &self.component_value(handle, &host.name)?)?;
                parts.push(Part { ty, values, location: Default::default() });
            }
        }
        for (machine, id) in entity.each_machine().filter_map(|it| Some((it, it.chart().machine?))) {
            let (declared, mut offset) = (&program.checked[id], machine.chart().parameters.start as usize);
            let parameter = |parameter: &Field| {
                let (shape, mut fuel) = (program.shapes.of(parameter.ty).get(), 1 << 28);
                // SAFETY: the parameters lie side by side in the instance, and no script runs meanwhile.
                let value = unsafe { Reader::of_slots(machine.slots().add(offset), shape, &raw mut fuel) }.value();
                offset += shape.size;
                Ok((parameter.name.clone(), value?))
            };
            let whole =
                Value::Struct("".into(), declared.parameters.iter().map(parameter).collect::<Result<_, Fault>>()?);
            let values = storing.fields(&declared.parameters, &whole)?;
            parts.push(Part { ty: declared.handle, values, location: Default::default() });
        }
        let Transform { position, rotation, scale } = self.transform(handle)?;
        let parent = self.parent(handle)?.and_then(|parent| storing.indices.get(&parent).copied());
        let super::Details { ref tags, shape, color, is_visible, .. } = *self.engine().stage.details(handle);
        Ok(PlannedEntity {
            name: entity.name.as_str().into(),
            parent,
            position: position.into(),
            rotation: Rotation::Quaternion(rotation.into()),
            scale: scale.into(),
            tags: tags.clone(),
            shape,
            color: Some(color).filter(|color| *color != NO_DETAILS.color),
            is_visible,
            parts,
        })
    }
}
