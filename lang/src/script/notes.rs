//! Comments, as notes on what they belong to.

use serde::{Deserialize, Deserializer, Serialize};
use smol_str::{SmolStr, format_smolstr};

/// The comments around one thing. Most things have none, which costs one word.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct Notes(Option<Box<NoteSet>>);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct NoteSet {
    /// A hint: a blank line stands above the thing and its comments.
    #[serde(default)]
    pub blank_before: bool,
    #[serde(default)]
    pub before: Vec<Comment>,
    #[serde(default)]
    pub after: Vec<Comment>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Comment {
    /// With its `//` or `/* */`.
    #[serde(deserialize_with = "comment_text")]
    pub text: SmolStr,
    /// A hint: nothing precedes it on its line.
    #[serde(default)]
    pub own_line: bool,
    /// A hint: a blank line follows it.
    #[serde(default)]
    pub blank_after: bool,
}

impl Notes {
    pub fn before(&self) -> &[Comment] {
        self.0.as_ref().map_or(&[], |set| &set.before)
    }

    pub fn after(&self) -> &[Comment] {
        self.0.as_ref().map_or(&[], |set| &set.after)
    }

    pub fn blank_before(&self) -> bool {
        self.0.as_ref().is_some_and(|set| set.blank_before)
    }

    pub fn has_comments(&self) -> bool {
        !self.before().is_empty() || !self.after().is_empty()
    }

    pub fn is_empty(&self) -> bool {
        !self.has_comments() && !self.blank_before()
    }

    pub fn edit(&mut self) -> &mut NoteSet {
        self.0.get_or_insert_default()
    }

    /// The `///` lines above the thing, without their markers.
    pub fn documentation(&self) -> impl Iterator<Item = &str> {
        let lines = self.before().iter().filter_map(|comment| comment.text.strip_prefix("///"));
        lines.map(|line| line.strip_prefix(' ').unwrap_or(line))
    }
}

impl Comment {
    /// Whether nothing can follow it on its line.
    pub fn ends_line(&self) -> bool {
        self.text.starts_with("//") || self.text.contains('\n')
    }
}

/// A note's text, made into one comment if it isn't one.
fn comment_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<SmolStr, D::Error> {
    let text = String::deserialize(deserializer)?;
    let text = text.trim().replace("\r\n", "\n").replace('\r', "\n");
    let is_block = text.strip_prefix("/*").is_some_and(|rest| rest.find("*/").map(|at| at + 2) == Some(rest.len()));
    Ok(match text.contains('\n') {
        _ if is_block => text.into(),
        false if text.starts_with("//") => text.into(),
        false => format!("// {text}").trim_end().into(),
        true => format_smolstr!("/* {} */", text.replace("*/", "* /")),
    })
}
