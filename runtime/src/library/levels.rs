//! Levels and templates.

use glam::{DQuat, DVec3};
use versa_lang::level::Kind;
use versa_lang::schema::Effect;

use crate::registry::{Context, Entry};
use crate::{AssetFile, Fault, Handle, Placement, Reflect, Registry, Shared};

/// A `.level` file. A path converts to one.
#[derive(Reflect)]
#[versa(asset, name = "Level")]
struct LevelFile {}

/// A `.template` file. A path converts to one.
#[derive(Reflect)]
#[versa(asset, name = "Template")]
struct TemplateFile {}

/// What is in the file can be judged only beside a program, so the asset is no more than its path.
fn exists(file: &AssetFile<'_>, kind: Kind) -> Result<(), String> {
    kind.require(file.part().map_or(file.path(), |_| ""))?;
    file.parsed(|file| file.read().map(|_| kind)).map(drop).map_err(|error| error.to_string())
}

fn runs_scripts(entry: Entry) {
    entry.effect(Effect::RunsScripts);
}

pub(super) fn register(registry: &mut Registry) {
    registry.file_asset(|file| exists(file, Kind::Level).map(|()| LevelFile {}));
    registry.file_asset(|file| exists(file, Kind::Template).map(|()| TemplateFile {}));
    let library = &mut registry.category("Levels and templates");

    runs_scripts(library.function(
        "load_level(level)",
        "Adds a level's entities to the world, and gives the entity that holds them all.",
        |mut context: Context, level: Shared<LevelFile>| context.load_level(level.path().unwrap_or_default()),
    ));
    runs_scripts(library.function(
        "unload_level(level)",
        "Destroys a level with all that is in it, if it is loaded.",
        |mut context: Context, level: Shared<LevelFile>| {
            context.unload_level(level.path().unwrap_or_default()).map(|()| context.settle_destroyed())
        },
    ));
    let doc = "Unloads every level and loads this one, which may be one of them.";
    runs_scripts(library.function("switch_level(level)", doc, switch_level));
    let doc = "The entity that holds a level, if it is loaded.";
    library.function("find_level(level)", doc, |mut context: Context, level: Shared<LevelFile>| {
        context.find_level(level.path().unwrap_or_default())
    });
    let doc = "The entity that holds the level that this one is in.";
    library.method("level()", doc, |mut context: Context, entity: Handle| context.level_of(entity));

    let doc = "Makes a copy of a template in the level of the running machine, and gives its outermost entity.";
    runs_scripts(library.function("instantiate(template)", doc, |context: Context, template: Shared<TemplateFile>| {
        instantiate(context, template, Placement::default())
    }));
    runs_scripts(library.function(
        "instantiate(template, position)",
        doc,
        |context: Context, template: Shared<TemplateFile>, position: DVec3| {
            instantiate(context, template, Placement { position: Some(position), ..Placement::default() })
        },
    ));
    runs_scripts(library.function(
        "instantiate(template, position, rotation)",
        doc,
        |context: Context, template: Shared<TemplateFile>, position: DVec3, rotation: DQuat| {
            instantiate(
                context,
                template,
                Placement { parent: None, position: Some(position), rotation: Some(rotation) },
            )
        },
    ));
    runs_scripts(library.function(
        "instantiate(template, parent)",
        "Makes a copy of a template as a child of an entity.",
        |context: Context, template: Shared<TemplateFile>, parent: Handle| {
            instantiate(context, template, Placement { parent: Some(parent), ..Placement::default() })
        },
    ));
}

fn switch_level(mut context: Context, level: Shared<LevelFile>) -> Result<Handle, Fault> {
    let path = level.path().unwrap_or_default();
    // A faulty file leaves the old levels in place.
    context.plan(path, Kind::Level)?;
    context.levels()?.iter().for_each(|old| context.destroy(old));
    context.settle_destroyed();
    context.load_level(path)
}

fn instantiate(
    mut context: Context,
    template: Shared<TemplateFile>,
    mut placement: Placement,
) -> Result<Handle, Fault> {
    if let (None, Ok(running)) = (placement.parent, context.entity()) {
        placement.parent = context.level_of(running)?;
    }
    context.instantiate(template.path().unwrap_or_default(), placement)
}
