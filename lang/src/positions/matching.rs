//! Finding the statements that stored keys mean, after the text may have been edited.

use rustc_hash::{FxHashMap, FxHashSet};

use super::anchors::{Anchor, Key};

/// Statements of one shape are aligned only up to this many pairs; beyond it, only untouched ones are found.
const MOST_PAIRS: usize = 4_000_000;

/// For each stored key, the index of its anchor, unless that is gone. No two keys get the same one.
pub fn find(stored: &[&Key], anchors: &[Anchor]) -> Vec<Option<usize>> {
    let mut groups: FxHashMap<_, (Vec<usize>, Vec<usize>)> = FxHashMap::default();
    for (index, key) in stored.iter().enumerate() {
        groups.entry((key.kind, key.shape)).or_default().0.push(index);
    }
    for (index, Anchor { key, .. }) in anchors.iter().enumerate() {
        groups.entry((key.kind, key.shape)).and_modify(|(_, present)| present.push(index));
    }

    let mut found = vec![None; stored.len()];
    for (mut old, present) in groups.into_values() {
        old.sort_by_key(|&index| stored[index].number);
        let old_keys: Vec<&Key> = old.iter().map(|&index| stored[index]).collect();
        let present_keys: Vec<&Key> = present.iter().map(|&index| &anchors[index].key).collect();
        for (old_at, present_at) in pair_alike(&old_keys, &present_keys) {
            found[old[old_at]] = Some(present[present_at]);
        }
    }
    find_edited(stored, anchors, &mut found);
    found
}

fn is_in_place(old: &Key, present: &Key) -> bool {
    (old.number, old.count, old.before, old.after) == (present.number, present.count, present.before, present.after)
}

/// Pairs the stored and the present statements of one shape, by their indices.
fn pair_alike(old: &[&Key], present: &[&Key]) -> Vec<(usize, usize)> {
    let in_place = old.iter().enumerate().filter_map(|(index, key)| {
        let at = (key.number as usize).checked_sub(1)?;
        is_in_place(key, present.get(at)?).then_some((index, at))
    });
    let mut pairs: Vec<(usize, usize)> = in_place.collect();
    pairs.dedup_by_key(|&mut (_, at)| at);
    let is_untouched = pairs.len() == old.len() && pairs.iter().all(|&(a, b)| old[a].summary == present[b].summary);
    if is_untouched || old.len() * present.len() > MOST_PAIRS {
        return pairs;
    }

    // A statement that was moved is known by its text, if no other has that text. The rest keep their order.
    let mut by_summary = FxHashMap::default();
    for (at, key) in present.iter().enumerate() {
        by_summary.entry(&key.summary).and_modify(|only| *only = None).or_insert(Some(at));
    }
    let moved = old.iter().enumerate().filter(|(_, key)| key.count as usize == present.len());
    let moved: Vec<_> = moved.filter_map(|(index, key)| Some((index, by_summary.remove(&key.summary)??))).collect();
    let (old_taken, present_taken): (FxHashSet<usize>, FxHashSet<usize>) = moved.iter().copied().unzip();
    let aligned = align(old.len(), present.len(), |a, b| {
        if old_taken.contains(&a) || present_taken.contains(&b) { 0 } else { likeness(old[a], present[b]) }
    });
    [moved, aligned].concat()
}

/// How sure it is that two statements of one shape are the same; 0 if they aren't.
fn likeness(old: &Key, present: &Key) -> u32 {
    let same_text = old.summary == present.summary;
    let same_number = (old.number, old.count) == (present.number, present.count);
    let neighbours = u32::from(old.before == present.before) + u32::from(old.after == present.after);
    let is_possible = match present.count.cmp(&old.count) {
        // One of them is gone, and its position must not pass to another.
        std::cmp::Ordering::Less => same_text && neighbours > 0,
        std::cmp::Ordering::Equal => same_text || same_number,
        std::cmp::Ordering::Greater => same_text || neighbours > 0,
    };
    // Adding or removing some statements shifts the numbers by at most that many.
    let shift = i64::from(present.number) - i64::from(old.number);
    let growth = i64::from(present.count) - i64::from(old.count);
    let is_near = (growth.min(0)..=growth.max(0)).contains(&shift);
    u32::from(is_possible) * (8 * u32::from(same_text) + 2 * neighbours + 5 * u32::from(is_near))
}

/// The pairs that keep both orders and have the highest total score.
fn align(rows: usize, columns: usize, score: impl Fn(usize, usize) -> u32) -> Vec<(usize, usize)> {
    let cell = |row: usize, column: usize| row * (columns + 1) + column;
    let mut best = vec![0; (rows + 1) * (columns + 1)];
    for row in (0..rows).rev() {
        for column in (0..columns).rev() {
            let paired = best[cell(row + 1, column + 1)] + score(row, column);
            best[cell(row, column)] = paired.max(best[cell(row + 1, column)]).max(best[cell(row, column + 1)]);
        }
    }
    let (mut row, mut column, mut pairs) = (0, 0, Vec::new());
    while row < rows && column < columns {
        let (here, gain) = (best[cell(row, column)], score(row, column));
        if gain > 0 && here == best[cell(row + 1, column + 1)] + gain {
            pairs.push((row, column));
            (row, column) = (row + 1, column + 1);
        } else if here == best[cell(row + 1, column)] {
            row += 1;
        } else {
            column += 1;
        }
    }
    pairs
}

/// A statement whose shape has changed is the free one of its kind between the same two neighbours.
fn find_edited(stored: &[&Key], anchors: &[Anchor], found: &mut [Option<usize>]) {
    let taken: FxHashSet<usize> = found.iter().flatten().copied().collect();
    let mut free = FxHashMap::default();
    for (index, Anchor { key, .. }) in anchors.iter().enumerate().filter(|(index, _)| !taken.contains(index)) {
        free.entry((key.kind, key.before, key.after)).and_modify(|only| *only = None).or_insert(Some(index));
    }
    for (key, found) in stored.iter().zip(found).filter(|(_, found)| found.is_none()) {
        let candidate = free.remove(&(key.kind, key.before, key.after)).flatten();
        *found = candidate.filter(|&index| anchors[index].key.shape != key.shape);
    }
}
