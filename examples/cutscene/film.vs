// The verbs of a cutscene. Only these wait, and none waits once `skipping` is set. A skipped scene
// therefore still runs every one of its lines, at once, and can't end any differently.

var skipping = false
/// The line that the game should show.
var subtitle = ""

/// Mount this on the state that holds the shots.
behaviour Skippable(key: string = "escape") {
    on update {
        if key_pressed(key) { skipping = true }
    }
    on exit {
        skipping = false
        subtitle = ""
        time.world_scale = 1
    }
}

fn pause(seconds: float) {
    let end = time.global + seconds
    wait until skipping or time.global >= end
}

fn move(thing: Entity, to: vec3, seconds: float, how: Ease = Ease.InOutSine) {
    let from = thing.position
    if not skipping {
        during t in 0..seconds {
            if skipping { break }
            thing.position = lerp(from, to, ease(t, how))
        }
    }
    thing.position = to
}

/// Shows a line for as long as it takes to read, which slow motion doesn't change.
fn say(speaker: Entity, line: string) {
    subtitle = "{speaker.name}: {line}"
    if not skipping { print(subtitle) }
    var left = 0.5 + line.len() / 25
    while left > 0 and not skipping {
        wait frame
        left -= time.real_delta
    }
    subtitle = ""
}

/// `move` as a track of its own, beside whatever else the state does.
behaviour Move(thing: Entity, to: vec3, seconds: float) {
    state Moving {
        on enter {
            move(thing, to, seconds)
            -> Arrived
        }
    }
    final state Arrived {}
}

/// A stage direction, for those who follow the scene in a terminal.
fn show(what: string) {
    if not skipping { print("  ({what})") }
}
