//! Shapes, and searching by place.

use glam::{DVec3, DVec4};
use versa_lang::schema::DefaultValue;

use crate::registry::{Category, Context, Entry, FoundMachine, MachineType};
use crate::{Fault, FaultKind, Filter, Handle, Shape, Transform};

pub(super) fn register_shapes(library: &mut Category) {
    let with_color = |entry: Entry| _ = entry.default("color", DefaultValue::String("".into())).action();
    with_color(library.method(
        "set_sphere(radius, color)",
        "Makes the entity's shape a sphere, which in two dimensions is a circle.",
        |context: Context, entity: Handle, radius: f64, color: &str| {
            set(context, entity, Shape::Sphere { radius }, color)
        },
    ));
    with_color(library.method(
        "set_box(size, color)",
        "Makes the entity's shape a box, measured from side to side. A `vec2` gives a rectangle.",
        |context: Context, entity: Handle, size: DVec3, color: &str| {
            set(context, entity, Shape::Box { size: size.into() }, color)
        },
    ));
    with_color(library.method(
        "set_capsule(radius, height, color)",
        "Makes the entity's shape a capsule along its own y, measured from tip to tip.",
        |context: Context, entity: Handle, radius: f64, height: f64, color: &str| {
            set(context, entity, Shape::Capsule { radius, height }, color)
        },
    ));
    let clear = |mut context: Context, entity: Handle| context.set_shape(entity, None);
    library.method("clear_shape()", "Takes the entity's shape away.", clear).action();
    let has = |mut context: Context, entity: Handle| context.shape(entity).map(|shape| shape.is_some());
    library.method("has_shape()", "Whether the entity has a shape.", has);
    let doc = "The size of the entity's shape from side to side, before its scale. It is zero if there is none.";
    library.method("shape_size()", doc, |mut context: Context, entity: Handle| {
        context.shape(entity).map(|shape| match shape {
            Some(Shape::Sphere { radius }) => DVec3::splat(2.0 * radius),
            Some(Shape::Box { size }) => size.into(),
            Some(Shape::Capsule { radius, height }) => DVec3::splat(2.0 * radius).max(DVec3::Y * height),
            None => DVec3::ZERO,
        })
    });

    let doc = "A colour such as `\"red\"` or `\"#ff8800\"`, as red, green, blue and opacity from 0 to 1.";
    library.function("color(name)", doc, color);
    let doc = "The colour of the entity's shape, which is white at first.";
    library.method("color()", doc, |mut context: Context, entity: Handle| context.color(entity));
    let doc = "Sets the colour of the entity's shape.";
    let by_name = |mut context: Context, entity: Handle, name: &str| context.set_color(entity, color(name)?);
    library.method("set_color(color)", doc, by_name).action();
    let by_parts = |mut context: Context, entity: Handle, color: DVec4| context.set_color(entity, color);
    library.method("set_color(color)", doc, by_parts).action();
    let doc = "Shows or hides the entity and its children. A hidden shape still overlaps and stops rays.";
    let show = |mut context: Context, entity: Handle, visible: bool| context.set_visible(entity, visible);
    library.method("set_visible(visible)", doc, show).action();
    let doc = "Whether neither the entity nor a parent is hidden.";
    library.method("is_visible()", doc, |mut context: Context, entity: Handle| context.is_visible(entity));
}

fn color(name: &str) -> Result<DVec4, Fault> {
    versa_lang::color::parse(name).map(DVec4::from).map_err(|cause| Fault::new(FaultKind::InvalidValue, cause))
}

/// An empty colour keeps the one that the entity has.
fn set(mut context: Context, entity: Handle, shape: Shape, name: &str) -> Result<(), Fault> {
    let color = if name.is_empty() { context.color(entity) } else { color(name) }?;
    context.set_shape(entity, Some(shape))?;
    context.set_color(entity, color)
}

fn tagged(tag: &str) -> Filter<'_> {
    if tag.is_empty() { Filter::All } else { Filter::Tag(tag) }
}

fn with_tag(entry: Entry) -> Entry {
    entry.default("tag", DefaultValue::String("".into())).searches_space()
}

pub(super) fn register_searches(library: &mut Category) {
    with_tag(library.function(
        "nearby(point, radius, tag)",
        "The entities within a radius of a point, nearest first. With a tag, only those that have it.",
        |mut context: Context, point: DVec3, radius: f64, tag: &str| context.nearby(point, radius, tagged(tag), None),
    ));
    with_tag(library.method(
        "nearby(radius, tag)",
        "The other entities within a radius of this one, nearest first.",
        |mut context: Context, entity: Handle, radius: f64, tag: &str| {
            let point = context.world_transform(entity)?.position;
            context.nearby(point, radius, tagged(tag), Some(entity))
        },
    ));
    let doc = "The machines of a type within a radius of a point, nearest first: `Guard.nearby(point, 5)`.";
    let machines = |mut context: Context, machine: MachineType, point: DVec3, radius: f64| {
        context.nearby(point, radius, machine.filter(), None).map(|found| found.as_machines())
    };
    library.function("machine.nearby(point, radius)", doc, machines).searches_space();

    let doc = "The first that `nearby` would give, without finding the rest. The radius may be `INF`.";
    with_tag(library.function(
        "nearest(point, radius, tag)",
        doc,
        |mut context: Context, point: DVec3, radius: f64, tag: &str| context.nearest(point, radius, tagged(tag), None),
    ));
    with_tag(library.method(
        "nearest(radius, tag)",
        doc,
        |mut context: Context, entity: Handle, radius: f64, tag: &str| {
            let point = context.world_transform(entity)?.position;
            context.nearest(point, radius, tagged(tag), Some(entity))
        },
    ));
    let machine = |mut context: Context, machine: MachineType, point: DVec3, radius: f64| {
        context.nearest(point, radius, machine.filter(), None).map(FoundMachine)
    };
    library.function("machine.nearest(point, radius)", doc, machine).searches_space();

    let doc = "Whether the shapes of two entities touch. An entity with no shape counts as a point.";
    library.method("overlaps(other)", doc, |mut context: Context, a: Handle, b: Handle| context.overlaps(a, b));
    with_tag(library.method(
        "overlapping(tag)",
        "The other entities whose shapes touch this one's, in spawn order.",
        |mut context: Context, entity: Handle, tag: &str| {
            let shape = context.shape(entity)?.unwrap_or(Shape::Sphere { radius: 0.0 });
            let transform = context.world_transform(entity)?;
            context.overlapping(shape, transform, tagged(tag), Some(entity))
        },
    ));
    let at = |position| Transform { position, ..Transform::default() };
    with_tag(library.function(
        "overlap_sphere(point, radius, tag)",
        "The entities whose shapes touch a sphere around a point, in spawn order.",
        move |mut context: Context, point: DVec3, radius: f64, tag: &str| {
            context.overlapping(Shape::Sphere { radius }, at(point), tagged(tag), None)
        },
    ));
    with_tag(library.function(
        "overlap_box(point, size, tag)",
        "The entities whose shapes touch an upright box around a point, in spawn order.",
        move |mut context: Context, point: DVec3, size: DVec3, tag: &str| {
            context.overlapping(Shape::Box { size: size.into() }, at(point), tagged(tag), None)
        },
    ));
    let doc = "The point of the entity's shape that is nearest to a point. Inside the shape, it is that point.";
    library.method("closest_point(point)", doc, |mut context: Context, entity: Handle, point: DVec3| {
        context.closest_point(entity, point)
    });
    with_tag(library.function(
        "raycast(origin, direction, distance, tag, radius)",
        "The first shape that a ray meets, or with a radius a moving sphere. It passes the shapes that it starts inside.",
        |mut context: Context, origin: DVec3, direction: DVec3, distance: f64, tag: &str, radius: f64| {
            context.raycast(origin, direction, distance, tagged(tag), radius)
        },
    ))
    .default("radius", DefaultValue::Float(0.0));
}
