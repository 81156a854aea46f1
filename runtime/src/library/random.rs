//! Random numbers and choices, from the running machine's own stream, and noise, which has no state.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};

use super::numbers::{lerp, ordered_bounds};
use super::{invalid, one_each};
use crate::Fault;
use crate::registry::{Category, Context, Item, List, ListMut};

pub(super) fn register(library: &mut Category) {
    let doc = "A number from 0 up to, but not including, 1. Each machine has a seeded stream of its own.";
    library.function("random()", doc, |mut context: Context| fraction(&mut context)).action();
    library.function("random_int(lo, hi)", "A whole number from `lo` to `hi`, both included.", random_int).action();
    library.function("random_range(lo, hi)", "A `float` between `lo` and `hi`.", random_range).action();
    let doc = "A number from a bell curve. Two in three are within one `deviation` of the mean.";
    library.function("random_normal(mean, deviation)", doc, random_normal).action();
    let doc = "True with this probability: never at 0, and always at 1.";
    library.function("chance(probability)", doc, |mut context: Context, p: f64| fraction(&mut context) < p).action();
    library.function("pick(list)", "One of the elements. It is an error if there are none.", pick).action();
    let doc = "One of the elements, each as likely as its share of the weights. For a map of weights, pass its `keys()` and `values()`.";
    library.function("pick_weighted(list, weights)", doc, pick_weighted::<f64>).action();
    library.function("pick_weighted(list, weights)", doc, pick_weighted::<i64>).action();
    library.method("shuffle()", "Puts the elements in a random order.", shuffle).action();

    let doc = "A vector of length 1, in any direction.";
    library.function("vec2.random_direction()", doc, |mut context: Context| on_circle(&mut context)).action();
    library.function("vec3.random_direction()", doc, |mut context: Context| on_sphere(&mut context)).action();
    let doc = "A point anywhere within 1 of the origin.";
    let in_circle = |mut context: Context| on_circle(&mut context) * fraction(&mut context).sqrt();
    library.function("vec2.random_inside()", doc, in_circle).action();
    let in_sphere = |mut context: Context| on_sphere(&mut context) * libm::cbrt(fraction(&mut context));
    library.function("vec3.random_inside()", doc, in_sphere).action();

    let doc = "A number from -1 to 1 that wanders smoothly, about once for each unit. It is the same in every run.";
    library.function("noise(at)", doc, |x: f64| noise(&[x], 0));
    library.function("noise(at)", doc, |at: DVec2| noise(&at.to_array(), 0));
    library.function("noise(at)", doc, |at: DVec3| noise(&at.to_array(), 0));
    library.function(
        "hash(x)",
        "Scrambles a number, the same way in every run. The result isn't negative.",
        |x: i64| (scramble(x as u64) >> 1) as i64,
    );
}

fn as_fraction(bits: u64) -> f64 {
    (bits >> 11) as f64 / (1u64 << 53) as f64
}

fn fraction(context: &mut Context) -> f64 {
    as_fraction(context.random_bits())
}

fn below(context: &mut Context, choices: u128) -> u64 {
    ((u128::from(context.random_bits()) * choices) >> 64) as u64
}

fn random_int(mut context: Context, low: i64, high: i64) -> Result<i64, Fault> {
    ordered_bounds(low, high)?;
    Ok(low.wrapping_add(below(&mut context, u128::from(high.abs_diff(low)) + 1) as i64))
}

fn random_range(mut context: Context, low: f64, high: f64) -> Result<f64, Fault> {
    if !(high - low).is_finite() {
        return Err(invalid(format_args!("the range from {low:?} to {high:?} has no finite length")));
    }
    ordered_bounds(low, high).map(|()| lerp(low, high, fraction(&mut context)))
}

fn random_normal(mut context: Context, mean: f64, deviation: f64) -> f64 {
    mean + deviation * on_circle(&mut context).x * (-2.0 * libm::log(1.0 - fraction(&mut context))).sqrt()
}

fn on_circle(context: &mut Context) -> DVec2 {
    let (sine, cosine) = libm::sincos(fraction(context) * TAU);
    DVec2::new(cosine, sine)
}

fn on_sphere(context: &mut Context) -> DVec3 {
    let z = fraction(context) * 2.0 - 1.0;
    (on_circle(context) * (1.0 - z * z).sqrt()).extend(z)
}

fn pick<'a>(mut context: Context, list: List<'a>) -> Result<Item<'a>, Fault> {
    list.get(below(&mut context, list.len() as u128) as usize).ok_or_else(|| invalid("can't pick from an empty list"))
}

trait Weight: Copy + std::fmt::Debug {
    fn float(self) -> f64;
}

impl Weight for f64 {
    fn float(self) -> f64 {
        self
    }
}

impl Weight for i64 {
    fn float(self) -> f64 {
        self as f64
    }
}

fn pick_weighted<'a, W: Weight>(mut context: Context, list: List<'a>, weights: &[W]) -> Result<Item<'a>, Fault> {
    one_each("weight", weights.len(), "element", list.len())?;
    context.spend(weights.len())?;
    if let Some(weight) = weights.iter().find(|weight| !(0.0..f64::INFINITY).contains(&weight.float())) {
        return Err(invalid(format_args!("a weight must be finite and not negative, and this is {weight:?}")));
    }
    let mut left = fraction(&mut context) * weights.iter().map(|weight| weight.float()).sum::<f64>();
    // If rounding leaves a little over, the last element that has any weight takes it.
    let mut chosen = None;
    for (element, weight) in list.iter().zip(weights).filter(|(_, weight)| weight.float() > 0.0) {
        (chosen, left) = (Some(element), left - weight.float());
        if left < 0.0 {
            break;
        }
    }
    chosen.ok_or_else(|| invalid("can't pick: no element has a weight above 0"))
}

fn shuffle(mut context: Context, mut list: ListMut) -> Result<(), Fault> {
    context.spend(list.len() * 2)?;
    (1..list.len()).rev().try_for_each(|last| list.swap(last as i64, below(&mut context, last as u128 + 1) as i64))
}

/// One step of SplitMix64.
fn scramble(bits: u64) -> u64 {
    let mix = |bits: u64, shift: u32, factor: u64| (bits ^ (bits >> shift)).wrapping_mul(factor);
    let bits = mix(bits.wrapping_add(0x9E37_79B9_7F4A_7C15), 30, 0xBF58_476D_1CE4_E5B9);
    mix(mix(bits, 27, 0x94D0_49BB_1331_11EB), 31, 1)
}

/// Each point of a grid has a value of its own, and they are blended along one axis after another.
fn noise(at: &[f64], corner: u64) -> f64 {
    let [x, others @ ..] = at else { return as_fraction(corner) * 2.0 - 1.0 };
    let (cell, t) = (x.floor() as i64 as u64, x - x.floor());
    let side = |cell: u64| noise(others, scramble(corner ^ cell));
    lerp(side(cell), side(cell.wrapping_add(1)), t * t * t * (t * (t * 6.0 - 15.0) + 10.0))
}
