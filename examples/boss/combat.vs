// What all fighters share.

message Hit(damage: int, from: vec3)
/// An attack is about to land within `reach` of `place`.
message Danger(place: vec3, reach: float)

/// Is `ready` until `start()` is called, and again `seconds` later.
behaviour Cooldown(seconds: float) {
    var left = 0.0
    wire ready = left == 0

    fn start() { left = seconds }
    on update { left = move_toward(left, 0, time.delta) }
}

/// Adds up recent damage. A flurry breaks it, and the same blows spread out don't.
behaviour Poise(limit: float, recovery: float) {
    var strain = 0.0
    wire broken = strain >= limit

    on Hit(damage, _) { strain += damage }
    on update {
        if not broken { strain = move_toward(strain, 0, recovery * time.delta) }
    }
}

/// Marks the ground, then hurts the heroes who still stand there. Leaving the state calls it off.
behaviour Attack(kind: string, place: vec3, reach: float, windup: float = 0.5, damage: int = 10) {
    state WindUp {
        var mark = spawn Entity(name: "mark", position: place)
        on enter {
            mark.set_sphere(reach, "#ff000040")
            send Danger(place, reach) to all
        }
        on exit { destroy(mark) }
        -> Recover after windup { land() }
    }

    state Recover { -> Over after 0.5 }
    final state Over {}

    fn land() {
        let victims = nearby(place, reach, tag: "hero")
        narrate("{kind.capitalize()} {if victims.is_empty() { "misses" } else { "lands" }}.")
        for victim in victims { send Hit(damage, self.position) to victim }
    }
}

/// Turns toward a place and walks there, stopping `gap` short of it.
fn approach(walker: Entity, place: vec3, speed: float, gap: float = 0.0) {
    walker.turn_toward(place, TAU * time.delta)
    let step = clamp(walker.distance_to(place) - gap, 0, speed * time.delta)
    walker.position = walker.position.move_toward(place, step)
}

fn narrate(line: string) { print("{time.global:.1}s".pad_start(5) + "  {line}") }
