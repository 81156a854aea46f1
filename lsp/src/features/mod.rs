//! One file for each thing that an editor can ask.

mod completion;
pub(crate) mod describe;
mod diagnostics;
mod fixes;
mod folding;
mod formatting;
mod hints;
mod hover;
mod lenses;
mod navigation;
mod rename;
mod signature_help;
mod symbols;
mod tokens;
mod typing;

pub use completion::{CompletionOptions, completion};
pub use diagnostics::diagnostics;
pub(crate) use diagnostics::with_help;
pub use fixes::quick_fixes;
pub use folding::folding_ranges;
pub use formatting::{edits_between, format};
pub use hints::inlay_hints;
pub use hover::hover;
pub use lenses::code_lenses;
pub use navigation::{definition, handlers, highlights, references, type_definition};
pub(crate) use rename::plan_rename;
pub use rename::{prepare_rename, workspace_edit};
pub use signature_help::signature_help;
pub use symbols::document_symbols;
pub(crate) use symbols::workspace_symbols;
pub use tokens::{semantic_tokens, token_legend};
pub use typing::Typing;
