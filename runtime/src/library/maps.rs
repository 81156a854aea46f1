//! Maps.

use crate::Fault;
use crate::compile::{Intrinsic, primitives as primitive};
use crate::registry::{Category, Context, Item, K, Listed, Map, MapMut, MapOf, MapOfLists, Taken};
use versa_lang::schema::DefaultValue;

pub(super) fn register(library: &mut Category) {
    library.method("len()", "The number of entries.", |map: Map| map.len() as i64);
    library.method("is_empty()", "Whether there are no entries.", |map: Map| map.is_empty());
    library.method("get(k)", "The value of a key, or `none` if the key isn't there.", get).intrinsic(Intrinsic::MapGet);
    library.method("get_or(k, default)", "The value of a key, or `default` if the key isn't there.", get_or);
    let doc = "The value of a key. A missing key is first added with `default`, so that `map[k]` can then be changed.";
    library.method("get_or_add(k, default)", doc, get_or_add);
    let doc = "Adds to a key's number, which starts at 0 if the key is missing, and gives the sum.";
    library.method("add(k, amount)", doc, add_int).default("amount", DefaultValue::Int(1));
    library.method("add(k, amount)", doc, add_float);
    library.method("push(k, x)", "Adds an element to a key's list, which starts empty if the key is missing.", push);
    let doc = "Adds another map's entries. Where both have a key, the other's value wins if `replace` is true.";
    library.method("merge(other, replace)", doc, merge).default("replace", DefaultValue::Bool(true));
    library.method("remove(k)", "Removes a key, and gives its value or `none`.", remove);
    library.method("clear()", "Removes every entry.", |mut map: MapMut| map.clear());
    library.method("keys()", "The keys, in the order in which they were added.", keys);
    library.method("values()", "The values, in the order of their keys.", values);
    library.method("key_of(value)", "The first key that has this value, or `none`.", key_of);
}

fn get<'a>(map: Map<'a>, key: Item<'a, K>) -> Option<Item<'a>> {
    map.get(key)
}

fn get_or<'a>(map: Map<'a>, key: Item<'a, K>, default: Item<'a>) -> Item<'a> {
    map.get(key).unwrap_or(default)
}

fn get_or_add<'a>(map: MapMut<'a>, key: Item<'a, K>, default: Item<'a>) -> Result<Item<'a>, Fault> {
    map.get_or_insert(key, default)
}

fn add_int<'a>(mut map: MapOf<'a, i64>, key: Item<'a, K>, amount: i64) -> Result<i64, Fault> {
    map.update(key, |old| primitive::add_int(old, amount))
}

fn add_float<'a>(mut map: MapOf<'a, f64>, key: Item<'a, K>, amount: f64) -> Result<f64, Fault> {
    map.update(key, |old| Ok(old + amount))
}

fn push<'a>(map: MapOfLists<'a>, key: Item<'a, K>, element: Item<'a>) -> Result<(), Fault> {
    map.list(key)?.push(element)
}

fn merge<'a>(mut context: Context<'a>, mut map: MapMut<'a>, other: Map<'a>, replace: bool) -> Result<(), Fault> {
    context.spend(other.len() * 4)?;
    other.iter().try_for_each(|(key, value)| map.insert(key, value, replace))
}

fn remove<'a>(map: MapMut<'a>, key: Item<'a, K>) -> Result<Option<Taken<'a>>, Fault> {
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

fn key_of<'a>(mut context: Context<'a>, map: Map<'a>, wanted: Item<'a>) -> Result<Option<Item<'a, K>>, Fault> {
    super::lists::find(&mut context, map.iter(), wanted)
}
