//! Values as `print` and string holes show them.

use std::fmt::Write;

use versa_lang::with_stack;

use super::{Shape, ShapeKind, Slot, Text, foreign, heap, list, map, spend};
use crate::Fault;

pub(crate) struct Printer<'a> {
    pub out: &'a mut String,
    pub fuel: &'a mut i64,
    /// How many decimals each float gets; without it, the fewest that read back.
    pub decimals: Option<usize>,
}

impl Printer<'_> {
    /// Shows a value that stands alone, where a string has no quotes.
    ///
    /// # Safety
    /// `value` must point to a valid value of `shape`.
    pub unsafe fn show(&mut self, value: *const Slot, shape: &Shape) -> Result<(), Fault> {
        // SAFETY: as the caller promises.
        unsafe {
            match shape.kind {
                ShapeKind::Text => self.text(Text::at(value).as_str()),
                ShapeKind::Optional(_) | ShapeKind::Boxed(_) | ShapeKind::Any(_) => match shape.content(value) {
                    Some((value, shape)) => self.show(value, &shape),
                    None => self.text("none"),
                },
                _ => self.quoted(value, shape),
            }
        }
    }

    #[inline]
    pub fn text(&mut self, text: &str) -> Result<(), Fault> {
        spend(self.fuel, 1 + text.len() / 16)?;
        // The buffer may be twice its length, and is then copied into a string.
        if self.out.len() + text.len() > heap::room() / 3 {
            return Err(Fault::out_of_memory());
        }
        self.out.push_str(text);
        Ok(())
    }

    /// Shows a value as it stands inside a container.
    ///
    /// # Safety
    /// `value` must point to a valid value of `shape`.
    pub unsafe fn quoted(&mut self, value: *const Slot, shape: &Shape) -> Result<(), Fault> {
        // SAFETY: each kind is read by its own layout.
        unsafe {
            match &shape.kind {
                ShapeKind::Empty | ShapeKind::Hidden => self.text("none"),
                ShapeKind::Object(_) | ShapeKind::Weak => match foreign::living(foreign::at(*value)) {
                    Some(object) => self.text(&format!("{object:?}")),
                    None => self.text("none"),
                },
                ShapeKind::Bool => self.text(if *value != 0 { "true" } else { "false" }),
                ShapeKind::Int => self.text(itoa::Buffer::new().format(*value as i64)),
                ShapeKind::Float => self.float(*value),
                ShapeKind::Text => self.escaped(Text::at(value).as_str()),
                ShapeKind::Handle => self.text(&format!("{}#{}", shape.name, crate::world::Handle(*value))),
                ShapeKind::Enum(declared) => {
                    let case = declared.cases.get(*value as usize).map_or("?", |case| case);
                    [&shape.name, ".", case].into_iter().try_for_each(|part| self.text(part))
                }
                ShapeKind::Optional(_) | ShapeKind::Boxed(_) | ShapeKind::Any(_) => match shape.content(value) {
                    Some((value, shape)) => self.quoted(value, &shape),
                    None => self.text("none"),
                },
                ShapeKind::Floats => {
                    self.text(&shape.name)?;
                    self.sequence("(", 0..shape.size, ")", |printer, at| printer.float(*value.add(at)))
                }
                ShapeKind::Record { named, fields } => {
                    self.text(if *named { &shape.name } else { "" })?;
                    self.sequence(
                        "(",
                        fields.iter().filter(|field| !field.0.is_empty()),
                        ")",
                        |printer, (name, at, field)| {
                            printer.text(name)?;
                            printer.text(": ")?;
                            printer.quoted(value.add(*at), field)
                        },
                    )
                }
                ShapeKind::List(element) => self.sequence("[", 0..list::length(*value), "]", |printer, index| {
                    printer.quoted(list::elements(*value).add(index * element.size), element)
                }),
                ShapeKind::Map(key_shape, value_shape) => match map::at(*value).filter(|map| map.len() > 0) {
                    None => self.text("{:}"),
                    Some(map) => self.sequence("{", map.keys(), "}", |printer, key| {
                        printer.quoted(key, key_shape)?;
                        printer.text(": ")?;
                        printer.quoted(key.add(1), value_shape)
                    }),
                },
            }
        }
    }

    fn float(&mut self, bits: Slot) -> Result<(), Fault> {
        let value = f64::from_bits(bits);
        _ = match self.decimals {
            Some(decimals) => write!(self.out, "{value:.decimals$}"),
            None => write!(self.out, "{value:?}"),
        };
        spend(self.fuel, 16)
    }

    fn escaped(&mut self, text: &str) -> Result<(), Fault> {
        self.text("\"")?;
        for run in text.split_inclusive(|c: char| c == '"' || c == '\\' || c.is_control()) {
            match run.chars().next_back().filter(|&c| c == '"' || c == '\\' || c.is_control()) {
                Some(special) => {
                    self.text(&run[..run.len() - special.len_utf8()])?;
                    self.text(&special.escape_default().to_string())?;
                }
                None => self.text(run)?,
            }
        }
        self.text("\"")
    }

    fn sequence<T>(
        &mut self,
        open: &str,
        items: impl IntoIterator<Item = T>,
        close: &str,
        mut show: impl FnMut(&mut Self, T) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.text(open)?;
        with_stack(|| {
            items.into_iter().enumerate().try_for_each(|(index, item)| {
                self.text(if index > 0 { ", " } else { "" })?;
                show(self, item)
            })
        })?;
        self.text(close)
    }
}

impl Shape {
    /// A value for an error's message, cut short if it is long.
    ///
    /// # Safety
    /// `value` must point to a valid value of this shape.
    pub(crate) unsafe fn excerpt(&self, value: *const Slot) -> String {
        const LONGEST: usize = 400;
        let mut out = String::new();
        // SAFETY: as the caller promises.
        let shown = unsafe { Printer { out: &mut out, fuel: &mut 4000, decimals: None }.quoted(value, self) };
        if shown.is_err() || out.len() > LONGEST {
            out.truncate(out.floor_char_boundary(LONGEST));
            out.push('…');
        }
        out
    }
}
