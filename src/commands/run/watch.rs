//! Tells when a project's files have been saved, however an editor goes about that.
//!
//! Folders are watched and not files, since a save by renaming puts another file in the old one's place.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use versa_lang::config;
use versa_lang::project::is_script;
use versa_lang::script::ItemKind;

use crate::Failure;
use crate::workspace::{Workspace, is_source};

/// How long the files have to lie still.
const QUIET: Duration = Duration::from_millis(120);

/// The same while a save seems half done: a file is missing, has been emptied, or is still open for writing.
const PATIENCE: Duration = Duration::from_secs(3);

pub struct Watch {
    /// After an error, a script that isn't part of the project may be the one that was missing.
    pub has_failed: bool,
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    /// Each script by each of its names, and whether it had any text.
    scripts: BTreeMap<PathBuf, bool>,
    being_written: BTreeSet<PathBuf>,
    last_change: Option<Instant>,
}

fn real_folder(file: &Path) -> Option<PathBuf> {
    std::path::absolute(file).ok()?.parent()?.canonicalize().ok()
}

impl Watch {
    pub fn new(file: &Path, workspace: &Workspace) -> Result<Watch, Failure> {
        let (queue, events) = mpsc::channel();
        let watcher = notify::recommended_watcher(queue).and_then(|mut watcher| {
            watcher.watch(&real_folder(file).unwrap_or_default(), RecursiveMode::NonRecursive).map(|()| watcher)
        });
        let watcher = watcher.map_err(|error| Failure::Usage(format!("can't watch `{}`: {error}", file.display())))?;
        let (scripts, being_written) = Default::default();
        let mut watch = Watch { has_failed: false, watcher, events, scripts, being_written, last_change: None };
        watch.follow(workspace);
        Ok(watch)
    }

    /// Watches the folders of the scripts, and those in which a missing import could turn up.
    pub fn follow(&mut self, workspace: &Workspace) {
        let root = workspace.root().and_then(|root| real_folder(&root.join(config::FILE_NAME)));
        let mut folders = BTreeSet::from_iter(root.clone());
        for file in &workspace.project.files {
            let Some((folder, name)) = real_folder(&file.path).zip(file.path.file_name()) else { continue };
            for path in file.path.canonicalize().into_iter().chain([folder.join(name)]) {
                folders.extend(path.parent().map(Path::to_owned));
                self.scripts.insert(path, file.source.text.as_ref().is_none_or(|text| !text.is_empty()));
            }
            for item in &file.script.items {
                let ItemKind::Import(import) = &item.kind else { continue };
                let relative: PathBuf = import.0.iter().map(|part| part.name.as_str()).collect();
                let places = root.iter().chain([&folder]).map(|start| start.join(&relative));
                folders.extend(
                    places.filter_map(|place| place.ancestors().skip(1).find(|it| it.is_dir()).map(Path::to_owned)),
                );
            }
        }
        // One that has gone again needs no watching.
        folders.iter().for_each(|folder| _ = self.watcher.watch(folder, RecursiveMode::NonRecursive));
    }

    fn note(&mut self, event: Event) {
        let is_closed = event.kind == EventKind::Access(AccessKind::Close(AccessMode::Write));
        if event.kind.is_access() && !is_closed {
            return;
        }
        if event.need_rescan() {
            self.last_change = Some(Instant::now());
        }
        for path in event.paths {
            let is_ours = match is_script(&path) {
                true => self.has_failed || self.scripts.contains_key(&path),
                false => is_source(&path) || (self.has_failed && path.is_dir()),
            };
            if !is_ours {
                continue;
            }
            self.last_change = Some(Instant::now());
            // Only Linux tells when a file is closed.
            match event.kind {
                EventKind::Modify(ModifyKind::Data(_)) if cfg!(target_os = "linux") => self.being_written.insert(path),
                EventKind::Modify(ModifyKind::Metadata(_)) => false,
                _ => self.being_written.remove(&path),
            };
        }
    }

    /// True once for each save, when that is complete.
    pub fn has_settled(&mut self) -> bool {
        while let Ok(event) = self.events.try_recv() {
            event.into_iter().for_each(|event| self.note(event));
        }
        let Some(quiet) = self.last_change.map(|it| it.elapsed()).filter(|&quiet| quiet >= QUIET) else { return false };
        let is_gutted =
            |(path, &had_text): (&PathBuf, &bool)| had_text && !path.metadata().is_ok_and(|it| it.len() > 0);
        if quiet < PATIENCE && (!self.being_written.is_empty() || self.scripts.iter().any(is_gutted)) {
            return false;
        }
        self.scripts.iter_mut().for_each(|(path, had_text)| *had_text = path.metadata().is_ok_and(|it| it.len() > 0));
        self.being_written.clear();
        self.last_change = None;
        true
    }
}
