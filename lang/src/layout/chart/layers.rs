//! Ordering and spacing the cells of a layered drawing, so that its ties are short and seldom cross.

use crate::layout::{Rect, largest};

pub const CELL_GAP: f64 = 22.0;
const LAYER_GAP: f64 = 18.0;
const SORTING_SWEEPS: usize = 8;
const SMOOTHING_SWEEPS: usize = 24;

/// A box, a label, or an arrow's place in a layer that it passes through.
pub struct Cell {
    pub rect: Rect,
    pub layer: usize,
    /// How hard it pulls. Arrows pull harder than boxes, which keeps them straight.
    pub weight: f64,
    above: Vec<usize>,
    below: Vec<usize>,
}

/// A piece of an arrow between neighbouring layers.
#[derive(Clone, Copy)]
pub struct Tie {
    pub upper: Anchor,
    pub lower: Anchor,
}

#[derive(Clone, Copy)]
pub struct Anchor {
    pub cell: usize,
    /// From the cell's left edge.
    pub offset: f64,
}

#[derive(Default)]
pub struct Layers {
    pub cells: Vec<Cell>,
    pub ties: Vec<Tie>,
    /// The top and bottom of each layer.
    pub bands: Vec<(f64, f64)>,
    rows: Vec<Vec<usize>>,
}

impl Layers {
    pub fn add_cell(&mut self, layer: usize, rect: Rect, weight: f64) -> usize {
        self.rows.resize(self.rows.len().max(layer + 1), Vec::new());
        self.rows[layer].push(self.cells.len());
        self.cells.push(Cell { rect, layer, weight, above: Vec::new(), below: Vec::new() });
        self.cells.len() - 1
    }

    pub fn tie(&mut self, upper: Anchor, lower: Anchor) {
        self.cells[upper.cell].below.push(self.ties.len());
        self.cells[lower.cell].above.push(self.ties.len());
        self.ties.push(Tie { upper, lower });
    }

    pub fn x(&self, anchor: Anchor) -> f64 {
        self.cells[anchor.cell].rect.x + anchor.offset
    }

    /// Gives each cell its `x`, with the leftmost at 0.
    pub fn spread(&mut self) {
        (0..self.rows.len()).for_each(|layer| self.settle(layer, false, false, false));
        let mut best = (usize::MAX, Vec::new());
        for sweep in 0..SORTING_SWEEPS {
            self.sweep(sweep % 2 == 0, true);
            let crossings = self.crossings();
            if crossings < best.0 {
                best = (crossings, self.rows.clone());
            }
        }
        self.rows = best.1;
        self.sweep(true, false);
        for sweep in 0..SMOOTHING_SWEEPS {
            let count = self.rows.len();
            for step in 0..count {
                self.settle(if sweep % 2 == 0 { count - 1 - step } else { step }, true, true, false);
            }
        }
        let left = self.cells.iter().map(|cell| cell.rect.x).fold(f64::INFINITY, f64::min);
        self.cells.iter_mut().for_each(|cell| cell.rect.x = (cell.rect.x - left).round());
    }

    /// Gives each cell its `y`, from `top` down, and gives the bottom. Slanting ties get more room.
    pub fn stack(&mut self, top: f64) -> f64 {
        let mut bottom = None;
        for row in &self.rows {
            let ties = row.iter().flat_map(|&cell| &self.cells[cell].above).map(|&tie| self.ties[tie]);
            let slant = largest(ties.map(|tie| (self.x(tie.upper) - self.x(tie.lower)).abs()));
            let y = bottom
                .map_or(top, |bottom| bottom + LAYER_GAP + (slant / 2.0).min(8.0 + slant / 8.0).min(48.0).round());
            let height = largest(row.iter().map(|&cell| self.cells[cell].rect.height));
            for &cell in row {
                let cell = &mut self.cells[cell];
                let is_label_layer = cell.layer % 2 == 1;
                cell.rect.y = if is_label_layer { y + (height - cell.rect.height) / 2.0 } else { y };
            }
            self.bands.push((y, y + height));
            if !row.is_empty() {
                bottom = Some(y + height);
            }
        }
        bottom.unwrap_or(top)
    }

    fn sweep(&mut self, downward: bool, may_sort: bool) {
        let count = self.rows.len();
        for step in 0..count {
            self.settle(if downward { step } else { count - 1 - step }, downward, !downward, may_sort);
        }
    }

    /// Moves a layer's cells as near to their neighbours above, below or both as they can get.
    fn settle(&mut self, layer: usize, by_above: bool, by_below: bool, may_sort: bool) {
        let wish = |&index: &usize| {
            let cell = &self.cells[index];
            let above = cell.above.iter().filter(|_| by_above).map(|&tie| (self.ties[tie].upper, self.ties[tie].lower));
            let below = cell.below.iter().filter(|_| by_below).map(|&tie| (self.ties[tie].lower, self.ties[tie].upper));
            let (mut sum, mut pull) = (0.0, 0.0);
            for (theirs, own) in above.chain(below) {
                let weight = cell.weight * self.cells[theirs.cell].weight;
                (sum, pull) = (sum + (self.x(theirs) - own.offset) * weight, pull + weight);
            }
            let (x, pull) = if pull > 0.0 { (sum / pull, pull) } else { (cell.rect.x, 0.01) };
            (index, Wish { x, room: cell.rect.width + CELL_GAP, pull })
        };
        let mut wishes: Vec<(usize, Wish)> = self.rows[layer].iter().map(wish).collect();
        if may_sort {
            wishes.sort_by(|(_, a), (_, b)| (a.x + a.room / 2.0).round().total_cmp(&(b.x + b.room / 2.0).round()));
        }
        let (row, wishes): (Vec<usize>, Vec<Wish>) = wishes.into_iter().unzip();
        row.iter().zip(grant(&wishes)).for_each(|(&cell, x)| self.cells[cell].rect.x = x);
        self.rows[layer] = row;
    }

    fn crossings(&self) -> usize {
        let crossings_under = |row: &Vec<usize>| {
            let ties = row.iter().flat_map(|&cell| &self.cells[cell].below).map(|&tie| self.ties[tie]);
            let mut ends: Vec<(f64, f64)> = ties.map(|tie| (self.x(tie.upper), self.x(tie.lower))).collect();
            ends.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
            let (mut passed, mut crossings) = (Vec::new(), 0);
            for (_, lower) in ends {
                let place = passed.partition_point(|&other| other <= lower);
                crossings += passed.len() - place;
                passed.insert(place, lower);
            }
            crossings
        };
        self.rows.iter().map(crossings_under).sum()
    }
}

/// Where something in a row would like to start, and how much room it takes from there.
pub struct Wish {
    pub x: f64,
    pub room: f64,
    pub pull: f64,
}

/// The places nearest to the wishes that keep their order and room: isotonic regression, by pooling neighbours.
pub fn grant(wishes: &[Wish]) -> Vec<f64> {
    struct Pool {
        start: f64,
        pull: f64,
        count: usize,
    }
    let (mut pools, mut offsets, mut offset) = (Vec::<Pool>::new(), Vec::new(), 0.0);
    for wish in wishes {
        let mut pool = Pool { start: wish.x - offset, pull: wish.pull, count: 1 };
        while let Some(before) = pools.pop_if(|before| before.start > pool.start) {
            let pull = before.pull + pool.pull;
            let start = (before.start * before.pull + pool.start * pool.pull) / pull;
            pool = Pool { start, pull, count: before.count + pool.count };
        }
        pools.push(pool);
        offsets.push(offset);
        offset += wish.room;
    }
    let starts = pools.iter().flat_map(|pool| std::iter::repeat_n(pool.start, pool.count));
    starts.zip(offsets).map(|(start, offset)| start + offset).collect()
}
