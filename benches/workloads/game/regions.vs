const SIZE = 10000
// SIZE soldiers run, shoot and get stunned: parallel regions, `in_state` across them, and `deep history`.

const FRAMES = 2000
const DT = 1.0 / 64.0

machine Soldier(seed: int) {
    var stamina = 1.0
    var distance = 0.0
    var ammo = 6
    var shots = 0
    var hits = 0
    var stuns = 0

    fn roll(n: int) -> int {
        seed = seed * 48271 % 2147483647
        return seed % n
    }

    parallel state Active {
        -> Stunned after 2 + roll(8) * 0.25 priority 1

        state Legs {
            state Run {
                on update {
                    stamina -= time.delta
                    distance += 4.0 * time.delta
                }
                -> Rest when stamina <= 0.0
            }
            state Rest {
                on update { stamina += 2.0 * time.delta }
                -> Run when stamina >= 1.0
            }
        }

        state Arms {
            state Aim {
                -> Recoil after 0.125 {
                    ammo -= 1
                    shots += 1
                    if in_state(Legs.Rest) or roll(4) == 0 { hits += 1 }
                }
            }
            state Recoil {
                -> Reload when ammo == 0
                -> Aim after 0.0625
            }
            state Reload {
                -> Aim after 0.5 { ammo = 6 }
            }
        }
    }

    state Stunned {
        on enter { stuns += 1 }
        -> Active deep history after 0.25
    }
}

fn main() {
    var soldiers: [Soldier]
    var seed = 1815
    for _ in 0..SIZE {
        seed = seed * 16807 % 2147483647
        soldiers.push(spawn Soldier(seed: seed))
    }

    tick(DT, FRAMES)

    var shots = 0
    var hits = 0
    var stuns = 0
    var distance = 0.0
    for soldier in soldiers {
        shots += soldier.shots
        hits += soldier.hits
        stuns += soldier.stuns
        distance += soldier.distance
    }
    print("shots {shots} hits {hits} stuns {stuns} distance {distance:.4}")
}
