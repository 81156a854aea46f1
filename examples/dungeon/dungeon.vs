// The parts that a dungeon is built from. dungeon.level says where they are, and how they are wired.

import actors

message Open
message Shut

/// Sinks into the floor on `Open`, and rises on `Shut` unless that would crush something.
machine Door(slab: Entity, speed: float = 4.0) {
    state Closed { -> Opening on Open }

    state Opening {
        on enter { print("The {self.name} opens.") }
        on update { slab.position.y = move_toward(slab.position.y, -2, speed * time.delta) }
        -> Closing on Shut
    }

    state Closing {
        on update {
            if slab.overlapping("heavy").is_empty() {
                slab.position.y = move_toward(slab.position.y, 0, speed * time.delta)
            }
        }
        -> Opening on Open
        -> Closed when slab.position.y == 0 { print("The {self.name} is shut.") }
    }
}

/// Is down while something heavy stands on it.
machine Plate {
    wire weighed = not self.overlapping("heavy").is_empty()

    state Up {
        on enter { self.set_color("red") }
        -> Down when weighed
    }

    state Down {
        on enter { self.set_color("green") }
        -> Up when not weighed
    }
}

/// Keeps the door that it is on open while all its plates are down, and a little longer.
machine PlateLock(plates: [Plate], grace: float = 1.5) {
    state Locked {
        -> Held when all_down() { send Open to self as Entity }
    }
    state Held { -> Ticking when not all_down() }

    state Ticking {
        -> Held when all_down()
        -> Locked after grace { send Shut to self as Entity }
    }

    fn all_down() -> bool {
        for plate in plates {
            if plate.in_state(Up) { return false }
        }
        return true
    }
}

/// Waits to be picked up.
machine Key(kind: string) {
    on update {
        if let hero = actors.Hero.nearest(self.world_position(), 0.8) {
            print("The hero takes the {kind} key.")
            hero.keys.push(kind)
            destroy(self)
        }
    }
}

/// Opens the door that it is on, once, for a hero who brings the right key.
machine KeyLock(kind: string) {
    wire visitor = actors.Hero.nearest(self.world_position(), 1.5)

    state Locked { -> Unlocked when kind in (visitor?.keys ?? []) }
    final state Unlocked {
        on enter { send Open to self as Entity }
    }
}

struct Wave {
    enemy: Template,
    count: int = 1,
    /// Seconds from one enemy to the next.
    gap: float = 0.5,
}

/// Shuts the hero in when she steps into its shape, and lets her out when she has beaten every wave.
machine Arena(hero: actors.Hero, entrance: Door, exit: Door, lairs: [Entity], waves: [Wave]) {
    state Waiting { -> Fighting when self.overlaps(hero) }

    state Fighting {
        on enter {
            send Shut to entrance
            for number, wave in waves {
                print("Wave {number + 1} of {waves.len()}.")
                for i in 0..wave.count {
                    wait wave.gap
                    instantiate(wave.enemy, lairs[i % lairs.len()].world_position())
                }
                wait until find_tagged("enemy") == none
            }
            -> Cleared
        }
    }

    final state Cleared {
        on enter { send Open to exit }
    }
}

/// Ends the game when the hero gets here, or her torch burns out.
machine Stairs(hero: actors.Hero, torch_time: float) {
    state Waiting {
        -> Reached when self.overlaps(hero)
        -> Dark after torch_time
    }

    final state Reached {
        on enter { end("The hero escapes, with {hero.hp} hp left.") }
    }
    final state Dark {
        on enter { end("The torch burns out.") }
    }

    fn end(line: string) {
        print(line)
        quit()
    }
}
