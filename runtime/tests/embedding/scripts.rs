//! Scripts that use [`crate::game`]. Each `//>` comment is a line that the script's tests print, in order.

use std::path::Path;

use versa_lang::source::FileId;
use versa_runtime::{Error, Program, Settings, World};

use crate::game::{Game, living_props};
use crate::support::{Transcript, leaked_bytes};

fn run(name: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/embedding/scripts/{name}.vs"));
    let text = std::fs::read_to_string(&path).unwrap();
    let expected: String = text.lines().filter_map(|line| Some(format!("{}\n", line.split_once("//> ")?.1))).collect();
    let program = Program::load(path, &crate::registry()).unwrap();
    let run_all = || {
        let transcript = Transcript::default();
        for (_, body) in &program.checked().modules[0].tests {
            let mut world = World::new(program.clone(), Settings::default(), transcript.clone()).unwrap();
            _ = world.lend(&mut Game::default(), |world| world.start(FileId(0)).and_then(|()| world.run(*body)));
        }
        let printed = transcript.take();
        assert!(printed == expected, "{name} printed:\n{printed}");
    };
    run_all();
    assert_eq!((leaked_bytes(run_all), living_props()), (0, 0));
}

macro_rules! scripts {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            run(stringify!($name));
        }
    )*};
}

scripts!(animation values functions objects assets nodes behaviours components);

#[test]
fn misuse_of_the_hosts_types_is_a_compile_error() {
    let messages = [
        r#"var item = Item("a"); item.id = 3"#,
        r#"print(Item("a").secret)"#,
        r#"print(Save(1).cache)"#,
        r#"let item = Item("a"); item.rename()"#,
        r#"print(Item(weight: 2))"#,
        r#"print(Health(3))"#,
        r#"print(Sound(3))"#,
        r#"(spawn Health(3)).most = 1"#,
        r#"print(Door("a") as Sound)"#,
        r#"print(count_down(1))"#,
        r#"node "strike"(power: 1, armour: 2) { Blocked => {} }"#,
        r#"node "strik"(power: 1, armour: 2) { Blocked => {} }"#,
    ]
    .map(|body| match Program::from_text("test.vs", &format!("fn main() {{ {body} }}"), &crate::registry()) {
        Err(Error::Compile { diagnostics, .. }) => {
            format!("{body}\n    {}\n", diagnostics.iter().find(|it| it.is_error()).unwrap().message)
        }
        _ => panic!("`{body}` compiled"),
    });
    insta::assert_snapshot!(messages.concat());
}
