//! The height from which all is free, for each narrow column of a picture.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::layout::largest;

const ROW_GAP: f64 = 22.0;
const COLUMN_WIDTH: f64 = 8.0;

#[derive(Default)]
pub struct Skyline {
    /// The columns at which the height changes. A row that spans the whole picture is then as cheap as a short one.
    steps: BTreeMap<usize, f64>,
    /// No column is free above this.
    base: f64,
    deepest: f64,
}

fn columns(start: f64, end: f64) -> Range<usize> {
    (start / COLUMN_WIDTH) as usize..(end / COLUMN_WIDTH) as usize + 1
}

impl Skyline {
    fn height_at(&self, column: usize) -> f64 {
        self.steps.range(..=column).next_back().map_or(0.0, |(_, &height)| height)
    }

    pub fn floor(&self, start: f64, end: f64) -> f64 {
        let span = columns(start, end);
        largest(self.steps.range(span.clone()).map(|(_, &height)| height))
            .max(self.height_at(span.start))
            .max(self.base)
    }

    pub fn fill(&mut self, start: f64, end: f64, bottom: f64) {
        let (span, free) = (columns(start, end), bottom + ROW_GAP);
        for edge in [span.end, span.start] {
            self.steps.insert(edge, self.height_at(edge));
        }
        let mut before = None;
        let is_level = |_: &usize, height: &mut f64| {
            *height = height.max(free);
            before.replace(*height) == Some(*height)
        };
        self.steps.extract_if(span, is_level).for_each(drop);
        self.deepest = self.deepest.max(free);
    }

    /// Makes whatever comes next go under all that there is.
    pub fn level(&mut self) {
        self.base = self.deepest;
    }
}
