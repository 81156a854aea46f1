//! Starts a script or a level and runs its frames, for `versa run` and `versa dap`.

use std::sync::Arc;
use std::time::{Duration, Instant};

use versa_lang::script::Name;
use versa_lang::source::FileId;
use versa_runtime::debug::{Debugger, Profiler};
use versa_runtime::{Changes, Handle, Program, Settings, Snapshot, World};

use super::Arguments;
use super::recording::Tape;
use super::saving;
use super::watch::Watch;
use crate::console::{self, status};
use crate::host::{self, Console};
use crate::launch::{self, Launch, Request, SPAWNED, Start};
use crate::workspace::{Workspace, script_to_run};
use crate::{Failure, Outcome};

/// How long a wait goes on before files, an editor and signals are looked at again.
const NAP: Duration = Duration::from_millis(10);

/// A run that has fallen further behind the wall clock, as at a breakpoint, doesn't catch up.
const LONGEST_LAG: Duration = Duration::from_millis(250);

pub struct Driver {
    pub world: World,
    pub observer: Observer,
    /// Whether frames follow the wall clock.
    pub is_paced: bool,
    arguments: Arguments,
    script: Script,
    progress: Progress,
    saved: Option<Snapshot>,
    tape: Tape,
    watch: Option<Watch>,
}

pub enum Observer {
    Nobody,
    Debugger(Debugger),
    Profiler(Profiler),
}

/// What is made from the files, anew at each reload.
struct Script {
    launch: Launch,
    entries: Vec<FileId>,
    settings: Settings,
    sources: Vec<Arc<versa_lang::source::SourceFile>>,
    /// The frame of each of the launch's deliveries.
    due: Vec<u64>,
    /// Whether `main` leaves its frames to the driver.
    is_stepped: bool,
}

/// What a run knows besides its world. A debugger that goes back in time restores it.
#[derive(Clone, Copy, Default)]
struct Progress {
    has_started: bool,
    has_failed: bool,
    machine: Option<Handle>,
}

impl Script {
    fn new(
        workspace: &mut Workspace,
        arguments: &Arguments,
        preferred: Option<&str>,
        is_quiet: bool,
    ) -> Result<Script, Failure> {
        let Arguments { machine, settings, deliveries, seed, trace, watch, saves, .. } = arguments;
        let (machine, is_resumed) = (machine.as_deref(), saves.load.is_some());
        Ok(Script {
            launch: launch::prepare(
                workspace,
                &Request {
                    machine,
                    preferred,
                    settings,
                    deliveries,
                    is_resumed,
                    is_quiet,
                    execution: arguments.execution,
                },
            )?,
            entries: workspace.entries.clone(),
            settings: Settings { limits: workspace.config.limits, seed: *seed, trace: *trace },
            sources: workspace.project.sources(),
            due: deliveries.iter().map(|(frame, _)| *frame).collect(),
            is_stepped: *watch || saves.is_given() || arguments.recordings.record.is_some(),
        })
    }

    fn console(&self) -> Console {
        Console::new(self.sources.clone()).with_additions(self.launch.additions.clone())
    }

    fn new_world(&self) -> Result<World, Failure> {
        host::new_world(&self.launch.program, self.settings, self.console())
    }

    fn machine(&self) -> Option<&Name> {
        if let Start::Machine { name, .. } = &self.launch.start { Some(name) } else { None }
    }

    /// Runs a frame of `seconds`, or with none the start.
    fn work(&self, world: &mut World, progress: &mut Progress, seconds: Option<f64>) {
        let has_run = match (seconds, &self.launch.start) {
            (None, _) => self.start(world),
            (Some(_), Start::Main(_)) => world.advance().is_ok(),
            (Some(seconds), Start::Machine { deliveries, .. } | Start::Level { deliveries, .. }) => {
                let frame = world.frame() + 1;
                let due = self.due.partition_point(|&it| it < frame)..self.due.partition_point(|&it| it <= frame);
                deliveries[due].iter().all(|&send| world.run(send).is_ok()) && world.tick(seconds).is_ok()
            }
        };
        if seconds.is_none() {
            *progress = Progress::of(world);
        }
        progress.has_failed |= !has_run;
    }

    fn start(&self, world: &mut World) -> bool {
        world.start_each(&self.entries).is_ok()
            && match &self.launch.start {
                &Start::Main(main) if self.is_stepped => world.begin(main).is_ok(),
                &Start::Main(main) => world.run(main).is_ok(),
                Start::Machine { spawn, .. } => spawn.is_some_and(|spawn| world.run(spawn).is_ok()),
                Start::Level { path, .. } => {
                    let report = |fault: &versa_runtime::Fault| {
                        console::report(&format!("error[{}]: {fault}\n", fault.kind().code()))
                    };
                    world.load_level(path).inspect_err(report).is_ok()
                }
            }
    }
}

impl Progress {
    /// Of a world that has started.
    fn of(world: &mut World) -> Progress {
        Progress { has_started: true, has_failed: false, machine: world.global(SPAWNED).ok().flatten() }
    }
}

fn report(heading: &str, changes: &Changes) {
    let shown = changes.to_string();
    let lines: String =
        shown.lines().filter(|line| !line.contains(SPAWNED)).map(|line| format!("  {line}\n")).collect();
    console::report(&format!("{heading}{}\n{lines}", if lines.is_empty() { "" } else { ":" }));
}

fn restore(world: &mut World, snapshot: &Snapshot) -> Result<Changes, Failure> {
    world.restore(snapshot).map_err(|error| Failure::reported(format!("the saved world can't be loaded: {error}")))
}

impl Driver {
    pub fn new(mut arguments: Arguments) -> Result<Driver, Failure> {
        arguments.log.apply();
        arguments.file = script_to_run(&arguments.file)?;
        let mut workspace = Workspace::load_one(&arguments.file)?;
        let watch = arguments.watch.then(|| Watch::new(&arguments.file, &workspace)).transpose()?;
        arguments.deliveries.sort_by_key(|(frame, _)| *frame);
        let mut tape = Tape::open(&mut arguments)?;
        let saved = arguments.saves.open()?;
        let mut script = Script::new(&mut workspace, &arguments, None, false)?;
        let (mut world, mut progress) = (script.new_world()?, Progress::default());
        if let Some(snapshot) = &saved {
            let mut changes = restore(&mut world, snapshot)?;
            progress = Progress::of(&mut world);
            // Which machine was run is known only now.
            let name = world.machines().find(|it| Some(it.handle) == progress.machine).map(|it| Name::from(it.name));
            if name.is_some() && name.as_ref() != script.machine() && arguments.machine.is_none() {
                script = Script::new(&mut Workspace::load_one(&arguments.file)?, &arguments, name.as_deref(), true)?;
                world = script.new_world()?;
                changes = restore(&mut world, snapshot)?;
            }
            if changes.iter().any(|(line, _)| !line.contains(SPAWNED)) {
                report("the scripts have changed since the save", &changes);
            }
            arguments.dt = arguments
                .dt
                .or(Some(world.last_step()).filter(|&step| step > 0.0).filter(|_| world.next_step().is_none()));
        }
        let is_main = matches!(script.launch.start, Start::Main(_));
        if is_main && arguments.recordings.replay.is_none() {
            match (arguments.frames, arguments.dt) {
                (Some(_), _) if !arguments.saves.is_given() => console::report(
                    "note: `main` runs its own frames with `tick`, so --frames and --dt have no effect\n",
                ),
                (_, Some(_)) if saved.is_none() => {
                    console::report("note: `main` runs its own frames with `tick`, so --dt has no effect\n")
                }
                _ => {}
            }
        }
        let is_paced = arguments.watch || (!is_main && arguments.frames.is_none());
        arguments.frames = arguments.frames.filter(|_| !is_main || arguments.saves.is_given());
        if let Some(((frame, message), frames)) = arguments.deliveries.last().zip(arguments.frames)
            && *frame > world.frame().saturating_add(frames)
            && arguments.saves.save.is_none()
        {
            return Err(Failure::Usage(format!("`--send {frame}:{message}` comes too late for `--frames {frames}`")));
        }
        tape.start(&mut world)?;
        Ok(Driver { world, observer: Observer::Nobody, is_paced, arguments, script, progress, saved, tape, watch })
    }

    /// The seconds of the next frame, or none if the run has ended.
    fn next_step(&self) -> Option<f64> {
        let (world, is_running) = (&self.world, |it: versa_runtime::MachineInfo| !it.finished && !it.failed);
        let goes_on = match self.script.launch.start {
            _ if self.progress.has_failed => false,
            Start::Main(_) => return world.next_step(),
            Start::Machine { .. } => {
                world.machines().find(|it| Some(it.handle) == self.progress.machine).is_some_and(is_running)
            }
            Start::Level { .. } => world.machines().any(is_running),
        };
        (goes_on && !world.has_quit()).then(|| world.next_replayed_step().or(self.arguments.dt).unwrap_or(1.0 / 60.0))
    }

    /// The most frames that will run, if that is known.
    pub fn most_frames(&self) -> Option<u64> {
        self.arguments.frames
    }

    /// Runs to the end, and then writes what was asked for.
    pub fn run(&mut self) -> Outcome {
        let outcome = self.run_frames().and(self.tape.save(&self.world));
        if let Observer::Profiler(profiler) = &self.observer {
            console::report(&profiler.profile().to_string());
        }
        outcome.and(self.arguments.saves.write(&mut self.world))?;
        if self.world.fault_count() == 0 && !self.progress.has_failed { Ok(()) } else { Err(Failure::Script) }
    }

    fn run_frames(&mut self) -> Outcome {
        let (mut frames_run, mut last_due, mut has_said_so) = (0, Instant::now(), false);
        while !saving::is_interrupted() {
            if self.watch.as_mut().is_some_and(Watch::has_settled) {
                has_said_so &= !self.reload();
            }
            if let Observer::Debugger(debugger) = &mut self.observer
                && !debugger.serve(&mut self.world, &mut self.progress, |world, it, seconds| {
                    self.script.work(world, it, seconds)
                })
            {
                std::thread::sleep(NAP);
                continue;
            }
            if !self.progress.has_started {
                self.step(None);
                continue;
            }
            let seconds = match self.next_step() {
                _ if self.arguments.frames == Some(frames_run) => break,
                Some(seconds) => seconds,
                None if self.watch.is_none() || matches!(self.observer, Observer::Debugger(_)) => break,
                None => {
                    if !std::mem::replace(&mut has_said_so, true) {
                        console::report("the run has ended; the next save starts it afresh\n");
                    }
                    std::thread::sleep(NAP);
                    continue;
                }
            };
            if self.is_paced {
                console::flush();
                let (step, waited) =
                    (Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX), last_due.elapsed());
                if waited < step {
                    std::thread::sleep(NAP.min(step - waited));
                    continue;
                }
                last_due = if waited - step > LONGEST_LAG { Instant::now() } else { last_due + step };
            }
            if self.step(Some(seconds)) {
                frames_run += 1;
                status::count(frames_run);
            }
            self.tape.save_if_due(&self.world)?;
        }
        Ok(())
    }

    /// Tells whether it has run, which a debugger may prevent.
    fn step(&mut self, seconds: Option<f64>) -> bool {
        let (world, progress) = (&mut self.world, &mut self.progress);
        let work = |world: &mut World, progress: &mut Progress, seconds| self.script.work(world, progress, seconds);
        match &mut self.observer {
            Observer::Nobody => work(world, progress, seconds),
            Observer::Profiler(profiler) => profiler.measure(world, |world| work(world, progress, seconds)),
            Observer::Debugger(debugger) => return debugger.run(world, progress, seconds, work),
        }
        true
    }

    /// Tells whether the new scripts have taken over.
    fn reload(&mut self) -> bool {
        let has_ended = self.progress.has_started && self.next_step().is_none();
        let outcome = self.read_again().and_then(|script| {
            // A debugged run is over when it ends, so it can't wait for another save.
            let is_debugged = matches!(self.observer, Observer::Debugger(_));
            self.world.set_host(script.console());
            if !has_ended {
                report("reloaded", &self.take_over(&script.launch.program)?);
            }
            let old = std::mem::replace(&mut self.script, script);
            if has_ended || (is_debugged && self.progress.has_started && self.next_step().is_none()) {
                self.start_afresh().inspect_err(|_| self.script = old)?;
            }
            Ok(())
        });
        if let Err(failure) = &outcome {
            self.world.set_host(self.script.console());
            if let Failure::Usage(message) = failure {
                console::error(message);
            }
            console::report(if has_ended { "not started\n" } else { "not reloaded: the old scripts go on\n" });
        }
        self.watch.iter_mut().for_each(|watch| watch.has_failed = outcome.is_err());
        outcome.is_ok()
    }

    fn read_again(&mut self) -> Result<Script, Failure> {
        let mut workspace = Workspace::load_one(&self.arguments.file)?;
        self.watch.iter_mut().for_each(|watch| watch.follow(&workspace));
        Script::new(&mut workspace, &self.arguments, self.script.machine().map(Name::as_str), false)
    }

    fn take_over(&mut self, program: &Arc<Program>) -> Result<Changes, Failure> {
        self.world.reload(program.clone()).map_err(|error| {
            console::report(&format!("{error}\n"));
            Failure::Script
        })
    }

    fn start_afresh(&mut self) -> Outcome {
        let mut world = self.script.new_world()?;
        if let Observer::Nobody = self.observer {
            self.saved.iter().try_for_each(|snapshot| restore(&mut world, snapshot).map(drop))?;
            self.world = world;
        } else {
            // An observer stays with its world, so that world is emptied.
            let empty = world.save().map_err(|fault| Failure::Usage(fault.to_string()))?;
            self.take_over(&self.script.launch.program.clone())?;
            restore(&mut self.world, self.saved.as_ref().unwrap_or(&empty))?;
        }
        console::report("started afresh\n");
        self.progress = if self.saved.is_some() { Progress::of(&mut self.world) } else { Progress::default() };
        Ok(())
    }
}
