//! Which lines of the scripts' log are shown.

use std::sync::OnceLock;

use versa_runtime::Level;

#[derive(clap::Args)]
pub struct Options {
    /// Show the log from this level up: debug, info, warning, error or off [default: info]
    #[arg(long = "log", value_name = "[CATEGORY=]LEVEL", value_parser = rule, value_delimiter = ',')]
    rules: Vec<Rule>,
}

#[derive(Clone)]
struct Rule {
    category: Option<String>,
    /// With none, nothing is shown.
    lowest: Option<Level>,
}

static RULES: OnceLock<Vec<Rule>> = OnceLock::new();

fn rule(text: &str) -> Result<Rule, String> {
    let (category, name) = text.rsplit_once('=').map_or((None, text), |(category, name)| (Some(category.into()), name));
    let lowest = [Level::Debug, Level::Info, Level::Warning, Level::Error].into_iter().find(|it| it.name() == name);
    if lowest.is_none() && name != "off" {
        return Err("the levels are debug, info, warning, error and off".into());
    }
    Ok(Rule { category, lowest })
}

impl Options {
    pub fn apply(&self) {
        RULES.get_or_init(|| self.rules.clone());
    }
}

/// A category's own rule beats the general one.
pub fn is_shown(level: Level, category: &str) -> bool {
    let rule = |category| RULES.get()?.iter().rfind(|rule| rule.category.as_deref() == category);
    let lowest = rule(Some(category)).or_else(|| rule(None)).map_or(Some(Level::Info), |rule| rule.lowest);
    level == Level::Print || lowest.is_some_and(|lowest| level >= lowest)
}
