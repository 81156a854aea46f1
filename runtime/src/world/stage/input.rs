//! Keys and axes, and recording and replaying them.
//!
//! Changes wait for the next frame to begin, so every machine sees the same input throughout a frame.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use versa_lang::script::Name;

use super::name_bytes;
use crate::recording::{Cue, Recording};
use crate::value::heap;
use crate::world::Engine;
use crate::world::clock::valid_span;
use crate::{Context, Fault, FaultKind, World};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Input {
    controls: Controls,
    from_host: Vec<Cue>,
    /// These aren't recorded, since a replay makes them again.
    from_scripts: Vec<Cue>,
    playback: Option<Playback>,
    /// The recording being made, and the length of its last frame. It is the host's, so no snapshot has it.
    #[serde(skip)]
    recorder: Option<(Recording, f64)>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Controls(BTreeMap<Name, Control>);

/// The key and the axis of one name.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Control {
    is_down: bool,
    /// The last frames in which the key went down and up.
    pressed_in: Option<u64>,
    released_in: Option<u64>,
    axis: f64,
}

#[derive(Clone, Serialize, Deserialize)]
struct Playback {
    recording: Arc<Recording>,
    frames_played: u64,
    next_cue: usize,
    step: f64,
}

impl Controls {
    /// Tells whether anything has changed.
    fn apply(&mut self, cue: &Cue, frame: u64) -> bool {
        let (Cue::Press(name) | Cue::Release(name) | Cue::Axis(name, _)) = cue else { return false };
        let control = self.0.entry(name.clone()).or_default();
        match *cue {
            Cue::Press(_) if !control.is_down => (control.is_down, control.pressed_in) = (true, Some(frame)),
            Cue::Release(_) if control.is_down => (control.is_down, control.released_in) = (false, Some(frame)),
            Cue::Axis(_, value) if value.to_bits() != control.axis.to_bits() => control.axis = value,
            _ => return false,
        }
        true
    }
}

impl Playback {
    fn validate_steps(&self) -> Result<(), Fault> {
        let changes =
            self.recording.cues.iter().filter_map(|cue| if let (_, Cue::Step(it)) = cue { Some(*it) } else { None });
        changes.chain([self.step]).try_for_each(|step| valid_span(step, "a frame's step").map(drop))
    }

    fn next_cues(&self) -> impl Iterator<Item = &Cue> {
        let due = self.recording.cues[self.next_cue..].iter().take_while(|(frame, _)| *frame <= self.frames_played + 1);
        due.map(|(_, cue)| cue)
    }

    fn next_step(&self) -> f64 {
        self.next_cues().fold(self.step, |step, cue| if let Cue::Step(new) = cue { *new } else { step })
    }
}

impl Input {
    pub fn validate(&self) -> Result<(), Fault> {
        let is_sound = |it: &Playback| it.next_cue <= it.recording.cues.len() && it.frames_played < it.recording.frames;
        self.playback.iter().try_for_each(Playback::validate_steps)?;
        self.playback.iter().all(is_sound).then_some(()).ok_or_else(|| Fault::host("a replay is past its end"))
    }

    fn start_frame(&mut self, frame: u64, mut seconds: f64) -> f64 {
        if let Some(playback) = &mut self.playback {
            self.from_host.clear();
            self.from_host.extend(playback.next_cues().cloned());
            playback.step = playback.next_step();
            seconds = playback.step;
            playback.next_cue += self.from_host.len();
            playback.frames_played += 1;
            self.playback.take_if(|playback| playback.frames_played >= playback.recording.frames);
        }
        if let Some((recording, step)) = &mut self.recorder {
            recording.frames += 1;
            match std::mem::replace(step, seconds) {
                _ if recording.frames == 1 => recording.step = seconds,
                last if last != seconds => recording.cues.push((recording.frames, Cue::Step(seconds))),
                _ => {}
            }
        }
        for cue in self.from_host.drain(..).filter(|cue| self.controls.apply(cue, frame)) {
            self.recorder.iter_mut().for_each(|(recording, _)| recording.cues.push((recording.frames, cue.clone())));
        }
        self.from_scripts.drain(..).for_each(|cue| _ = self.controls.apply(&cue, frame));
        seconds
    }
}

impl Engine {
    /// Sets the input of the frame that is about to begin, and gives its length, which a replay decides.
    #[inline]
    pub(in crate::world) fn start_input(&mut self, seconds: f64) -> f64 {
        let frame = self.registers().frame as u64 + 1;
        self.stage.input.start_frame(frame, seconds)
    }

    /// Goes on with the recording of the world that this one replaces. What a rollback has undone is cut from it.
    pub(in crate::world) fn take_recorder(&mut self, old: &mut Engine) {
        let undone = old.frame_and_step().0.saturating_sub(self.frame_and_step().0);
        self.stage.input.recorder = old.stage.input.recorder.take().map(|(mut recording, _)| {
            recording.frames = recording.frames.saturating_sub(undone);
            recording.cues.retain(|(frame, _)| *frame <= recording.frames);
            (recording, self.frame_and_step().1)
        });
    }

    pub(super) fn replay(&mut self, recording: Arc<Recording>) -> Result<(), Fault> {
        let refused = |message: String| Err(Fault::new(FaultKind::InvalidUse, message));
        let has_sends = recording.cues.iter().any(|(_, cue)| matches!(cue, Cue::Send(_)));
        if has_sends || !recording.settings.is_empty() {
            return refused("this recording has `set` or `send` lines, which only `versa run --replay` plays".into());
        }
        if let Some(seed) = recording.seed.filter(|&seed| seed != self.seed) {
            let advice = format!("start with `set_seed({})`, or give the world that seed", seed as i64);
            return refused(format!("this recording was made with the seed {seed}, and not {}; {advice}", self.seed));
        }
        let playback = Playback { frames_played: 0, next_cue: 0, step: recording.step, recording };
        playback.validate_steps()?;
        self.stage.input.playback = Some(playback).filter(|playback| playback.recording.frames > 0);
        Ok(())
    }
}

fn axis_cue(axis: &str, value: f64) -> Result<Cue, Fault> {
    let wrong = || Fault::new(FaultKind::InvalidValue, format_args!("an axis must be finite, and this is {value:?}"));
    value.is_finite().then(|| Cue::Axis(axis.into(), value)).ok_or_else(wrong)
}

impl Context<'_> {
    fn control(&mut self, name: &str) -> Control {
        self.engine().stage.input.controls.0.get(name).copied().unwrap_or_default()
    }

    /// Whether a key is held in this frame.
    pub fn key_down(&mut self, key: &str) -> bool {
        self.control(key).is_down
    }

    /// Whether a key has gone down since the frame before.
    pub fn key_pressed(&mut self, key: &str) -> bool {
        self.control(key).pressed_in == Some(self.frame())
    }

    /// Whether a key has gone up since the frame before.
    pub fn key_released(&mut self, key: &str) -> bool {
        self.control(key).released_in == Some(self.frame())
    }

    /// The value of an axis in this frame, which is 0 until it is set.
    pub fn axis(&mut self, axis: &str) -> f64 {
        self.control(axis).axis
    }

    /// Puts a key down or lets it go from the next frame on, as part of what the scripts do. So it isn't recorded.
    pub fn simulate_key(&mut self, key: &str, is_down: bool) -> Result<(), Fault> {
        self.simulate(key, if is_down { Cue::Press(key.into()) } else { Cue::Release(key.into()) })
    }

    /// The same for an axis.
    pub fn simulate_axis(&mut self, axis: &str, value: f64) -> Result<(), Fault> {
        self.simulate(axis, axis_cue(axis, value)?)
    }

    /// Runs every frame of a recording. It runs script code, so it isn't public.
    pub(crate) fn play(&mut self, recording: Arc<Recording>) -> Result<(), Fault> {
        // No frames are enough to find out whether the caller may run any.
        self.ask_for_frames(0.0, 0)?;
        let (step, frames) = (recording.step, recording.frames.try_into().unwrap_or(i64::MAX));
        self.engine().replay(recording)?;
        self.ask_for_frames(step, frames)
    }

    /// Replaces the world's seed, and starts the running machine's random stream again from it.
    pub fn set_seed(&mut self, seed: u64) {
        self.engine().seed = seed;
        self.registers().machine.seed(seed);
    }

    fn simulate(&mut self, name: &str, mut cue: Cue) -> Result<(), Fault> {
        self.spend(16 + name.len())?;
        let input = &mut self.engine().stage.input;
        match (input.controls.0.get_key_value(name), &mut cue) {
            // The cues of one key share its name, which is paid for once.
            (Some((known, _)), Cue::Press(own) | Cue::Release(own) | Cue::Axis(own, _)) => *own = known.clone(),
            _ => heap::reserve(2 * name_bytes(name))
                .map(|()| _ = input.controls.0.insert(name.into(), Control::default()))?,
        }
        heap::grow(&mut input.from_scripts, 1).map(|()| input.from_scripts.push(cue))
    }
}

impl World {
    fn input(&mut self) -> &mut Input {
        &mut self.engine.as_deref_mut().expect("the engine is there until the world is dropped").stage.input
    }

    /// Puts a key down, from the next frame on. It may have any name, and pressing one that is down does nothing.
    pub fn press_key(&mut self, key: &str) {
        self.input().from_host.push(Cue::Press(key.into()));
    }

    /// Lets a key go, from the next frame on.
    pub fn release_key(&mut self, key: &str) {
        self.input().from_host.push(Cue::Release(key.into()));
    }

    /// Sets an axis, from the next frame on. It fails unless the value is finite.
    pub fn set_axis(&mut self, axis: &str, value: f64) -> Result<(), Fault> {
        axis_cue(axis, value).map(|cue| self.input().from_host.push(cue))
    }

    /// Begins a new recording of the seed, the length of each frame, and the input that the host or a replay gives.
    /// Keys that are down already are pressed in its first frame.
    pub fn start_recording(&mut self) {
        let mut recording = Recording { seed: Some(self.engine().seed), ..Recording::default() };
        for (name, control) in &self.input().controls.0 {
            recording.cues.extend(control.is_down.then(|| (1, Cue::Press(name.clone()))));
            recording.cues.extend((control.axis != 0.0).then(|| (1, Cue::Axis(name.clone(), control.axis))));
        }
        self.input().recorder = Some((recording, 0.0));
    }

    /// The recording so far, if one is being made.
    pub fn recording(&self) -> Option<&Recording> {
        self.engine().stage.input.recorder.as_ref().map(|(recording, _)| recording)
    }

    /// Ends the recording, and gives it.
    pub fn stop_recording(&mut self) -> Option<Recording> {
        self.input().recorder.take().map(|(recording, _)| recording)
    }

    /// Takes the input and the lengths of the frames to come from a recording, and ignores the host's until it ends.
    ///
    /// It fails if the recording names another seed than the world's, or has `set` or `send` lines.
    pub fn replay(&mut self, recording: impl Into<Arc<Recording>>) -> Result<(), Fault> {
        self.enter(|engine| engine.replay(recording.into()))
    }

    /// The recorded length of the next frame, or `None` once the replay is over.
    pub fn next_replayed_step(&self) -> Option<f64> {
        self.engine().stage.input.playback.as_ref().map(Playback::next_step)
    }
}
