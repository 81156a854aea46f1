//! Warnings about scripts that are valid, but likely not what was meant.

mod states;
mod unused;

use rustc_hash::FxHashSet;

use super::Checker;
use crate::diagnostic::Code::*;
use crate::diagnostic::Diagnostic;

impl Checker<'_> {
    pub(super) fn lint(&mut self) {
        // After these errors, parts of the script are missing from the tables, and would look unused or unreachable.
        let hides_uses =
            |code| matches!(code, Syntax | UnknownName | UnknownMember | UnknownState | Misplaced | DuplicateName);
        let mut faulty = vec![false; self.program.modules.len()];
        for error in self.diagnostics.iter().filter(|diagnostic| hides_uses(diagnostic.code)) {
            faulty[error.location.file.0 as usize] = true;
        }
        let mut warnings = unused::variables(&self.program);
        warnings.extend(states::unreachable(&self.program));
        warnings.extend(states::endless_cycles(&self.program));
        let reported: FxHashSet<_> = self.diagnostics.iter().map(|it| (it.location.file, it.location.span)).collect();
        warnings.retain(|Diagnostic { location, .. }| {
            let is_reported = location.span != Default::default() && reported.contains(&(location.file, location.span));
            !faulty[location.file.0 as usize] && !is_reported
        });
        self.diagnostics.append(&mut warnings);
    }
}
