//! `.vsb`: a magic number, a version byte, and the model in postcard's encoding as a zlib stream.

use std::sync::Arc;

use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::TINFLStatus;
use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;

use super::{Form, Refusal, VERSION, validate};
use crate::graph::{FlowGraph, GraphScript, Mark, NodeId, Source};
use crate::script::Script;

/// The first byte is not text, so that no tool takes the file for that.
const MAGIC: &[u8] = b"\x89VSB";
const COMPRESSION_LEVEL: u8 = 6;
const MAX_UNPACKED_BYTES: usize = Form::Binary.most_bytes();

pub fn write(script: &GraphScript) -> Option<Vec<u8>> {
    let script = script.clone().map_bodies(|graph, _| {
        let mut graph = Arc::unwrap_or_clone(graph);
        recode(&mut graph, |id, base| (zigzag(id.wrapping_sub(base)), id));
        graph
    });
    let model = postcard::to_allocvec(&script).expect("a script without errors has an encoding");
    (model.len() <= MAX_UNPACKED_BYTES)
        .then(|| [MAGIC, &[VERSION as u8], &compress_to_vec_zlib(&model, COMPRESSION_LEVEL)].concat())
}

pub fn read(bytes: &[u8]) -> Result<GraphScript, Refusal> {
    let packed = match bytes.strip_prefix(MAGIC) {
        Some(&[version, ..]) if u32::from(version) > VERSION => return Err(Refusal::Newer(version.into())),
        Some([0, ..]) => return Err(Refusal::Damaged("there is no version 0".into())),
        Some([_, packed @ ..]) => packed,
        _ if MAGIC.starts_with(bytes) => return Err(Refusal::Truncated),
        _ => return Err(Refusal::Foreign("it doesn't start as a `.vsb` file does")),
    };
    let model = decompress_to_vec_zlib_with_limit(packed, MAX_UNPACKED_BYTES).map_err(|error| match error.status {
        TINFLStatus::FailedCannotMakeProgress | TINFLStatus::NeedsMoreInput => Refusal::Truncated,
        TINFLStatus::Adler32Mismatch => Refusal::Damaged("its checksum doesn't match".into()),
        TINFLStatus::HasMoreOutput => Refusal::TooLarge,
        _ => Refusal::Damaged("its data can't be unpacked".into()),
    })?;
    let script: Script<FlowGraph> = match postcard::take_from_bytes(&model) {
        Ok((script, [])) => script,
        _ => return Err(Refusal::Damaged("its data is not a script".into())),
    };
    validate::script(script, |mut graph| {
        recode(&mut graph, |code, base| {
            let id = base.wrapping_add(unzigzag(code));
            (id, id)
        });
        Ok(graph)
    })
}

/// Ids are stored as distances from the node that holds them, or from the id before. Those are small and repeat.
/// `convert` gives the new number and the true id.
fn recode(graph: &mut FlowGraph, convert: impl Fn(u32, u32) -> (u32, u32)) {
    for (node, base) in graph.nodes.iter_mut().zip(0..) {
        let sources = node.inputs.iter_mut().filter_map(|input| match &mut input.source {
            Source::Link(output) => Some(&mut output.node),
            _ => None,
        });
        for NodeId(id) in sources.chain(node.exits.iter_mut().flat_map(|exit| &mut exit.links)) {
            *id = convert(*id, base).0;
        }
    }
    let mut previous = 0;
    for NodeId(id) in graph.outline.iter_mut().filter_map(Mark::node_mut) {
        (*id, previous) = convert(*id, previous);
    }
}

/// Folds the sign into the lowest bit, so that a short distance back is a small number too.
fn zigzag(distance: u32) -> u32 {
    (distance << 1) ^ ((distance as i32) >> 31) as u32
}

fn unzigzag(code: u32) -> u32 {
    (code >> 1) ^ (code & 1).wrapping_neg()
}
