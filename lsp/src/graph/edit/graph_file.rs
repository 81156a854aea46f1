//! Takes an edit of a `.vsg` document's text back to its JSON. Nodes keep their ids, and untouched bodies their bytes.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};
use versa_lang::file::{self, Form, json_body_ranges};
use versa_lang::graph::{FlowGraph, GraphScript, bodies_mut};
use versa_lang::raise::twins;
use versa_lang::script::Name;
use versa_lang::source::FileId;
use versa_lang::text::{in_the_manner_of, read_text};

use super::Outcome;
use super::body::raised;
use super::rewrite::item_mut;
use super::text::{splice, spliced};
use crate::graph::Answer;
use crate::graph::flow::ids;
use crate::graph::index::{Index, Part};

/// `json` holds `stored`, which converts to `text`, of which `outcome` is an edit.
pub fn write_back(json: &str, stored: &GraphScript, text: &str, outcome: &Outcome) -> Answer<String> {
    let [before, after] = [text, &outcome.text].map(|text| read_text(text, FileId::default()).0);
    let (stored_index, old_index, new_index) = (Index::of(stored), Index::of(&before), Index::of(&after));
    let mut script = after.clone();
    let new_parts = (0..new_index.entries.len()).flat_map(|entry| new_index.parts(entry));
    let new_parts: FxHashMap<String, Part> = new_parts.map(|part| (part.address.clone(), part)).collect();
    for (own, old) in
        (0..old_index.entries.len()).flat_map(|it| stored_index.parts(it).into_iter().zip(old_index.parts(it)))
    {
        let Some(new) = new_parts.get(outcome.renamed.get(&old.address).unwrap_or(&old.address)) else { continue };
        let body = bodies_mut(&mut item_mut(&mut script, &new_index[new.entry].path).kind).swap_remove(new.place);
        if json!(old.graph) == json!(new.graph) {
            *body = own.graph.clone();
        } else {
            Arc::make_mut(body).file_ids = file_ids(&own, &old, new.graph, outcome);
        }
    }
    let written = file::write(&script, Form::Json).and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_default();

    let declarations = |script: &GraphScript| json!(script.clone().map_bodies(|_, _| ()));
    if let Some((old, new)) = json_body_ranges(json).zip(json_body_ranges(&written))
        && declarations(&before) == declarations(&after)
    {
        let [stored, edited] = [stored, &script].map(|script| {
            let mut graphs = Vec::new();
            script.clone().map_bodies(|graph, _| graphs.push(graph));
            graphs
        });
        let changed = (0..old.len()).filter(|&body| !Arc::ptr_eq(&stored[body], &edited[body]));
        let mut splices: Vec<_> = changed.map(|body| splice(old[body].clone(), &written[new[body].clone()])).collect();
        return spliced(json, 0..json.len(), &mut splices, crate::Lines::new(json).ending());
    }
    let header: Option<Value> = serde_json::from_str(json.trim_start_matches('\u{FEFF}')).ok();
    let schema = header.and_then(|it| Some(format!("{{\n  \"$schema\": {},", it.get("$schema")?)));
    Ok(in_the_manner_of(json, written.replacen('{', schema.as_deref().unwrap_or("{"), 1)))
}

/// The ids of an edited body's nodes: those that they have in the file, and else unused ones.
fn file_ids(stored: &Part, old: &Part, new: &FlowGraph, outcome: &Outcome) -> Vec<Name> {
    let (old_ids, is_edited) = (ids(old.graph), outcome.body.as_ref() == Some(&old.address));
    let places: FxHashMap<String, usize> = ids(new).into_iter().zip(0..).collect();
    let mut kept = vec![None; new.nodes.len()];
    let in_text = twins(stored.graph, &raised(stored.graph, stored.is_value).outline, old.graph);
    // A node that has moved to another's id comes last, and so wins over a deleted one that had it.
    let mut nodes: Vec<_> = stored.graph.ids().zip(in_text).filter_map(|(node, twin)| Some((node, twin?))).collect();
    nodes.sort_by_key(|(_, twin)| outcome.renamed.contains_key(&old_ids[twin.index()]));
    for (node, twin) in nodes {
        let id = &old_ids[twin.index()];
        let place = match old.graph.nodes.len() == new.nodes.len() && !is_edited {
            true => Some(twin.index()),
            false => places.get(outcome.renamed.get(id).unwrap_or(id)).copied(),
        };
        place.into_iter().for_each(|place| kept[place] = Some(stored.graph.file_id(node)));
    }
    let taken: FxHashSet<&Name> = stored.graph.file_ids.iter().collect();
    let mut unused = (0..).map(|number: u32| Name::from(format!("n{number}"))).filter(|id| !taken.contains(id));
    kept.into_iter().map(|id| id.or_else(|| unused.next()).unwrap_or_default()).collect()
}
