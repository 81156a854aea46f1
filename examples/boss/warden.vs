// The boss. One region tracks his phase, and the other what he is doing.

import combat
import senses

machine Warden(max_hp: int = 300) {
    var hp = max_hp
    var speed = 2.0
    wire health = hp / max_hp
    wire gap = self.distance_to(eyes.last_seen)

    // Mounted here, they keep running through every phase and stagger.
    use senses.Sight("hero") as eyes
    use combat.Poise(limit: 45, recovery: 8) as poise
    use combat.Cooldown(2.5) as swipe
    use combat.Cooldown(6) as leap
    use combat.Cooldown(5) as quake

    on enter {
        self.set_sphere(1, "purple")
        self.add_tag("boss")
    }
    on combat.Hit(damage, from) {
        hp -= if in_state(Fighting.Action.Staggered) { damage * 2 } else { damage }
        self.look_at(from)
    }
    any -> Dead when hp <= 0 priority 2

    state Waiting { -> Fighting when is_some(eyes.target) }

    parallel state Fighting {
        state Phase {
            state Proud {
                on enter { combat.narrate("Warden: Who dares?") }
                -> Angry when health <= 2 / 3
            }

            state Angry {
                on enter { roar("Enough games!", "orange", pace: 3) }
                -> Desperate when health <= 1 / 3
            }

            state Desperate {
                on enter { roar("I will bring the roof down!", "red", pace: 4) }
            }
        }

        state Action {
            any -> Staggered when poise.broken priority 1

            state Chase {
                on update { combat.approach(self, eyes.last_seen, speed, gap: 1.5) }
                -> Search when is_none(eyes.target)
                // The first that is ready wins.
                -> Quake when quake.ready and in_state(Phase.Desperate)
                -> Leap when leap.ready and gap > 3 and not in_state(Phase.Proud)
                -> Swipe when swipe.ready and gap < 2
            }

            state Swipe {
                use combat.Attack("a swipe", self.to_world(vec3.FORWARD), reach: 1.5) as blow
                on enter { swipe.start() }
                -> Chase when blow.done
            }

            state Leap {
                var from = self.position
                var to = eyes.last_seen
                use combat.Attack("a leap", to, reach: 2, windup: 0.9, damage: 20) as blow
                on enter { leap.start() }
                during t in 0.4..0.9 { self.position = lerp(from, to, t) }
                -> Chase when blow.done
            }

            state Quake {
                use combat.Attack("a quake", self.position, reach: 6, damage: 25) as blow
                on enter { quake.start() }
                -> Chase when blow.done
            }

            state Staggered {
                on enter { combat.narrate("The Warden staggers.") }
                on exit { poise.strain = 0 }
                -> Chase after 1.5
            }

            state Search {
                on update { self.rotate(vec3.UP, PI * time.delta) }
                -> Chase when is_some(eyes.target)
            }
        }
    }

    final state Dead {
        on enter {
            self.set_color("gray")
            combat.narrate("The Warden falls.")
        }
    }

    fn roar(line: string, color: string, pace: float) {
        combat.narrate("Warden: {line}")
        self.set_color(color)
        speed = pace
    }
}
