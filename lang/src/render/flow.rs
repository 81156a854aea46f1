//! Drawing a flow graph.

use super::svg::{BOLD, CENTRED, FROM_RIGHT, ITALIC, Svg, escaped};
use super::theme::{self, BORDER, CHIP, DIM_TEXT, EXECUTION, GROUND, MISSING, NODE, NOTE, TEXT};
use crate::layout::{
    CHIP_PADDING, FlowView, HEADER_HEIGHT, LINE_HEIGHT, LinkView, NodeView, PIN_INSET, Pin, PinContent, PinView, Point,
    Rect, Shape, point, text_width,
};

const RADIUS: f64 = 7.0;
const LOOSE: &str = r#"opacity="0.55""#;

pub fn draw(svg: &mut Svg, view: &FlowView) {
    view.links.iter().for_each(|link| draw_link(svg, view, link));
    for node in &view.nodes {
        svg.group(if node.loose { LOOSE } else { r#"class="node""# }, |svg| draw_node(svg, node));
    }
}

fn draw_link(svg: &mut Svg, view: &FlowView, link: &LinkView) {
    let Some(route) = &link.route else { return };
    let source = &view.nodes[link.from.node];
    let from = &source.outputs[link.from.pin];
    let faint = if source.loose { LOOSE } else { "" };
    if let Pin::Execution(_) = from.pin {
        svg.route(route, format_args!(r#"stroke="{EXECUTION}" stroke-width="2.5" {faint}"#));
        if let Some(turn) = link.turn {
            let at = route.end() - point(17.0, 0.0);
            svg.circle(at, 8.0, format_args!(r#"fill="{CHIP}" stroke="{EXECUTION}""#));
            svg.text(at, &turn.to_string(), TEXT, CENTRED);
        }
        return;
    }
    let to = &view.nodes[link.to.node].inputs[link.to.pin];
    let (first, last) = (theme::of_type(from.ty.as_ref()), theme::of_type(to.ty.as_ref()));
    let paint = if first == last { first.into() } else { svg.gradient((route.start(), first), (route.end(), last)) };
    svg.route(route, format_args!(r#"stroke="{paint}" stroke-width="2" {faint}"#));
}

fn draw_node(svg: &mut Svg, node: &NodeView) {
    let rect = node.rect;
    let radius = if node.shape == Shape::Pill { 12.0 } else { RADIUS };
    svg.rect(rect.at(rect.corner() + point(0.0, 3.0)).grown(1.0), radius + 1.0, r#"fill="black" opacity="0.3""#);
    svg.rect(rect, radius, format_args!(r#"fill="{NODE}" stroke="{BORDER}""#));
    match node.shape {
        Shape::Card => {
            let fill = format!(r#"fill="{}""#, theme::header(node.category));
            let header = Rect { height: HEADER_HEIGHT, ..rect };
            svg.rect(header.grown(0.5), RADIUS, &fill);
            if rect.height > HEADER_HEIGHT {
                svg.rect(Rect { y: header.centre().y, height: HEADER_HEIGHT / 2.0, ..header }.grown(0.5), 0.0, &fill);
            }
            svg.text(point(rect.x + PIN_INSET, header.centre().y), &node.title, TEXT, BOLD);
        }
        Shape::Pill => svg.text(point(rect.x + PIN_INSET, node.output_point(0).y), &node.title, TEXT, ""),
        Shape::Operator => {
            let label = &node.outputs[0].label;
            let beside = if label.is_empty() { 0.0 } else { text_width(label) + 10.0 };
            let style = if node.title.len() == 1 { r#" font-size="16" dy="1" font-weight="bold""# } else { BOLD };
            let at = node.output_point(0) - point(PIN_INSET + beside, 0.0);
            svg.text(at, &node.title, TEXT, &format!("{FROM_RIGHT}{style}"));
        }
    }
    for (index, pin) in node.inputs.iter().enumerate() {
        draw_input(svg, pin, node.input_point(index));
    }
    for (index, pin) in node.outputs.iter().enumerate() {
        let at = node.output_point(index);
        let is_plain = matches!(pin.pin, Pin::Execution(_)) && index > 0;
        svg.text(at - point(PIN_INSET, 0.0), &pin.label, if is_plain { DIM_TEXT } else { TEXT }, FROM_RIGHT);
        draw_pin(svg, pin, at, theme::of_type(pin.ty.as_ref()));
    }
    for (above, line) in node.notes.iter().rev().enumerate() {
        let y = rect.bottom() - 5.0 - (above as f64 + 0.5) * LINE_HEIGHT;
        svg.text(point(rect.x + PIN_INSET, y), line, NOTE, ITALIC);
    }
}

fn draw_input(svg: &mut Svg, pin: &PinView, at: Point) {
    let colour = if pin.content == PinContent::Unlinked { MISSING } else { theme::of_type(pin.ty.as_ref()) };
    let start = at + point(PIN_INSET, 0.0);
    svg.text(start, &pin.label, DIM_TEXT, "");
    if let PinContent::Constant(text) | PinContent::Local(text, _) = &pin.content {
        let x = start.x + if pin.label.is_empty() { 0.0 } else { text_width(&pin.label) + CHIP_PADDING };
        let chip = Rect { x, y: at.y - 9.0, width: text_width(text) + 2.0 * CHIP_PADDING, height: 18.0 };
        let (radius, outline, ink) = match &pin.content {
            PinContent::Local(_, ty) => (9.0, theme::of_type(ty.as_ref()), TEXT),
            _ => (4.0, "none", colour),
        };
        svg.rect(chip, radius, format_args!(r#"fill="{CHIP}" stroke="{outline}""#));
        svg.text(chip.centre(), text, ink, CENTRED);
    }
    draw_pin(svg, pin, at, colour);
}

/// A pin is hollow unless it has a link.
fn draw_pin(svg: &mut Svg, pin: &PinView, at: Point, colour: &str) {
    let is_linked = matches!(pin.content, PinContent::Linked | PinContent::Local(..));
    let paint =
        |colour| format!(r#"fill="{}" stroke="{colour}" stroke-width="1.5""#, if is_linked { colour } else { GROUND });
    match (pin.pin, &pin.ty) {
        (Pin::Execution(_), _) => {
            svg.triangle(
                [point(-4.0, -5.5), point(5.5, 0.0), point(-4.0, 5.5)].map(|step| at + step),
                paint(EXECUTION),
            );
        }
        (Pin::Data(_), None) => svg.circle(at, 4.0, paint(colour)),
        (Pin::Data(_), Some(ty)) => svg.group(r#"class="pin""#, |svg| {
            svg.line(format_args!("<title>{}</title>", escaped(&ty.name)));
            svg.circle(at, 4.0, paint(colour));
        }),
    }
}
