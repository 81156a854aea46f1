//! Drawing a state chart.

use super::svg::{BOLD, CENTRED, ITALIC, Svg};
use super::theme::{ARROW, CHIP, DIM_TEXT, FINAL_BORDER, LABEL, MEMBER, NOTE, STATE_BORDER, STATES, TEXT};
use crate::layout::{
    ArrowView, BoxKind, CHARACTER_WIDTH, ChartView, LABEL_PADDING, LINE_HEIGHT, NAME_HEIGHT, Rect, STATE_PADDING,
    StateView, point, text_width,
};

const RADIUS: f64 = 10.0;
const DASHED: &str = r#" stroke-dasharray="6 4""#;

pub fn draw(svg: &mut Svg, view: &ChartView) {
    let mut depths = Vec::new();
    for state in &view.states {
        depths.push(state.parent.map_or(0, |parent| depths[parent] + 1));
        let is_region = state.parent.is_some_and(|parent| view.states[parent].kind == BoxKind::Parallel);
        svg.group(r#"class="state""#, |svg| draw_state(svg, state, depths[depths.len() - 1], is_region));
    }
    view.arrows.iter().for_each(|arrow| draw_arrow(svg, arrow));
    view.arrows.iter().filter(|arrow| !arrow.label.is_empty()).for_each(|arrow| draw_label(svg, arrow));
}

fn draw_state(svg: &mut Svg, state: &StateView, depth: usize, is_region: bool) {
    let rect = state.rect;
    if state.kind == BoxKind::Start {
        return svg.circle(rect.centre(), rect.height / 2.0, format_args!(r#"fill="{ARROW}""#));
    }
    if state.kind == BoxKind::Any {
        svg.rect(rect, rect.height / 2.0, format_args!(r#"fill="{CHIP}" stroke="{ARROW}""#));
        return svg.text(rect.centre(), &state.name, TEXT, &format!("{CENTRED}{ITALIC}"));
    }

    // Past the last fill, the last two take turns.
    let fill = STATES[if depth == 0 { 0 } else { 2 - depth % 2 }];
    let border = if state.kind == BoxKind::Final { FINAL_BORDER } else { STATE_BORDER };
    let dashes = if is_region { DASHED } else { "" };
    svg.rect(rect, RADIUS, format_args!(r#"fill="{fill}" stroke="{border}" stroke-width="1.25"{dashes}"#));
    if state.kind == BoxKind::Final {
        svg.rect(rect.grown(-3.0), RADIUS - 3.0, format_args!(r#"fill="none" stroke="{border}""#));
    }

    let left = rect.x + STATE_PADDING;
    let pair = |svg: &mut Svg, y: f64, (head, colour, style): (&str, &str, &str), rest: &str| {
        svg.text(point(left, y), head, colour, style);
        svg.text(point(left + text_width(head) + CHARACTER_WIDTH, y), rest, DIM_TEXT, "");
    };
    if rect.height == NAME_HEIGHT && state.kind.word().is_empty() {
        return svg.text(rect.centre(), &state.name, TEXT, &format!("{CENTRED}{BOLD}"));
    }
    pair(svg, rect.y + NAME_HEIGHT / 2.0, (&state.name, TEXT, BOLD), state.kind.word());
    if !state.notes.is_empty() || !state.members.is_empty() {
        let rule =
            Rect { x: left, y: rect.y + NAME_HEIGHT - 1.0, width: rect.width - 2.0 * STATE_PADDING, height: 1.0 };
        svg.rect(rule, 0.0, format_args!(r#"fill="{STATE_BORDER}" opacity="0.5""#));
    }
    let line_y = |line: usize| rect.y + NAME_HEIGHT + 4.0 + (line as f64 + 0.5) * LINE_HEIGHT;
    for (line, note) in state.notes.iter().enumerate() {
        svg.text(point(left, line_y(line)), note, NOTE, ITALIC);
    }
    for (line, member) in state.members.iter().enumerate() {
        pair(svg, line_y(state.notes.len() + line), (&member.head, MEMBER, ""), &member.detail);
    }
}

fn draw_arrow(svg: &mut Svg, arrow: &ArrowView) {
    let dashes = if arrow.is_request { DASHED } else { "" };
    svg.route(&arrow.route, format_args!(r#"stroke="{ARROW}" stroke-width="1.5"{dashes}"#));
    let (tip, along) = (arrow.route.end(), arrow.route.heading());
    let (base, side) = (tip - along * 8.0, point(-along.y, along.x) * 4.5);
    svg.triangle([tip, base + side, base - side], format_args!(r#"fill="{ARROW}""#));
}

fn draw_label(svg: &mut Svg, arrow: &ArrowView) {
    let rect = arrow.label_rect;
    svg.rect(rect, 5.0, format_args!(r#"fill="{CHIP}""#));
    for (line, text) in arrow.label.iter().enumerate() {
        let at = point(rect.centre().x, rect.y + LABEL_PADDING / 2.0 + (line as f64 + 0.5) * LINE_HEIGHT);
        svg.text(at, text, if text.starts_with("//") { NOTE } else { LABEL }, CENTRED);
    }
}
