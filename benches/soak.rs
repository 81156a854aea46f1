//! `cargo bench --bench soak`: 10,000 machines for a simulated hour at 60 frames a second, with spawning, faults,
//! reloads and snapshots. It fails if memory grows. An argument gives another number of minutes.

#[allow(dead_code, reason = "this benchmark starts no command")]
mod support;

use std::alloc::{GlobalAlloc, Layout, System};
use std::error::Error;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use versa_runtime::{Fault, FaultReport, Host, Level, Program, Registry, Settings, Snapshot, Warning};

const SCRIPT: &str = include_str!("support/soak.vs");
const MACHINES: i64 = 10_000;
/// The first lives have all ended by then, so the town is in its steady state.
const WARM_UP_MINUTES: u64 = 10;
const MOST_GROWTH: f64 = 1.1;

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;
static HEAP_BYTES: AtomicUsize = AtomicUsize::new(0);

// SAFETY: it hands every call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HEAP_BYTES.fetch_add(layout.size(), Relaxed);
        // SAFETY: as the caller promises.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        HEAP_BYTES.fetch_sub(layout.size(), Relaxed);
        // SAFETY: as the caller promises.
        unsafe { System.dealloc(block, layout) }
    }
}

struct Quiet;

impl Host for Quiet {
    fn log(&mut self, _: Level, _: &str, _: &str) -> Result<(), Fault> {
        Ok(())
    }

    fn fault(&mut self, _: FaultReport) {}

    fn warning(&mut self, _: Warning) {}
}

fn main() -> ExitCode {
    support::main(|arguments| {
        let minutes = arguments.first().map_or(Ok(60), |it| it.parse()).map_err(|_| "give a number of minutes")?;
        soak(minutes).map_err(|error| error.to_string())
    })
}

fn soak(minutes: u64) -> Result<(), Box<dyn Error>> {
    let registry = Registry::standard();
    let edition =
        |minute: u64| Program::from_text("soak.vs", &SCRIPT.replace("1.0", &format!("1.{minute}")), &registry);
    let mut world = edition(0)?.world_with(Settings::default(), Quiet)?;
    world.spawn("Town", &[("size", MACHINES.into())])?;
    println!("| Minute | Machines | Spawned | Faults | Heap, MiB | Resident, MiB |\n|--:|--:|--:|--:|--:|--:|");
    let mut settled = [None; 2];
    for minute in 1..=minutes {
        // Every other ten minutes nothing replaces the world, which would free whatever it had leaked.
        let is_undisturbed = (minute - 1) / 10 % 2 == 1;
        for second in 1..=60 {
            (0..60).try_for_each(|_| world.tick(1.0 / 60.0))?;
            match second {
                10 if !is_undisturbed => drop(world.reload(edition(minute)?)?),
                30 if !is_undisturbed => {
                    let bytes = world.save()?.to_bytes();
                    world.restore(&Snapshot::from_bytes(&bytes)?)?;
                }
                20 | 40 => drop(world.save()?),
                _ => {}
            }
        }
        if minute % 5 == 0 {
            let (heap, machines) = (HEAP_BYTES.load(Relaxed) as f64 / f64::from(1 << 20), world.machines().count());
            let (born, faults, resident) = (world.global::<i64>("born")?, world.fault_count(), resident_mebibytes());
            println!("| {minute} | {machines} | {born} | {faults} | {heap:.1} | {resident} |");
            // A world that has just been replaced holds less spare room, so like is compared with like.
            let first = settled[usize::from(is_undisturbed)].get_or_insert(heap);
            if minute <= WARM_UP_MINUTES {
                *first = heap;
            } else if heap > *first * MOST_GROWTH {
                return Err(format!("the heap has grown from {first:.1} MiB").into());
            }
        }
    }
    Ok(())
}

/// With native code, which is not on the heap. Only Linux tells.
fn resident_mebibytes() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kibibytes = status.split_whitespace().skip_while(|&word| word != "VmRSS:").nth(1);
    kibibytes.and_then(|it| it.parse::<u64>().ok()).map_or(String::new(), |it| (it >> 10).to_string())
}
