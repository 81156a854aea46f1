//! Colours, as scripts and level files spell them.

use csscolorparser::NAMED_COLORS;

use crate::diagnostic::nearest;

/// A name from CSS, `#rgb`, `#rrggbb` or `#rrggbbaa`, as red, green, blue and opacity from 0 to 1.
pub fn parse(text: &str) -> Result<[f64; 4], String> {
    let digits = text.strip_prefix('#').filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
    let bits = match digits.and_then(|digits| Some((digits.len(), u32::from_str_radix(digits, 16).ok()?))) {
        Some((3, bits)) => Some(((bits >> 8 << 16 | (bits >> 4 & 15) << 8 | bits & 15) * 0x11) << 8 | 0xFF),
        Some((6, bits)) => Some(bits << 8 | 0xFF),
        Some((8, bits)) => Some(bits),
        _ => NAMED_COLORS.get(text.into()).map(|&[red, green, blue]| u32::from_be_bytes([red, green, blue, 0xFF])),
    };
    bits.map(|bits| bits.to_be_bytes().map(|part| f64::from(part) / 255.0)).ok_or_else(|| {
        match nearest(text, NAMED_COLORS.keys().map(|name| name.as_str())) {
            Some(name) => format!("{text:?} is not a colour; did you mean {name:?}?"),
            None => format!("{text:?} is not a colour; write \"#rrggbb\", or a name from CSS, such as \"teal\""),
        }
    })
}
