//! Assets from the files that the host gives, and from no others.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use versa_runtime::{Asset, AssetFile, Files, Folder, Program, Reflect, Registry};

/// The text of a file, or of the one that it names after `see `.
#[derive(Reflect, Clone)]
#[versa(asset)]
struct Note {
    text: String,
}

#[derive(Reflect, Clone)]
#[versa(component)]
struct Sign {
    note: Asset<Note>,
}

fn load_note(file: &AssetFile) -> Result<Note, Box<dyn std::error::Error>> {
    let text = file.parsed(|file| Ok::<_, Box<dyn std::error::Error>>(String::from_utf8(file.read()?)?))?;
    match text.strip_prefix("see ") {
        Some(other) => load_note(&file.beside(other)?),
        None => Ok(Note { text: text.to_string() }),
    }
}

fn registry() -> Registry {
    let mut registry = Registry::standard();
    registry.file_asset(load_note).add::<Sign>();
    registry
}

fn notes() -> HashMap<String, Vec<u8>> {
    let files: [(&str, &[u8]); 5] = [
        ("a.txt", b"hello"),
        ("bad.txt", b"\xFF"),
        ("in/up.txt", b"see ../a.txt"),
        ("in/out.txt", b"see ../../a.txt"),
        ("in/root.txt", b"see /a.txt"),
    ];
    files.into_iter().map(|(path, bytes)| (path.into(), bytes.into())).collect()
}

/// The note's text, or why there is none. A literal path and a computed one must agree.
fn read(registry: &Registry, path: &str) -> Result<String, String> {
    let program =
        Program::from_text("t.vs", "fn read(path: string) -> string { return (path as Note).text }", registry);
    let read = program.unwrap().world().unwrap().call_named(None, "read", &[path.into()]);
    let compiled = Program::from_text("t.vs", &format!("const NOTE: Note = {path:?}"), registry);
    let (Err(running), Err(compiling)) = (&read, &compiled) else {
        compiled.unwrap();
        return Ok(read.unwrap().to().unwrap());
    };
    let cause = |error: &versa_runtime::Error| {
        let text = error.to_string();
        text.lines().next().unwrap().split_once(&format!("`Note` {path:?}: ")).expect(&text).1.to_owned()
    };
    assert!(compiling.to_string().contains("invalid-asset"));
    assert_eq!(cause(running), cause(compiling));
    Err(cause(running))
}

#[test]
fn a_path_stays_inside_the_root() {
    assert!(read(&registry(), "a.txt").unwrap_err().contains("gives scripts no files"));
    let mut registry = registry();
    registry.files(notes());
    for path in ["a.txt", "./in/../a.txt", "in//up.txt", "a.txt#part"] {
        assert_eq!(read(&registry, path).unwrap(), "hello");
    }
    for (path, cause) in [
        ("b.txt", "no such file"),
        ("bad.txt", "invalid utf-8"),
        ("", "names no file"),
        ("../a.txt", "leaves the project root"),
        ("in/../../a.txt", "leaves the project root"),
        ("in/out.txt", "leaves the project root"),
        ("/a.txt", "must be relative"),
        ("in/root.txt", "must be relative"),
        ("C:/a.txt", "must be relative"),
        ("in\\up.txt", "parted by `/`"),
    ] {
        let error = read(&registry, path).unwrap_err();
        assert!(error.contains(cause), "{path}: {error}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_only_inside_the_folder() {
    let top = tempfile::tempdir().unwrap();
    let root = top.path().join("game");
    std::fs::create_dir_all(root.join("folder")).unwrap();
    std::fs::write(top.path().join("game-outside.txt"), "outside").unwrap();
    std::fs::write(root.join("体力.txt"), "inside").unwrap();
    for (link, target) in [("near", "体力.txt"), ("far", "../game-outside.txt"), ("up", "..")] {
        std::os::unix::fs::symlink(target, root.join(link)).unwrap();
    }
    let mut registry = registry();
    registry.files(Folder::new(root));
    assert_eq!(read(&registry, "near").unwrap(), "inside");
    for path in ["far", "up/game-outside.txt"] {
        assert_eq!(read(&registry, path).unwrap_err(), "a link on the path leaves the project root");
    }
    assert_eq!(read(&registry, "folder").unwrap_err(), "this is not a plain file");
}

#[test]
fn a_program_reads_a_file_once_and_an_asset_is_its_path() {
    struct Counted(Arc<AtomicUsize>);

    impl Files for Counted {
        fn read(&self, path: &str) -> std::io::Result<Vec<u8>> {
            self.0.fetch_add(1, Ordering::Relaxed);
            notes().read(path)
        }
    }

    let (reads, mut registry) = (Arc::new(AtomicUsize::new(0)), registry());
    registry.files(Counted(reads.clone()));
    let script = r#"fn same() -> bool {
        let sign = spawn Sign(note: "./a.txt") on spawn Entity()
        return sign.note == "a.txt" as Note and sign.note as string == "a.txt" and sign.note != "a.txt#b" as Note
    }"#;
    for compilations in 1..=2 {
        let program = Program::from_text("t.vs", script, &registry).unwrap();
        (0..3).for_each(|_| assert_eq!(program.world().unwrap().call_named(None, "same", &[]).unwrap(), true.into()));
        assert_eq!(reads.load(Ordering::Relaxed), compilations);
    }
    let note: Asset<Note> = registry.from_json("\"in/../a.txt\"").unwrap();
    assert_eq!((note.text.as_str(), registry.to_json(&note).unwrap().as_str()), ("hello", "\"a.txt\""));
}
