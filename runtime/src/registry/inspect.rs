//! Questions about a value of any type: what it is, and where it stands in an order.

use std::cmp::Ordering;

use super::{Context, Item};
use crate::Handle;
use crate::value::{ShapeKind, Text, foreign};

/// What a value is sorted by. NaN comes after every number.
#[derive(Clone, Copy, Debug)]
pub enum SortKey<'a> {
    /// An `int`, a `bool`, an enum's case or a handle.
    Whole(i64),
    /// A `float`.
    Float(f64),
    /// A `string`.
    Text(&'a str),
}

impl SortKey<'_> {
    /// The order of `<`, among keys of one kind.
    #[inline]
    pub fn order(self, other: Self) -> Ordering {
        match (self, other) {
            (SortKey::Whole(a), SortKey::Whole(b)) => a.cmp(&b),
            (SortKey::Float(a), SortKey::Float(b)) => a.partial_cmp(&b).unwrap_or_else(|| a.is_nan().cmp(&b.is_nan())),
            (SortKey::Text(a), SortKey::Text(b)) => a.cmp(b),
            _ => Ordering::Equal,
        }
    }
}

impl<'a, G> Item<'a, G> {
    /// The key of the field at a dotted path, such as `body.position.x`; with an empty path, of the value itself.
    /// There is none if there is no such field, or its type has no order.
    pub fn sort_key(self, path: &str) -> Option<SortKey<'a>> {
        let (name, rest) = path.split_once('.').unwrap_or((path, ""));
        // SAFETY: an item is a valid value of its shape, and each kind is read by its own layout.
        unsafe {
            Some(match (&self.shape.kind, path.is_empty()) {
                (ShapeKind::Int | ShapeKind::Bool | ShapeKind::Enum(_) | ShapeKind::Handle, true) => {
                    SortKey::Whole(*self.slots as i64)
                }
                (ShapeKind::Float, true) => SortKey::Float(f64::from_bits(*self.slots)),
                (ShapeKind::Text, true) => SortKey::Text(Text::at(self.slots).as_str()),
                (ShapeKind::Floats, false) if self.shape.size <= 4 => {
                    let component = ["x", "y", "z", "w"][..self.shape.size].iter().position(|it| *it == path)?;
                    SortKey::Float(f64::from_bits(*self.slots.add(component)))
                }
                (ShapeKind::Record { fields, .. }, false) => {
                    let (_, offset, shape) = fields.iter().find(|field| field.0 == name)?;
                    Item::<G>::new(self.slots.add(*offset), shape.get()).sort_key(rest)?
                }
                _ => return None,
            })
        }
    }

    /// What an optional or an `any` holds. Any other value is itself.
    fn content(self) -> Option<Self> {
        // SAFETY: an item is a valid value of its shape.
        unsafe { self.shape.content(self.slots) }.map(|(slots, shape)| Item::new(slots, shape.get()))
    }

    /// Its type as scripts write it; for an optional or an `any`, the type of what it holds, or `none`.
    pub fn type_name(self) -> &'a str {
        self.content().map_or("none", |content| &content.shape.name)
    }
}

impl Context<'_> {
    /// Whether `if let` would find nothing: the value is `none`, or a handle or weak reference that is dead.
    pub fn is_none<G>(&mut self, item: Item<'_, G>) -> bool {
        let Some(Item { slots, shape, .. }) = item.content() else { return true };
        match shape.kind {
            // SAFETY: the slot is of this kind.
            ShapeKind::Weak => foreign::living(unsafe { foreign::at(*slots) }).is_none(),
            ShapeKind::Handle => {
                // SAFETY: as above.
                let (handle, registry) = (Handle(unsafe { *slots }), &self.engine().program().registry);
                match registry.find_type(&shape.name).and_then(|(_, runtime)| runtime.component) {
                    Some(component) => !self.engine().has_component(handle, &component).unwrap_or(false),
                    None => !self.is_alive(handle),
                }
            }
            _ => false,
        }
    }
}
