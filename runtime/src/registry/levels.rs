//! Level and template files, checked against a program.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use versa_lang::assets::AssetLiteral;
use versa_lang::check::Checked;
use versa_lang::diagnostic::Diagnostic;
use versa_lang::level::{self, Faults, Kind, Plan, Surroundings};
use versa_lang::schema::Schema;
use versa_lang::source::FileId;

use super::Registry;

/// A checked program, for checking level files against.
#[derive(Clone, Copy)]
pub struct Levels<'a> {
    /// It has the files.
    pub registry: &'a Registry,
    /// The program, which must have no errors.
    pub program: &'a Checked,
    /// What the program was checked against.
    pub schema: &'a Schema,
    /// What [`Project::identities`](versa_lang::project::Project::identities) gives.
    pub identities: &'a [PathBuf],
}

impl Surroundings for Levels<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.registry.file(path)?.read()
    }

    /// A script that isn't on the disk under this path, as in a game that ships graphs, is known by its name.
    fn script(&self, path: &str) -> Result<FileId, Option<io::Error>> {
        let (on_disk, stem) =
            (self.registry.file(path).ok().and_then(|it| it.on_disk()), Path::new(path).with_extension(""));
        let files = || (0..).map(FileId).zip(self.identities);
        let exact = files().find(|(_, identity)| Some(*identity) == on_disk.as_ref());
        let by_name =
            files().filter(|(_, it)| (on_disk.is_none() || it.is_relative()) && it.with_extension("").ends_with(&stem));
        let found = exact.or_else(|| by_name.min_by_key(|(_, identity)| identity.components().count()));
        found.map(|(file, _)| file).ok_or_else(|| self.read(path).err())
    }
}

impl Levels<'_> {
    /// The plan of a level or template, which the registry keeps if it is a program's.
    pub(crate) fn plan(&self, path: &str) -> Result<Arc<Plan>, Faults> {
        let make = |path: &str| level::plan(path, self.program, self.schema, self);
        match self.registry.file(path) {
            Ok(file) => file.parsed(|file| make(file.path())),
            Err(_) => make(path).map(Arc::new),
        }
    }

    /// The path by which a level names a script.
    pub(crate) fn path_of(&self, file: FileId) -> String {
        let identity = &self.identities[file.0 as usize];
        let parts: Vec<_> = identity.iter().map(|part| part.to_string_lossy()).collect();
        let leads_to_it =
            |path: &String| self.registry.file(path).is_ok_and(|it| it.on_disk().as_ref() == Some(identity));
        let from_root = (0..parts.len()).map(|first| parts[first..].join("/")).find(leads_to_it);
        from_root.unwrap_or_else(|| parts[if identity.is_relative() { 0 } else { parts.len() - 1 }..].join("/"))
    }

    /// A plan for use by a script whose program has just the files that are `imported`, if that is given.
    pub(crate) fn usable_plan(&self, path: &str, imported: Option<&[bool]>) -> Result<Arc<Plan>, Faults> {
        let plan = self.plan(path)?;
        let absent = plan.scripts.iter().filter(|(file, ..)| imported.is_some_and(|it| !it[file.0 as usize]));
        let absent = absent.map(|(_, path, at)| level::not_imported(path, at.clone()));
        sound(&plan, absent.chain(plan.missing.iter().cloned()).collect()).map(|()| plan)
    }

    /// Checks a level or template with the assets that it names. A template may leave values for a level to give.
    pub fn check(&self, path: &str) -> Result<(), Faults> {
        self.check_from(self.plan(path)?, None)
    }

    fn check_from(&self, first: Arc<Plan>, imported: Option<&[bool]>) -> Result<(), Faults> {
        let (mut pending, mut seen) = (vec![first], FxHashSet::default());
        while let Some(plan) = pending.pop() {
            let faults = self.registry.check_assets(&plan.assets).into_iter();
            sound(&plan, faults.map(|it| it.help("give the path of an intact file from the project root")).collect())?;
            for named in plan.assets.iter().filter(|it| self.is_level(it) && seen.insert(it.path.clone())) {
                pending.push(self.usable_plan(&named.path, imported)?);
            }
        }
        Ok(())
    }

    /// An error where a script first names a level or template that it couldn't load.
    pub fn check_literals<'l>(&self, literals: impl IntoIterator<Item = &'l AssetLiteral>) -> Vec<Diagnostic> {
        let mut seen = FxHashSet::default();
        let check = |literal: &'l AssetLiteral| {
            seen.insert((literal.location.file, &literal.path)).then_some(())?;
            let imported = self.program.imported_by(&[literal.location.file]);
            let plan = self.usable_plan(&literal.path, Some(&imported));
            let cause = plan.and_then(|plan| self.check_from(plan, Some(&imported))).err()?;
            Some(literal.diagnostic(cause).help("`versa check` on that file shows all its faults"))
        };
        literals.into_iter().filter(|it| self.is_level(it)).filter_map(check).collect()
    }

    fn is_level(&self, asset: &AssetLiteral) -> bool {
        Kind::ALL.iter().any(|kind| asset.type_name == self.schema.library_name(kind.type_name()))
    }
}

fn sound(plan: &Plan, diagnostics: Vec<Diagnostic>) -> Result<(), Faults> {
    if diagnostics.is_empty() { Ok(()) } else { Err(Faults { diagnostics, sources: plan.sources.clone() }) }
}
