//! Finding entities, their tags, and their places in the tree and in the world.

use glam::{DQuat, DVec3};

use super::rotations::{facing, rotate_toward};
use crate::registry::{Category, Context, FoundMachine, MachineType};
use crate::{Fault, FaultKind, Filter, Handle, Transform};

pub(super) fn register_finding(library: &mut Category) {
    let doc = "The first entity with this name, in spawn order.";
    library.function("find(name)", doc, |mut context: Context, name: &str| context.find(Filter::Name(name)));
    let doc = "Every entity with this name, in spawn order.";
    library.function("find_all(name)", doc, |mut context: Context, name: &str| context.find_all(Filter::Name(name)));
    let doc = "The first entity with this tag, in spawn order.";
    library.function("find_tagged(tag)", doc, |mut context: Context, tag: &str| context.find(Filter::Tag(tag)));
    let doc = "Every entity with this tag, in spawn order.";
    library.function("all_tagged(tag)", doc, |mut context: Context, tag: &str| context.find_all(Filter::Tag(tag)));
    let doc = "The machine of a type on the first entity that has one. Write the type's name: `Player.first()`.";
    library.function("machine.first()", doc, |mut context: Context, machine: MachineType| {
        context.find(machine.filter()).map(FoundMachine)
    });
    let doc = "The machine of a type on the first entity with this name that has one: `Door.find(\"gate\")`.";
    library.function("machine.find(name)", doc, |mut context: Context, machine: MachineType, name: &str| {
        let named = context.find_all(Filter::Name(name))?;
        Ok::<_, Fault>(FoundMachine(named.iter().find(|&entity| context.has_machine(entity, machine))))
    });
    let doc = "Every machine of a type, in the spawn order of their entities: `Guard.all()`.";
    library.function("machine.all()", doc, |mut context: Context, machine: MachineType| {
        context.find_all(machine.filter()).map(|found| found.as_machines())
    });
    let doc = "The entity's children, in spawn order.";
    library.method("children()", doc, |mut context: Context, entity: Handle| context.children(entity));
    let doc = "The first entity with this name inside this one, at any depth.";
    library.method("find(name)", doc, |mut context: Context, entity: Handle, name: &str| {
        context.find_inside(entity, Filter::Name(name))
    });

    let add = |mut context: Context, entity: Handle, tag: &str| context.add_tag(entity, tag);
    library.method("add_tag(tag)", "Gives the entity a tag, unless it has it.", add).action();
    let remove = |mut context: Context, entity: Handle, tag: &str| context.remove_tag(entity, tag);
    library.method("remove_tag(tag)", "Takes a tag off the entity, if it has it.", remove).action();
    let has = |mut context: Context, entity: Handle, tag: &str| context.has_tag(entity, tag);
    library.method("has_tag(tag)", "Whether the entity has a tag.", has);
    let doc = "The entity's tags, in the order in which it got them.";
    library.method("tags()", doc, |mut context: Context, entity: Handle| context.tags(entity));
}

pub(super) fn register_transforms(library: &mut Category) {
    let mut vector = |signature: &str, doc: &str, part: fn(Transform) -> DVec3| {
        library.method(signature, doc, move |mut context: Context, entity: Handle| {
            context.world_transform(entity).map(part)
        });
    };
    vector("world_position()", "Where the entity is in the world. Its `position` is relative to its parent.", |it| {
        it.position
    });
    vector("world_scale()", "The entity's scale times that of each parent.", |it| it.scale);
    // Adding zero turns -0.0, which would print as such, into 0.0.
    vector("forward()", "The way that the entity faces in the world: its own -z.", |it| {
        it.rotation * DVec3::NEG_Z + 0.0
    });
    vector("right()", "The way to the entity's right in the world: its own x.", |it| it.rotation * DVec3::X + 0.0);
    vector("up()", "The way out of the entity's top in the world: its own y.", |it| it.rotation * DVec3::Y + 0.0);
    library.method(
        "world_rotation()",
        "How the entity is turned in the world.",
        |mut context: Context, entity: Handle| context.world_transform(entity).map(|it| it.rotation),
    );

    let mut convert = |signature: &str, doc: &str, convert: fn(&Transform, DVec3) -> DVec3| {
        library.method(signature, doc, move |mut context: Context, entity: Handle, vector: DVec3| {
            context.world_transform(entity).map(|transform| convert(&transform, vector))
        });
    };
    convert("to_world(point)", "A point of the entity's own space, in the world.", Transform::apply);
    convert("to_local(point)", "A point of the world, in the entity's own space.", Transform::undo);
    let doc = "A direction of the entity's own space, in the world. Its length stays.";
    convert("direction_to_world(direction)", doc, |transform, direction| transform.rotation * direction);
    let doc = "A direction of the world, in the entity's own space. Its length stays.";
    convert("direction_to_local(direction)", doc, |transform, direction| transform.rotation.inverse() * direction);

    let doc = "Moves the entity to a place in the world.";
    let set_position = |mut context: Context, entity: Handle, position: DVec3| {
        change(&mut context, entity, |own, around| own.position = around.undo(position))
    };
    library.method("set_world_position(position)", doc, set_position).action();
    let doc = "Turns the entity to a rotation in the world.";
    let set_rotation = |mut context: Context, entity: Handle, rotation: DQuat| turn_to(&mut context, entity, rotation);
    library.method("set_world_rotation(rotation)", doc, set_rotation).action();
    let doc = "Gives the entity a scale in the world.";
    let set_scale = |mut context: Context, entity: Handle, scale: DVec3| {
        change(&mut context, entity, |own, around| own.scale = around.child_at(&Transform { scale, ..*own }).scale)
    };
    library.method("set_world_scale(scale)", doc, set_scale).action();
    let doc = "Sets `parent`, and keeps the entity where it is in the world.";
    library.method("reparent(parent)", doc, reparent).action();
    let doc = "Turns the entity about an axis of the world, by an angle in radians.";
    library.method("rotate(axis, angle)", doc, rotate).action();

    let doc = "Turns the entity to face a point or another entity, keeping its top as near to y as it can.";
    let look_at =
        |mut context: Context, entity: Handle, target: DVec3| turn_toward(&mut context, entity, target, f64::INFINITY);
    library.method("look_at(target)", doc, look_at).action();
    library.method("look_at(target)", doc, at_entity(look_at)).action();
    let doc = "As `look_at`, but by at most an angle in radians.";
    let turn = |mut context: Context, entity: Handle, target: DVec3, angle: f64| {
        turn_toward(&mut context, entity, target, angle)
    };
    library.method("turn_toward(target, angle)", doc, turn).action();
    let turn = move |mut context: Context, entity: Handle, target: Handle, angle: f64| {
        let target = context.world_transform(target)?.position;
        turn(context, entity, target, angle)
    };
    library.method("turn_toward(target, angle)", doc, turn).action();

    let doc = "How far it is in the world to a point or another entity.";
    let distance = |mut context: Context, entity: Handle, target: DVec3| {
        context.world_transform(entity).map(|own| own.position.distance(target))
    };
    library.method("distance_to(target)", doc, distance);
    library.method("distance_to(target)", doc, at_entity(distance));
    let doc = "The way to a point or another entity, with length 1, or zero if it is there.";
    let direction = |mut context: Context, entity: Handle, target: DVec3| {
        context.world_transform(entity).map(|own| (target - own.position).normalize_or_zero())
    };
    library.method("direction_to(target)", doc, direction);
    library.method("direction_to(target)", doc, at_entity(direction));
    let doc = "The angle between `forward()` and the way to a point or another entity, from 0 to PI.";
    let angle = |mut context: Context, entity: Handle, target: DVec3| {
        context.world_transform(entity).map(|own| {
            let (forward, way) = (own.rotation * DVec3::NEG_Z, target - own.position);
            libm::atan2(forward.cross(way).length(), forward.dot(way) + 0.0)
        })
    };
    library.method("angle_to(target)", doc, angle);
    library.method("angle_to(target)", doc, at_entity(angle));
}

/// The overload of a method that takes an entity in place of a point.
fn at_entity<R>(
    method: fn(Context, Handle, DVec3) -> Result<R, Fault>,
) -> impl Fn(Context, Handle, Handle) -> Result<R, Fault> {
    move |mut context, entity, target| {
        let target = context.world_transform(target)?.position;
        method(context, entity, target)
    }
}

/// Changes an entity's own transform, knowing its parent's in the world.
fn change(context: &mut Context, entity: Handle, change: impl FnOnce(&mut Transform, Transform)) -> Result<(), Fault> {
    let mut own = context.transform(entity)?;
    change(&mut own, context.parent_transform(entity)?);
    context.set_transform(entity, own)
}

fn turn_to(context: &mut Context, entity: Handle, rotation: DQuat) -> Result<(), Fault> {
    change(context, entity, |own, around| own.rotation = around.rotation.inverse() * rotation)
}

fn reparent(mut context: Context, entity: Handle, parent: Option<Handle>) -> Result<(), Fault> {
    let in_world = context.world_transform(entity)?;
    context.set_parent(entity, parent)?;
    change(&mut context, entity, |own, around| *own = around.child_at(&in_world))
}

fn rotate(mut context: Context, entity: Handle, axis: DVec3, angle: f64) -> Result<(), Fault> {
    let turn = DQuat::from_scaled_axis(axis.normalize_or_zero() * angle);
    let rotation = (turn * context.world_transform(entity)?.rotation).normalize();
    turn_to(&mut context, entity, rotation)
}

fn turn_toward(context: &mut Context, entity: Handle, target: DVec3, angle: f64) -> Result<(), Fault> {
    if angle.is_nan() || angle < 0.0 {
        return Err(Fault::new(FaultKind::InvalidValue, format_args!("an entity can't turn by at most {angle:?}")));
    }
    let own = context.world_transform(entity)?;
    if target == own.position {
        return Ok(());
    }
    turn_to(context, entity, rotate_toward(own.rotation, facing(target - own.position, DVec3::Y), angle).normalize())
}
