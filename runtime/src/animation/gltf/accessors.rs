//! The numbers behind an accessor: strided, normalised from integers, or sparse.
//!
//! The gltf crate's own readers panic on some damaged files, so each range is checked here.

use gltf::accessor::DataType;
use gltf::json::validation::Checked::Valid;

use super::{Bytes, Document, Outcome, at};

/// The most numbers in the clips of one file. A few bytes of a file can stand for any number of them.
const MOST_NUMBERS: usize = 1 << 26;

pub(super) struct Data<'a> {
    document: &'a Document,
    buffers: Vec<Bytes<'a>>,
    numbers: usize,
    /// Those that the file doesn't have, and that make sampling faster.
    added: usize,
}

impl<'a> Data<'a> {
    pub fn new(document: &'a Document, buffers: Vec<Bytes<'a>>) -> Data<'a> {
        Data { document, buffers, numbers: 0, added: 0 }
    }

    /// Counts numbers against the limit, before they take any memory.
    pub fn count(&mut self, numbers: usize) -> Outcome<()> {
        self.numbers = self.numbers.saturating_add(numbers);
        if self.numbers > MOST_NUMBERS {
            Err(format!("the clips hold more than {MOST_NUMBERS} numbers"))
        } else {
            Ok(())
        }
    }

    pub fn can_spare(&mut self, numbers: usize) -> bool {
        let has_room = self.added + numbers <= MOST_NUMBERS / 4;
        self.added += if has_room { numbers } else { 0 };
        has_room
    }

    /// The elements of an accessor, one after another, each of which must be `width` numbers.
    pub fn floats(&mut self, index: usize, width: usize) -> Outcome<Vec<f32>> {
        let accessor = at(&self.document.accessors, index, "accessor")?;
        let faulty = |problem: &str| format!("accessor {index} {problem}");
        let (Valid(component), Valid(shape)) = (accessor.component_type, accessor.type_) else {
            return Err(faulty("has an unknown type"));
        };
        let (kind, count) = (component.0, accessor.count.0 as usize);
        if shape.multiplicity() != width || count == 0 {
            return Err(faulty(&format!("must have one or more elements of {width} numbers")));
        }
        if kind != DataType::F32 && (!accessor.normalized || kind == DataType::U32) {
            return Err(faulty("must hold floats or normalised integers"));
        }
        self.count(count.saturating_mul(width))?;
        let mut numbers = vec![0.0; count * width];
        let decode = |to: &mut [f32], from: &[u8]| {
            to.iter_mut().zip(from.chunks_exact(kind.size())).for_each(|(to, bytes)| *to = number(kind, bytes));
        };
        if let Some(view) = accessor.buffer_view {
            let elements =
                self.elements(view.value(), accessor.byte_offset.map_or(0, |it| it.0), count, width * kind.size())?;
            numbers.chunks_exact_mut(width).zip(elements).for_each(|(to, from)| decode(to, from));
        }
        if let Some(gltf::json::accessor::sparse::Sparse { count, indices, values, .. }) = &accessor.sparse {
            let Valid(index_kind) = indices.component_type else { return Err(faulty("has an unknown type of index")) };
            let (count, size) = (count.0 as usize, index_kind.0.size());
            self.count(count)?;
            let places = self.elements(indices.buffer_view.value(), indices.byte_offset.0, count, size)?;
            let values = self.elements(values.buffer_view.value(), values.byte_offset.0, count, width * kind.size())?;
            for (place, from) in places.zip(values) {
                let place = place.iter().rev().fold(0, |place, &byte| place << 8 | usize::from(byte));
                let to = numbers.get_mut(place * width..(place + 1) * width);
                decode(to.ok_or_else(|| faulty("has a sparse index past its end"))?, from);
            }
        }
        if numbers.iter().all(|number| number.is_finite()) { Ok(numbers) } else { Err(faulty("holds NaN or infinity")) }
    }

    /// The bytes of `count` elements of a buffer view.
    fn elements(&self, index: usize, offset: u64, count: usize, size: usize) -> Outcome<impl Iterator<Item = &[u8]>> {
        let view = at(&self.document.buffer_views, index, "buffer view")?;
        let (buffer, stride) =
            (at(&self.buffers, view.buffer.value(), "buffer")?, view.byte_stride.map_or(0, |it| it.0));
        let stride = if stride == 0 { size } else { stride };
        let inside = || {
            let bytes =
                buffer.get(view.byte_offset.map_or(0, |it| it.0) as usize..)?.get(..view.byte_length.0 as usize)?;
            bytes.get(offset as usize..)?.get(..count.checked_sub(1)?.checked_mul(stride)?.checked_add(size)?)
        };
        let bytes =
            inside().filter(|_| stride >= size).ok_or_else(|| format!("buffer view {index} doesn't hold its data"))?;
        Ok(bytes.chunks(stride).map(move |element| &element[..size]))
    }
}

fn number(kind: DataType, bytes: &[u8]) -> f32 {
    match (kind, bytes) {
        (DataType::I8, &[a]) => (f32::from(a as i8) / 127.0).max(-1.0),
        (DataType::I16, &[a, b]) => (f32::from(i16::from_le_bytes([a, b])) / 32767.0).max(-1.0),
        (_, &[a]) => f32::from(a) / 255.0,
        (_, &[a, b]) => f32::from(u16::from_le_bytes([a, b])) / 65535.0,
        _ => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
    }
}
