//! How Versa and its peers each time a crossing between Rust and a script.

use std::time::Instant;

pub const ROUNDS: i64 = 1_000_000;

/// A script calls a host function, a script reads a host field, and the host calls a script function.
pub type Times = [f64; 3];

/// The nanoseconds of one round, at best of nine tries. `rounds` counts to [`ROUNDS`], one crossing at a time.
pub fn time<E>(mut rounds: impl FnMut() -> Result<i64, E>) -> Result<f64, E> {
    (0..9).try_fold(f64::INFINITY, |best, _| {
        let start = Instant::now();
        assert_eq!(rounds()?, ROUNDS);
        Ok(best.min(start.elapsed().as_secs_f64() * 1e9 / ROUNDS as f64))
    })
}
