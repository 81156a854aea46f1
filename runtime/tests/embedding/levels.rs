//! Levels and templates in a game, with its own types.

use std::collections::HashMap;
use std::sync::Arc;

use versa_runtime::glam::DVec3;
use versa_runtime::{Filter, Placement, Program};

use crate::game::Health;
use crate::support::leaked_bytes;
use crate::{registry, world_of};

const SCRIPT: &str = r#"
enum Mood { Calm, Angry }
struct Loot { name: string, count: int = 2 + 1, inner: Loot? = none }

machine Chest(
    loot: [Loot], moods: {Mood: {int: bool}}, extra: any, turn: quat, tint: vec4,
    item: Item, prop: Prop, sound: Sound, guard: Health, twin: Chest?, motto: string? = "kept",
) {
    on enter {
        print("{loot} {moods} {extra} {turn * vec3.X:.1} {tint}")
        print("{item} {prop.shout()} {sound.seconds} {guard.points}/{guard.most} {twin} {motto}")
    }
    on exit { print("shut") }
}

machine Fussy(share: int = 1 div zero()) {}
fn zero() -> int { return 0 }
"#;

const LEVEL: &str = r#"format = "versa-level"
version = 1
scripts = ["game.vs"]

[entity.chest.Chest]
loot = [{ name = "gem", inner = { name = "flaw", count = 1 } }]
moods = { Angry = { 7 = true } }
extra = [1, "two", { three = 3.0 }]
turn = { roll = 90 }
tint = "red"
item = { name = "rope", rarity = "Rare" }
prop = { label = "lid" }
sound = "creak.ogg"
guard = "dog"
motto = { none = true }

[entity.dog]
template = "dog.template"
Health.points = 4
"#;

const DOG: &str = "format = 'versa-template'\nversion = 1\n[entity.dog]\nHealth = { points = 9, most = 20 }\n\
    position = [0, 1, 0]\n[entity.tail]\nparent = 'dog'\nposition = [0, 0, 1]\n";

const FUSSY: &str = "format = 'versa-level'\nversion = 1\nscripts = ['game.vs']\n[entity.a]\nFussy = {}\n";

fn program() -> Arc<Program> {
    let typo = LEVEL.replace("Health.points", "Health.pionts");
    let files = [("a.level", LEVEL), ("dog.template", DOG), ("fussy.level", FUSSY), ("typo.level", &typo)];
    let files = HashMap::from(files.map(|(path, text)| (path.to_owned(), text.as_bytes().to_vec())));
    Program::from_text("game.vs", SCRIPT, registry().files(files)).unwrap()
}

#[test]
fn a_level_fills_in_every_kind_of_value_and_unloads_after_a_restore() {
    let play = || {
        let (mut world, transcript) = world_of(&program());
        let level = world.load_level("./a.level").unwrap();
        let dog = world.find(Filter::Name("dog")).unwrap().unwrap();
        assert_eq!(world.component(dog, |health: &mut Health| health.clone()).unwrap(), Health { points: 4, most: 20 });
        assert_eq!((world.parent(dog).unwrap(), world.find_level("a.level").unwrap()), (Some(level), Some(level)));

        let saved = world.save().unwrap();
        world.restore(&saved).unwrap();
        world.unload_level("a.level").unwrap();
        assert_eq!(world.find(Filter::All).unwrap(), None);
        transcript.take()
    };
    insta::assert_snapshot!(play());
    assert_eq!(leaked_bytes(|| drop(play())), 0);
}

#[test]
fn a_template_goes_where_it_is_put() {
    let (mut world, _) = world_of(&program());
    let first = world.instantiate("dog.template", Placement::default()).unwrap();
    let placement = Placement { parent: Some(first), position: Some(DVec3::X), ..Placement::default() };
    let second = world.instantiate("dog.template", placement).unwrap();
    let tails: Vec<_> = world.find_all(Filter::Name("tail")).unwrap().iter().collect();
    let places: Vec<_> = tails.iter().map(|&tail| world.world_transform(tail).unwrap().position).collect();
    assert_eq!(places, [DVec3::new(0.0, 1.0, 1.0), DVec3::new(1.0, 0.0, 1.0)]);
    assert_eq!(world.parent(tails[1]).unwrap(), Some(second));
}

#[test]
fn a_level_that_fails_says_where_and_leaves_nothing() {
    let (mut world, _) = world_of(&program());
    let paths = ["typo.level", "fussy.level", "../a.level", "b.level", "dog.template"];
    insta::assert_snapshot!(paths.map(|path| world.load_level(path).unwrap_err().to_string()).join("\n"));
    assert_eq!(world.find(Filter::All).unwrap(), None);
}

#[test]
fn a_level_that_is_written_loads_as_the_same_level() {
    let script = "struct Stop { at: vec2, wait_for: Entity? }\n\
        machine Cart(stops: [Stop], marks: {Entity: bool}, cargo: Item, sound: Sound, note: any) {}\nmachine Idle {}";
    let by_hand = "format = 'versa-level'\nversion = 1\nscripts = ['game.vs']\n\
        [entity.a]\ntemplate = 'dog.template'\nrotation.yaw = 50\nIdle = {}\n\
        [entity.'b \"2\"']\ntemplate = 'dog.template'\ncapsule = { radius = 1, height = 3 }\ncolor = 'gold'\n\
        [entity.tail_2]\nname = ''\ntags = ['x']\nvisible = false\nscale = 2\nCart.marks = { a = true }\n\
        Cart.stops = [{ at = [1, inf] }, { at = [0, 1e30], wait_for = 'a' }]\n\
        Cart.cargo.name = \"a\\nb\"\nCart.sound = 'a.ogg'\nCart.note = { z = 1, a = [2.0] }";
    let written_again = |text: &str| {
        let files = [("a.level", text), ("dog.template", DOG)].map(|(path, text)| (path.to_owned(), text.into()));
        let program = Program::from_text("game.vs", script, registry().files(HashMap::from(files))).unwrap();
        let (mut world, _) = world_of(&program);
        let level = world.load_level("a.level").unwrap();
        let cart = world.find(Filter::Tag("x")).unwrap().unwrap();
        assert!(world.template_text(cart).unwrap_err().message().contains("in `stops`: in `wait_for`: this handle"));
        world.level_text(level).unwrap()
    };
    let text = written_again(by_hand);
    assert_eq!(written_again(&text), text);
    insta::assert_snapshot!(text);
}
