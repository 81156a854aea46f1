//! Graph files. One that is read keeps its graph through each form, and can be checked, drawn and run.

use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::decompress_to_vec_zlib;
use versa_lang::file::{self, Form};
use versa_lang::render;
use versa_lang::source::FileId;
use versa_lang::text::{read_text, to_text};

use crate::worlds::REGISTRY;
use crate::{compare, running, seeds, text};

const BINARY_HEADER: &[u8] = b"\x89VSB\x01";

pub fn json(input: &[u8]) {
    check("main.vsg", input);
}

/// The input is also tried as the model inside a file, since the checksum would refuse any change to a packed one.
pub fn binary(input: &[u8]) {
    check("main.vsb", input);
    check("main.vsb", &[BINARY_HEADER, &compress_to_vec_zlib(input, 0)].concat());
}

fn check(name: &str, input: &[u8]) {
    let project = text::project(name, input);
    let checked = text::check_and_draw_faults(&project, REGISTRY.schema());
    let script = &project.files[0].script;
    let Some(text) = to_text(script).filter(|_| !script.items.is_empty()) else { return };
    let (again, faults) = read_text(&text, FileId(0));
    assert!(faults.is_empty(), "{:?} in\n{text}", faults[0]);
    compare::same_script(script, &again).unwrap_or_else(|difference| panic!("{difference}\nin\n{text}"));

    let loaded = file::read_json(&file::write(script, Form::Json).unwrap()).unwrap();
    let loaded = file::read_binary(&file::write(&loaded, Form::Binary).unwrap()).unwrap();
    compare::same_script(&loaded, &read_text(&to_text(&loaded).unwrap(), FileId(0)).0).unwrap();

    render::render(&render::pictures(script).iter().collect::<Vec<_>>(), Some((REGISTRY.schema(), &checked)));
    running::graph(&project, &text);
}

fn scripts_as(form: Form) -> impl Iterator<Item = Vec<u8>> {
    let projects = seeds::scripts().into_iter().map(|script| text::project("main.vs", &script));
    projects.filter(|it| it.diagnostics.is_empty()).filter_map(move |it| file::write(&it.files[0].script, form))
}

/// Without their indentation, which is half of their size.
pub fn json_seeds() -> Vec<Vec<u8>> {
    let lines = |json: Vec<u8>| json.split(|&it| it == b'\n').map(<[u8]>::trim_ascii).collect::<Vec<_>>().join(&b'\n');
    scripts_as(Form::Json).map(lines).filter(|json| json.len() < 24_000).collect()
}

pub fn binary_seeds() -> Vec<Vec<u8>> {
    let models = scripts_as(Form::Binary).map(|it| decompress_to_vec_zlib(&it[BINARY_HEADER.len()..]).unwrap());
    models.chain(scripts_as(Form::Binary).take(3)).collect()
}
