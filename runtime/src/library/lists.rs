//! Lists.

use glam::{DVec2, DVec3};
use versa_lang::schema::DefaultValue;

use super::{count, invalid, slice_range};
use crate::compile::{Intrinsic, primitives as primitive};
use crate::registry::{Category, Context, Item, Items, List, ListMut, Listed, Repeated, T, Taken};
use crate::{Fault, Text};

pub(super) fn register(library: &mut Category) {
    library.function("repeat(value, n)", "A list of `n` copies of a value.", repeat);
    let doc = "The numbers from `from` up to, but not including, `to`. A negative step counts down.";
    library.function("range(from, to, step)", doc, range).default("step", DefaultValue::Int(1));
    library.method("len()", "The number of elements.", |list: List| list.len() as i64).intrinsic(Intrinsic::ListLength);
    library
        .method("is_empty()", "Whether there are no elements.", |list: List| list.is_empty())
        .intrinsic(Intrinsic::ListIsEmpty);
    library.method("get(i)", "The element at an index, or `none` if there is none.", get);
    library.method("first()", "The first element, or `none` if there is none.", first);
    library.method("last()", "The last element, or `none` if there is none.", last);
    library.method("index_of(x)", "The index of the first element that equals `x`, or `none`.", index_of);
    library.method("last_index_of(x)", "The index of the last element that equals `x`, or `none`.", last_index_of);
    library.method("count(x)", "How many elements equal `x`.", count_equal);
    library.method("push(x)", "Adds an element at the end.", push).intrinsic(Intrinsic::ListPush);
    library.method("push_front(x)", "Adds an element at the start.", push_front);
    library.method("pop()", "Removes the last element and gives it, or gives `none` if there is none.", pop);
    library.method(
        "pop_front()",
        "Removes the first element and gives it, or gives `none` if there is none.",
        pop_front,
    );
    library.method("extend(other)", "Adds another list's elements at the end.", extend);
    library.method("insert(i, x)", "Adds an element so that it has the index `i`.", insert);
    library.method("remove(i)", "Removes the element at an index, and gives it.", remove);
    library.method("swap_remove(i)", "As `remove`, but quicker: the last element fills the gap.", swap_remove);
    library.method("erase(x)", "Removes the first element that equals `x`, and tells whether there was one.", erase);
    library.method("erase_all(x)", "Removes every element that equals `x`, and tells how many there were.", erase_all);
    library.method("erase_none()", "Removes every `none` and dead handle, and tells how many there were.", erase_none);
    library.method(
        "resize(n, value)",
        "Drops elements from the end, or adds copies of `value`, until there are `n`.",
        resize,
    );
    library.method("fill(value)", "Replaces every element by `value`.", fill);
    library.method("swap(i, j)", "Exchanges two elements.", |mut list: ListMut, i: i64, j: i64| list.swap(i, j));
    library.method("clear()", "Removes every element.", |mut list: ListMut| list.clear());
    library.method("reverse()", "Turns the order around.", |mut list: ListMut| list.reverse());
    library.method("reversed()", "A copy in the opposite order.", reversed);
    let doc = "The elements from `from` up to, but not including, `to`, or else to the end.";
    library.method("slice(from, to)", doc, slice);
    library.method("slice(from)", doc, rest);
    library.method("join(separator)", "The elements as `print` shows them, with a separator between.", join);
    let doc = "All the elements, added up.";
    library.method("sum()", doc, |mut context: Context, numbers: &[i64]| {
        context.spend(numbers.len())?;
        numbers.iter().try_fold(0, |sum, &number| primitive::add_int(sum, number))
    });
    library.method("sum()", doc, sum::<f64>);
    library.method("sum()", doc, sum::<DVec2>);
    library.method("sum()", doc, sum::<DVec3>);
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

fn first(list: List<'_>) -> Option<Item<'_>> {
    list.get(0)
}

fn last(list: List<'_>) -> Option<Item<'_>> {
    list.get(list.len().checked_sub(1)?)
}

fn range(
    mut context: Context,
    from: i64,
    to: i64,
    step: i64,
) -> Result<Listed<impl Iterator<Item = i64> + use<>>, Fault> {
    if step == 0 {
        return Err(invalid("the step of a range can't be 0"));
    }
    let length = if (from < to) == (step > 0) { from.abs_diff(to).div_ceil(step.unsigned_abs()) as usize } else { 0 };
    context.check_room(length)?;
    context.spend(length)?;
    Ok(Listed((0..length).map(move |index| from.wrapping_add(step.wrapping_mul(index as i64)))))
}

/// The label of the first value that equals `wanted`.
pub(super) fn find<'a, L>(
    context: &mut Context,
    labelled: impl Iterator<Item = (L, Item<'a>)>,
    wanted: Item<'a>,
) -> Result<Option<L>, Fault> {
    for (label, value) in labelled {
        context.spend(1)?;
        if context.equal(value, wanted)? {
            return Ok(Some(label));
        }
    }
    Ok(None)
}

fn index_of<'a>(mut context: Context<'a>, list: List<'a>, wanted: Item<'a>) -> Result<Option<i64>, Fault> {
    find(&mut context, (0..).zip(list.iter()), wanted)
}

fn last_index_of<'a>(mut context: Context<'a>, list: List<'a>, wanted: Item<'a>) -> Result<Option<i64>, Fault> {
    find(&mut context, (0..list.len() as i64).rev().zip(list.iter().rev()), wanted)
}

fn count_equal<'a>(mut context: Context<'a>, list: List<'a>, wanted: Item<'a>) -> Result<i64, Fault> {
    context.spend(list.len())?;
    list.iter().map(|element| context.equal(element, wanted).map(i64::from)).sum()
}

fn push<'a>(mut list: ListMut<'a>, element: Item<'a>) -> Result<(), Fault> {
    list.push(element)
}

fn push_front<'a>(list: ListMut<'a>, element: Item<'a>) -> Result<(), Fault> {
    insert(list, 0, element)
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

fn pop_front(list: ListMut<'_>) -> Result<Option<Taken<'_>>, Fault> {
    (!list.is_empty()).then(|| list.remove(0)).transpose()
}

fn extend<'a>(mut context: Context<'a>, mut list: ListMut<'a>, other: List<'a>) -> Result<(), Fault> {
    context.spend(other.len())?;
    other.iter().try_for_each(|element| list.push(element))
}

fn swap_remove(mut list: ListMut<'_>, index: i64) -> Result<Taken<'_>, Fault> {
    let last = list.len() as i64 - 1;
    list.swap(index, last)?;
    list.remove(last)
}

fn erase<'a>(mut context: Context<'a>, list: ListMut<'a>, wanted: Item<'a>) -> Result<bool, Fault> {
    let found = find(&mut context, (0..).zip(list.as_list().iter()), wanted)?;
    Ok(found.map(|index| list.remove(index)).transpose()?.is_some())
}

/// Removes elements in one pass, keeping the order of the others.
fn erase_where(list: &mut ListMut, mut goes: impl FnMut(Item) -> Result<bool, Fault>) -> Result<usize, Fault> {
    let (length, mut kept) = (list.len(), 0);
    for index in 0..length {
        if !list.as_list().get(index).map_or(Ok(false), &mut goes)? {
            list.swap(kept as i64, index as i64)?;
            kept += 1;
        }
    }
    list.truncate(kept).map(|()| length - kept)
}

fn erase_all<'a>(mut context: Context<'a>, mut list: ListMut<'a>, wanted: Item<'a>) -> Result<usize, Fault> {
    context.spend(list.len() * 2)?;
    erase_where(&mut list, |element| context.equal(element, wanted))
}

fn erase_none(mut context: Context, mut list: ListMut) -> Result<usize, Fault> {
    context.spend(list.len() * 2)?;
    erase_where(&mut list, |element| Ok(context.is_none(element)))
}

fn resize<'a>(mut context: Context<'a>, mut list: ListMut<'a>, n: i64, value: Item<'a>) -> Result<(), Fault> {
    let n = count(n)?;
    context.check_room(n.saturating_sub(list.len()))?;
    context.spend(n.abs_diff(list.len()))?;
    list.truncate(n)?;
    (list.len()..n).try_for_each(|_| list.push(value))
}

fn fill<'a>(context: Context<'a>, mut list: ListMut<'a>, value: Item<'a>) -> Result<(), Fault> {
    let length = list.len() as i64;
    list.clear();
    resize(context, list, length, value)
}

fn reversed<'a>(mut context: Context<'a>, list: List<'a>) -> Result<Listed<std::iter::Rev<Items<'a>>>, Fault> {
    context.spend(list.len()).map(|()| Listed(list.iter().rev()))
}

fn sum<V: super::motion::Linear + Default>(mut context: Context, values: &[V]) -> Result<V, Fault> {
    context.spend(values.len()).map(|()| values.iter().fold(V::default(), |sum, &value| sum + value))
}

fn slice<'a>(mut context: Context<'a>, list: List<'a>, from: i64, to: i64) -> Result<Listed<Items<'a>>, Fault> {
    let range = slice_range(from, to, list.len())?;
    context.spend(range.len())?;
    Ok(Listed(list.range(range)))
}

fn rest<'a>(context: Context<'a>, list: List<'a>, from: i64) -> Result<Listed<Items<'a>>, Fault> {
    let length = list.len() as i64;
    slice(context, list, from, length)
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
