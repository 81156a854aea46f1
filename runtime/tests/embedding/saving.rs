//! Snapshots of worlds that hold the host's types, damaged snapshots, and clones.

use versa_runtime::glam::DVec3;
use versa_runtime::{Shared, Snapshot, World};

use crate::game::{Door, Game, Health, Hit, Item, Weapon};
use crate::support::leaked_bytes;
use crate::{program, world_of};

const KEEP: &str = include_str!("keepers.vs");

fn kept_world() -> (World, crate::support::Transcript, versa_runtime::Handle) {
    let (mut world, transcript) = world_of(&program(KEEP));
    let keeper = world.call_named(None, "set_up", &[]).unwrap().to().unwrap();
    (0..3).for_each(|_| world.tick(0.25).unwrap());
    world.send(keeper, &Hit { damage: 2, by: "a stone that was thrown".into() }).unwrap();
    transcript.take();
    (world, transcript, keeper)
}

fn go_on(world: &mut World, transcript: &crate::support::Transcript) -> String {
    transcript.take();
    (0..6).for_each(|_| world.tick(0.25).unwrap());
    world.call_named(None, "report", &[]).unwrap();
    transcript.take()
}

#[test]
fn objects_assets_and_components_come_back_in_a_new_world_and_in_the_same() {
    let (mut world, transcript, keeper) = kept_world();
    let saved = world.save().unwrap();
    let expected = go_on(&mut world, &transcript);
    assert!(expected.ends_with("renamed renamed back 4.0 rope [inf, -0.0, 0.30000000000000004]\n98 7 Entity#3.1\n"));

    for bytes in [saved.to_bytes(), saved.to_json().unwrap().into()] {
        let (mut other, transcript) = world_of(&program(KEEP));
        assert!(other.restore(&Snapshot::from_bytes(&bytes).unwrap()).unwrap().is_empty());
        assert_eq!(other.save().unwrap().to_json().unwrap(), saved.to_json().unwrap());
        assert_eq!(go_on(&mut other, &transcript), expected);
        assert_eq!(other.get::<i64>(keeper, "heard").unwrap(), 2);
    }

    let key = versa_runtime::hecs::Entity::from_bits(world.key(keeper).unwrap()).unwrap();
    world.hecs().insert_one(key, "the game's own sprite").unwrap();
    world.component(keeper, |health: &mut Health| health.points = 0).unwrap();
    let late = world.spawn_entity().unwrap();
    world.insert(late, Health { points: 1, most: 1 }).unwrap();
    world.restore(&saved).unwrap();
    assert_eq!(go_on(&mut world, &transcript), expected);
    assert!(world.hecs().get::<&&str>(key).is_ok() && world.hecs().len() == 1 && !world.is_alive(late));
}

#[test]
fn a_world_that_is_put_back_saves_to_the_same_bytes_whatever_its_storage_went_through() {
    let (mut world, _, keeper) = kept_world();
    let bare = world.spawn_entity().unwrap();
    let saved = world.save().unwrap();
    world.insert(bare, Health { points: 1, most: 1 }).unwrap();
    world.destroy(keeper);
    world.restore(&saved).unwrap();
    assert_eq!(world.save().unwrap().to_json().unwrap(), saved.to_json().unwrap());
    assert_eq!(world.component(keeper, |health: &mut Health| health.points).unwrap(), 7);
}

#[test]
fn a_saved_child_is_restored_as_its_parent() {
    let old = r#"
        var held: Weapon = Weapon("an axe with a long name", damage: 9)
        var spare: [Weapon] = [held, Weapon("a club with a long name", damage: 2)]
        var next = "what lies behind it"
        var way: Door = Door(label: "gate")
        var owner: Owner = spawn Owner() on spawn Entity(name: "smith")
        machine Owner {}
        fn report() -> string { return "{held.name}, {spare[1].name}, {next}, {way.label}, {owner.name}" }"#;
    let new = old.replace(": Weapon =", ": Item =").replace("[Weapon]", "[Item]");
    let new = new.replace(": Door =", ": Prop =").replace(": Owner =", ": Entity =");
    let restore = || {
        let (mut world, _) = world_of(&program(old));
        world.set_global("held", Weapon { item: Item::forged("a sword with a long name"), damage: 1 }).unwrap();
        let (mut other, _) = world_of(&program(&new));
        let changes = other.restore(&world.save().unwrap()).unwrap().to_string();
        assert_eq!(changes, "`spare` starts afresh: it was `[Weapon]`, and is now `[Item]`\n");
        let expected = "a sword with a long name, a club with a long name, what lies behind it, gate, smith";
        assert_eq!(other.call_named(None, "report", &[]).unwrap(), expected.into());
    };
    restore();
    assert_eq!(leaked_bytes(restore), 0);
}

#[test]
fn what_cannot_be_saved_is_named() {
    let refusal = |script: &str, prepare: fn(&mut World)| {
        let (mut world, _) = world_of(&program(script));
        prepare(&mut world);
        world.save().err().unwrap().to_string()
    };
    insta::assert_snapshot!(
        [
            refusal("machine M { state S { on enter { ask() } } }", |world| {
                world.lend(&mut Game::default(), |world| world.spawn("M", &[])).unwrap();
            }),
            refusal("var seen: weak Door", |world| {
                let door: Shared<Door> =
                    crate::registry().construct("Door", &[("label", "a".into())]).unwrap().to().unwrap();
                world.set_global("seen", door.downgrade()).unwrap();
                std::mem::forget(door);
            }),
            refusal("fn run(ref n: int) { tick(1); n += 1 }\nfn main() { var n = 0; run(ref n) }", |world| {
                let checked = world.program().checked();
                world.begin(checked[checked.modules[0].main.unwrap()].body).unwrap();
            }),
        ]
        .join("\n")
    );
}

#[test]
fn a_damaged_or_newer_snapshot_is_refused() {
    let saved = kept_world().0.save().unwrap();
    let (bytes, json) = (saved.to_bytes(), saved.to_json().unwrap());
    let changed = |at: usize| [&bytes[..at], &[bytes[at] + 1], &bytes[at + 1..]].concat();
    let files: [&[u8]; 10] = [
        b"",
        b"fn main() {}",
        b"{\"format\": \"versa-graph\"}",
        &bytes[..bytes.len() - 1],
        &changed(4),
        &changed(bytes.len() / 2),
        &json.as_bytes()[..2000],
        &json.replace("\"version\": 1", "\"version\": 2").into_bytes(),
        &json.replace("\"heard\": 0", "\"heard\": \"much\"").into_bytes(),
        &json.replacen("\"Keeper.Awake\": {", "\"Keeper.Away\": {", 1).into_bytes(),
    ];
    insta::assert_snapshot!(files.map(|file| Snapshot::from_bytes(file).err().unwrap().to_string()).join("\n"));
}

/// With a checksum that fits, only the reader's own checks stand between a change and the world.
#[test]
fn no_change_to_a_snapshot_does_harm_and_a_refusal_leaves_the_world_as_it_was() {
    let (bytes, mut random) = (kept_world().0.save().unwrap().to_bytes(), fastrand::Rng::with_seed(8));
    let (mut refused, rounds) = (0, std::env::var("VERSA_ROUNDS").map_or(600, |it| it.parse().unwrap()));
    let leaked = leaked_bytes(|| {
        let (mut world, ..) = kept_world();
        let original = world.save().unwrap();
        for _ in 0..rounds {
            let mut changed = bytes[..bytes.len() - 8].to_vec();
            for _ in 0..random.usize(1..4) {
                let at =
                    if random.bool() { random.usize(5..changed.len()) } else { changed.len() - random.usize(1..1500) };
                changed[at] = if random.bool() { random.u8(..8) } else { random.u8(..) };
            }
            changed.extend(xxhash_rust::xxh3::xxh3_64(&changed).to_le_bytes());
            let Ok(snapshot) = Snapshot::from_bytes(&changed) else { continue };
            _ = snapshot.to_json();
            if world.restore(&snapshot).is_ok() {
                (0..4).for_each(|_| world.tick(0.25).unwrap());
                _ = world.call_named(None, "report", &[]);
                world.restore(&original).unwrap();
            } else {
                refused += 1;
            }
            let again = world.save().unwrap();
            if again.to_bytes() != original.to_bytes() {
                let [old, new] = [&original, &again].map(|it| it.to_json().unwrap());
                panic!("the world has changed: {:?}", old.lines().zip(new.lines()).find(|(old, new)| old != new));
            }
        }
    });
    assert!(refused > rounds / 20 && leaked == 0, "{refused} refused, {leaked} bytes leaked");
}

#[test]
fn shared_and_deep_values_take_time_by_their_memory() {
    let script =
        "struct Tree { sides: [Tree] }\nstruct Link { next: Link? }\nvar tree = Tree([])\nvar chain: Link? = none
        fn grow() { for _ in 0..200 { tree = Tree([tree, tree]) }; for _ in 0..50000 { chain = Link(chain) } }
        fn length() -> int { var n = 0; var at = chain; while at != none { at = at?.next; n += 1 }; return n }";
    let (mut world, _) = world_of(&program(script));
    world.call_named(None, "grow", &[]).unwrap();
    let json = world.save().unwrap().to_json().unwrap();
    world.restore(&Snapshot::from_bytes(json.as_bytes()).unwrap()).unwrap();
    assert_eq!(world.call_named(None, "length", &[]).unwrap(), 50000.into());
}

#[test]
fn a_clone_goes_on_from_where_its_original_is() {
    let (mut world, transcript, keeper) = kept_world();
    let clone = world.clone_entity(keeper).unwrap();
    world.component(clone, |health: &mut Health| health.points += 1).unwrap();
    world.destroy(keeper);
    let printed = go_on(&mut world, &transcript);

    assert_eq!((printed.matches("one ").count(), printed.matches("two ").count()), (3, 3), "{printed}");
    assert_eq!(world.get::<Option<versa_runtime::Handle>>(clone, "friend").unwrap(), Some(clone));
    assert_eq!(world.get::<i64>(clone, "heard").unwrap(), 2);
    assert_eq!(world.component(clone, |health: &mut Health| health.points).unwrap(), 8);
    assert_eq!(world.transform(clone).unwrap().position, DVec3::X * 2.25);
}
