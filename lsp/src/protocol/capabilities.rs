//! What the server offers, and what the client can take.

use serde_json::{Value, json};

use crate::features;
use crate::lsp::*;

#[derive(Clone, Copy, Default)]
pub struct Abilities {
    pub snippets: bool,
    pub versioned_edits: bool,
    pub watchers: bool,
    pub nested_symbols: bool,
    /// Whether semantic tokens have to colour keywords, literals and comments too.
    pub lexical_tokens: bool,
    pub refreshes_hints: bool,
    pub refreshes_tokens: bool,
}

impl Abilities {
    pub fn of(params: &InitializeParams) -> Abilities {
        let capabilities = serde_json::to_value(&params.capabilities).unwrap_or_default();
        let has = |pointer| capabilities.pointer(pointer) == Some(&Value::Bool(true));
        let asked = params.initialization_options.as_ref().and_then(|options| options["lexicalTokens"].as_bool());
        Abilities {
            snippets: has("/textDocument/completion/completionItem/snippetSupport"),
            versioned_edits: has("/workspace/workspaceEdit/documentChanges"),
            watchers: has("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            nested_symbols: has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
            lexical_tokens: asked.unwrap_or(!has("/textDocument/semanticTokens/augmentsSyntaxTokens")),
            refreshes_hints: has("/workspace/inlayHint/refreshSupport"),
            refreshes_tokens: has("/workspace/semanticTokens/refreshSupport"),
        }
    }
}

pub fn offered() -> ServerCapabilities {
    let characters = |list: &[&str]| Some(list.iter().map(ToString::to_string).collect());
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(true.into()),
        ..Default::default()
    };
    let tokens = SemanticTokensOptions {
        legend: features::token_legend(),
        range: Some(true),
        full: Some(SemanticTokensFullOptions::Bool(true)),
        ..Default::default()
    };
    let actions = CodeActionOptions { code_action_kinds: Some(vec![CodeActionKind::QUICKFIX]), ..Default::default() };
    let folders =
        WorkspaceFoldersServerCapabilities { supported: Some(true), change_notifications: Some(OneOf::Left(true)) };
    ServerCapabilities {
        position_encoding: Some(PositionEncodingKind::UTF16),
        text_document_sync: Some(sync.into()),
        completion_provider: Some(CompletionOptions {
            trigger_characters: characters(&[".", " "]),
            ..Default::default()
        }),
        signature_help_provider: Some(SignatureHelpOptions {
            trigger_characters: characters(&["(", ","]),
            ..Default::default()
        }),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        type_definition_provider: Some(true.into()),
        implementation_provider: Some(true.into()),
        references_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Right(RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: Default::default(),
        })),
        code_action_provider: Some(actions.into()),
        code_lens_provider: Some(CodeLensOptions { resolve_provider: Some(false) }),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        semantic_tokens_provider: Some(tokens.into()),
        folding_range_provider: Some(true.into()),
        document_formatting_provider: Some(OneOf::Left(true)),
        inlay_hint_provider: Some(OneOf::Left(true)),
        workspace: Some(WorkspaceServerCapabilities { workspace_folders: Some(folders), ..Default::default() }),
        ..Default::default()
    }
}

/// A registry file may have any name, so all JSON is watched.
pub fn watchers() -> Registration {
    let patterns = ["**/*.{vs,vsg,vsb}", "**/versa.toml", "**/*.json"].map(|pattern| json!({ "globPattern": pattern }));
    Registration {
        id: "versa-files".into(),
        method: "workspace/didChangeWatchedFiles".into(),
        register_options: Some(json!({ "watchers": patterns })),
    }
}
