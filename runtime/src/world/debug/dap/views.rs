//! The events from which an editor draws a running world: its shapes, and what one instance is doing.

use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};

use super::Adapter;
use super::places::place;
use crate::debug::Inspector;
use crate::{Shape, VisibleShape};

/// The least time between two events of each kind, while the world runs.
const SHAPES_EVERY: Duration = Duration::from_millis(10);
const ACTIVITY_EVERY: Duration = Duration::from_millis(100);
/// How many events an editor that says when it has seen each may be behind by.
const MOST_UNSEEN: u32 = 3;
const MOST_SHAPES: usize = 5000;
/// How many moments of the timeline are sent, up to the present frame and after it.
const MOST_MOMENTS: usize = 200;

/// What the editor has asked to be sent, and in which frame and when each last was.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Watching {
    shapes: bool,
    activity: bool,
    paced: bool,
    #[serde(skip)]
    pub unseen: u32,
    #[serde(skip)]
    sent: [Option<(u64, Instant)>; 2],
}

fn shape(VisibleShape { entity, shape, transform, color }: VisibleShape) -> Value {
    let (kind, size) = match shape {
        Shape::Sphere { radius } => ("sphere", [2.0 * radius * transform.scale.abs().max_element(); 3]),
        Shape::Box { size } => ("box", (glam::DVec3::from(size) * transform.scale.abs()).into()),
        Shape::Capsule { radius, height } => {
            let scale = transform.scale.abs();
            let width = 2.0 * radius * scale.x.max(scale.z);
            ("capsule", [width, width.max(height * scale.y), width])
        }
    };
    // Four decimals are plenty for a picture, and make the text far shorter.
    let short = |all: &[f64]| all.iter().map(|it| (it * 1e4).round() / 1e4).collect::<Vec<_>>();
    json!({
        "entity": entity.to_string(),
        "kind": kind,
        "size": short(&size),
        "position": short(&transform.position.to_array()),
        "rotation": short(&transform.rotation.to_array()),
        "color": short(&color.to_array()),
    })
}

impl Adapter {
    /// Sends what is watched, if it is due or `has_changed` without a new frame.
    pub(super) fn show(&mut self, inspector: &mut Inspector, has_changed: bool) {
        let (frame, Watching { shapes, activity, paced, unseen, sent }) = (inspector.frame(), &mut self.watching);
        if *paced && *unseen >= MOST_UNSEEN && !has_changed {
            return;
        }
        let mut is_due = |index: usize, period: Duration| {
            let is_due =
                has_changed || sent[index].is_none_or(|(last, when)| last != frame && when.elapsed() >= period);
            is_due.then(|| sent[index] = Some((frame, Instant::now()))).is_some()
        };
        let (shapes, activity) = (*shapes && is_due(0, SHAPES_EVERY), *activity && is_due(1, ACTIVITY_EVERY));
        *unseen = unseen.saturating_add(u32::from(shapes) + u32::from(activity));
        if shapes {
            let all = inspector.visible_shapes();
            let (count, shapes) = (all.len(), all.into_iter().take(MOST_SHAPES).map(shape).collect::<Value>());
            self.connection.sender.event("versa/shapes", json!({ "frame": frame, "count": count, "shapes": shapes }));
        }
        if activity {
            let body = self.activity(inspector);
            self.connection.sender.event("versa/activity", body);
        }
    }

    fn activity(&mut self, inspector: &mut Inspector) -> Value {
        let (instance, program, frame) = (inspector.focus(), inspector.program().clone(), inspector.frame());
        let (activity, recorded) = (inspector.activity(instance), inspector.recorded_frames());
        let with = |mut place: Value, more: Value| {
            place
                .as_object_mut()
                .zip(more.as_object())
                .into_iter()
                .for_each(|(place, more)| place.extend(more.clone()));
            place
        };
        let states =
            activity.states.iter().filter_map(|(name, at)| Some(with(place(&program, at)?, json!({ "name": name }))));
        let pins = (activity.pins.iter()).filter_map(|it| {
            Some(with(place(&program, &it.location)?, json!({ "value": it.value, "fresh": it.is_fresh })))
        });
        let own: Vec<_> = inspector.timeline().filter(|it| it.instance == instance).collect();
        let now = own.partition_point(|moment| moment.frame <= frame);
        let timeline = own[now.saturating_sub(MOST_MOMENTS)..own.len().min(now + MOST_MOMENTS)].iter().map(|it| {
            let place = it.location.as_ref().and_then(|location| place(&program, location)).unwrap_or(json!({}));
            with(place, json!({ "frame": it.frame, "event": it.event.name(), "subject": it.subject }))
        });
        let mut body = json!({
            "frame": frame,
            "firstFrame": recorded.start(),
            "lastFrame": recorded.end(),
            "stopped": inspector.stop().is_some(),
            "instance": inspector.label(instance),
            "chosen": inspector.chosen().is_some(),
            "states": states.collect::<Value>(),
            "statements": activity.statements.iter().filter_map(|at| place(&program, at)).collect::<Value>(),
            "pins": pins.collect::<Value>(),
            "timeline": timeline.collect::<Value>(),
        });
        if inspector.stop().is_some() && inspector.stopped_in() == Some(instance) {
            let current = inspector.stack(instance).first().and_then(|call| place(&program, &call.location));
            current.into_iter().for_each(|current| body["current"] = current);
        }
        body
    }
}
