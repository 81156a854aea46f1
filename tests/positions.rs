//! Stored positions under real git, with nodes moved as a graph editor would: through a graph file.

mod support;

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use support::{folder, versa};

const SCRIPT: &str = "\
machine Guard {
    state Patrol {
        on update { walk(speed * time.delta) }
        -> Alert on Noise
    }
    state Alert {
        on enter { shout(volume + 1) }
        -> Patrol after 5
    }
    state Dead {}
    state Lost {}
    state Gone {
        state Far {}
    }
}
";

struct Repository(tempfile::TempDir);

impl Repository {
    fn new() -> Repository {
        let repository = Repository(folder(&[("guard.vs", SCRIPT), (".gitignore", "*.vsg")]));
        repository.git(&["init", "--initial-branch=main"]);
        repository.commit();
        repository
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn git(&self, arguments: &[&str]) -> String {
        let mut git = Command::new("git");
        // Neither the user's settings nor a hook that runs these tests may steer it.
        git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.invalid"]);
        let output = git.args(arguments).current_dir(self.path()).output().expect("these tests need git");
        let stdout = String::from_utf8(output.stdout).unwrap();
        assert!(output.status.success(), "git {arguments:?}: {stdout}{}", String::from_utf8_lossy(&output.stderr));
        stdout
    }

    fn commit(&self) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--message=work"]);
    }

    fn versa(&self, arguments: &[&str]) {
        let outcome = versa(self.path(), arguments);
        assert_eq!(outcome.status, 0, "{outcome}");
    }

    fn text(&self) -> String {
        std::fs::read_to_string(self.path().join("guard.vs")).unwrap()
    }

    fn edit_text(&self, old: &str, new: &str) {
        assert!(self.text().contains(old));
        std::fs::write(self.path().join("guard.vs"), self.text().replacen(old, new, 1)).unwrap();
    }

    fn graph(&self) -> Value {
        self.versa(&["convert", "guard.vs", "-o", "guard.vsg"]);
        serde_json::from_slice(&std::fs::read(self.path().join("guard.vsg")).unwrap()).unwrap()
    }

    fn edit_graph(&self, state: &str, change: impl FnOnce(Vec<&mut Value>)) {
        let mut graph = self.graph();
        change(placeables(&mut graph, state));
        std::fs::write(self.path().join("guard.vsg"), graph.to_string()).unwrap();
        self.versa(&["convert", "guard.vsg", "-o", "guard.vs"]);
    }

    /// Puts a state and all its nodes in a row at height `y`.
    fn arrange(&self, state: &str, y: i64) {
        self.edit_graph(state, |all| {
            all.into_iter().zip(0..).for_each(|(it, n)| *it = json!({ "x": n * 100, "y": y }))
        });
    }

    /// The heights of a state and its nodes, of those that have one.
    fn heights(&self, state: &str) -> Vec<i64> {
        placeables(&mut self.graph(), state).iter().filter_map(|position| position["y"].as_i64()).collect()
    }

    /// Does two pieces of work on two branches, and merges them.
    fn merge(&self, ours: impl Fn(), theirs: impl Fn()) {
        self.git(&["switch", "--create", "theirs"]);
        theirs();
        self.commit();
        self.git(&["switch", "main"]);
        ours();
        self.commit();
        self.git(&["merge", "--no-edit", "theirs"]);
        self.versa(&["fmt", "--check", "guard.vs"]);
    }
}

/// The `position` of each node of a state, and of the state itself.
fn placeables<'a>(graph: &'a mut Value, state: &str) -> Vec<&'a mut Value> {
    let (mut found, mut stack) = (Vec::new(), vec![(graph, false)]);
    while let Some((value, in_state)) = stack.pop() {
        let is_state = value.get("name").is_some_and(|name| name == state);
        if in_state && value.get("id").is_some() {
            found.push(&mut value["position"]);
        } else if let Value::Object(fields) = value {
            if is_state {
                fields.entry("position").or_insert(Value::Null);
            }
            for (key, field) in fields {
                if key == "position" && is_state {
                    found.push(field)
                } else {
                    stack.push((field, in_state || is_state))
                }
            }
        } else if let Value::Array(items) = value {
            stack.extend(items.iter_mut().map(|item| (item, in_state)));
        }
    }
    found
}

fn edit_and_rearrange_neighbours(repository: &Repository) {
    let work = |state, old, new, y| {
        repository.edit_text(old, new);
        repository.arrange(state, y);
    };
    repository.merge(|| work("Patrol", "on Noise", "on Shot", 10), || work("Alert", "volume + 1", "volume * 2", 20));
    assert!(repository.text().contains("on Shot") && repository.text().contains("volume * 2"));
    assert_eq!(repository.heights("Patrol"), [10; 7]);
    assert_eq!(repository.heights("Alert"), [20; 7]);
}

#[test]
fn branches_that_are_the_first_to_place_anything_merge() {
    edit_and_rearrange_neighbours(&Repository::new());
}

#[test]
fn branches_that_rearrange_placed_states_merge() {
    let repository = Repository::new();
    ["Patrol", "Alert", "Dead"].iter().for_each(|state| repository.arrange(state, 0));
    repository.commit();
    edit_and_rearrange_neighbours(&repository);
}

#[test]
fn branches_that_move_any_two_states_merge() {
    let states = ["Patrol", "Alert", "Dead", "Lost", "Gone", "Far"];
    for (index, ours) in states.iter().enumerate() {
        for theirs in &states[..index] {
            let repository = Repository::new();
            let shift = |state, y| repository.edit_graph(state, |mut all| *all[0] = json!({ "x": 0, "y": y }));
            repository.merge(|| shift(ours, 10), || shift(theirs, 20));
            assert_eq!([repository.heights(ours), repository.heights(theirs)], [[10], [20]]);
        }
    }
}

#[test]
fn placing_or_moving_one_node_is_a_one_line_diff() {
    let repository = Repository::new();
    for (y, change) in [(5, "1\t0"), (6, "1\t1")] {
        for index in 0..7 {
            repository.edit_graph("Patrol", |mut all| *all[index] = json!({ "x": 0, "y": y }));
            assert_eq!(repository.git(&["diff", "--numstat"]), format!("{change}\tguard.vs\n"));
            repository.commit();
        }
    }
}

#[test]
fn positions_pass_through_all_three_forms_and_viewing_changes_nothing() {
    let repository = Repository::new();
    repository.arrange("Alert", 20);
    repository.commit();
    repository.versa(&["convert", "guard.vs", "-o", "guard.vsb"]);
    repository.versa(&["convert", "guard.vsb", "-o", "guard.vs"]);
    repository.versa(&["render", "guard.vs"]);
    repository.versa(&["fmt", "guard.vs"]);
    assert_eq!(repository.git(&["diff"]), "");
    assert_eq!(repository.heights("Alert"), [20; 7]);
}
