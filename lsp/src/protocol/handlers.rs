//! Each message becomes a job for the worker. That happens before any `await`, so no message overtakes another.

use std::sync::atomic::Ordering;

use tower_lsp_server::LanguageServer;
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};

use super::Backend;
use super::capabilities::{self, Abilities};
use crate::lsp::request::{GotoImplementationParams, GotoTypeDefinitionParams};
use crate::lsp::*;
use crate::{Reach, View, features};

/// The protocol's `RequestFailed`: the request was sound, and the message is for the user.
fn refusal(message: String) -> Error {
    Error { code: ErrorCode::ServerError(-32803), message: message.into(), data: None }
}

impl Backend {
    fn abilities(&self) -> Abilities {
        self.abilities.get().copied().unwrap_or_default()
    }

    async fn view<T: Send + 'static>(
        &self,
        document: TextDocumentIdentifier,
        look: impl FnOnce(&mut View) -> T + Send + 'static,
    ) -> Result<Option<T>> {
        self.worker.ask(move |analysis| analysis.view(&document.uri, Reach::File, look)).await
    }

    async fn at<T: Send + 'static>(
        &self,
        place: TextDocumentPositionParams,
        reach: Reach,
        look: impl FnOnce(&mut View, Position) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let look = move |view: &mut View| look(view, place.position);
        self.worker.ask(move |analysis| analysis.view(&place.text_document.uri, reach, look)?).await
    }

    /// The server's copy of an open document, for checking that edits arrive as they were meant.
    pub(super) async fn document_text(&self, document: TextDocumentIdentifier) -> Result<Option<String>> {
        self.worker.ask(move |analysis| analysis.text(&document.uri).map(str::to_owned)).await
    }
}

fn uris(folders: Vec<WorkspaceFolder>) -> Vec<Uri> {
    folders.into_iter().map(|folder| folder.uri).collect()
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        self.abilities.get_or_init(|| Abilities::of(&params));
        #[expect(deprecated, reason = "clients with one folder may send nothing else")]
        let folders = params.workspace_folders.map_or_else(|| params.root_uri.into_iter().collect(), uris);
        self.worker.tell(move |analysis| analysis.change_folders(&folders, &[]));
        let server_info = Some(ServerInfo { name: "versa".into(), version: Some(env!("CARGO_PKG_VERSION").into()) });
        Ok(InitializeResult { capabilities: capabilities::offered(), server_info, ..Default::default() })
    }

    async fn initialized(&self, _: InitializedParams) {
        if self.abilities().watchers {
            // Waiting here for a client that never answers would hold up `exit`.
            let client = self.client.clone();
            tokio::spawn(async move { client.register_capability(vec![capabilities::watchers()]).await });
        }
    }

    async fn shutdown(&self) -> Result<()> {
        self.is_shut_down.store(true, Ordering::Relaxed);
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let TextDocumentItem { uri, version, text, .. } = params.text_document;
        self.worker.tell(move |analysis| analysis.open(uri, version, text));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let VersionedTextDocumentIdentifier { uri, version } = params.text_document;
        self.worker.tell(move |analysis| analysis.change(&uri, version, params.content_changes));
    }

    async fn did_save(&self, _: DidSaveTextDocumentParams) {
        self.worker.tell(|analysis| analysis.look_at_disk(&[]));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.worker.tell(move |analysis| analysis.close(&params.text_document.uri));
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        let changed: Vec<Uri> = params.changes.into_iter().map(|change| change.uri).collect();
        self.worker.tell(move |analysis| analysis.look_at_disk(&changed));
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        self.worker.tell(|analysis| analysis.change_folders(&uris(params.event.added), &uris(params.event.removed)));
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position;
        let after_space = params.context.and_then(|context| context.trigger_character).is_some_and(|it| it == " ");
        let options = features::CompletionOptions { snippets: self.abilities().snippets, after_space };
        let complete =
            move |view: &mut View, typing: &features::Typing| features::completion(view, typing, options).into();
        self.worker.ask(move |analysis| analysis.typing(&text_document.uri, position, complete)).await
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        self.worker.ask(move |analysis| analysis.typing(&text_document.uri, position, features::signature_help)?).await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        self.at(params.text_document_position_params, Reach::File, features::hover).await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        Ok(self.at(params.text_document_position_params, Reach::File, features::definition).await?.map(Into::into))
    }

    async fn goto_type_definition(&self, params: GotoTypeDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        Ok(self.at(params.text_document_position_params, Reach::File, features::type_definition).await?.map(Into::into))
    }

    async fn goto_implementation(&self, params: GotoImplementationParams) -> Result<Option<GotoDefinitionResponse>> {
        Ok(self.at(params.text_document_position_params, Reach::Project, features::handlers).await?.map(Into::into))
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let with_declaration = params.context.include_declaration;
        self.at(params.text_document_position, Reach::Project, move |view, at| {
            features::references(view, at, with_declaration)
        })
        .await
    }

    async fn document_highlight(&self, params: DocumentHighlightParams) -> Result<Option<Vec<DocumentHighlight>>> {
        self.at(params.text_document_position_params, Reach::File, features::highlights).await
    }

    async fn prepare_rename(&self, params: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        let range =
            self.view(params.text_document, move |view| features::prepare_rename(view, params.position)).await?;
        Ok(range.transpose().map_err(refusal)?.map(PrepareRenameResponse::Range))
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position;
        let edits = self.worker.ask(move |analysis| analysis.rename(&text_document.uri, position, &params.new_name));
        let edits = edits.await?.map_err(refusal)?;
        Ok(Some(features::workspace_edit(edits, self.abilities().versioned_edits)))
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        if params.context.only.is_some_and(|kinds| !kinds.contains(&CodeActionKind::QUICKFIX)) {
            return Ok(None);
        }
        let actions = self.view(params.text_document, move |view| features::quick_fixes(view, params.range)).await?;
        Ok(actions.map(|actions| actions.into_iter().map(Into::into).collect()))
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.view(params.text_document, |view| features::code_lenses(view)).await
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        let nested = self.abilities().nested_symbols;
        self.view(params.text_document, move |view| features::document_symbols(view, nested)).await
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<WorkspaceSymbolResponse>> {
        self.worker
            .ask(move |analysis| Some(WorkspaceSymbolResponse::Flat(analysis.workspace_symbols(&params.query))))
            .await
    }

    async fn semantic_tokens_full(&self, params: SemanticTokensParams) -> Result<Option<SemanticTokensResult>> {
        let lexical = self.abilities().lexical_tokens;
        self.view(params.text_document, move |view| features::semantic_tokens(view, None, lexical).into()).await
    }

    async fn semantic_tokens_range(
        &self,
        params: SemanticTokensRangeParams,
    ) -> Result<Option<SemanticTokensRangeResult>> {
        let lexical = self.abilities().lexical_tokens;
        self.view(params.text_document, move |view| features::semantic_tokens(view, Some(params.range), lexical).into())
            .await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.view(params.text_document, |view| features::folding_ranges(view.text)).await
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        Ok(self.view(params.text_document, |view| features::format(view.text)).await?.flatten())
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.view(params.text_document, move |view| features::inlay_hints(view, params.range)).await
    }
}
