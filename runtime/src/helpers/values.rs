//! Strings, lists, maps, comparisons and conversions.

use super::helpers;
use crate::interpreter::Registers;
use crate::registry::CallSite;
use crate::value::{self, Printer, Shape, ShapeKind, Slot, Text, list, map, spend};
use crate::{Fault, FaultKind, Handle};

helpers! {
    /// `-> list`, with room for `number` elements of the first shape.
    fn new_list(site, _, out, _) {
        *out = list::allocate(&site.shapes[0], site.number as usize)? as Slot;
    }

    /// `list, more`: changes the first, whose shape is the first.
    fn append_list(site, registers, _, [place, more, _]) {
        if let (ShapeKind::List(element), count @ 1..) = (&site.shapes[0].kind, list::length(*more)) {
            let (fuel, more) = (&mut (*registers).fuel, *more);
            spend(fuel, count * element.size)?;
            list::prepare(place, element, count, fuel)?;
            list::push_copies(*place, list::elements(more), count);
        }
    }

    /// `text, more`: changes the first.
    fn append_text(_, registers, _, [place, more, _]) {
        let copied = (*place.cast::<Text>()).append(Text::at(more))?;
        (*registers).fuel -= (copied / 16) as i64;
    }

    /// `a, b -> int` with the sign of their order.
    fn compare_text(_, registers, out, [a, b, _]) {
        let (a, b) = (Text::at(a).as_str(), Text::at(b).as_str());
        spend(&mut (*registers).fuel, a.len().min(b.len()) / 32)?;
        *out = a.cmp(b) as i64 as Slot;
    }

    /// `text, index -> text`.
    fn character(_, registers, out, [text, index, _]) {
        let (text, at) = (Text::at(text), *index as usize);
        if at >= text.character_count() {
            return Err(Fault::index(at as i64, text.character_count()));
        }
        let (character, read) = text.characters(at, at + 1);
        spend(&mut (*registers).fuel, read / 4)?;
        *out = Text::new(character)?.into_slot();
    }

    /// As `continue_text`, for the first hole of a string.
    fn start_text(site, registers, out, [value, before, rest]) {
        let engine = &mut *(*registers).engine;
        engine.buffer = engine.take_buffer();
        continue_text(site, registers, out, value, before, rest)?;
    }

    /// `value, text`: adds the text and then the value, which has the first shape. `number` is its decimals plus one.
    fn continue_text(site, registers, _, [value, before, _]) {
        let (out, fuel) = (&mut (*(*registers).engine).buffer, &mut (*registers).fuel);
        let mut printer = Printer { out, fuel, decimals: (site.number as usize).checked_sub(1) };
        printer.text(Text::at(before).as_str())?;
        printer.show(value, &site.shapes[0])?;
    }

    /// `text -> text`: all that has been added, and then this.
    fn finish_text(_, registers, out, [after, ..]) {
        let buffer = &mut (*(*registers).engine).buffer;
        buffer.push_str(Text::at(after).as_str());
        *out = Text::new(buffer)?.into_slot();
    }

    /// `a, b -> bool`, of the first shape.
    fn equal(site, registers, out, [a, b, _]) {
        *out = value::equal(a, b, &site.shapes[0], &mut (*registers).fuel)?.into();
    }

    /// `whole, part -> bool`. The first shape is the whole's.
    fn contains(site, registers, out, [whole, part, _]) {
        let fuel = &mut (*registers).fuel;
        *out = match &site.shapes[0].kind {
            ShapeKind::List(element) => list_contains(*whole, part, element, fuel)?,
            _ => {
                spend(fuel, Text::at(whole).as_str().len() / 4)?;
                Text::at(whole).as_str().contains(Text::at(part).as_str())
            }
        }
        .into();
    }

    /// `map, key -> pointer` to the value, which must be written, as it is zeros if the key is new. The first shape is
    /// the map's.
    fn map_entry(site, registers, out, [place, key, _]) {
        *out = map::prepare_as(place, &site.shapes[0], &mut (*registers).fuel)?.get_or_add(*key)? as Slot;
    }

    /// `map, cursor -> pointer` to the next key and its value, or null. Moves the cursor.
    fn map_next(_, registers, out, [place, cursor, _]) {
        let (cursor, start) = (&mut *cursor.cast::<usize>(), *cursor as usize);
        *out = map::at(*place).and_then(|map| map.next(cursor)).map_or(0, |key| key as Slot);
        (*registers).fuel -= ((*cursor - start) / 4) as i64;
    }

    /// `map in place`, of the first shape.
    fn close_gaps(site, registers, _, [place, ..]) {
        if map::at(*place).is_some_and(map::Map::has_gaps) {
            map::prepare_as(place, &site.shapes[0], &mut (*registers).fuel)?.close_gaps();
        }
    }

    /// `value -> box`, of the first shape. An optional gives what it holds, so `any` never holds one.
    fn to_any(site, _, out, [value, ..]) {
        *out = match site.shapes[0].content(value) {
            Some((value, shape)) => list::boxed(value, &shape)?,
            None => 0,
        };
    }

    /// `value -> value`, from the first shape to the second. `number` is the machine, if that is one.
    fn convert(site, registers, out, [value, ..]) {
        match attempt(site, registers, value) {
            Some(Converted::Number(slot)) => *out = slot,
            Some(Converted::Inside(inner)) => site.shapes[1].clone_to(inner, out),
            None => return Err(failed_conversion(site, value)),
        }
    }

    /// `value`: the fault of a conversion that has been found to fail.
    fn fail_conversion(site, _, _, [value, ..]) {
        Err(failed_conversion(site, value))?;
    }

    /// `value -> bool`: whether `convert` would succeed.
    fn converts(site, registers, out, [value, ..]) {
        *out = attempt(site, registers, value).is_some().into();
    }
}

unsafe fn list_contains(list: Slot, wanted: *const Slot, element: &Shape, fuel: &mut i64) -> Result<bool, Fault> {
    // SAFETY: the list's elements and the wanted value have that shape.
    unsafe {
        for index in 0..list::length(list) {
            spend(fuel, 1)?;
            if value::equal(list::elements(list).add(index * element.size), wanted, element, fuel)? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

enum Converted {
    Number(Slot),
    /// The result is part of the value.
    Inside(*const Slot),
}

/// The entries of the table of conversions that can fail.
unsafe fn attempt(site: &CallSite, registers: *mut Registers, value: *const Slot) -> Option<Converted> {
    let [from, to, _] = site.shapes;
    // SAFETY: the value is of the first shape, and each kind is read by its own layout.
    unsafe {
        let number = match (&from.kind, &to.kind) {
            (ShapeKind::Text, kind) => {
                let text = Text::at(value).as_str();
                (*registers).fuel -= text.len() as i64;
                match kind {
                    ShapeKind::Int => text.parse::<i64>().ok()? as Slot,
                    ShapeKind::Float => text.parse::<f64>().ok()?.to_bits(),
                    ShapeKind::Enum(declared) => declared.parse(text)? as Slot,
                    _ => text.parse::<bool>().ok()?.into(),
                }
            }
            (ShapeKind::Float, _) => versa_lang::types::float_to_int(f64::from_bits(*value))? as Slot,
            (ShapeKind::Int, ShapeKind::Enum(declared)) => {
                Some(*value).filter(|&case| case < declared.cases.len() as Slot)?
            }
            (ShapeKind::Handle, _) => {
                (*(*registers).engine).entities.get(Handle(*value))?.machine(site.number as u32).map(|_| *value)?
            }
            _ => return from.content(value).filter(|(_, held)| *held == to).map(|(inner, _)| Converted::Inside(inner)),
        };
        Some(Converted::Number(number))
    }
}

#[cold]
unsafe fn failed_conversion(site: &CallSite, value: *const Slot) -> Fault {
    let [from, to, _] = site.shapes;
    if matches!(from.kind, ShapeKind::Weak) {
        return Fault::new(FaultKind::DeadHandle, format_args!("the object of this `{}` is gone", from.name));
    }
    // SAFETY: the value is of the first shape.
    let (shown, held) = unsafe { (from.excerpt(value), from.content(value).filter(|(_, held)| *held != from)) };
    let holding = held.map(|(_, held)| format!(", which holds `{}`,", held.name)).unwrap_or_default();
    Fault::new(
        FaultKind::Conversion,
        format_args!("the `{}` {shown}{holding} can't be converted to `{}`", from.name, to.name),
    )
}
