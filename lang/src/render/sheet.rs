//! Putting panels on one sheet, with a key to the colours of the pins.

use std::collections::BTreeMap;

use super::svg::{ITALIC, Svg, escaped, number, pair};
use super::theme::{self, DIM_TEXT, FONTS, GRID, GROUND, NOTE, SHEET};
use super::{Panel, View, chart, flow};
use crate::layout::{FONT_SIZE, LINE_HEIGHT, Point, Rect, TypeFamily, largest, point, text_width};

const PADDING: f64 = 20.0;
const GAP: f64 = 14.0;
const KEY_HEIGHT: f64 = 26.0;
/// Panels stand side by side up to this width, or that of the widest.
const SHEET_WIDTH: f64 = 1400.0;
/// A wider panel has a row to itself, or finding each place would take as long as that one is wide.
const WIDEST_ROW: f64 = 20_000.0;

pub fn draw(panels: &[Panel]) -> String {
    let is_alone = panels.len() == 1;
    let margin = if is_alone { 0.0 } else { GAP };
    let mut frames = pack(panels.iter().map(|panel| size(panel, is_alone)).collect(), margin);
    fill_gaps(&mut frames);
    let key = key(panels);
    let key_width = key.iter().map(|(_, name)| entry_width(name)).sum::<f64>() + PADDING;
    let width = (largest(frames.iter().map(|frame| frame.right())) + margin).max(key_width).ceil();
    let bottom = largest(frames.iter().map(|frame| frame.bottom())) + margin;
    let sheet = Rect::sized(width, (bottom + if key.is_empty() { 0.0 } else { KEY_HEIGHT }).max(PADDING).ceil());

    let mut svg = Svg::default();
    let (width, height) = (number(sheet.width), number(sheet.height));
    svg.line(format_args!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="{FONTS}" font-size="{FONT_SIZE}" xml:space="preserve">"#
    ));
    if let [only] = panels {
        svg.line(format_args!("<title>{}</title>", escaped(&only.name)));
    }
    svg.line(r#"<pattern id="grid" width="20" height="20" patternUnits="userSpaceOnUse">"#);
    svg.circle(point(10.0, 10.0), 1.0, format_args!(r#"fill="{GRID}""#));
    svg.line("</pattern>");
    svg.rect(sheet, 10.0, format_args!(r#"fill="{}""#, if is_alone { GROUND } else { SHEET }));
    for (panel, frame) in panels.iter().zip(frames) {
        draw_panel(&mut svg, panel, frame, is_alone);
    }
    let mut at = point(PADDING + 4.0, bottom + KEY_HEIGHT / 2.0 - 6.0);
    for (family, name) in key {
        svg.circle(at, 4.0, format_args!(r#"fill="{}""#, theme::family(family)));
        svg.text(at + point(10.0, 0.0), name, DIM_TEXT, "");
        at.x += entry_width(name);
    }
    svg.line("</svg>");
    svg.finish()
}

fn bounds(panel: &Panel) -> Rect {
    match &panel.view {
        View::Chart(view) => view.bounds,
        View::Flow(view) => view.bounds,
    }
}

/// The lines above a panel's drawing. A chart, or a picture by itself, needs no name there.
fn heading(panel: &Panel, is_alone: bool) -> impl Iterator<Item = (&str, &'static str, &'static str)> {
    let has_name = !is_alone && matches!(panel.view, View::Flow(_));
    let name = has_name.then_some((panel.name.as_str(), DIM_TEXT, ""));
    name.into_iter().chain(panel.notes.iter().map(|line| (line.as_str(), NOTE, ITALIC)))
}

fn heading_height(panel: &Panel, is_alone: bool) -> f64 {
    heading(panel, is_alone).count() as f64 * LINE_HEIGHT
}

fn size(panel: &Panel, is_alone: bool) -> Rect {
    let width = largest(heading(panel, is_alone).map(|(line, ..)| text_width(line))).max(bounds(panel).width);
    Rect::sized(width, bounds(panel).height + heading_height(panel, is_alone)).grown(PADDING)
}

/// Gives each panel in turn the highest free place, and of those the leftmost.
fn pack(mut frames: Vec<Rect>, margin: f64) -> Vec<Rect> {
    const COLUMN: f64 = 10.0;
    let columns = |width: f64| ((width + GAP) / COLUMN).ceil() as usize;
    let widest = largest(frames.iter().map(|frame| frame.width));
    let mut floors = vec![0.0; columns(widest.clamp(SHEET_WIDTH, WIDEST_ROW))];
    for frame in &mut frames {
        let span = columns(frame.width).min(floors.len());
        let steps = (0..=floors.len() - span).filter(|&at| at == 0 || floors[at] != floors[at - 1]);
        let places = steps.map(|at| (at, largest(floors[at..at + span].iter().copied())));
        let (at, top) = places.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        floors[at..at + span].fill(top + frame.height.ceil() + GAP);
        *frame = frame.at(point(at as f64 * COLUMN + margin, top + margin));
    }
    frames
}

/// Grows each frame to the right and then down, up to its neighbours, so that their edges line up.
fn fill_gaps(frames: &mut [Rect]) {
    // Each frame is compared with every other, which is not worth it on a sheet too large to see at once.
    const MOST_FRAMES: usize = 500;
    let Some(all) = frames.iter().copied().reduce(Rect::union).filter(|_| frames.len() <= MOST_FRAMES) else { return };
    for is_downward in [false, true] {
        for index in 0..frames.len() {
            let frame = frames[index];
            let others = frames.iter().filter(|&&other| other != frame);
            let grown = match is_downward {
                true => Rect { height: all.bottom() - frame.y, ..frame },
                false => Rect { width: all.right() - frame.x, ..frame },
            };
            let blockers = others.filter(|other| other.overlaps(grown.grown(GAP - 1.0)));
            frames[index] = blockers.fold(grown, |grown, other| match is_downward {
                true => Rect { height: grown.height.min(other.y - GAP - frame.y).max(frame.height), ..grown },
                false => Rect { width: grown.width.min(other.x - GAP - frame.x).max(frame.width), ..grown },
            });
        }
    }
}

fn draw_panel(svg: &mut Svg, panel: &Panel, frame: Rect, is_alone: bool) {
    svg.rect(frame, 8.0, format_args!(r#"fill="{GROUND}""#));
    if let View::Flow(_) = panel.view {
        svg.rect(frame, 8.0, r#"fill="url(#grid)""#);
    }
    for (line, (text, colour, style)) in heading(panel, is_alone).enumerate() {
        svg.text(frame.corner() + point(PADDING, PADDING - 2.0 + line as f64 * LINE_HEIGHT), text, colour, style);
    }
    let corner: Point = frame.corner() + point(PADDING, PADDING + heading_height(panel, is_alone));
    svg.group(format_args!(r#"transform="translate({})""#, pair(corner - bounds(panel).corner())), |svg| match &panel
        .view
    {
        View::Chart(view) => chart::draw(svg, view),
        View::Flow(view) => flow::draw(svg, view),
    });
}

/// The colours in use, each with its type's name if only one type has it.
fn key(panels: &[Panel]) -> Vec<(TypeFamily, &str)> {
    let flows = panels.iter().filter_map(|panel| match &panel.view {
        View::Flow(view) => Some(view),
        View::Chart(_) => None,
    });
    let pins = flows.flat_map(|view| &view.nodes).flat_map(|node| node.inputs.iter().chain(&node.outputs));
    let mut names = BTreeMap::new();
    for ty in pins.filter_map(|pin| pin.ty.as_ref()) {
        let name = names.entry(ty.family).or_insert(ty.name.as_str());
        if *name != ty.name {
            *name = family_name(ty.family);
        }
    }
    names.into_iter().collect()
}

fn family_name(family: TypeFamily) -> &'static str {
    match family {
        TypeFamily::Bool => "bool",
        TypeFamily::Int => "int",
        TypeFamily::Float => "float",
        TypeFamily::String => "string",
        TypeFamily::Geometry => "geometry",
        TypeFamily::Collection => "list or map",
        TypeFamily::Struct => "struct",
        TypeFamily::Enum => "enum",
        TypeFamily::Handle => "handle",
        TypeFamily::Any => "any",
    }
}

fn entry_width(name: &str) -> f64 {
    text_width(name) + 30.0
}
