//! Arithmetic on vectors, written once for numbers and for the native engine's stand-ins for them. Each gives the
//! bits that the library's function does for a `vec4`.

use std::ops::{Add, Div, Mul, Neg, Sub};

/// An `f64`, or what emits the code for one.
pub(crate) trait Real:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Neg<Output = Self>
{
    type Truth: Copy + std::ops::BitAnd<Output = Self::Truth> + std::ops::BitOr<Output = Self::Truth>;

    /// A constant of the same kind as this.
    fn like(self, constant: f64) -> Self;
    fn sqrt(self) -> Self;
    fn is_less(self, other: Self) -> Self::Truth;
    fn is_at_most(self, other: Self) -> Self::Truth;
    fn is(self, other: Self) -> Self::Truth;

    /// `then` if the condition holds, and else what `otherwise` gives.
    fn choose<const N: usize>(
        condition: Self::Truth,
        then: [Self; N],
        otherwise: impl FnOnce() -> [Self; N],
    ) -> [Self; N];
}

impl Real for f64 {
    type Truth = bool;

    #[inline(always)]
    fn like(self, constant: f64) -> f64 {
        constant
    }

    #[inline(always)]
    fn sqrt(self) -> f64 {
        f64::sqrt(self)
    }

    #[inline(always)]
    fn is_less(self, other: f64) -> bool {
        self < other
    }

    #[inline(always)]
    fn is_at_most(self, other: f64) -> bool {
        self <= other
    }

    #[inline(always)]
    fn is(self, other: f64) -> bool {
        self == other
    }

    #[inline(always)]
    fn choose<const N: usize>(condition: bool, then: [f64; N], otherwise: impl FnOnce() -> [f64; N]) -> [f64; N] {
        if condition { then } else { otherwise() }
    }
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Vector<R, const N: usize>(pub [R; N]);

macro_rules! operators {
    ($($operator:ident $name:ident),*) => {$(
        impl<R: Real, const N: usize> $operator for Vector<R, N> {
            type Output = Self;

            #[inline(always)]
            fn $name(self, other: Self) -> Self {
                Vector(std::array::from_fn(|at| self.0[at].$name(other.0[at])))
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl<R: Real, const N: usize> Vector<R, N> {
    #[inline(always)]
    pub fn scaled(self, factor: R) -> Self {
        self * Vector([factor; N])
    }

    #[inline(always)]
    pub fn shrunk(self, divisor: R) -> Self {
        self / Vector([divisor; N])
    }

    #[inline(always)]
    pub fn negated(self) -> Self {
        Vector(std::array::from_fn(|at| -self.0[at]))
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> R {
        let Vector(products) = self * other;
        (1..N).fold(products[0], |sum, at| sum + products[at])
    }

    #[inline(always)]
    pub fn length_squared(self) -> R {
        self.dot(self)
    }

    #[inline(always)]
    pub fn length(self) -> R {
        self.length_squared().sqrt()
    }

    #[inline(always)]
    pub fn normalized(self) -> Self {
        let [zero, one, infinity] = [0.0, 1.0, f64::INFINITY].map(|constant| self.0[0].like(constant));
        let factor = one / self.length();
        Vector(R::choose(zero.is_less(factor) & factor.is_less(infinity), self.scaled(factor).0, || [zero; N]))
    }

    #[inline(always)]
    pub fn lerp(self, to: Self, t: R) -> Self {
        Vector(R::choose(t.is(t.like(1.0)), to.0, || (self + (to - self).scaled(t)).0))
    }

    #[inline(always)]
    pub fn moved_toward(self, to: Self, step: R) -> Self {
        let (way, length) = (to - self, (to - self).length());
        let is_there = length.is_at_most(step) | length.is(step.like(0.0));
        Vector(R::choose(is_there, to.0, || (self + way.shrunk(length).scaled(step)).0))
    }
}

#[inline(always)]
pub(crate) fn cross<R: Real>(Vector([x, y, z]): Vector<R, 3>, Vector([u, v, w]): Vector<R, 3>) -> Vector<R, 3> {
    Vector([y * w - v * z, z * u - w * x, x * v - u * y])
}

#[inline(always)]
pub(crate) fn clamp<R: Real>(x: R, low: R, high: R) -> R {
    R::choose(x.is_less(low), [low], || R::choose(high.is_less(x), [high], || [x]))[0]
}
