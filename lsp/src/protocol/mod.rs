//! The Language Server Protocol on standard input and output.

mod capabilities;
mod frames;
mod graph;
mod handlers;
mod worker;

use std::future::ready;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tower_lsp_server::jsonrpc::Error;
use tower_lsp_server::{Client, LspService, Server};
use versa_lang::schema::Schema;

use self::capabilities::Abilities;
use self::worker::Worker;
use crate::Analysis;
use crate::analysis::Notice;

/// A cancellation takes its turn like a request, so there has to be room for it behind those that it may cancel.
const MOST_MESSAGES_AT_ONCE: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The client asked for `shutdown` first.
    Orderly,
    Abrupt,
}

struct Backend {
    client: Client,
    worker: Worker,
    abilities: Arc<OnceLock<Abilities>>,
    is_shut_down: Arc<AtomicBool>,
}

/// Serves one client until it says `exit` or closes the input. `standard` serves projects with no registry file.
pub fn serve(standard: Schema) -> io::Result<Ending> {
    let (notify, notices) = unbounded_channel();
    let worker = Worker::start(|| Analysis::new(standard), notify)?;
    let (abilities, is_shut_down) = (Arc::new(OnceLock::new()), Arc::new(AtomicBool::new(false)));
    let backend = |client| Backend { client, worker, abilities: abilities.clone(), is_shut_down: is_shut_down.clone() };
    let (service, socket) = graph::with_methods(LspService::build(backend))
        .custom_method(frames::NOT_JSON, |_: &Backend| ready(Err::<(), _>(Error::parse_error())))
        .custom_method(frames::NOT_A_MESSAGE, |_: &Backend| ready(Err::<(), _>(Error::invalid_request())))
        .custom_method("versa/documentText", Backend::document_text)
        .finish();
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    let (mended, input) = tokio::io::duplex(1 << 16);
    runtime.spawn(frames::mend(tokio::io::stdin(), mended));
    runtime.spawn(forward(notices, service.inner().client.clone(), abilities));
    runtime.block_on(
        Server::new(input, tokio::io::stdout(), socket).concurrency_level(MOST_MESSAGES_AT_ONCE).serve(service),
    );
    // A read of standard input can't be interrupted, so it isn't waited for.
    runtime.shutdown_background();
    Ok(if is_shut_down.load(Ordering::Relaxed) { Ending::Orderly } else { Ending::Abrupt })
}

async fn forward(mut notices: UnboundedReceiver<Notice>, client: Client, abilities: Arc<OnceLock<Abilities>>) {
    while let Some(notice) = notices.recv().await {
        match notice {
            Notice::Diagnostics(it) => client.publish_diagnostics(it.uri, it.diagnostics, it.version).await,
            Notice::Outdated => {
                let (client, abilities) = (client.clone(), abilities.get().copied().unwrap_or_default());
                // The client's answers say nothing, and diagnostics mustn't wait for them.
                tokio::spawn(async move {
                    if abilities.refreshes_hints {
                        _ = client.inlay_hint_refresh().await;
                    }
                    if abilities.refreshes_tokens {
                        _ = client.semantic_tokens_refresh().await;
                    }
                });
            }
        }
    }
}
