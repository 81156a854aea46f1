// Plays the dungeon through, and tests its parts.

import actors
import dungeon

fn main() {
    load_level("dungeon.level")
    play_recording("walkthrough.recording")
}

/// Puts one entity where another is.
fn put(name: string, on: string) {
    let place = (find(on) as Entity).world_position()
    find(name)?.set_world_position(vec3(place.x, 0, place.z))
}

fn is_shut(name: string) -> bool { return dungeon.Door.find(name)?.in_state(Closed) == true }

test "the walkthrough gets out alive" {
    load_level("dungeon.level")
    play_recording("walkthrough.recording")
    assert_eq(dungeon.Stairs.first()?.states(), ["Reached"])
}

test "the gate needs both plates, and shuts again when one is left" {
    load_level("dungeon.level")
    put("hero", on: "south_plate")
    tick(0.1, 10)
    assert(is_shut("gate"), "one plate isn't enough")

    put("crate", on: "north_plate")
    tick(0.1, 10)
    assert(not is_shut("gate"))

    put("hero", on: "key")
    tick(0.1, 30)
    assert(is_shut("gate"))
}

test "a shut gate stops the hero" {
    load_level("dungeon.level")
    press_key("right")
    tick(0.1, 50)
    assert((find("hero") as Entity).position.x < 8)
}

test "the vault opens only with its key" {
    load_level("dungeon.level")
    let hero = actors.Hero.first() as actors.Hero
    hero.position = vec3(13, 0, 0)
    hero.keys = ["silver"]
    tick(0.1, 5)
    assert(is_shut("vault"))

    put("hero", on: "key")
    tick(0.1)
    hero.position = vec3(13, 0, 0)
    tick(0.1, 5)
    assert(not is_shut("vault") and find("key") == none)
}

test "a wave waits for the one before, and unloading the level takes its slimes too" {
    load_level("dungeon.level")
    put("hero", on: "arena")
    tick(0.1, 25)
    assert_eq(all_tagged("enemy").len(), 2)

    for slime in all_tagged("enemy") { send actors.Hit to slime }
    tick(0.1, 15)
    assert_eq(all_tagged("enemy").len(), 4)
    assert(is_shut("exit"))

    unload_level("dungeon.level")
    assert_eq(all_tagged("enemy"), [])
}
