// A scene in a temple. The escape key skips it.

import film
import scene

machine Temple {
    var stage = scene.Stage(
        camera: prop("camera", vec3(0, 12, 9), 0.3, "white"),
        ada: prop("Ada", vec3(-4, 0, 0), 0.5, "cyan"),
        bram: prop("Bram", vec3(-5, 0, 1.5), 0.5, "green"),
        altar: prop("altar", vec3(4.5, 0, 0), 0.8, "brown"),
        idol: prop("idol", vec3(4.5, 1, 0), 0.25, "gold"),
        boulder: prop("boulder", vec3(4, 0, -9), 1.5, "gray"),
    )
    var theft = spawn scene.Theft(stage)

    state Watching { -> Playing when theft.finished }
    final state Playing {
        on enter { print("Journal: {theft.journal.join("; ")}.") }
    }

    fn prop(name: string, position: vec3, radius: float, color: string) -> Entity {
        let prop = spawn Entity(name: name, position: position, parent: self)
        prop.set_sphere(radius, color)
        return prop
    }
}

/// All that the rest of the game could notice, to the last digit.
fn describe(temple: Temple) -> [string] {
    let theft = temple.theft
    var facts = ["{theft.states()} {theft.journal} {theft.player_has_control}"]
    facts.push("{time.world_scale} {film.skipping} [{film.subtitle}]")
    for thing in temple.children() + temple.stage.ada.children() {
        facts.push("{thing.name} {thing.parent?.name} {thing.position} {thing.rotation}")
    }
    return facts
}

/// Plays the scene for so many frames of 0.1 seconds, then presses the key.
fn ending(skip_after: int) -> [string] {
    let temple = spawn Temple()
    tick(0.1, skip_after)
    press_key("escape")
    tick(0.1)
    release_key("escape")
    tick(0.1)
    let facts = describe(temple)
    destroy(temple.theft)
    destroy(temple)
    return facts
}

test "skipping at any frame ends at once, as if the scene had been watched" {
    let watched = ending(skip_after: 200)
    assert(watched[0].starts_with("[\"Over\"]"), "200 frames cover the whole scene")
    for frame in 0..200 { assert_eq(ending(skip_after: frame), watched) }
}

test "Ada ends up safe, with the idol" {
    let temple = spawn Temple()
    assert(not temple.theft.player_has_control)
    tick(0.1, 200)
    let stage = temple.stage
    assert(stage.idol.parent == stage.ada and not stage.altar.alive)
    assert(not stage.ada.overlaps(stage.boulder))
    assert(temple.theft.player_has_control)
}

test "slow motion stretches the dive, but not the subtitles" {
    let theft = (spawn Temple()).theft
    while not theft.in_state(Playing.Dive) { tick(0.1) }
    assert_eq(film.subtitle, "Bram: Look out!")
    tick(0.1, 10)
    assert_eq(film.subtitle, "")

    tick(0.1, 21)
    assert(theft.in_state(Playing.Dive), "0.8 seconds last 3.2")
    tick(0.1)
    assert(theft.in_state(Playing.Aftermath))
}
