//! The tables of a file's entities.

use super::document::{Entry, Node};
use super::values::Names;
use super::*;
use crate::types::{Field, TypeKind};

const KEYS: [&str; 12] = [
    "name", "template", "parent", "position", "rotation", "scale", "tags", "sphere", "box", "capsule", "color",
    "visible",
];

impl Default for PlannedEntity {
    fn default() -> PlannedEntity {
        let (name, parent, position, tags, shape, color, parts) = Default::default();
        let (rotation, scale) = (Rotation::Quaternion([0.0, 0.0, 0.0, 1.0]), [1.0; 3]);
        PlannedEntity { name, parent, position, rotation, scale, tags, shape, color, is_visible: true, parts }
    }
}

impl PlannedEntity {
    /// A copy for a plan in which its template's entities start at `first`.
    fn shifted(&self, first: usize) -> PlannedEntity {
        let mut copy = self.clone();
        copy.parent.iter_mut().for_each(|parent| *parent += first);
        copy.parts.iter_mut().flat_map(|part| &mut part.values).flatten().for_each(|value| value.shift(first));
        copy
    }
}

impl Datum {
    fn shift(&mut self, first: usize) {
        match self {
            Datum::Entity(index, _) => *index += first,
            Datum::List(elements) => elements.iter_mut().for_each(|it| it.shift(first)),
            Datum::Map(entries) => {
                entries.iter_mut().flat_map(|(key, value)| [key, value]).for_each(|it| it.shift(first))
            }
            Datum::Record(_, fields) => fields.iter_mut().flatten().for_each(|it| it.shift(first)),
            _ => {}
        }
    }
}

/// A machine's parameters or a component's fields.
pub(super) fn fields_of(program: &Checked, part: Type) -> &[Field] {
    match program.types.kind(part) {
        TypeKind::Machine(machine) => &program[machine].parameters,
        TypeKind::Host(host) => &program.types[program.types[host].record].fields,
        _ => &[],
    }
}

impl Planner<'_> {
    pub(super) fn entities(&mut self, written: &[Entry], scripts: &[FileId], bytes: usize) -> Option<Expanded> {
        let (mut all, mut names) = (Expanded { entities: Vec::new(), bytes }, Names::default());
        let (mut tables, mut has_every_template) = (Vec::new(), true);
        // Any value may name any entity, so all get their places first.
        for entity in written {
            let table = self.table(entity.node, "an entity's table").unwrap_or_default();
            let template = table.iter().find(|entry| entry.key == "template").map(|entry| self.template(entry.node));
            has_every_template &= !matches!(template, Some(None));
            let (template, first) = (template.flatten(), all.entities.len());
            all.bytes += template.as_ref().map_or(0, |it| it.bytes);
            if first + template.as_ref().map_or(1, |it| it.entities.len()) > MOST_ENTITIES || all.bytes > MOST_BYTES {
                return self.too_large(&entity.at);
            }
            match template {
                Some(template) => all.entities.extend(template.entities.iter().map(|it| it.shifted(first))),
                None => all.entities.push(PlannedEntity::default()),
            }
            let index = (first..all.entities.len()).find(|&index| all.entities[index].parent.is_none())?;
            all.entities[index].name = entity.key.into();
            names.indices.insert(entity.key.into(), index);
            tables.push((index, table));
        }
        // Without a template, each value for one of its machines would be one more error.
        has_every_template.then_some(())?;

        let (known, sound_before) = (self.parts_in(scripts), self.faults.len());
        for (index, table) in &tables {
            let entity = &mut all.entities[*index];
            table.iter().for_each(|entry| _ = self.member(entity, entry, &known, &mut names));
            let shapes = table.iter().filter(|entry| ["sphere", "box", "capsule"].contains(&entry.key));
            shapes
                .skip(1)
                .for_each(|it| _ = self.report::<()>(&it.at, "an entity has one shape", "put this on a child"));
        }
        for (index, ty, at) in std::mem::take(&mut names.wanted) {
            let PlannedEntity { name, parts, .. } = &all.entities[index];
            if self.faults.len() == sound_before && parts.iter().all(|part| part.ty != ty) {
                let ty = self.program.types.show(ty);
                self.report::<()>(&at, format!("`{name}` has no `{ty}`"), format!("name an entity that has a `{ty}`"));
            }
        }
        if let Some(index) = own_ancestor(&all.entities)
            && let Some(parent) =
                tables.iter().filter(|it| it.0 == index).flat_map(|it| &it.1).find(|it| it.key == "parent")
        {
            let message = format!("`{}` is its own ancestor", all.entities[index].name);
            return self.report(&parent.node.at(), message, "take one `parent` out of the circle");
        }
        Some(all)
    }

    /// The machines of these scripts, and then the host's components.
    fn parts_in(&self, scripts: &[FileId]) -> FxHashMap<Name, Vec<Type>> {
        let (program, mut known) = (self.program, FxHashMap::<Name, Vec<Type>>::default());
        let machines = scripts.iter().flat_map(|file| &program.modules[file.0 as usize].machines);
        for machine in machines.map(|&id| &program[id]).filter(|machine| !machine.is_behaviour) {
            let same_name = known.entry(program[machine.root].name.clone()).or_default();
            same_name.extend(Some(machine.handle).filter(|ty| !same_name.contains(ty)));
        }
        for host in self.schema.types.iter().filter(|host| host.kind == crate::schema::HostKind::Component) {
            known.entry(host.name.clone()).or_insert_with(|| program.types.named(&host.name).into_iter().collect());
        }
        known
    }

    fn member(
        &mut self,
        entity: &mut PlannedEntity,
        entry: &Entry,
        known: &FxHashMap<Name, Vec<Type>>,
        names: &mut Names,
    ) -> Option<()> {
        let node = entry.node;
        match entry.key {
            "template" => {}
            "name" => entity.name = self.text(node, "a name")?.into(),
            "parent" => {
                entity.parent =
                    Some(self.text(node, "an entity's key").and_then(|key| self.entity(key, &node.at(), names))?)
            }
            "position" => entity.position = self.floats(node)?,
            "rotation" => entity.rotation = self.rotation(node)?,
            "scale" => entity.scale = node.float().map(|all| [all; 3]).or_else(|| self.floats(node))?,
            "tags" => entity.tags.extend(self.each(node, "a list of tags", &mut Self::tag)?),
            "sphere" | "box" | "capsule" => entity.shape = Some(self.shape(entry)?),
            "color" => entity.color = Some(self.color(node)?),
            "visible" => {
                entity.is_visible = node.value().as_bool().or_else(|| self.mismatch(node, "`true` or `false`"))?
            }
            _ => self.part(entity, entry, known, names)?,
        }
        Some(())
    }

    fn tag(&mut self, node: Node) -> Option<Name> {
        let tag = Some(self.text(node, "a tag")?).filter(|tag| !tag.is_empty());
        tag.map(Name::from).or_else(|| self.report(&node.at(), "a tag can't be empty", "remove it"))
    }

    fn shape(&mut self, Entry { key, node, .. }: &Entry) -> Option<Shape> {
        let shape = match *key {
            "sphere" => Shape::Sphere { radius: node.float().or_else(|| self.mismatch(*node, "a radius"))? },
            "box" => Shape::Box { size: self.floats(*node)? },
            _ => match self.numbers(*node, ["radius", "height"])? {
                [Some(radius), Some(height)] => Shape::Capsule { radius, height },
                _ => {
                    self.report(&node.at(), "a capsule needs both its sizes", "write `{ radius = 0.5, height = 2 }`")?
                }
            },
        };
        shape.validated().map_or_else(|cause| self.report(&node.at(), cause, "correct the number"), Some)
    }

    /// A machine or component. Values for one that the entity's template has replace the template's.
    fn part(
        &mut self,
        entity: &mut PlannedEntity,
        Entry { key, at, node }: &Entry,
        known: &FxHashMap<Name, Vec<Type>>,
        names: &mut Names,
    ) -> Option<()> {
        let program = self.program;
        let name_of = |part: &Part| program.types.show(part.ty).to_string();
        let inherited = entity.parts.iter().position(|part| name_of(part) == *key);
        let part = match (inherited, known.get(*key).map(Vec::as_slice)) {
            (Some(index), _) => &mut entity.parts[index],
            (_, Some(&[ty])) if matches!(program.types.kind(ty), TypeKind::Host(id) if program.types[id].sealed) => {
                return self.report(at, format!("only the host makes a `{key}`"), "have a script ask the host for it");
            }
            (_, Some(&[ty])) => {
                let values = vec![None; fields_of(program, ty).len()];
                entity.parts.push_mut(Part { ty, values, location: at.clone() })
            }
            (_, Some(_)) => {
                return self.report(at, format!("several of the `scripts` have a machine `{key}`"), "rename one");
            }
            (_, None) => {
                let own = known.keys().map(Name::to_string).chain(entity.parts.iter().map(name_of));
                let help = match key.starts_with(char::is_lowercase) {
                    true => format!("an entity takes machines, components and `{}`", KEYS.join("`, `")),
                    false => "add the file that declares it to `scripts`, at the top of this file".into(),
                };
                let message = format!("`{key}` is not a machine, a component or a member of an entity");
                return self.report_unknown(at, message, (key, own.chain(KEYS.map(String::from))), help);
            }
        };
        self.fields(*node, part.ty, fields_of(program, part.ty), &mut part.values, names)
    }
}

/// An entity on a circle of parents.
fn own_ancestor(entities: &[PlannedEntity]) -> Option<usize> {
    let mut reached_from = vec![None; entities.len()];
    (0..entities.len()).find_map(|start| {
        let mut lineage = std::iter::successors(Some(start), |&index| entities[index].parent);
        let seen = lineage.find(|&index| reached_from[index].is_some() || reached_from[index].replace(start).is_some());
        seen.filter(|&index| reached_from[index] == Some(start))
    })
}
