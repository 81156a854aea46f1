//! The report of a reload or a restore.

use std::fmt;

use rustc_hash::FxHashMap;

/// All that a reload or a restore reset, dropped or cancelled because the scripts have changed.
///
/// It shows as one line for each, with how often it happened.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    lines: Vec<(String, usize)>,
    indices: FxHashMap<String, usize>,
}

impl Changes {
    /// Whether everything was kept.
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Each change, with the number of instances or values that it happened to.
    pub fn iter(&self) -> impl Iterator<Item = (&str, usize)> {
        self.lines.iter().map(|(line, count)| (line.as_str(), *count))
    }

    #[cold]
    pub(super) fn note(&mut self, change: &str) {
        let index = self.indices.get(change).copied().unwrap_or_else(|| {
            self.indices.insert(change.into(), self.lines.len());
            self.lines.push((change.into(), 0));
            self.lines.len() - 1
        });
        self.lines[index].1 += 1;
    }
}

impl fmt::Display for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|(line, count)| match count {
            1 => writeln!(f, "{line}"),
            _ => writeln!(f, "{line} ({count} times)"),
        })
    }
}
