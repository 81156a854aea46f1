//! Putting lists in order, and finding their extremes.

use std::cmp::Ordering;

use versa_lang::schema::DefaultValue;

use super::invalid;
use crate::Fault;
use crate::registry::{Category, Context, Item, List, ListMut, Listed, Ordered, SortKey};

pub(super) fn register(library: &mut Category) {
    let rising = || DefaultValue::Bool(false);
    let doc = "Puts numbers, strings or enums in rising order, or in falling order.";
    library.method("sort(descending)", doc, sort).default("descending", rising());
    library.method("sorted(descending)", "A sorted copy.", sorted).default("descending", rising());
    let doc =
        "Sorts structs or vectors by a field, such as `\"score\"` or `\"position.x\"`. Equal ones keep their order.";
    library.method("sort_by(field, descending)", doc, sort_by).default("descending", rising()).names_field("field");
    let doc = "A copy, sorted by a field.";
    library.method("sorted_by(field, descending)", doc, sorted_by).default("descending", rising()).names_field("field");
    let doc = "Sorts by a list of keys, one for each element, such as their distances. Equal ones keep their order.";
    library.method("sort_by_keys(keys, descending)", doc, sort_by_keys).default("descending", rising());
    library.method("min()", "The least number, string or enum, or `none` if the list is empty.", min);
    library.method("max()", "The greatest number, string or enum, or `none` if the list is empty.", max);
    library
        .method("min_by(field)", "The first struct with the least in a field, or `none`.", min_by)
        .names_field("field");
    library
        .method("max_by(field)", "The first struct with the most in a field, or `none`.", max_by)
        .names_field("field");
    let doc = "In a sorted list, the first index whose element isn't below `x`: where it is, or where to insert it.";
    library.method("bisect(x)", doc, bisect);
    library.method("unique()", "A copy with only the first of any elements that are equal.", unique);
}

fn key<'a, G>(element: Item<'a, G>, field: &str) -> Result<SortKey<'a>, Fault> {
    let unordered = || invalid(format_args!("`{}` has no field `{field}` with an order", element.type_name()));
    element.sort_key(field).ok_or_else(unordered)
}

/// The keys with their indices, in order.
fn ranking<'a, G>(
    context: &mut Context,
    list: &List<'a, G>,
    field: &str,
    descending: bool,
) -> Result<Vec<(SortKey<'a>, usize)>, Fault> {
    context.spend(list.len() * (list.len().max(2).ilog2() as usize + 1 + field.len() / 4))?;
    context.check_room(list.len() * size_of::<(SortKey, usize)>())?;
    let ranks = list.iter().zip(0..).map(|(element, index)| Ok((key(element, field)?, index)));
    let mut ranks = ranks.collect::<Result<Vec<_>, Fault>>()?;
    ranks.sort_by(|a, b| if descending { b.0.order(a.0) } else { a.0.order(b.0) });
    Ok(ranks)
}

fn indices(ranks: Vec<(SortKey, usize)>) -> Vec<usize> {
    ranks.into_iter().map(|rank| rank.1).collect()
}

/// Moves the element at `sources[i]` to `i`, one cycle at a time.
fn arrange(list: &mut ListMut, mut sources: Vec<usize>) -> Result<(), Fault> {
    for start in 0..sources.len() {
        let mut at = start;
        while sources[at] != start && sources[at] != at {
            let source = std::mem::replace(&mut sources[at], at);
            list.swap(at as i64, source as i64)?;
            at = source;
        }
        sources[at] = at;
    }
    Ok(())
}

fn sort(mut list: ListMut<Ordered>, descending: bool) -> Result<(), Fault> {
    list.sort()?;
    if descending { list.reverse() } else { Ok(()) }
}

fn sorted<'a>(
    mut context: Context<'a>,
    list: List<'a, Ordered>,
    descending: bool,
) -> Result<Listed<impl Iterator<Item = Item<'a, Ordered>>>, Fault> {
    Ok(Listed(ranking(&mut context, &list, "", descending)?.into_iter().filter_map(move |rank| list.get(rank.1))))
}

fn sort_by(mut context: Context, mut list: ListMut, field: &str, descending: bool) -> Result<(), Fault> {
    let sources = indices(ranking(&mut context, &list.as_list(), field, descending)?);
    arrange(&mut list, sources)
}

fn sorted_by<'a>(
    mut context: Context<'a>,
    list: List<'a>,
    field: &str,
    descending: bool,
) -> Result<Listed<impl Iterator<Item = Item<'a>> + use<'a>>, Fault> {
    Ok(Listed(ranking(&mut context, &list, field, descending)?.into_iter().filter_map(move |rank| list.get(rank.1))))
}

fn sort_by_keys(mut context: Context, mut list: ListMut, keys: List<Ordered>, descending: bool) -> Result<(), Fault> {
    super::one_each("key", keys.len(), "element", list.len())?;
    arrange(&mut list, indices(ranking(&mut context, &keys, "", descending)?))
}

fn extreme<'a, G>(
    mut context: Context,
    list: List<'a, G>,
    field: &str,
    better: Ordering,
) -> Result<Option<Item<'a, G>>, Fault> {
    context.spend(list.len() * (1 + field.len() / 4))?;
    let mut best: Option<(SortKey, _)> = None;
    for element in list.iter() {
        let key = key(element, field)?;
        if best.is_none_or(|best| key.order(best.0) == better) {
            best = Some((key, element));
        }
    }
    Ok(best.map(|best| best.1))
}

fn min<'a>(context: Context, list: List<'a, Ordered>) -> Result<Option<Item<'a, Ordered>>, Fault> {
    extreme(context, list, "", Ordering::Less)
}

fn max<'a>(context: Context, list: List<'a, Ordered>) -> Result<Option<Item<'a, Ordered>>, Fault> {
    extreme(context, list, "", Ordering::Greater)
}

fn min_by<'a>(context: Context, list: List<'a>, field: &str) -> Result<Option<Item<'a>>, Fault> {
    extreme(context, list, field, Ordering::Less)
}

fn max_by<'a>(context: Context, list: List<'a>, field: &str) -> Result<Option<Item<'a>>, Fault> {
    extreme(context, list, field, Ordering::Greater)
}

fn bisect<'a>(list: List<'a, Ordered>, wanted: Item<'a, Ordered>) -> i64 {
    let (mut low, mut high) = (0_usize, list.len());
    while let Some(middle) = list.get(low.midpoint(high)).filter(|_| low < high) {
        if middle.order(wanted).is_lt() { low = low.midpoint(high) + 1 } else { high = low.midpoint(high) }
    }
    low as i64
}

fn unique<'a>(mut context: Context<'a>, list: List<'a>) -> Result<Listed<impl Iterator<Item = Item<'a>>>, Fault> {
    let mut kept = Vec::new();
    if list.get(0).is_some_and(|first| first.sort_key("").is_some()) {
        let mut ranks = ranking(&mut context, &list, "", false)?;
        ranks.dedup_by(|a, b| a.0.order(b.0).is_eq());
        kept = indices(ranks);
        kept.sort_unstable();
    } else {
        for (index, element) in list.iter().enumerate() {
            let earlier = kept.iter().filter_map(|&at| Some((at, list.get(at)?)));
            if super::lists::find(&mut context, earlier, element)?.is_none() {
                kept.push(index);
            }
        }
    }
    Ok(Listed(kept.into_iter().filter_map(move |index| list.get(index))))
}
