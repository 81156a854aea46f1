//! `.vsg`: the declarations as they are, and each body as a list of nodes and a list of links.

mod body;
mod kinds;
mod node;
mod pretty;

use serde::{Deserialize, Serialize};
use serde_json::error::Category;
use serde_json::value::RawValue;

use self::body::Body;
use super::{Refusal, VERSION, validate};
use crate::graph::GraphScript;
use crate::script::Script;

const FORMAT: &str = "versa-graph";

/// A Versa script as a graph.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(title = "Versa graph"))]
#[serde(deny_unknown_fields)]
struct File<B> {
    /// Where an editor finds this schema. It is ignored.
    #[serde(rename = "$schema")]
    schema: Option<String>,
    #[cfg_attr(test, schemars(extend("const" = FORMAT)))]
    format: String,
    #[cfg_attr(test, schemars(extend("const" = VERSION)))]
    version: u64,
    script: Script<B>,
}

/// What every version of the format has.
#[derive(Deserialize)]
struct Header {
    format: Option<String>,
    version: Option<u64>,
}

impl Header {
    fn check(&self) -> Result<(), Refusal> {
        match self.version {
            _ if self.format.as_deref() != Some(FORMAT) => Err(Refusal::Foreign("its `format` isn't \"versa-graph\"")),
            Some(version) if version > VERSION.into() => Err(Refusal::Newer(version)),
            Some(1..) => Ok(()),
            _ => Err(Refusal::Malformed("it needs a `version` of 1 or more".into())),
        }
    }
}

pub fn write(script: &GraphScript) -> Vec<u8> {
    let mut graphs = Vec::new();
    let script = script.clone().map_bodies(|graph, _| {
        graphs.push(graph);
        [graphs.len() - 1]
    });
    let file = File { schema: None, format: FORMAT.into(), version: VERSION.into(), script };
    pretty::write(serde_json::to_value(file).expect("a script without errors is JSON"), &graphs)
}

pub fn body_ranges(text: &str) -> Option<Vec<std::ops::Range<usize>>> {
    let mut deserializer = serde_json::Deserializer::from_str(text.trim_start_matches('\u{FEFF}'));
    deserializer.disable_recursion_limit();
    let mut ranges = Vec::new();
    File::<&RawValue>::deserialize(&mut deserializer).ok()?.script.map_bodies(|body, _| {
        let start = body.get().as_ptr().addr() - text.as_ptr().addr();
        ranges.push(start..start + body.get().len());
    });
    Some(ranges)
}

pub fn read(bytes: &[u8]) -> Result<GraphScript, Refusal> {
    let bytes = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
    if bytes.trim_ascii_start().first().is_some_and(|&first| first != b'{') {
        return Err(Refusal::Foreign("it is not a JSON object"));
    }
    let mut deserializer = serde_json::Deserializer::from_slice(bytes);
    // Only states nest, and they have a limit of their own.
    deserializer.disable_recursion_limit();
    match File::<Body>::deserialize(&mut deserializer).and_then(|file| deserializer.end().map(|()| file)) {
        Ok(File { format, version, script, .. }) => {
            Header { format: Some(format), version: Some(version) }.check()?;
            validate::script(script, Body::into_graph)
        }
        Err(error) => {
            // What looks like a fault may be the way of another format or version.
            serde_json::from_slice::<Header>(bytes).map_or(Ok(()), |header| header.check())?;
            Err(match error.classify() {
                Category::Eof => Refusal::Truncated,
                Category::Data => Refusal::Malformed(error.to_string()),
                Category::Syntax | Category::Io => Refusal::Damaged(format!("it is not valid JSON: {error}")),
            })
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_published_schema_is_current() {
        let schema = serde_json::to_string_pretty(&schemars::schema_for!(File<Body>)).unwrap() + "\n";
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/versa-graph.schema.json");
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(path, &schema).unwrap();
        }
        let published = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
        assert!(published == schema, "the schema is out of date: run the tests with UPDATE_DOCS=1");
    }
}
