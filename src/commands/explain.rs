use anstyle::Style;
use versa_lang::diagnostic::nearest;

use crate::console::{self, GREEN, RED, styled};
use crate::{Failure, Outcome};

/// The manual's page is the only place where the explanations are written. Each has its code as a heading.
const PAGE: &str = include_str!("../../docs/diagnostics.md");

/// Explains an error or a warning, with an example
#[derive(clap::Args)]
#[command(after_help = super::examples(&[
    ("versa explain lossy-conversion", "what `warning[lossy-conversion]` means, and how to mend it"),
    ("versa explain", "list the codes"),
]))]
pub struct Arguments {
    /// What stands in brackets after `error` or `warning`
    #[arg(value_name = "CODE")]
    codes: Vec<String>,
}

pub fn run(Arguments { codes }: Arguments) -> Outcome {
    let page = PAGE.replace('\r', "");
    let sections = page.split("\n#").filter_map(|section| section.strip_prefix("## `")?.split_once("`\n\n"));
    let entries: Vec<(&str, &str)> = sections.collect();
    if codes.is_empty() {
        for (code, text) in &entries {
            let rule = text.split("\n\n").next().unwrap_or_default().replace('\n', " ");
            console::line(&format!("{} {rule}", styled(&format!("{code:<20}"), Style::new().bold())));
        }
    }
    let found: Vec<_> = codes.iter().map(|code| find(&entries, code)).collect::<Result<_, _>>()?;
    for (index, (code, text)) in found.into_iter().enumerate() {
        let gap = if index == 0 { "" } else { "\n" };
        console::line(&format!("{gap}{}\n", styled(code, Style::new().bold())));
        show(text.trim_end());
    }
    Ok(())
}

/// It takes `error[syntax]` too, as that is copied from a message.
fn find<'a>(entries: &[(&'a str, &'a str)], given: &str) -> Result<(&'a str, &'a str), Failure> {
    let wanted = given.split(['[', ']']).nth(1).unwrap_or(given).to_lowercase();
    entries.iter().copied().find(|(code, _)| *code == wanted).ok_or_else(|| {
        let mut codes = entries.iter().map(|(code, _)| *code);
        let guess = nearest(&wanted, codes.clone()).or_else(|| codes.find(|code| code.contains(&wanted)));
        let guess = guess.map(|code| format!("did you mean `{code}`? ")).unwrap_or_default();
        Failure::Usage(format!("there is no code `{given}`; {guess}`versa explain` lists them"))
    })
}

/// Prose as it is, and each example indented, with its faulty lines red and its mended ones green.
fn show(text: &str) {
    let mut is_example = false;
    for line in text.lines() {
        match line.chars().next() {
            _ if line.starts_with("```") => is_example = !is_example,
            Some(mark) if is_example => {
                let style = match mark {
                    '-' => RED,
                    '+' => GREEN,
                    '@' => Style::new().dimmed(),
                    _ => Style::new(),
                };
                console::line(&format!("    {}", styled(line, style)));
            }
            _ => console::line(line),
        }
    }
}
