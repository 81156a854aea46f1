//! `cargo bench --bench nearby`: what searching by place costs, as the world and the neighbourhood grow.

#[allow(dead_code, reason = "this one times frames in its own process")]
mod support;

use std::process::ExitCode;
use std::time::Instant;

use support::Outcome;
use versa_runtime::{Error, Program, Registry};

/// A crowd on a plain, one to a square unit. `MOVE` and `SEARCH` stand for what each does in a frame.
const CROWD: &str = "
var found = 0

machine Walker(side: float, radius: float) {
    var velocity = vec3(random() - 0.5, 0, random() - 0.5) * 12
    on enter {
        self.position = vec3(random(), 0, random()) * side
        SHAPE
    }
    on update {
        MOVE
        SEARCH
    }
}
";

const WALK: &str = "self.position += velocity * time.delta";
const JUMP: &str = "self.position = vec3(random(), 0, random()) * side";
const NEARBY: &str = "found += self.nearby(radius).len()";
const RAY: &str = "if raycast(self.position, velocity, radius) != none { found += 1 }";
const FRAMES: u32 = 30;

fn main() -> ExitCode {
    support::main(|_| {
        println!(
            "| Each entity, in each frame | entities | found by each | ns for each | ms a frame |\n|---|--:|--:|--:|--:|"
        );
        row("walks", WALK, "", 10_000, 0.0)?;
        row(
            "walks, and one searches",
            WALK,
            &format!("if found < time.frame {{ {NEARBY}; found = time.frame }}"),
            10_000,
            1.6,
        )?;
        row("stands and calls `nearby`", "", NEARBY, 10_000, 1.6)?;
        for count in [1_000, 10_000, 100_000] {
            row("walks and calls `nearby`", WALK, NEARBY, count, 1.6)?;
        }
        for radius in [0.5, 5.0] {
            row("walks and calls `nearby`", WALK, NEARBY, 10_000, radius)?;
        }
        row("jumps anywhere and calls `nearby`", JUMP, NEARBY, 10_000, 1.6)?;
        row("walks and casts a ray", WALK, RAY, 10_000, 10.0)
    })
}

/// The time is that of the best frame, which a busy machine disturbs least.
fn row(title: &str, moving: &str, search: &str, count: u32, radius: f64) -> Outcome<()> {
    let measure = || -> Result<(f64, i64), Error> {
        let shape = if search == RAY { "self.set_sphere(0.2)" } else { "" };
        let script = CROWD.replace("SHAPE", shape).replace("MOVE", moving).replace("SEARCH", search);
        let mut world = Program::from_text("crowd.vs", &script, &Registry::standard())?.world()?;
        let arguments = [("side", f64::from(count).sqrt().into()), ("radius", radius.into())];
        (0..count).try_for_each(|_| world.spawn("Walker", &arguments).map(drop))?;
        let mut best = f64::INFINITY;
        for _ in 0..FRAMES {
            let start = Instant::now();
            world.tick(1.0 / 60.0)?;
            best = best.min(start.elapsed().as_secs_f64());
        }
        Ok((best, world.global("found")?))
    };
    let (seconds, found) = measure().map_err(|error| error.to_string())?;
    let (each, found) = (seconds * 1e9 / f64::from(count), found as f64 / f64::from(count * FRAMES));
    println!("| {title} | {count} | {found:.1} | {each:.0} | {:.2} |", seconds * 1e3);
    Ok(())
}
