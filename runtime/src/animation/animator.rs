//! The component that plays clips, fades between sources, and holds an entity's final pose.

use std::sync::Arc;

use smallvec::SmallVec;
use versa_lang::schema::DefaultValue;

use super::clip::Keys;
use super::fade::AnimatorMemory;
use super::pose::{BONE_WORK, Posed, finite, new_pose, write_pose};
use super::{Bone, Clip, Pose, Skeleton};
use crate::library::invalid;
use crate::registry::{Category, Context, InPlace, Output, Reservation};
use crate::{Asset, Component, Fault, Handle, Reflect, Shared};

/// A time counts as reached when it is this near, as a machine's does.
pub(super) const TOLERANCE: f64 = 1e-6;

/// How often one event is sent in a frame that is many times as long as its clip.
const MOST_REPEATS: usize = 16;

/// Gives its entity a pose, from a clip that it plays or from a blend tree. Add one with `spawn Animator(skeleton) on self`.
#[derive(Reflect, Clone)]
#[versa(component)]
pub struct Animator {
    /// The bones that it poses.
    #[versa(read_only)]
    skeleton: Asset<Skeleton>,
    /// What it plays, or last played.
    #[versa(read_only, default)]
    clip: Option<Asset<Clip>>,
    /// Seconds into the clip. Setting it sends no events.
    #[versa(default = 0.0)]
    pub time: f64,
    /// How fast the clip runs; backward if it is negative.
    #[versa(default = 1.0)]
    pub speed: f64,
    /// Whether the clip starts over at its end.
    #[versa(default = true)]
    pub looping: bool,
    /// Whether the clip's time runs. Set it to go on after `stop`.
    #[versa(default = true)]
    pub playing: bool,
    /// The events that `add_event` has added to those in the clips' files.
    #[versa(default)]
    pub events: Vec<ClipMark>,
    /// Its last poses, and its fade.
    #[versa(read_only, default)]
    memory: AnimatorMemory,
    #[versa(skip)]
    room: Reservation,
    /// The keys that it last sampled, which a reload replaces.
    #[versa(skip)]
    sampled: Option<Arc<Keys>>,
}

/// A moment of a clip at which an animator sends a `ClipEvent`.
#[derive(Reflect, Clone)]
pub struct ClipMark {
    /// The clip that it is in.
    pub clip: Asset<Clip>,
    /// Seconds into that.
    pub time: f64,
    /// The event's name.
    pub name: Arc<str>,
}

/// An animator's clip has reached an event. It goes to the machines on the animator's entity.
#[derive(Reflect)]
#[versa(message)]
pub struct ClipEvent {
    /// The event's name.
    pub name: Arc<str>,
    /// The clip that it is in.
    pub clip: Shared<Clip>,
}

/// An animator's clip, which doesn't loop, has reached its end.
#[derive(Reflect)]
#[versa(message)]
pub struct ClipFinished {
    /// The clip that has ended.
    pub clip: Shared<Clip>,
}

/// The events of one frame, each with how far into the frame's stretch of the clip it is.
type Passed = SmallVec<[(f64, Arc<str>); 4]>;

impl Animator {
    /// One that plays nothing yet. Give it to an entity with [`World::insert`](crate::World::insert).
    pub fn new(skeleton: Asset<Skeleton>) -> Animator {
        let (clip, events, memory, room, sampled) = Default::default();
        Animator { skeleton, clip, time: 0.0, speed: 1.0, looping: true, playing: true, events, memory, room, sampled }
    }

    /// The bones that it poses.
    pub fn skeleton(&self) -> &Asset<Skeleton> {
        &self.skeleton
    }

    /// What it plays, or last played.
    pub fn clip(&self) -> Option<&Asset<Clip>> {
        self.clip.as_ref()
    }

    /// Starts a clip, and fades to it over `fade` seconds. It fails if the clip has none of the skeleton's bones.
    pub fn play(&mut self, clip: Asset<Clip>, fade: f64, looping: bool) -> Result<(), Fault> {
        self.skeleton.check_fits(&clip.skeleton)?;
        self.fade(fade)?;
        self.time = if self.speed < 0.0 { clip.duration } else { 0.0 };
        (self.clip, self.looping, self.playing) = (Some(clip), looping, true);
        (self.memory.is_shown, self.memory.sampled_at, self.memory.has_moved) = (false, None, false);
        Ok(())
    }

    /// Fills `bones` with the pose to draw: after any fade, and with what a script has adjusted in this frame.
    pub fn final_pose(&mut self, bones: &mut Vec<Bone>) {
        self.refresh();
        self.unfaded().clone_into(bones);
        self.add_gap(bones);
    }

    fn unfaded(&self) -> &[Bone] {
        let poses = [&self.memory.adjusted[..], self.memory.source()];
        poses.into_iter().find(|pose| !pose.is_empty()).unwrap_or(self.skeleton.rest())
    }

    fn add_gap(&self, bones: &mut [Bone]) {
        if self.memory.adjusted.is_empty() {
            self.memory.add_gap(bones);
        }
    }

    fn fade(&mut self, seconds: f64) -> Result<(), Fault> {
        if finite("length of a fade", seconds)? < 0.0 {
            return Err(invalid(format_args!("a fade can't be negative, and this is {seconds:?}")));
        }
        self.refresh();
        self.memory.start_fade(seconds);
        Ok(())
    }

    fn show(&mut self, bones: &[Bone]) {
        // A fade that has measured its gap to the clip must measure it to this pose instead.
        if !std::mem::replace(&mut self.memory.is_shown, true) && self.memory.sampled_at.is_some() {
            self.memory.start_fade(self.memory.remaining());
        }
        self.memory.set_source(self.skeleton.rest(), |source| source.copy_from_slice(bones));
    }

    /// Samples the clip, if it gives the pose and its time or its file has changed.
    fn refresh(&mut self) {
        let Animator { skeleton, clip, memory, time, looping, sampled, .. } = self;
        memory.fit(skeleton.rest().len());
        let Some(clip) = clip.as_ref().filter(|_| !memory.is_shown) else { return };
        let is_known = sampled.as_ref().is_some_and(|keys| Arc::ptr_eq(keys, &clip.keys));
        let is_replaced = !is_known && sampled.replace(clip.keys.clone()).is_some();
        let sample = |source: &mut [Bone]| {
            let time = if *looping && *time != clip.duration { clip.looped(*time) } else { *time };
            if skeleton.is_like(&clip.skeleton) {
                return clip.sample(time, source);
            }
            let mut own = clip.keys.base.clone();
            clip.sample_over_base(time, &mut own);
            source.copy_from_slice(skeleton.fit(&clip.skeleton, &own).as_deref().unwrap_or(skeleton.rest()));
        };
        if memory.sampled_at.replace(*time) != Some(*time) {
            memory.set_source(skeleton.rest(), sample);
        } else if is_replaced {
            memory.correct_source(sample);
        }
    }

    /// Moves on by a frame, and tells whether the clip has ended in it.
    fn advance(&mut self, seconds: f64, passed: &mut Passed) -> bool {
        self.refresh();
        self.memory.pass(seconds);
        let step = seconds * self.speed;
        let Some(clip) = self.clip.as_ref().filter(|_| self.playing && step != 0.0 && (self.time + step).is_finite())
        else {
            return false;
        };
        let loops = self.looping && clip.duration > 0.0;
        let is_inside = (0.0..=clip.duration).contains(&self.time);
        let from = if loops && !is_inside { clip.looped(self.time) } else { self.time.clamp(0.0, clip.duration) };
        let end = if step > 0.0 { clip.duration } else { 0.0 };
        let has_ended = !self.looping && (end - from - step) * step.signum() <= TOLERANCE;
        let to = if has_ended {
            end
        } else if loops {
            from + step
        } else {
            (from + step).clamp(0.0, clip.duration)
        };

        // An event where the clip starts is passed too; after that, one at `from` was in the last frame.
        let (start, stretch) =
            (if self.memory.has_moved { TOLERANCE } else { -TOLERANCE }, (to - from) * step.signum());
        let added = self.events.iter().filter(|mark| mark.clip.is(clip)).map(|mark| (mark.time, &mark.name));
        for (time, name) in clip.keys.events.iter().map(|(time, name)| (*time, name)).chain(added) {
            let ahead = (time - from) * step.signum();
            let first = if loops && ahead < start { ahead + clip.duration } else { ahead };
            let rounds = (0..if loops { MOST_REPEATS } else { 1 }).map(|round| first + round as f64 * clip.duration);
            let reached = rounds.skip_while(|&ahead| ahead < start).take_while(|&ahead| ahead < stretch + TOLERANCE);
            // Where a loop closes, its end comes before its start.
            passed.extend(reached.map(|ahead| (ahead - time * step.signum() * 1e-9, name.clone())));
        }
        passed.sort_by(|a, b| a.0.total_cmp(&b.0));

        self.time = if loops { clip.looped(to) } else { to };
        (self.playing, self.memory.has_moved) = (!has_ended, true);
        self.refresh();
        has_ended
    }

    fn phase(&self) -> f64 {
        self.clip.as_ref().filter(|clip| clip.duration > 0.0).map_or(0.0, |clip| self.time / clip.duration)
    }
}

/// Lends the animator, and charges for its poses in work and in memory.
#[inline]
fn with_animator<R>(
    context: &mut Context,
    entity: Handle,
    work: impl FnOnce(&mut Animator) -> Result<R, Fault>,
) -> Result<R, Fault> {
    let (result, bones, unreserved) = context.component(entity, |animator: &mut Animator| {
        let (result, bones) = (work(animator), animator.skeleton.rest().len());
        let bytes = bones * AnimatorMemory::BYTES_A_BONE + animator.events.capacity() * size_of::<ClipMark>();
        (result, bones, (bytes != animator.room.bytes()).then_some(bytes))
    })?;
    if let Some(bytes) = unreserved {
        let room = context.reserve(bytes)?;
        context.component(entity, |animator: &mut Animator| animator.room = room)?;
    }
    context.spend(bones * BONE_WORK).and(result)
}

pub(super) fn update(mut context: Context, entity: Handle, seconds: f64) -> Result<(), Fault> {
    let mut passed = Passed::new();
    let (has_ended, clip) = with_animator(&mut context, entity, |animator| {
        let has_ended = animator.advance(seconds, &mut passed);
        Ok((has_ended, animator.clip.as_ref().filter(|_| has_ended || !passed.is_empty()).cloned()))
    })?;
    let Some(clip) = clip else { return Ok(()) };
    let clip = context.asset::<Clip>(clip.path())?;
    passed.into_iter().try_for_each(|(_, name)| context.send(entity, &ClipEvent { name, clip: clip.clone() }))?;
    if has_ended { context.send(entity, &ClipFinished { clip }) } else { Ok(()) }
}

type This = Component<Animator>;

pub(super) fn register(library: &mut Category) {
    library.add_type::<Animator>().add_type::<ClipEvent>().add_type::<ClipFinished>().add_type::<ClipMark>();
    let doc = "Plays a clip from its start, or from its end if `speed` is negative, fading to it over `fade` seconds.";
    let play = |mut context: Context, this: This, clip: Asset<Clip>, fade: f64, looping: bool| {
        with_animator(&mut context, this.0, |animator| animator.play(clip, fade, looping))
    };
    library
        .method("play(clip, fade, looping)", doc, play)
        .default("fade", DefaultValue::Float(0.0))
        .default("looping", DefaultValue::Bool(true))
        .action();
    let stop = |mut context: Context, this: This| context.component(this.0, |it: &mut Animator| it.playing = false);
    library.method("stop()", "Stops the clip where it is. The pose stays.", stop).action();
    let doc =
        "Takes its pose from here, such as a blend tree, until the next `play`. The clip's time and events go on.";
    library.method("show(pose)", doc, show).action();
    let doc =
        "Fades from the pose as it is now to whatever is shown next. What made the old pose needn't go on running.";
    let fade =
        |mut context: Context, this: This, seconds: f64| with_animator(&mut context, this.0, |it| it.fade(seconds));
    library.method("fade(seconds)", doc, fade).action();
    library.method("pose()", "The pose that the game would draw now.", pose).action();
    let doc = "Replaces the final pose for this frame only, as after IK. Fades don't see it.";
    library.method("adjust(pose)", doc, adjust).action();
    let phase = |mut context: Context, this: This| context.component(this.0, |it: &mut Animator| it.phase());
    library.method("phase()", "How far through the clip it is, from 0 to 1.", phase).action();
    let is_fading =
        |mut context: Context, this: This| context.component(this.0, |it: &mut Animator| it.memory.remaining() > 0.0);
    library.method("is_fading()", "Whether a fade is under way.", is_fading).action();
    library
        .method(
            "add_event(clip, time, name)",
            "Has it send a `ClipEvent` whenever that clip reaches that time.",
            add_event,
        )
        .action();
}

fn show(mut context: Context, this: This, pose: InPlace<Pose>) -> Result<(), Fault> {
    let pose = Posed::read(&mut context, pose.0)?;
    with_animator(&mut context, this.0, |animator| {
        animator.memory.fit(animator.skeleton.rest().len());
        pose.fitted(&animator.skeleton).map(|bones| animator.show(&bones))
    })
}

fn adjust(mut context: Context, this: This, pose: InPlace<Pose>) -> Result<(), Fault> {
    let pose = Posed::read(&mut context, pose.0)?;
    with_animator(&mut context, this.0, |it| {
        pose.fitted(&it.skeleton).map(|bones| bones[..].clone_into(&mut it.memory.adjusted))
    })
}

fn pose(mut context: Context<'_>, this: This) -> Result<impl Output, Fault> {
    let skeleton = context.component(this.0, |animator: &mut Animator| animator.skeleton.clone())?;
    let skeleton = context.asset::<Skeleton>(skeleton.path())?;
    Ok(new_pose(move |to| {
        with_animator(&mut context, this.0, |animator| {
            animator.refresh();
            write_pose(
                to,
                |to| skeleton.write(to),
                animator.unfaded(),
                |bones| {
                    animator.add_gap(bones);
                    Ok(())
                },
            )
        })
    }))
}

fn add_event(mut context: Context, this: This, clip: Asset<Clip>, time: f64, name: Arc<str>) -> Result<(), Fault> {
    if !(0.0..=clip.duration + TOLERANCE).contains(&time) {
        return Err(invalid(format_args!(
            "{:?} lasts {:?} seconds, so it never reaches {time:?}",
            clip.path(),
            clip.duration
        )));
    }
    let known = with_animator(&mut context, this.0, |Animator { events, .. }| {
        if !events.iter().any(|mark| mark.time == time && mark.name == name && mark.clip.is(&clip)) {
            events.push(ClipMark { clip, time, name });
        }
        Ok(events.len())
    })?;
    context.spend(known)
}
