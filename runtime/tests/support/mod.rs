//! Runs scripts in a world whose output is kept, under an allocator that counts.

#![allow(dead_code, reason = "each test program uses its own part of this")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use versa_lang::diagnostic::Renderer;
use versa_lang::project::Project;
use versa_lang::source::FileId;
use versa_runtime::{Fault, FaultReport, Host, Level, Program, Registry, Settings, Warning, World};

/// Counts on each thread, and overwrites what is freed, so that a use after free shows in the output.
struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    static LIVE_BYTES: Cell<isize> = const { Cell::new(0) };
}

// SAFETY: it hands every call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        LIVE_BYTES.set(LIVE_BYTES.get() + layout.size() as isize);
        // SAFETY: as the caller promises.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        LIVE_BYTES.set(LIVE_BYTES.get() + layout.size() as isize);
        // SAFETY: as the caller promises.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        LIVE_BYTES.set(LIVE_BYTES.get() - layout.size() as isize);
        // SAFETY: as the caller promises.
        unsafe {
            block.write_bytes(0x5A, layout.size().min(256));
            System.dealloc(block, layout);
        }
    }
}

/// How many times `work` allocates.
pub fn allocations(work: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}

/// How many bytes `work` leaves allocated.
pub fn leaked_bytes(work: impl FnOnce()) -> isize {
    let before = LIVE_BYTES.get();
    work();
    LIVE_BYTES.get() - before
}

/// Keeps each printed line, and a line for each fault and warning.
#[derive(Clone, Default)]
pub struct Transcript(Rc<RefCell<String>>);

impl Transcript {
    pub fn take(&self) -> String {
        self.0.take()
    }

    fn add(&self, parts: &[&str]) {
        self.0.borrow_mut().extend(parts.iter().copied().chain(["\n"]));
    }
}

impl Host for Transcript {
    fn log(&mut self, _: Level, _: &str, text: &str) -> Result<(), Fault> {
        self.add(&[text]);
        Ok(())
    }

    fn fault(&mut self, report: FaultReport) {
        self.add(&["fault: ", report.fault.message()]);
    }

    fn warning(&mut self, warning: Warning) {
        self.add(&["warning: ", &warning.message]);
    }
}

#[track_caller]
pub fn compile(text: &str, registry: &Registry) -> Arc<Program> {
    let project = Project::from_text("test.vs", text);
    let (program, diagnostics) = Program::new(&project, registry);
    let mut renderer = Renderer::new(project.sources(), false);
    let errors = diagnostics.iter().filter(|it| it.is_error()).map(|it| renderer.diagnostic(it));
    Arc::new(program.unwrap_or_else(|| panic!("{text}\n{}", errors.collect::<String>())))
}

/// What `main` prints.
pub fn run_main(program: &Arc<Program>) -> String {
    let transcript = Transcript::default();
    let mut world = World::new(program.clone(), Settings::default(), transcript.clone()).unwrap();
    let main = program.checked()[program.checked().modules[0].main.unwrap()].body;
    _ = world.start(FileId(0)).and_then(|()| world.run(main));
    transcript.take()
}
