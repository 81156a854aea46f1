//! The repository's own files, from which every search starts.

use std::path::Path;

pub fn scripts() -> Vec<Vec<u8>> {
    files(&["vs"])
}

/// The scripts, and each of their tests as a `main` of its own, since those call the whole library.
pub fn programs() -> Vec<Vec<u8>> {
    let scripts = scripts();
    let mains: Vec<String> =
        scripts.iter().flat_map(|script| tests_as_mains(&String::from_utf8_lossy(script))).collect();
    scripts.into_iter().chain(mains.into_iter().map(String::into_bytes)).collect()
}

fn tests_as_mains(script: &str) -> Vec<String> {
    let (mut declarations, mut tests, mut is_in_test) = (String::new(), Vec::<String>::new(), false);
    for line in script.split_inclusive('\n') {
        match line.split_once("\" {").filter(|_| line.starts_with("test \"")) {
            Some((_, rest)) => {
                tests.push(format!("fn main() {{{rest}"));
                is_in_test = rest.trim().is_empty();
            }
            None if is_in_test && let Some(test) = tests.last_mut() => {
                test.push_str(line);
                is_in_test = !line.starts_with('}');
            }
            None => declarations.push_str(line),
        }
    }
    // An assertion that a change had broken would end the run there.
    let printing =
        "fn assert_eq(a: any, b: any) { print([a, b]) }\nfn assert(a: bool, b: string = \"\") { print(a) }\n";
    tests.into_iter().map(|test| [&declarations, printing, &test].concat()).collect()
}

pub fn files(endings: &[&str]) -> Vec<Vec<u8>> {
    files_in(&["tests", "examples", "lang/tests", "runtime/tests"], endings)
}

pub fn files_in(folders: &[&str], endings: &[&str]) -> Vec<Vec<u8>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let entries = folders.iter().flat_map(|folder| walkdir::WalkDir::new(root.join(folder)).sort_by_file_name());
    let paths = entries.map(|entry| entry.unwrap().into_path());
    let wanted = paths.filter(|path| path.extension().is_some_and(|it| endings.iter().any(|ending| it == *ending)));
    wanted.map(|path| std::fs::read(path).unwrap()).collect()
}
