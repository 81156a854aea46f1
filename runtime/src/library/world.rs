//! Running frames and ending entities.

use versa_lang::schema::{DefaultValue, Effect};

use crate::Handle;
use crate::registry::{Category, Context};

pub(super) fn register(library: &mut Category) {
    let doc = "Runs frames of the world, each of `seconds`. Only `main` and tests can.";
    library
        .function("tick(seconds, frames)", doc, |mut context: Context, seconds: f64, frames: i64| {
            context.ask_for_frames(seconds, frames)
        })
        .default("frames", DefaultValue::Int(1))
        .effect(Effect::RunsFrames);
    let doc =
        "Ends an entity with its children and machines: at the end of the frame, or at once from `main` or a test.";
    library
        .function("destroy(entity)", doc, |mut context: Context, entity: Handle| context.destroy_now(entity))
        .effect(Effect::RunsScripts);
    let doc = "Asks the host to end the game. `versa run` does so when the frame is over.";
    library.function("quit()", doc, |mut context: Context| context.quit()).action();
}
