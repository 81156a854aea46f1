//! Places in scripts, as editors count them.

use serde::Deserialize;
use serde_json::{Value, json};
use versa_lang::diagnostic::Location;

use crate::Program;

/// Whether the editor counts from one. Custom messages count from zero, as the language server's do.
#[derive(Clone, Copy, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Counting {
    lines_start_at1: bool,
    columns_start_at1: bool,
}

impl Default for Counting {
    fn default() -> Counting {
        Counting { lines_start_at1: true, columns_start_at1: true }
    }
}

/// The line and the UTF-16 column of each end, from zero. A graph file has none.
fn ends(program: &Program, location: &Location) -> Option<[(u32, u32); 2]> {
    let source = program.sources.get(location.file.0 as usize)?;
    let position = |offset: u32| {
        let line = source.line_column(offset)?.line;
        let before = source.text.as_ref()?.get(source.line_range(line)?.start..offset as usize)?;
        Some((line - 1, before.encode_utf16().count() as u32))
    };
    Some([position(location.span.start)?, position(location.span.end)?])
}

fn path(program: &Program, location: &Location) -> Option<String> {
    let path = &program.origin.0.files.get(location.file.0 as usize)?.path;
    Some(std::path::absolute(path).ok()?.to_string_lossy().into())
}

/// A `path` and a `range`.
pub(super) fn place(program: &Program, location: &Location) -> Option<Value> {
    let [start, end] =
        ends(program, location)?.map(|(line, character)| json!({ "line": line, "character": character }));
    Some(json!({ "path": path(program, location)?, "range": { "start": start, "end": end } }))
}

impl Counting {
    /// A line and a column from one.
    pub fn read(self, line: u32, column: Option<u32>) -> (u32, Option<u32>) {
        let from_one = |number: u32, is_from_one: bool| number.saturating_add(u32::from(!is_from_one));
        (from_one(line, self.lines_start_at1), column.map(|column| from_one(column, self.columns_start_at1)))
    }

    /// Adds `source`, `line`, `column`, `endLine` and `endColumn` to an object, as far as the place has them.
    pub fn write(self, program: &Program, location: &Location, to: &mut Value) {
        let Some(([start, end], path)) = ends(program, location).zip(path(program, location)) else { return };
        let name = std::path::Path::new(&path).file_name().unwrap_or_default().to_string_lossy();
        to["source"] = json!({ "name": name, "path": path });
        for ((line, column), [line_key, column_key]) in [(start, ["line", "column"]), (end, ["endLine", "endColumn"])] {
            to[line_key] = json!(line + u32::from(self.lines_start_at1));
            to[column_key] = json!(column + u32::from(self.columns_start_at1));
        }
    }
}
