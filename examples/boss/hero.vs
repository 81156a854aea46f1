// A stand-in for the player. She is built from the same behaviours as the boss.

import combat
import senses

machine Hero(hp: int = 150) {
    var refuge = vec3.ZERO

    use senses.Sight("boss", range: 30, degrees: 360) as eyes
    use combat.Cooldown(0.5) as sword
    use combat.Cooldown(4) as dodge

    on enter {
        self.set_capsule(0.4, 1.8, "cyan")
        self.add_tag("hero")
    }
    on combat.Hit(damage, _) { hp -= damage }
    any -> Dead when hp <= 0 priority 1

    state Fight {
        on update {
            if let boss = eyes.target {
                combat.approach(self, eyes.last_seen, speed: 3, gap: 1.5)
                if sword.ready and self.distance_to(boss) < 2 {
                    sword.start()
                    send combat.Hit(10, self.position) to boss
                }
            }
        }
        -> Dodge on combat.Danger(place, reach) when dodge.ready {
            refuge = place - self.forward() * (reach + 3)
        }
    }

    state Dodge {
        on enter { dodge.start() }
        on update { self.position = self.position.move_toward(refuge, 9 * time.delta) }
        -> Fight after 1
    }

    final state Dead {
        on enter { combat.narrate("The hero falls.") }
    }
}
