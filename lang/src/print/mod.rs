//! From a syntax tree to text: the one printer, behind both formatting and graph-to-text.
//!
//! It adds the parentheses that the grammar needs, so whoever builds a tree needn't think of them.

mod expression;
mod item;
mod notes;
mod statement;

use pretty::{Arena, DocAllocator, DocBuilder};

use crate::script::Name;
use crate::syntax::{Block, Body, Expr, SyntaxScript};

/// The column that lines stay within, where they can be broken.
pub const WIDTH: usize = 100;
/// The spaces of one level.
pub const INDENT: isize = 4;

type Doc<'a> = DocBuilder<'a, Arena<'a>>;

pub fn print(script: &SyntaxScript) -> String {
    let mut text = String::new();
    // An arena for each declaration keeps memory small in a large file.
    for (index, item) in script.items.iter().enumerate() {
        if index > 0 && item.notes.blank_before() {
            text.push('\n');
        }
        let arena = Arena::new();
        let printer = Printer { arena: &arena };
        render(printer.line(&item.notes, printer.item(&item.kind)), WIDTH, &mut text);
        text.push('\n');
    }
    if script.closing.has_comments() {
        if !script.items.is_empty() && script.closing.blank_before() {
            text.push('\n');
        }
        let arena = Arena::new();
        render(Printer { arena: &arena }.comment_lines(script.closing.before()), WIDTH, &mut text);
        text.push('\n');
    }
    text
}

/// One body as it stands in its declaration. It starts at `column`, and each later line with `indent` spaces.
pub fn print_body(body: &Body, is_value: bool, indent: usize, column: usize) -> String {
    let (arena, mut text) = (Arena::new(), String::new());
    let printer = Printer { arena: &arena };
    let doc = if is_value { printer.value_body(body) } else { printer.block_body(body) };
    render(arena.text(" ".repeat(column)) + doc.nest(indent as isize), WIDTH, &mut text);
    text.split_off(column)
}

/// A block's statements, each on its own line, without the braces.
pub fn print_statements(block: &Block) -> String {
    let (arena, mut text) = (Arena::new(), String::new());
    let printer = Printer { arena: &arena };
    for statement in &block.statements {
        if !text.is_empty() {
            text += if statement.notes.blank_before() { "\n\n" } else { "\n" };
        }
        render(printer.line(&statement.notes, printer.statement(statement)), WIDTH, &mut text);
    }
    text
}

/// One expression, with no line breaks but those that its comments need.
pub fn print_expression(value: &Expr) -> String {
    let (arena, mut text) = (Arena::new(), String::new());
    render(Printer { arena: &arena }.value(value), usize::MAX / 2, &mut text);
    text
}

fn render(doc: Doc, width: usize, text: &mut String) {
    doc.render_fmt(width, text).expect("writing to a string can't fail");
}

#[derive(Clone, Copy)]
struct Printer<'a> {
    arena: &'a Arena<'a>,
}

impl<'a> Printer<'a> {
    fn nil(self) -> Doc<'a> {
        self.arena.nil()
    }

    fn text(self, text: &'a str) -> Doc<'a> {
        self.arena.text(text)
    }

    fn name(self, name: &'a Name) -> Doc<'a> {
        self.text(name)
    }

    fn shown(self, value: impl std::fmt::Display) -> Doc<'a> {
        self.arena.as_string(value)
    }

    /// Text that takes no room when lines are fitted.
    fn unmeasured(self, text: &'a str) -> Doc<'a> {
        let text = self.arena.alloc(pretty::Doc::BorrowedText(text));
        DocBuilder(self.arena, pretty::Doc::RenderLen(0, text).into())
    }

    /// A line break, and a blank line with no spaces in it if that is wanted.
    fn new_line(self, with_blank: bool) -> Doc<'a> {
        if with_blank { self.unmeasured("\n").append(self.arena.hardline()) } else { self.arena.hardline() }
    }

    /// `{ content }`, on several lines if the enclosing group is broken or `is_tall` says so.
    fn braces(self, content: Doc<'a>, is_tall: bool) -> Doc<'a> {
        let gap = || if is_tall { self.arena.hardline() } else { self.arena.line() };
        self.text("{").append(gap().append(content).nest(INDENT)).append(gap()).append("}")
    }
}
