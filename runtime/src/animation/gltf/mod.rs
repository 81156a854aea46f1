//! Reads the skeleton and the clips of a `.gltf` or `.glb` file.
//!
//! Only the nodes, skins and animations are read, so no mesh or material, and no extension of one, gets in the way.

mod accessors;
mod channels;
mod nodes;

use std::borrow::Cow;

use base64::Engine;
use gltf::json;
use serde::Deserialize;
use versa_lang::diagnostic::nearest;

use self::accessors::Data;
use super::{Clip, Skeleton};
use crate::{Asset, AssetFile, Folder};

/// Why a file can't be used.
type Outcome<T> = Result<T, String>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a glTF document")]
struct Document {
    asset: Version,
    #[serde(default)]
    extensions_required: Vec<String>,
    #[serde(default)]
    nodes: Vec<json::Node>,
    #[serde(default)]
    skins: Vec<json::Skin>,
    #[serde(default)]
    animations: Vec<channels::Animation>,
    #[serde(default)]
    accessors: Vec<json::Accessor>,
    #[serde(default)]
    buffer_views: Vec<json::buffer::View>,
    #[serde(default)]
    buffers: Vec<json::Buffer>,
}

#[derive(Deserialize)]
struct Version {
    version: String,
}

struct Model {
    skeleton: Skeleton,
    clips: Vec<Clip>,
}

pub(super) fn load_skeleton(file: &AssetFile) -> Outcome<Skeleton> {
    match file.part() {
        Some(_) => Err("a skeleton is a whole file, so its path has no `#`".into()),
        None => Ok(file.parsed(parse)?.skeleton.clone()),
    }
}

pub(super) fn load_clip(file: &AssetFile) -> Outcome<Clip> {
    let Model { skeleton, clips } = &*file.parsed(parse)?;
    let found = match file.part() {
        Some(part) => clips.iter().find(|clip| *clip.name == *part).or_else(|| clips.get(part.parse::<usize>().ok()?)),
        None => clips.first().filter(|_| clips.len() == 1),
    };
    found.cloned().ok_or_else(|| {
        let names = skeleton.clip_names();
        let listed = format!("{:?}{}", &names[..names.len().min(20)], if names.len() > 20 { " and more" } else { "" });
        match file.part().map(|part| nearest(part, names)) {
            _ if names.is_empty() => "the file has no clips".into(),
            None => format!("name one of the file's clips after a `#`: it has {listed}"),
            Some(Some(near)) => format!("the file has no such clip; did you mean {near:?}?"),
            Some(None) => format!("the file has no such clip: it has {listed}"),
        }
    })
}

fn parse(file: &AssetFile) -> Outcome<Model> {
    let bytes = file.read().map_err(|error| error.to_string())?;
    if bytes.starts_with(b"version https://git-lfs") {
        return Err("this is only a Git LFS pointer; `git lfs pull` fetches the file".into());
    }
    let (text, binary) = split_glb(&bytes)?;
    let document: Document = serde_json::from_slice(text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&text))
        .map_err(|error| format!("this is not a valid glTF file: {error}"))?;
    if !document.asset.version.starts_with("2.") {
        return Err(format!("this is glTF {}, and only version 2 can be read", document.asset.version));
    }
    if let Some(extension) = document.extensions_required.iter().find(|name| name.ends_with("_meshopt_compression")) {
        return Err(format!("its keys are packed with {extension}; export it without that"));
    }
    let mut data = Data::new(&document, read_buffers(file, &document, binary)?);
    let (skeleton, bone_of_node) = nodes::skeleton(&document)?;
    let owner = Asset::new(file.path(), skeleton.clone());
    let clips = document.animations.iter().enumerate().map(|(index, animation)| {
        let within = |problem| format!("in the clip {:?}, {problem}", skeleton.clip_names()[index]);
        animation.clip(index, &mut data, &owner, &bone_of_node).map_err(within)
    });
    Ok(Model { clips: clips.collect::<Outcome<_>>()?, skeleton })
}

type Bytes<'a> = Cow<'a, [u8]>;

/// The JSON, and the binary chunk if there is one.
fn split_glb(bytes: &[u8]) -> Outcome<(Bytes<'_>, Option<Bytes<'_>>)> {
    let Some([_, _, _, _, a, b, c, d, ..]) = bytes.strip_prefix(b"glTF") else { return Ok((bytes.into(), None)) };
    // The library trusts this length to cover at least the header.
    let length = u32::from_le_bytes([*a, *b, *c, *d]) as usize;
    let cut_short = || format!("the file is damaged: it has {} bytes, and its header says {length}", bytes.len());
    let whole = bytes.get(..length).filter(|whole| whole.len() >= 12).ok_or_else(cut_short)?;
    let glb = gltf::Glb::from_slice(whole).map_err(|error| format!("this is not a valid glb file: {error}"))?;
    Ok((glb.json, glb.bin))
}

fn read_buffers<'a>(file: &AssetFile, document: &Document, mut binary: Option<Bytes<'a>>) -> Outcome<Vec<Bytes<'a>>> {
    let mut total = 0;
    let read = |(index, buffer): (usize, &json::Buffer)| {
        let (bytes, name) = match buffer.uri.as_deref() {
            // Any other with no address is an extension's, and reading from it fails.
            None if index > 0 => return Ok(Bytes::default()),
            None => (binary.take().unwrap_or_default(), "binary chunk".into()),
            Some(uri) if uri.starts_with("data:") => {
                let encoded = uri.split_once(";base64,").ok_or(format!("buffer {index} is not in base64"))?.1;
                let decoded = base64::engine::general_purpose::STANDARD_NO_PAD.decode(encoded.trim_end_matches('='));
                (
                    decoded.map_err(|error| format!("buffer {index} is damaged: {error}"))?.into(),
                    format!("buffer {index}"),
                )
            }
            Some(uri) => {
                let path = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
                let bytes = file.beside(&path).and_then(|other| other.read());
                (
                    bytes.map_err(|error| format!("can't read its buffer {uri:?}: {error}"))?.into(),
                    format!("buffer {uri:?}"),
                )
            }
        };
        total += bytes.len() as u64;
        match buffer.byte_length.0 {
            _ if total > Folder::LARGEST_FILE => Err("its buffers together are larger than 1 GiB".into()),
            wanted if wanted > bytes.len() as u64 => {
                Err(format!("its {name} has {} bytes, and not {wanted}", bytes.len()))
            }
            _ => Ok(bytes),
        }
    };
    document.buffers.iter().enumerate().map(read).collect()
}

/// What an index in the file stands for.
fn at<'a, T>(items: &'a [T], index: usize, what: &str) -> Outcome<&'a T> {
    items.get(index).ok_or_else(|| format!("there is no {what} {index}"))
}
