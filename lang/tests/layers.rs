//! Each module uses only those of the layers above it in `lib.rs`, where a blank line starts a layer.

use std::path::Path;

#[test]
fn dependencies_point_one_way() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let list = std::fs::read_to_string(root.join("lib.rs")).unwrap().replace('\r', "");
    let layer_of = |module: &str| list.split("\n\n").position(|layer| layer.contains(&format!("mod {module};")));
    let mut wrong = Vec::new();
    for entry in walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap).filter(|it| it.file_type().is_file()) {
        let path = entry.path().strip_prefix(&root).unwrap();
        let own = path.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        let text = std::fs::read_to_string(entry.path()).unwrap();
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        for rest in code.flat_map(|line| line.split("crate::").skip(1)) {
            let names = rest.strip_prefix('{').map_or(vec![rest], |names| names.split(", ").collect());
            let used =
                names.into_iter().filter_map(|name| name.split(|it: char| it != '_' && !it.is_alphabetic()).next());
            let is_later = |used: &&str| *used != own && layer_of(used) >= layer_of(own);
            wrong.extend(used.filter(is_later).map(|used| format!("{} uses {used}", path.display())));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
