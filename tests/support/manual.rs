//! Follows a page of the manual as a reader would. What a fenced block means depends on its first line:
//!
//! - `versa`: a whole script. It checks without a warning, passes its tests, and prints the `output` block after it.
//! - `LANGUAGE save=NAME`, `LANGUAGE append=NAME`: text that the reader writes to a file, or adds at its end.
//! - `diff edit=NAME`: a change that the reader makes to such a file.
//! - `LANGUAGE from=PATH`: a quotation from a file of the repository.
//! - `console`: commands after `$ `, and all that they print. They run among the files that the reader has
//!   made, or in the repository if there are none. A picture that they draw is the one of that name in `docs/images`.
//!
//! In a quotation or a command's output, a line that is only `…` stands for any number of lines.

use std::io::{Read, Write};
use std::path::Path;
use std::process::Command;

use libtest_mimic::Failed;

use super::{on_script, repository, require, words};

pub fn follow(page: &Path) -> Result<(), Failed> {
    let page = std::fs::read_to_string(page)?;
    let blocks: Vec<_> = page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')).collect();
    let desk = tempfile::tempdir()?;
    let mut folder = repository();
    for (index, &(label, text)) in blocks.iter().enumerate() {
        match label.split_once(' ').and_then(|(_, option)| option.split_once('=')) {
            Some(("save", name)) => {
                folder = desk.path();
                std::fs::write(folder.join(name), text)?;
            }
            Some(("append", name)) => {
                write!(std::fs::File::options().append(true).open(desk.path().join(name))?, "\n{text}")?
            }
            Some(("edit", name)) => {
                let without = |mark| {
                    text.split_inclusive('\n')
                        .filter(|line| !line.starts_with(mark))
                        .map(|line| &line[1..])
                        .collect::<String>()
                };
                let file = std::fs::read_to_string(desk.path().join(name))?;
                require(file.contains(&without('+')), format!("{name} has no place for\n{text}"))?;
                std::fs::write(desk.path().join(name), file.replacen(&without('+'), &without('-'), 1))?;
            }
            Some(("from", path)) => {
                let file = std::fs::read_to_string(repository().join(path))?;
                require(matches(&format!("…\n{text}…"), &file, str::trim), format!("{path} doesn't hold\n{text}"))?;
            }
            Some(_) => return Err(format!("unknown kind of block: {label}").into()),
            None if label == "versa" => {
                script(text, blocks.get(index + 1).filter(|next| next.0 == "output").map(|next| next.1))?
            }
            None if label == "console" => {
                folder = if text.starts_with("$ versa new ") { desk.path() } else { folder };
                text.split("$ versa ").skip(1).try_for_each(|call| command(folder, call))?
            }
            None => {}
        }
    }
    for entry in std::fs::read_dir(&desk)? {
        let entry = entry?;
        if let Some(name) = entry.file_name().to_str().filter(|name| name.ends_with(".svg")) {
            picture_is_current(name, &std::fs::read_to_string(entry.path())?)?;
        }
    }
    Ok(())
}

/// Compares a drawing with a file of `docs/images`, which it replaces if `UPDATE_PICTURES` is set.
pub fn picture_is_current(name: &str, drawn: &str) -> Result<(), Failed> {
    let path = repository().join("docs/images").join(name);
    if std::env::var_os("UPDATE_PICTURES").is_some() {
        std::fs::write(&path, drawn)?;
    }
    let is_current = std::fs::read_to_string(&path).is_ok_and(|stored| stored.lines().eq(drawn.lines()));
    require(is_current, format!("{name} is stale: run this test with UPDATE_PICTURES=1"))
}

fn script(script: &str, output: Option<&str>) -> Result<(), Failed> {
    let checked = on_script("check", script);
    require(checked.status == 0 && checked.stderr.is_empty(), format!("{script}{checked}"))?;
    if let Some(expected) = output {
        let outcome = on_script("run", script);
        require(outcome.stdout == expected, format!("{script}{outcome}--- expected\n{expected}"))?;
    }
    if script.contains("\ntest \"") {
        let outcome = on_script("test", script);
        require(outcome.status == 0, format!("{script}{outcome}"))?;
    }
    Ok(())
}

fn command(folder: &Path, call: &str) -> Result<(), Failed> {
    let (line, shown) = call.split_once('\n').ok_or("a command has no end")?;
    // One pipe takes both streams, as a terminal does.
    let (mut terminal, input) = std::io::pipe()?;
    let program = env!("CARGO_BIN_EXE_versa");
    let mut child =
        Command::new(program).args(words(line)).current_dir(folder).stdout(input.try_clone()?).stderr(input).spawn()?;
    let mut printed = String::new();
    terminal.read_to_string(&mut printed)?;
    let succeeded = child.wait()?.success();
    let shows_failure = shown.lines().any(|line| line.to_lowercase().starts_with("error"));
    require(
        matches(shown, &printed, str::trim_end) && succeeded != shows_failure,
        format!("$ versa {line}\n{printed}--- expected\n{shown}"),
    )
}

/// Whether `shown` has the lines of `text`, apart from those that it leaves out with `…`.
fn matches(shown: &str, text: &str, trim: fn(&str) -> &str) -> bool {
    fn from(shown: &[&str], text: &[&str]) -> bool {
        match shown.split_first() {
            None => text.is_empty(),
            Some((&"…", rest)) => (0..=text.len()).any(|left_out| from(rest, &text[left_out..])),
            Some((line, rest)) => text.first() == Some(line) && from(rest, &text[1..]),
        }
    }
    from(&shown.lines().map(trim).collect::<Vec<_>>(), &text.lines().map(trim).collect::<Vec<_>>())
}
