//! The `versa/graph/…` requests.

use serde::Serialize;
use serde::de::DeserializeOwned;
use tower_lsp_server::LspServiceBuilder;

use super::Backend;
use crate::Analysis;
use crate::graph::{self, Answer, Refusal};

type Builder = LspServiceBuilder<Backend>;

pub(super) fn with_methods(builder: Builder) -> Builder {
    let builder = method(builder, "versa/graph/view", graph::view);
    let builder = method(builder, "versa/graph/locate", graph::locate);
    let builder = method(builder, "versa/graph/fits", graph::fits);
    let builder = method(builder, "versa/graph/palette", graph::palette);
    let builder = method(builder, "versa/graph/choices", graph::choices);
    let builder = method(builder, "versa/graph/copy", graph::copy);
    method(builder, "versa/graph/edit", graph::edit)
}

#[derive(Serialize)]
#[serde(untagged)]
enum Reply<T> {
    Answer(T),
    Refusal(Refusal),
}

fn method<P: DeserializeOwned + Send + 'static, T: Serialize + Send + 'static>(
    builder: Builder,
    name: &'static str,
    answer: fn(&mut Analysis, P) -> Answer<T>,
) -> Builder {
    builder.custom_method(name, move |backend: &Backend, params: P| {
        backend.worker.ask(move |analysis| answer(analysis, params).map_or_else(Reply::Refusal, Reply::Answer))
    })
}
