//! Lists and maps.

use super::{count, slice_range};
use crate::compile::Intrinsic;
use crate::registry::{
    Category, Context, Item, Items, K, List, ListMut, Listed, Map, MapMut, Ordered, Repeated, T, Taken,
};
use crate::{Fault, Text};

pub(super) fn register_lists(library: &mut Category) {
    library.function("repeat(value, n)", "A list of `n` copies of a value.", repeat);
    library.method("len()", "The number of elements.", |list: List| list.len() as i64).intrinsic(Intrinsic::ListLength);
    library.method("is_empty()", "Whether there are no elements.", |list: List| list.is_empty());
    library.method("get(i)", "The element at an index, or `none` if there is none.", get);
    library.method("index_of(x)", "The index of the first element that equals `x`, or `none`.", index_of);
    library.method("push(x)", "Adds an element at the end.", push).intrinsic(Intrinsic::ListPush);
    library.method("pop()", "Removes the last element and gives it, or gives `none` if there is none.", pop);
    library.method("insert(i, x)", "Adds an element so that it has the index `i`.", insert);
    library.method("remove(i)", "Removes the element at an index, and gives it.", remove);
    library.method("swap(i, j)", "Exchanges two elements.", |mut list: ListMut, i: i64, j: i64| list.swap(i, j));
    library.method("clear()", "Removes every element.", |mut list: ListMut| list.clear());
    library.method("reverse()", "Turns the order around.", |mut list: ListMut| list.reverse());
    library
        .method("sort()", "Puts numbers, strings or enums in rising order.", |mut list: ListMut<Ordered>| list.sort());
    library.method("slice(from, to)", "The elements from `from` up to, but not including, `to`.", slice);
    library.method("join(separator)", "The elements as `print` shows them, with a separator between.", join);
}

pub(super) fn register_maps(library: &mut Category) {
    library.method("len()", "The number of entries.", |map: Map| map.len() as i64);
    library.method("is_empty()", "Whether there are no entries.", |map: Map| map.is_empty());
    library.method("get(k)", "The value of a key, or `none` if the key isn't there.", lookup);
    library.method("remove(k)", "Removes a key, and gives its value or `none`.", remove_key);
    library.method("clear()", "Removes every entry.", |mut map: MapMut| map.clear());
    library.method("keys()", "The keys, in the order in which they were added.", keys);
    library.method("values()", "The values, in the order of their keys.", values);
}

fn repeat<'a>(mut context: Context<'a>, value: Item<'a>, n: i64) -> Result<Repeated<'a, T>, Fault> {
    let n = count(n)?;
    context.check_room(n)?;
    context.spend(n)?;
    Ok(value.repeated(n))
}

fn get(list: List<'_>, index: i64) -> Option<Item<'_>> {
    list.get(index as usize)
}

fn index_of<'a>(mut context: Context<'a>, list: List<'a>, wanted: Item<'a>) -> Result<Option<i64>, Fault> {
    for (element, index) in list.iter().zip(0..) {
        context.spend(1)?;
        if context.equal(element, wanted)? {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

fn push<'a>(mut list: ListMut<'a>, element: Item<'a>) -> Result<(), Fault> {
    list.push(element)
}

fn pop(list: ListMut<'_>) -> Result<Option<Taken<'_>>, Fault> {
    list.len().checked_sub(1).map(|last| list.remove(last as i64)).transpose()
}

fn insert<'a>(mut list: ListMut<'a>, index: i64, element: Item<'a>) -> Result<(), Fault> {
    list.insert(index, element)
}

fn remove(list: ListMut<'_>, index: i64) -> Result<Taken<'_>, Fault> {
    list.remove(index)
}

fn slice<'a>(mut context: Context<'a>, list: List<'a>, from: i64, to: i64) -> Result<Listed<Items<'a>>, Fault> {
    let range = slice_range(from, to, list.len())?;
    context.spend(range.len())?;
    Ok(Listed(list.range(range)))
}

fn join(mut context: Context, list: List, separator: &str) -> Result<Text, Fault> {
    context.check_room(separator.len().saturating_mul(list.len()))?;
    context.with_buffer(|context, text| {
        for (index, element) in list.iter().enumerate() {
            text.push_str(if index > 0 { separator } else { "" });
            context.show(element, text)?;
        }
        context.spend(text.len() / 16)?;
        Text::new(text)
    })
}

fn lookup<'a>(map: Map<'a>, key: Item<'a, K>) -> Option<Item<'a>> {
    map.get(key)
}

fn remove_key<'a>(map: MapMut<'a>, key: Item<'a, K>) -> Result<Option<Taken<'a>>, Fault> {
    map.remove(key)
}

fn keys<'a>(mut context: Context<'a>, map: Map<'a>) -> Result<Listed<impl Iterator<Item = Item<'a, K>>>, Fault> {
    context.spend(map.len())?;
    Ok(Listed(map.iter().map(|(key, _)| key)))
}

fn values<'a>(mut context: Context<'a>, map: Map<'a>) -> Result<Listed<impl Iterator<Item = Item<'a>>>, Fault> {
    context.spend(map.len())?;
    Ok(Listed(map.iter().map(|(_, value)| value)))
}
