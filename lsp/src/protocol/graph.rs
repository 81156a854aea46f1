//! The `versa/graph/…` requests.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tower_lsp_server::LspServiceBuilder;

use super::Backend;
use crate::Analysis;
use crate::graph::{self, Answer};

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

fn method<P: DeserializeOwned + Send + 'static, T: Serialize + 'static>(
    builder: Builder,
    name: &'static str,
    answer: fn(&mut Analysis, P) -> Answer<T>,
) -> Builder {
    builder.custom_method(name, move |backend: &Backend, params: P| {
        backend.worker.ask(move |analysis| {
            let mut result = answer(analysis, params).map_or_else(|refusal| json!(refusal), |found| json!(found));
            leave_out_nulls(&mut result);
            result
        })
    })
}

fn leave_out_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(leave_out_nulls),
        Value::Object(fields) => fields.retain(|_, field| {
            leave_out_nulls(field);
            !field.is_null()
        }),
        _ => {}
    }
}
