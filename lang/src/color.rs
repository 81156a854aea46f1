//! Colours, as scripts and level files spell them.

use crate::diagnostic::nearest;

/// These mean what they do in CSS.
const NAMED: [(&str, u32); 15] = [
    ("black", 0x000000),
    ("blue", 0x0000FF),
    ("brown", 0xA52A2A),
    ("cyan", 0x00FFFF),
    ("gold", 0xFFD700),
    ("gray", 0x808080),
    ("green", 0x008000),
    ("grey", 0x808080),
    ("magenta", 0xFF00FF),
    ("orange", 0xFFA500),
    ("pink", 0xFFC0CB),
    ("purple", 0x800080),
    ("red", 0xFF0000),
    ("white", 0xFFFFFF),
    ("yellow", 0xFFFF00),
];

/// A name, `#rgb`, `#rrggbb` or `#rrggbbaa`, as red, green, blue and opacity from 0 to 1.
pub fn parse(text: &str) -> Result<[f64; 4], String> {
    let digits = text.strip_prefix('#').filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
    let bits = match digits.and_then(|digits| Some((digits.len(), u32::from_str_radix(digits, 16).ok()?))) {
        Some((3, bits)) => Some(((bits >> 8 << 16 | (bits >> 4 & 15) << 8 | bits & 15) * 0x11) << 8 | 0xFF),
        Some((6, bits)) => Some(bits << 8 | 0xFF),
        Some((8, bits)) => Some(bits),
        _ => NAMED.iter().find(|(name, _)| *name == text).map(|(_, bits)| bits << 8 | 0xFF),
    };
    bits.map(|bits| bits.to_be_bytes().map(|part| f64::from(part) / 255.0)).ok_or_else(|| {
        let names = NAMED.map(|(name, _)| name);
        match nearest(text, names) {
            Some(name) => format!("{text:?} is not a colour; did you mean {name:?}?"),
            None => format!("{text:?} is not a colour; write \"#rrggbb\", or one of {}", names.join(", ")),
        }
    })
}
