// A small game that holds one of nearly everything that a file can store.

enum Mood { Calm, Angry }

struct Loot { name: string, count: int = 1, inner: Loot? = none }

message Hit(damage: int, by: string)
message Alarm

const MOST = 0x64
var chest: {string: [Loot]} = {"top": [Loot("rope", 2, Loot("knot"))]}
var anything: [any] = [1, 2.5, "three", vec2(4, 5), Mood.Angry]
var turn = quat.IDENTITY

behaviour Blink(period: float) {
    var blinks = 0
    every period { blinks += 1 }
}

/// Walks its round until it is hurt.
machine Guard(post: vec3, mood: Mood = Mood.Calm, friend: Guard? = none, pack: [Loot] = []) {
    use Blink(period: 0.75) as eyes
    var hp = MOST
    wire share = hp / MOST

    on Hit(damage, by) {
        hp -= damage
        print("{self.name} is hit by {by}, and has {share:.2} left after {eyes.blinks} blinks")
    }
    any -> Dead when hp <= 0 priority 1

    parallel state Awake {
        state Legs {
            state Out {
                during t in 0..2 { self.position = post.lerp(post + vec3.X, t) }
                -> Back after 2
            }
            state Back {
                at 0.5 { print("{self.name} turns at {self.position}") }
            }
        }
        state Voice {
            on enter {
                for verse in 1..=3 {
                    let said = hum(verse)
                    print("{self.name} hums {said} {random_int(0, 99)}")
                }
                wait on Alarm
                print("{self.name} hears the alarm")
            }
        }
        -> Stunned on Hit(damage) when damage > 5
    }

    state Stunned { -> Awake deep history after 0.5 }
    //^ Stunned 420,-30

    final state Dead {
        on enter { print("{self.name} drops {pack}") }
    }
}

machine Keep {
    on enter { load_level("keep.level") }
    on Hit(damage, by) { print("the keep takes {damage} from {by}") }
    on update {
        if key_pressed("space") { send Hit(6, "a stone at {axis("aim")}") to all }
        if key_released("space") { send Alarm to all }
    }
    at 5 {
        send Hit(MOST, "the tower") to all
        print("{chest} {anything} {turn} {tangle(3)}")
        wait frame
        quit()
    }
    //@ 300,120 on update: send Alarm to all #PF6HEA9HGN
}

fn hum(verse: int) -> string {
    wait 0.5 /* a breath */
    return if verse % 2 == 0 { "low" } else { "high" }
}

fn divmod(a: int, b: int) -> (q: int, r: int) { return (a div b, a % b) }

fn grow(ref marks: [int], by: int = 1) { marks.push(marks.len() * by) }

fn tangle(n: int) -> [int] {
    var marks: [int]
    let (q, r) = divmod(n, 2)
    label again:
    grow(ref marks, by: q + r)
    if marks.len() < n { goto again }
    sequence { marks[0] -= 1 } then { marks.reverse() }
    for i, mark in marks {
        if i == 0 {
            continue
        } else if not (mark is int) {
            break
        }
    }
    match n {
        1, 2 => {}
        else => {
            do { marks.push(chest.get("top")?.len() ?? -1) } while false
        }
    }
    while marks.len() > 9 { marks.clear() }
    if let loot = chest["top"][0].inner { marks.push(loot.count^2 as int) }
    loose { print("never") }
    return marks
}

test "a guard can be spawned" {
    let guard = spawn Guard(vec3.ZERO) on spawn Entity(name: "new")
    tick(0.25)
    assert(guard.in_state(Awake.Legs.Out))
}
