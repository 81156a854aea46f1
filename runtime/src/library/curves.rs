//! Easing, and curves through keyframes.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::DVec3;

use super::invalid;
use super::motion::{Linear, hermite};
use super::numbers::lerp;
use crate::reflect::Reader;
use crate::registry::{Category, InPlace};
use crate::{Fault, Reflect};

pub(super) fn register(library: &mut Category) {
    library.add_type::<Ease>().add_type::<Keyframe>().add_type::<Curve>().add_type::<Keyframe3>().add_type::<Curve3>();
    let doc = "Bends `t`, which is kept from 0 to 1, so that a move starts or ends gently. 0 and 1 stay as they are.";
    library.function("ease(t, kind)", doc, |t: f64, kind: Ease| kind.bend(t));
    let doc = "The value at a time. Before the first key it is that key's, and after the last the last's.";
    library.method("sample(time)", doc, |curve: InPlace<Curve>, time: f64| sample::<f64>(curve.0, time));
    library.method("sample(time)", doc, |curve: InPlace<Curve3>, time: f64| sample::<DVec3>(curve.0, time));
    let doc = "The time of the last key.";
    library.method("duration()", doc, |curve: InPlace<Curve>| duration(curve.0));
    library.method("duration()", doc, |curve: InPlace<Curve3>| duration(curve.0));
}

/// Each family is given by how it starts. `Out` is that backward, and `InOut` is one after the other.
macro_rules! eases {
    ($($start:ident $end:ident $both:ident |$t:ident| $curve:expr;)*) => {
        /// A shape for a move. `In` starts gently, `Out` ends gently, and `InOut` does both. `Back` and `Elastic`
        /// overshoot, and `Step` stays at 0 until the end.
        #[derive(Reflect, Clone, Copy)]
        enum Ease { Linear, Step, $($start, $end, $both,)* }

        impl Ease {
            fn bend(self, t: f64) -> f64 {
                match self {
                    _ if t <= 0.0 => 0.0,
                    _ if t >= 1.0 => 1.0,
                    Ease::Linear => t,
                    Ease::Step => 0.0,
                    $(
                        Ease::$start => { let $t = t; $curve }
                        Ease::$end => 1.0 - Ease::$start.bend(1.0 - t),
                        Ease::$both if t < 0.5 => Ease::$start.bend(t * 2.0) / 2.0,
                        Ease::$both => 1.0 - Ease::$start.bend(2.0 - t * 2.0) / 2.0,
                    )*
                }
            }
        }
    };
}

eases! {
    InSine OutSine InOutSine |t| 1.0 - libm::cos(t * FRAC_PI_2);
    InQuad OutQuad InOutQuad |t| t * t;
    InCubic OutCubic InOutCubic |t| t * t * t;
    InQuart OutQuart InOutQuart |t| t * t * t * t;
    InQuint OutQuint InOutQuint |t| t * t * t * t * t;
    InExpo OutExpo InOutExpo |t| libm::exp2(10.0 * (t - 1.0));
    InCirc OutCirc InOutCirc |t| 1.0 - (1.0 - t * t).sqrt();
    InBack OutBack InOutBack |t| t * t * (t + TENTH_OVERSHOOT * (t - 1.0));
    InElastic OutElastic InOutElastic |t| libm::exp2(10.0 * (t - 1.0)) * libm::cos((t - 1.0) * TAU / 0.3);
    InBounce OutBounce InOutBounce |t| height_of_ball(1.0 - t);
}

/// What makes `Back` overshoot by a tenth.
const TENTH_OVERSHOOT: f64 = 1.70158;

/// A ball is dropped from 1 and bounces three times, each for half as long as the last.
fn height_of_ball(t: f64) -> f64 {
    let arc = |(top, half): (f64, f64)| half * half - (t * 2.75 - top) * (t * 2.75 - top);
    [(0.0, 1.0), (1.5, 0.5), (2.25, 0.25), (2.625, 0.125)].into_iter().map(arc).fold(0.0, f64::max)
}

macro_rules! curves {
    ($($(#[$key_doc:meta])* $key:ident $(#[$doc:meta])* $curve:ident $value:ty;)*) => {$(
        $(#[$key_doc])*
        #[derive(Reflect)]
        struct $key {
            /// When the curve passes it.
            time: f64,
            /// The curve's value then.
            value: $value,
            /// How the curve goes from here to the next key.
            #[versa(default = Ease::Linear)]
            ease: Ease,
        }

        $(#[$doc])*
        #[derive(Reflect)]
        struct $curve {
            /// In the order of their times. Two at one time make a jump.
            keys: Vec<$key>,
            /// Whether it rounds the corners at its keys.
            #[versa(default = false)]
            smooth: bool,
        }
    )*};
}

curves! {
    /// A point of a `Curve`.
    Keyframe
    /// A number that changes over time.
    Curve f64;
    /// A point of a `Curve3`.
    Keyframe3
    /// A position or colour that changes over time.
    Curve3 DVec3;
}

fn field<F: Reflect>(keys: Reader, index: usize, name: &str) -> Result<F, Fault> {
    F::read(keys.element(index)?.field(name)?)
}

fn duration(curve: Reader) -> Result<f64, Fault> {
    let keys = curve.field("keys")?;
    keys.length()?.checked_sub(1).map_or(Ok(0.0), |last| field(keys, last, "time"))
}

fn sample<V: Linear + Reflect>(curve: Reader, time: f64) -> Result<V, Fault> {
    let keys = curve.field("keys")?;
    let last = keys.length()?.checked_sub(1).ok_or_else(|| invalid("this curve has no keys"))?;
    // A script may have changed the keys, so their order is checked on the way.
    let (mut passed, mut before) = (0, f64::NEG_INFINITY);
    for index in 0..=last {
        let at: f64 = field(keys, index, "time")?;
        if at < before || !at.is_finite() {
            return Err(invalid(format_args!("a curve's times must be finite and rise, but key {index} is at {at:?}")));
        }
        (passed, before) = (passed + usize::from(at <= time), at);
    }
    let key = |index| Ok::<(f64, V), Fault>((field(keys, index, "time")?, field(keys, index, "value")?));
    if passed == 0 || passed > last {
        return Ok(key(passed.min(last))?.1);
    }
    let (from, to) = (key(passed - 1)?, key(passed)?);
    let t = field::<Ease>(keys, passed - 1, "ease")?.bend((time - from.0) / (to.0 - from.0));
    if !curve.field("smooth")?.bool()? {
        return Ok(lerp(from.1, to.1, t));
    }
    let before = Some(key(passed.saturating_sub(2))?).filter(|before| before.0 < from.0).unwrap_or(from);
    let after = Some(key((passed + 1).min(last))?).filter(|after| after.0 > to.0).unwrap_or(to);
    let slope = |a: (f64, V), b: (f64, V)| (b.1 - a.1) * ((to.0 - from.0) / (b.0 - a.0));
    Ok(hermite(from.1, slope(before, to), to.1, slope(from, after), t))
}
