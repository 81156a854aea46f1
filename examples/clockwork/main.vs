// Two ferries, spikes and a blade keep the beat, and a runner trusts them to.

import parts
import runner

machine Course(laps: int = 2, quiet: bool = false) {
    var west = spawn parts.Ferry(shore: vec3(-6, 0, 0), middle: vec3(-1, 0, 0))
    var east = spawn parts.Ferry(shore: vec3(6, 0, 0), middle: vec3(1, 0, 0))
    var spikes = spawn parts.Spikes() on spawn Entity(name: "spikes", position: vec3(10, 0, 0))
    var blade = spawn parts.Blade() on spawn Entity(name: "blade", position: vec3(14, 0, 0))
    var hero = spawn runner.Runner(start: vec3(-8, 0.5, 0), quiet: quiet)

    on enter {
        build_ledge(from: -10, to: -7)
        build_ledge(from: 7, to: 18)
    }

    state Open { -> Closed when hero.laps == laps or hero.finished }
    final state Closed {
        on enter { hero.say("stops after lap {hero.laps}") }
    }
}

fn build_ledge(from: float, to: float) {
    let ledge = spawn Entity(name: "ledge", position: vec3((from + to) / 2, 0, 0))
    ledge.set_box(vec3(to - from, 0.5, 2), "#556655")
    ledge.add_tag("floor")
}

/// Runs frames of uneven length, as a real game has, for exactly this long.
fn play(seconds: float) {
    var left = seconds
    while left > 0 {
        let step = min(random_range(0.02, 0.25), left)
        tick(step)
        left -= step
    }
}

test "after an hour of uneven frames, every part is where it was in the first lap" {
    let course = spawn Course(laps: 1000, quiet: true)
    let movers: [Entity] = [course.west, course.east, course.blade, course.hero]
    // At this moment the ferries are under way, so the least delay would show.
    play(2.1)
    var places: [vec3] = []
    for mover in movers { places.push(mover.world_position()) }
    let spikes = course.spikes.states()

    play(60 * 60)
    assert_eq(course.hero.mishap, "")
    assert_eq(course.hero.laps, 300)
    assert_eq(course.spikes.states(), spikes)
    for i, mover in movers { assert_near(mover.world_position(), places[i]) }
}

test "the parts catch up after the game has hung" {
    let course = spawn Course(quiet: true)
    tick(40 * parts.BEAT)
    play(11 * parts.BEAT)
    assert_near(course.west.position, vec3(-3.5, 0, 0))
    assert(course.spikes.in_state(Down))
}

test "a runner who is off the beat comes to grief" {
    spawn Course(quiet: true)
    play(2 * parts.BEAT)
    let late = spawn runner.Runner(start: vec3(-8, 0.5, 0), quiet: true)
    play(12)
    assert_eq(late.mishap, "falls into the pit")
}

test "spikes that are off the beat catch her" {
    let course = spawn Course(quiet: true)
    send parts.Flip to course.spikes
    play(12)
    assert_eq(course.hero.mishap, "is caught by the spikes")
}
