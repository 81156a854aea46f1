//! Keys, axes and recordings.

use std::sync::Arc;

use versa_lang::schema::Effect;

use crate::{AssetFile, Context, Fault, Recording, Reflect, Registry, Shared};

/// A `.recording` file. A path converts to one.
#[derive(Reflect)]
#[versa(asset, name = "Recording")]
struct RecordingFile {
    #[versa(skip)]
    recording: Arc<Recording>,
}

fn load(file: &AssetFile<'_>) -> Result<RecordingFile, Fault> {
    let recording = file.parsed(|file| Recording::parse(file.path(), file.read().map_err(Fault::host)?))?;
    Ok(RecordingFile { recording })
}

pub(super) fn register(registry: &mut Registry) {
    let library = &mut registry.file_asset(load).category("Input");
    let doc = "Whether a key is held in this frame.";
    library.function("key_down(key)", doc, |mut context: Context, key: &str| context.key_down(key));
    let doc = "Whether a key has gone down since the frame before.";
    library.function("key_pressed(key)", doc, |mut context: Context, key: &str| context.key_pressed(key));
    let doc = "Whether a key has gone up since the frame before.";
    library.function("key_released(key)", doc, |mut context: Context, key: &str| context.key_released(key));
    let doc = "-1 while only the first key is held, 1 while only the second is, and else 0.";
    library.function("key_axis(negative, positive)", doc, |mut context: Context, negative: &str, positive: &str| {
        f64::from(context.key_down(positive)) - f64::from(context.key_down(negative))
    });
    let doc = "The value of an axis in this frame, such as a stick's. It is 0 until it is set.";
    library.function("axis(name)", doc, |mut context: Context, name: &str| context.axis(name));

    let doc = "Holds a key down from the next frame on, as a test or a demo would.";
    library.function("press_key(key)", doc, |mut context: Context, key: &str| context.simulate_key(key, true)).action();
    let release = |mut context: Context, key: &str| context.simulate_key(key, false);
    library.function("release_key(key)", "Lets a key go from the next frame on.", release).action();
    let set = |mut context: Context, name: &str, value: f64| context.simulate_axis(name, value);
    library.function("set_axis(name, value)", "Sets an axis from the next frame on.", set).action();

    let doc = "Runs the frames of a recording, with its input. Only `main` and tests can.";
    let play = |mut context: Context, file: Shared<RecordingFile>| {
        let recording = file.borrow()?.recording.clone();
        context.play(recording)
    };
    library.function("play_recording(recording)", doc, play).effect(Effect::RunsFrames);
    let doc = "Seeds the random numbers of the caller and of the machines spawned from now on, as `--seed` does.";
    library.function("set_seed(seed)", doc, |mut context: Context, seed: i64| context.set_seed(seed as u64)).action();
}
