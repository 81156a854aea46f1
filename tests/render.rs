//! `versa render`, and the manual's pictures. `UPDATE_PICTURES=1 cargo test --test render` redraws those.

mod support;

use roxmltree::Document;
use support::{files_in, folder, manual, on_script, repository, versa};

/// Each file of `docs/images`, and the arguments that draw it.
const PICTURES: &[(&str, &[&str])] = &[
    ("animation-feet.svg", &["examples/animation/feet.vs", "--only", "fn plant"]),
    ("animation-hero.svg", &["examples/animation/hero.vs", "--only", "Hero"]),
    ("animation-layers.svg", &["examples/animation/recipes.vs", "--only", "fn wave_at"]),
    ("animation-tree.svg", &["examples/animation/hero.vs", "--only", "Hero.Grounded: on update"]),
    ("boss-sight.svg", &["examples/boss/senses.vs", "--only", "Sight", "--only", "Sight: fn can_see"]),
    ("boss-warden.svg", &["examples/boss/warden.vs", "--only", "Warden"]),
    ("clockwork-moves.svg", &["examples/clockwork/parts.vs", "--only", "Ferry: fn sail", "--only", "Blade: on update"]),
    ("clockwork-spikes.svg", &["examples/clockwork/parts.vs", "--only", "Spikes"]),
    ("cutscene-move.svg", &["examples/cutscene/film.vs", "--only", "fn move"]),
    ("cutscene-shots.svg", &["examples/cutscene/scene.vs", "--only", "Theft"]),
    ("formula.svg", &["examples/formula.vs"]),
    ("guard.svg", &["examples/guard.vs", "--only", "Guard"]),
    (
        "guard-flow.svg",
        &["examples/guard.vs", "--only", "Guard.Alert: on enter", "--only", "Guard.Combat.Chase: on update"],
    ),
    ("search.svg", &["examples/search.vs", "--only", "fn search"]),
    ("dungeon-doors.svg", &["examples/dungeon/dungeon.vs", "--only", "Door", "--only", "PlateLock"]),
    ("dungeon-waves.svg", &["examples/dungeon/dungeon.vs", "--only", "Arena.Fighting: on enter"]),
    ("breakout-states.svg", &["examples/breakout/breakout.vs", "--only", "Game", "--only", "Ball", "--only", "Brick"]),
    ("breakout-ball.svg", &["examples/breakout/breakout.vs", "--only", "Ball.Flying: fn fly"]),
];

fn svg(script: &str) -> String {
    let outcome = on_script("render", script);
    assert_eq!(outcome.status, 0, "{outcome}");
    outcome.stdout
}

fn texts(svg: &str) -> Vec<String> {
    let document = Document::parse(svg).unwrap();
    document.descendants().filter(|node| node.has_tag_name("text")).map(|node| node.text().unwrap().into()).collect()
}

#[test]
fn the_manuals_pictures_are_current() {
    for (name, arguments) in PICTURES {
        let drawn = versa(repository(), &[&["render"], *arguments].concat());
        assert_eq!((drawn.status, drawn.stderr.as_str()), (0, ""));
        manual::picture_is_current(name, &drawn.stdout).unwrap();
    }
}

#[test]
fn every_case_draws_as_well_formed_svg_unless_its_text_is_broken() {
    for path in [files_in("tests/conformance", "vs"), files_in("tests/diagnostics", "vs")].concat() {
        let outcome = versa(repository(), &["render", path.to_str().unwrap()]);
        if outcome.status == 1 && path.parent().unwrap().ends_with("diagnostics") {
            assert_eq!(outcome.stdout, "");
        } else {
            assert_eq!(outcome.status, 0, "{}: {outcome}", path.display());
            assert!(!texts(&outcome.stdout).is_empty() && !outcome.stdout.contains("\"NaN"), "{}", path.display());
        }
    }
}

#[test]
fn markup_in_strings_and_comments_stays_text() {
    let script = "machine M {\n // <b> & \u{1}\n state A { on enter { print(\"</svg><script>\") // ]]> 体力\n } } }";
    let texts = texts(&svg(script));
    for expected in ["\"</svg><script>\"", "<b> &", "]]> 体力"] {
        assert!(texts.iter().any(|text| text.trim() == expected), "{expected} is not among {texts:?}");
    }
}

#[test]
fn a_files_heading_is_no_part_of_its_first_declaration() {
    for declaration in ["machine M {}", "fn f() { print(1) }"] {
        let texts = texts(&svg(&format!("// The file.\n\n/// Its own.\n{declaration}"))).concat();
        assert!(texts.contains("Its own.") && !texts.contains("The file."), "{texts}");
    }
}

#[test]
fn only_a_link_that_converts_is_shaded() {
    let shades = |ty: &str| {
        let svg = svg(&format!("fn half(x: float) {{}}\nfn call(n: {ty}) {{ half(n) }}"));
        let document = Document::parse(&svg).unwrap();
        document.descendants().filter_map(|node| node.attribute("stop-color").map(String::from)).collect::<Vec<_>>()
    };
    assert_eq!(shades("float"), [""; 0]);
    assert!(matches!(&shades("int")[..], [from, to] if from != to));
}

#[test]
fn graph_files_and_foreign_line_endings_draw_like_the_text() {
    let text = std::fs::read_to_string(repository().join("examples/guard.vs")).unwrap();
    let foreign = format!("\u{FEFF}{}", text.replace('\n', "\r\n").replace("    ", "\t"));
    let folder = folder(&[("a.vs", &text), ("foreign.vs", &foreign)]);
    let expected = svg(&text);
    for file in ["a.vsg", "a.vsb"] {
        versa(folder.path(), &["convert", "a.vs", "-o", file]);
    }
    for file in ["a.vsg", "a.vsb", "foreign.vs"] {
        assert!(versa(folder.path(), &["render", file]).stdout == expected, "{file} looks different");
    }
}

#[test]
fn a_failure_names_its_cause_and_leaves_the_output_as_it_was() {
    let files =
        [("good.vs", "fn heal() {}"), ("broken.vs", "fn f( {"), ("empty.vs", "message Hit"), ("out.svg", "old")];
    let folder = folder(&files);
    let failures: [(&[&str], i32, &str); 6] = [
        (&["broken.vs", "-o", "out.svg"], 1, "broken.vs:1:"),
        (&["missing.vs", "-o", "out.svg"], 2, "can't read `missing.vs`"),
        (&["empty.vs", "-o", "out.svg"], 2, "no machine or function"),
        (&["good.vs", "-o", "out.svg", "--only", "heal"], 2, "did you mean `fn heal`?"),
        (&["good.vs", "-o", "good.vs"], 2, "must end in `.svg`"),
        (&["good.vs", "-o", "nowhere/out.svg"], 2, "can't write `nowhere/out.svg`"),
    ];
    for (arguments, status, cause) in failures {
        let outcome = versa(folder.path(), &[&["render"], arguments].concat());
        assert!(outcome.status == status && outcome.stderr.contains(cause), "{arguments:?}: {outcome}");
    }
    for (name, content) in files {
        assert_eq!(std::fs::read_to_string(folder.path().join(name)).unwrap(), content);
    }
}

#[test]
fn the_list_names_every_picture_once() {
    let script = "machine M { state A { -> A when a; -> A when b; at 1 {} } }\nfn f(n: int = 1) {}";
    let listed = versa(folder(&[("a.vs", script)]).path(), &["render", "a.vs", "--list"]).stdout;
    let names = ["M", "M.A: -> A when", "M.A: -> A when (2)", "M.A: at 1 time", "M.A: at 1", "fn f n", "fn f"];
    assert_eq!(listed.lines().collect::<Vec<_>>(), names);
}
