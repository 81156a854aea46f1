//! What an `import` can name.

use std::path::Path;

use versa_lang::syntax::is_name;

use versa_lang::project::is_script;

use crate::View;

/// The folders in which the imports of the view's file are sought.
fn folders(view: &View) -> Vec<std::path::PathBuf> {
    let path = &view.project.files[view.file.0 as usize].path;
    let own = path.parent().filter(|_| path.is_absolute()).map(Path::to_owned);
    own.into_iter().chain(view.root.import_folders(path)).collect()
}

/// The dotted paths by which the view's file could import the other files of its project.
pub fn importable(view: &View) -> Vec<Vec<String>> {
    let folders = folders(view);
    let others = view.project.files.iter().enumerate().filter(|(index, _)| *index != view.file.0 as usize);
    let relative = others.flat_map(|(_, file)| folders.iter().filter_map(|folder| file.path.strip_prefix(folder).ok()));
    let parts = |path: &Path| {
        path.with_extension("").iter().map(|part| part.to_str().filter(|it| is_name(it)).map(String::from)).collect()
    };
    relative.filter(|path| is_script(path)).filter_map(parts).collect()
}

/// The scripts and folders that can follow the parts that are written, and whether each is a folder.
pub fn next_parts(view: &View, written: &[impl AsRef<str>]) -> Vec<(String, bool)> {
    let own = &view.project.files[view.file.0 as usize].path;
    let inside =
        folders(view).into_iter().map(|folder| written.iter().fold(folder, |path, part| path.join(part.as_ref())));
    let paths = inside.filter_map(|folder| folder.read_dir().ok()).flatten().flatten().map(|entry| entry.path());
    let part = |path: std::path::PathBuf| {
        let name = if path.is_dir() {
            path.file_name()
        } else {
            path.file_stem().filter(|_| is_script(&path) && path != *own)
        };
        Some((name?.to_str().filter(|name| is_name(name))?.to_owned(), path.is_dir()))
    };
    let mut parts: Vec<_> = paths.filter_map(part).collect();
    parts.sort();
    parts.dedup();
    parts
}
