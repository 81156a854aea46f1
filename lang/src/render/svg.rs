//! Writing SVG elements. All text from a script goes through [`escaped`].

use std::fmt::{self, Display, Write};

use crate::layout::{FONT_SIZE, Point, Rect, Route};

#[derive(Default)]
pub struct Svg {
    text: String,
    gradients: u32,
}

/// A number with at most one decimal.
pub fn number(value: f64) -> impl Display {
    // Adding zero turns -0 into 0.
    (value * 10.0).round() / 10.0 + 0.0
}

pub fn pair(at: Point) -> impl Display {
    fmt::from_fn(move |f| write!(f, "{},{}", number(at.x), number(at.y)))
}

/// Text that stays text, whatever it holds. What XML can't hold at all becomes U+FFFD.
pub fn escaped(text: &str) -> impl Display + '_ {
    fmt::from_fn(move |f| {
        text.chars().try_for_each(|character| match character {
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '&' => f.write_str("&amp;"),
            '\0'..' ' | '\u{FFFE}' | '\u{FFFF}' => f.write_char(char::REPLACEMENT_CHARACTER),
            _ => f.write_char(character),
        })
    })
}

impl Svg {
    pub fn finish(self) -> String {
        self.text
    }

    pub fn line(&mut self, markup: impl Display) {
        writeln!(self.text, "{markup}").expect("writing to a string can't fail");
    }

    pub fn group(&mut self, attributes: impl Display, content: impl FnOnce(&mut Svg)) {
        self.line(format_args!("<g {attributes}>"));
        content(self);
        self.line("</g>");
    }

    pub fn rect(&mut self, rect: Rect, radius: f64, paint: impl Display) {
        let [x, y, width, height] = [rect.x, rect.y, rect.width, rect.height].map(number);
        self.line(format_args!(r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}" {paint}/>"#));
    }

    pub fn circle(&mut self, centre: Point, radius: f64, paint: impl Display) {
        self.line(format_args!(
            r#"<circle cx="{}" cy="{}" r="{radius}" {paint}/>"#,
            number(centre.x),
            number(centre.y)
        ));
    }

    pub fn triangle(&mut self, corners: [Point; 3], paint: impl Display) {
        let [a, b, c] = corners.map(pair);
        self.line(format_args!(r#"<polygon points="{a} {b} {c}" stroke-linejoin="round" {paint}/>"#));
    }

    pub fn route(&mut self, route: &Route, paint: impl Display) {
        let curves = fmt::from_fn(|f| route.0[1..].iter().try_for_each(|&at| write!(f, " {}", pair(at))));
        self.line(format_args!(r#"<path d="M{} C{curves}" fill="none" {paint}/>"#, pair(route.start())));
    }

    /// One line of text, with the middle of its left end at `at`, unless `style` anchors it otherwise.
    pub fn text(&mut self, at: Point, text: &str, colour: &str, style: &str) {
        if !text.is_empty() {
            let (x, y, text) = (number(at.x), number(at.y + FONT_SIZE * 0.35), escaped(text));
            self.line(format_args!(r#"<text x="{x}" y="{y}" fill="{colour}"{style}>{text}</text>"#));
        }
    }

    /// Defines a paint that shades from one colour at one point to another at another, and gives its reference.
    pub fn gradient(&mut self, (start, first): (Point, &str), (end, last): (Point, &str)) -> String {
        self.gradients += 1;
        let (id, [x1, y1, x2, y2]) = (self.gradients, [start.x, start.y, end.x, end.y].map(number));
        let ends = format!(r#"x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}""#);
        let stops = format!(r#"<stop offset="0.2" stop-color="{first}"/><stop offset="0.8" stop-color="{last}"/>"#);
        self.line(format_args!(
            r#"<linearGradient id="shade{id}" gradientUnits="userSpaceOnUse" {ends}>{stops}</linearGradient>"#
        ));
        format!("url(#shade{id})")
    }
}

pub const BOLD: &str = r#" font-weight="bold""#;
pub const ITALIC: &str = r#" font-style="italic""#;
pub const CENTRED: &str = r#" text-anchor="middle""#;
pub const FROM_RIGHT: &str = r#" text-anchor="end""#;
