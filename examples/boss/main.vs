// A hero fights the Warden through his three phases.

import combat
import hero
import warden

machine Arena {
    var boss = spawn warden.Warden()
    var player = spawn hero.Hero() on spawn Entity(name: "hero", position: vec3(3, 0, -15))

    on enter {
        for x in [-8, 8] { build_pillar(vec3(x, 0, -4)) }
    }

    state Fight { -> Over when boss.finished or player.finished }
    final state Over {
        on enter { combat.narrate("The hero has {player.hp} hp left.") }
    }
}

fn build_pillar(position: vec3) {
    let pillar = spawn Entity(name: "pillar", position: position)
    pillar.set_box(vec3(2, 4, 2), "gray")
    pillar.add_tag("wall")
}

/// A target that never fights back. The boss stands at the origin, and faces -z.
fn dummy(x: float, z: float) -> Entity {
    let dummy = spawn Entity(position: vec3(x, 0, z))
    dummy.add_tag("hero")
    return dummy
}

fn hit(boss: Entity, damage: int) {
    send combat.Hit(damage, from: vec3(0, 0, -1)) to boss
    tick(0.1)
}

/// The times at which the boss starts an action, in the seconds to come.
fn starts(boss: warden.Warden, action: string, seconds: int) -> [float] {
    var times: [float] = []
    wire is_doing = "Fighting.Action.{action}" in boss.states()
    for frame in 0..seconds * 4 {
        let was_doing = is_doing
        tick(0.25)
        if is_doing and not was_doing { times.push(frame / 4) }
    }
    return times
}

test "the hero wins at any frame rate" {
    for rate in [10, 30, 60] {
        let arena = spawn Arena()
        while not arena.finished and time.frame < 10_000 { tick(1 / rate) }
        assert(arena.boss.hp <= 0 and arena.player.hp > 0, "at {rate} frames a second")
        destroy(arena.boss)
        destroy(arena.player)
    }
}

test "he sees nobody behind his back, far away, or behind a pillar" {
    let boss = spawn warden.Warden()
    build_pillar(vec3(0, 0, -4))
    dummy(0, 3)
    dummy(10, -10)
    let sneak = dummy(0, -8)
    tick(0.1, 10)
    assert(boss.in_state(Waiting))

    sneak.position.x = 5
    tick(0.1)
    assert(boss.in_state(Fighting))
}

test "he goes to where he last saw you, and looks around" {
    let boss = spawn warden.Warden()
    let runner = dummy(0, -5)
    tick(0.1)
    runner.position.x = 100
    tick(0.1, 40)
    assert(boss.in_state(Fighting.Action.Search))
    assert_near(boss.position, vec3(0, 0, -3.5))
}

test "each third of his health is a phase" {
    let boss = spawn warden.Warden()
    dummy(0, -5)
    for phase in ["Proud", "Angry", "Desperate"] {
        hit(boss, 1)
        assert("Fighting.Phase.{phase}" in boss.states(), phase)
        boss.hp -= 99
    }
    tick(0.1)
    assert_eq(boss.states(), ["Dead"])
}

test "a swipe waits for its cooldown" {
    let boss = spawn warden.Warden()
    dummy(0, -1.5)
    assert_eq(starts(boss, "Swipe", seconds: 10), [0, 2.5, 5, 7.5])
}

test "only the last phase has quakes" {
    let boss = spawn warden.Warden()
    dummy(0, -1.5)
    boss.hp = 150
    assert(starts(boss, "Quake", seconds: 10).is_empty())
    boss.hp = 50
    assert_eq(starts(boss, "Quake", seconds: 10).len(), 2)
}

test "a flurry staggers him and calls off his attack" {
    let boss = spawn warden.Warden()
    dummy(0, -1.5)
    tick(0.1)
    assert(is_some(find("mark")), "he is winding up")

    for _ in 0..3 { hit(boss, 20) }
    assert(boss.in_state(Fighting.Action.Staggered))
    assert(is_none(find("mark")))

    hit(boss, 10)
    assert_eq(boss.hp, 300 - 3 * 20 - 2 * 10)
}

test "the same blows, spread out, don't stagger him" {
    let boss = spawn warden.Warden()
    dummy(0, -1.5)
    for _ in 0..3 {
        hit(boss, 20)
        assert(starts(boss, "Staggered", seconds: 2).is_empty())
        assert(not boss.in_state(Fighting.Action.Staggered))
    }
}
