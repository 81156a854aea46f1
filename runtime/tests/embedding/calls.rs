//! What the host does to a world: spawning, calling, sending, and reading and setting variables.

use versa_runtime::glam::DVec3;
use versa_runtime::reflect::TypeRef;
use versa_runtime::{Error, FaultKind, Limits, Program, Settings, Shared, Value};

use crate::game::{Door, Game, Health, Hit, Item, Prop, Rarity};
use crate::support::Transcript;
use crate::{program, world_of};

const SCRIPT: &str = r#"
message Greet(name: string)
var difficulty = 2
const NAME = "arena"

fn scale(point: vec3, by: float) -> vec3 { return point * by * difficulty }
fn names(items: [Item]) -> [string] {
    var all: [string] = []
    for item in items { all.push(item.name + item.origin()) }
    return all
}
fn unlock(door: Door) { door.open = true }
fn pick(texts: [string], index: int) -> string { return texts[index] }
fn spin() { while true {} }

machine Guard(name: string, hp: int = 10 * difficulty) {
    var answer = ""
    fn heal(points: int) -> int { hp += points; return hp }
    on Hit(damage, _) { hp -= damage; add_score(damage) }
    on Greet(who) { print("{name} greets {who}") }
    state Alive {
        on enter { if name == "curious" { let heard = ask(); answer = heard } }
        -> Dead when hp <= 0
    }
    state Dead {}
}
"#;

#[test]
fn typed_handles_call_functions() {
    let program = program(SCRIPT);
    let (mut world, _) = world_of(&program);
    let scale = program.function::<(DVec3, f64), DVec3>("scale").unwrap();
    world.set_global("difficulty", 3).unwrap();
    assert_eq!(world.call(&scale, (DVec3::X, 2.0)).unwrap(), DVec3::X * 6.0);

    let names = program.function::<(Vec<Item>,), Vec<String>>("names").unwrap();
    assert_eq!(world.call(&names, (vec![Item::forged("axe ")],)).unwrap(), ["axe forged"]);

    let prop = Prop { label: "gate".into(), tags: Vec::new() };
    let door = Shared::new(Door { prop, open: false, twin: Default::default(), place: DVec3::ZERO });
    world.call(&program.function::<(Shared<Door>,), ()>("unlock").unwrap(), (door.clone(),)).unwrap();
    assert!(door.borrow().unwrap().open);

    let guard = world.spawn("Guard", &[("name", "a".into())]).unwrap();
    let heal = program.function::<(i32,), u8>("Guard.heal").unwrap();
    assert_eq!(world.call_on(guard, &heal, (5,)).unwrap(), 35);
    assert_eq!(world.call_named(guard, "Guard.heal", &[1.into()]).unwrap(), Value::Int(36));
}

#[test]
fn a_world_goes_on_after_a_call_faults() {
    let program = program(SCRIPT);
    let settings = Settings { limits: Limits { work_per_frame: 1000, ..Limits::default() }, ..Settings::default() };
    let mut world = program.world_with(settings, Transcript::default()).unwrap();
    let pick = program.function::<(Vec<String>, i64), String>("pick").unwrap();
    let Err(Error::Script { report, .. }) = world.call_named(None, "spin", &[]) else { panic!("it ended") };
    assert_eq!(report.fault.kind(), FaultKind::WorkLimit);
    assert!(world.call(&pick, (vec!["a".into()], 1)).unwrap_err().to_string().contains("texts[index]"));
    for _ in 0..2000 {
        assert_eq!(world.call(&pick, (vec!["a".into()], 0)).unwrap(), "a");
    }
}

#[test]
fn messages_and_variables() {
    let ((mut world, transcript), mut game) = (world_of(&program(SCRIPT)), Game::default());
    let [ann, bob] = ["ann", "bob"].map(|name| world.spawn("Guard", &[("name", name.into())]).unwrap());
    world.set(bob, "hp", 3).unwrap();
    world.broadcast(&Hit { damage: 4, by: String::new() }).unwrap();
    world.send_named(ann, "Greet", &["you".into()]).unwrap();
    world.tick_with(&mut game, 0.1).unwrap();
    assert_eq!((transcript.take().as_str(), game.score), ("ann greets you\n", 8));
    assert_eq!((world.get::<i64>(ann, "hp").unwrap(), world.states(bob)), (16, vec!["Dead".to_owned()]));
    assert_eq!(world.global::<String>("NAME").unwrap(), "arena");

    world.send(ann, &Hit { damage: 1, by: String::new() }).unwrap();
    world.tick(0.1).unwrap();
    assert!(transcript.take().contains("which it hasn't lent"));
}

#[test]
fn the_host_finishes_a_wait_or_hears_that_it_was_cancelled() {
    let ((mut world, transcript), mut game) = (world_of(&program(SCRIPT)), Game::default());
    let [answered, killed, _] =
        world.lend(&mut game, |world| [(); 3].map(|()| world.spawn("Guard", &[("name", "curious".into())]).unwrap()));
    world.set(killed, "hp", 0).unwrap();
    world.tick(0.1).unwrap();
    assert_eq!(game.questions.iter().map(|it| it.is_cancelled()).collect::<Vec<_>>(), [false, true, false]);
    game.questions.remove(0).finish("yes".into());
    game.questions.clear();
    world.tick(0.1).unwrap();
    assert_eq!(world.get::<String>(answered, "answer").unwrap(), "yes");
    assert_eq!(transcript.take(), "fault: the host dropped this wait without finishing it\n");
}

#[test]
fn components_are_in_the_hecs_world() {
    let (mut world, _) = world_of(&program(SCRIPT));
    let entity = world.spawn_entity().unwrap();
    world.insert(entity, Health { points: 1, most: 5 }).unwrap();
    world.hecs().query_mut::<&mut Health>().into_iter().for_each(|health| health.heal(9));
    assert_eq!(world.component_value(entity, "Health").unwrap().get("points").unwrap(), Value::Int(5));
    assert_eq!(world.entities_with::<Health>().unwrap(), [entity]);
    world.destroy(entity);
    assert_eq!((world.is_alive(entity), world.hecs().len()), (false, 0));
}

#[test]
fn the_table_of_conversions_answers_and_converts() {
    use versa_runtime::lang::types::Grade::*;
    let program = program(SCRIPT);
    let grade = |from, to| program.conversion(&TypeRef::named(from), &TypeRef::named(to));
    let pairs = [("int", "float"), ("Rarity", "Item"), ("Prop", "Door"), ("Sound", "string"), ("Item", "int")];
    assert_eq!(pairs.map(|(from, to)| grade(from, to)), [Some(Safe), Some(Lossy), Some(Fallible), Some(Safe), None]);

    let (mut world, _) = world_of(&program);
    let mut convert = |value: Value, to| world.convert(&value, &TypeRef::named(to));
    assert_eq!(convert("12".into(), "int").unwrap(), Value::Int(12));
    assert_eq!(convert("Rare".into(), "Rarity").unwrap().to::<Rarity>().unwrap(), Rarity::Rare);
    assert_eq!(convert(1.into(), "Item").unwrap().to::<Item>().unwrap(), Item::forged("key"));
    assert!(convert("x".into(), "int").is_err());
}

#[test]
fn a_wrong_call_says_what_is_wrong() {
    let (program, other) = (program(SCRIPT), program("fn spin(turns: int) {}"));
    let (mut world, _) = world_of(&program);
    let [guard, dead] = [(); 2].map(|()| world.spawn("Guard", &[("name", "a".into())]).unwrap());
    world.destroy(dead);
    let heal = program.function::<(i64,), i64>("Guard.heal").unwrap();
    let messages = [
        program.function::<(f64,), i64>("Guard.heal").err().unwrap().to_string(),
        program.function::<(), ()>("scal").err().unwrap().to_string(),
        world.call(&heal, (1,)).unwrap_err().to_string(),
        world.call_on(dead, &heal, (1,)).unwrap_err().to_string(),
        world.call(&other.function::<(i64,), ()>("spin").unwrap(), (1,)).unwrap_err().to_string(),
        world.call_named(None, "pick", &[1.into(), 1.into()]).unwrap_err().to_string(),
        world.spawn("Gaurd", &[]).unwrap_err().to_string(),
        world.spawn("Guard", &[]).unwrap_err().to_string(),
        world.spawn("Guard", &[("nam", "a".into())]).unwrap_err().to_string(),
        world.spawn("Guard", &[("name", 1.into())]).unwrap_err().to_string(),
        world.spawn_on(guard, "Guard", &[("name", "b".into())]).unwrap_err().to_string(),
        world.get::<String>(guard, "hp").unwrap_err().to_string(),
        world.get::<i64>(dead, "hp").unwrap_err().to_string(),
        world.set(guard, "hq", 1).unwrap_err().to_string(),
        world.set_global("NAME", String::new()).unwrap_err().to_string(),
        world.send_named(guard, "Greet", &[]).unwrap_err().to_string(),
        world.send_named(guard, "Great", &[]).unwrap_err().to_string(),
        world.tick(f64::NAN).unwrap_err().to_string(),
    ];
    insta::assert_snapshot!(messages.join("\n"));
}

#[test]
fn threads_share_one_program() {
    let program: std::sync::Arc<Program> = program(SCRIPT);
    let run = || world_of(&program).0.global::<String>("NAME").unwrap();
    std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(run)).into_iter().for_each(|it| assert_eq!(it.join().unwrap(), "arena"));
    });
}

#[test]
fn a_call_that_runs_frames_without_end_uses_up_its_budget() {
    let limits = versa_runtime::Limits { work_per_frame: 1000, ..Default::default() };
    let settings = versa_runtime::Settings { limits, ..Default::default() };
    let program = program("fn hurry() { tick(1, 9223372036854775807) }");
    let mut world = program.world_with(settings, crate::support::Transcript::default()).unwrap();
    assert!(world.call_named(None, "hurry", &[]).unwrap_err().to_string().contains("work-limit"));
}
