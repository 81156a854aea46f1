//! `cargo bench --bench nearby`: what searching by place costs, as the world and the neighbourhood grow.

mod support;

use std::path::Path;
use std::process::ExitCode;

use support::Outcome;

/// A crowd on a plain, one to a square unit. `MOVE` and `SEARCH` stand for what each does in a frame.
const CROWD: &str = "
var found = 0
var frames = 0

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

fn main() {
    for _ in 0..COUNT { spawn Walker(sqrt(COUNT), RADIUS) }
    tick(1 / 60, frames)
    print(found)
}
";

const WALK: &str = "self.position += velocity * time.delta";
const JUMP: &str = "self.position = vec3(random(), 0, random()) * side";
const NEARBY: &str = "found += self.nearby(radius).len()";
const RAY: &str = "if raycast(self.position, velocity, radius) != none { found += 1 }";
/// Few enough that the crowd hardly thins out.
const FRAMES: u32 = 20;
const RUNS: usize = 3;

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

/// The time is the least CPU time of a run, less that of one that only sets up and runs a first frame.
fn row(title: &str, moving: &str, search: &str, count: u32, radius: f64) -> Outcome<()> {
    let shape = if search == RAY { "self.set_sphere(0.2)" } else { "" };
    let script = CROWD.replace("SHAPE", shape).replace("MOVE", moving).replace("SEARCH", search);
    let script = script.replace("COUNT", &count.to_string()).replace("RADIUS", &radius.to_string());
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("crowd.vs");
    std::fs::write(&path, script).map_err(|error| format!("can't write {}: {error}", path.display()))?;
    let measure = |frames: u32| -> Outcome<(f64, f64)> {
        let mut command = support::versa();
        command.arg("run").arg(&path).args(["--set", &format!("frames={frames}")]);
        let printed = command.output().map_err(|error| error.to_string())?.stdout;
        let printed = String::from_utf8_lossy(&printed);
        let best = (0..RUNS)
            .try_fold(f64::INFINITY, |best, _| support::measure(&mut command, &printed).map(|it| it.min(best)))?;
        Ok((best, printed.trim().parse().map_err(|_| format!("the crowd printed {printed:?}"))?))
    };
    // Without a search, a turn is so short that it takes more of them to stand out.
    let frames = if search.is_empty() { FRAMES * 25 } else { FRAMES };
    let (before, after, turns) = (measure(1)?, measure(1 + frames)?, frames * count);
    let (seconds, found) = ((after.0 - before.0) / f64::from(turns), (after.1 - before.1) / f64::from(turns));
    println!("| {title} | {count} | {found:.1} | {:.0} | {:.2} |", seconds * 1e9, seconds * f64::from(count) * 1e3);
    Ok(())
}
