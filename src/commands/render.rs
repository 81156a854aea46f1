use std::path::PathBuf;

use versa_lang::diagnostic::{Code, counted};
use versa_lang::render::{self, Picture};
use versa_runtime::Registry;

use crate::workspace::Workspace;
use crate::{Failure, Outcome, console, files};

/// Draws a script's state charts and flow graphs as SVG
#[derive(clap::Args)]
#[command(after_help = super::examples(&[
    ("versa render main.vs -o main.svg", "draw the whole file"),
    ("versa render main.vs -o slime.svg --only Slime", "draw one machine's state chart"),
]))]
pub struct Arguments {
    /// The script to draw
    file: PathBuf,
    /// The SVG file to write [default: standard output]
    #[arg(short, long)]
    output: Option<PathBuf>,
    /// Draw only this chart or graph, such as `Guard` or `fn heal`; may be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Draw nothing: list the names that --only takes
    #[arg(long, conflicts_with_all = ["output", "only"])]
    list: bool,
}

pub fn run(Arguments { file, output, only, list }: Arguments) -> Outcome {
    if let Some(path) =
        output.as_ref().filter(|path| !path.extension().is_some_and(|it| it.eq_ignore_ascii_case("svg")))
    {
        return Err(Failure::Usage(format!("`{}` must end in `.svg`", path.display())));
    }
    let workspace = Workspace::load_one(&file)?;
    let Workspace { project, entries, .. } = &workspace;
    // A script that is only unfinished can still be drawn, but not one that can't be read.
    let mut unreadable = project.diagnostics.clone();
    unreadable
        .retain(|fault| fault.location.file == entries[0] && fault.is_error() && fault.code != Code::MissingImport);
    if !unreadable.is_empty() {
        console::show_diagnostics(project.sources(), &unreadable);
        return Err(Failure::Script);
    }

    let pictures = render::pictures(&project.files[entries[0].0 as usize].script);
    if list {
        pictures.iter().for_each(|picture| console::line(&picture.name));
        return Ok(());
    }
    let chosen: Vec<&Picture> = match only.is_empty() {
        true => pictures.iter().filter(|picture| !picture.is_trivial()).collect(),
        false => only.iter().map(|name| find(&pictures, name)).collect::<Result<_, _>>()?,
    };
    if chosen.is_empty() {
        return Err(Failure::Usage(format!("`{}` has no machine or function to draw", file.display())));
    }

    let registry = Registry::standard();
    let (checked, diagnostics) = versa_lang::check::check(project, workspace.schema(&registry));
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    if errors > 0 {
        let errors = counted(errors, "error");
        console::warning(format!("`versa check` finds {errors}, so some pins may be grey"));
    }
    let svg = render::render(&chosen, Some((workspace.schema(&registry), &checked)));
    match output {
        Some(path) => files::replace(&path, svg.as_bytes())?,
        None => console::line(svg.trim_end()),
    }
    Ok(())
}

fn find<'a, 'script>(pictures: &'a [Picture<'script>], name: &str) -> Result<&'a Picture<'script>, Failure> {
    pictures.iter().find(|picture| picture.name == name).ok_or_else(|| {
        let guess = render::nearest(pictures, name).map(|near| format!("did you mean `{near}`? ")).unwrap_or_default();
        Failure::Usage(format!("there is no chart or graph called `{name}`; {guess}`--list` shows the names"))
    })
}
