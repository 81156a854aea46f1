// Ada takes the idol, and the temple objects.

import film

/// Everything that the scene moves or changes.
struct Stage {
    camera: Entity,
    ada: Entity,
    bram: Entity,
    altar: Entity,
    idol: Entity,
    boulder: Entity,
}

machine Theft(stage: Stage) {
    var player_has_control = true
    var journal: [string] = []

    state Playing {
        use film.Skippable()
        on enter { player_has_control = false }
        on update { stage.camera.look_at(stage.ada) }
        on exit {
            stage.camera.look_at(stage.ada)
            player_has_control = true
        }
        -> Over when done

        state Arrival {
            on enter {
                film.show("the camera sweeps down from the roof")
                film.move(stage.camera, to: vec3(-6, 2, 6), seconds: 2)
                film.say(stage.bram, "That altar is a trap.")
                film.say(stage.ada, "They all are.")
                -> Altar
            }
        }

        state Altar {
            use film.Move(stage.camera, to: vec3(2, 1, 3), seconds: 2.5) as dolly
            -> Dive when done and dolly.done

            state Taking {
                on enter {
                    film.show("Ada walks up to the altar, and lifts the idol")
                    film.move(stage.ada, to: vec3(3, 0, 0), seconds: 2)
                    stage.idol.reparent(stage.ada)
                    film.move(stage.idol, to: vec3(0.5, 1, 0), seconds: 0.5)
                    journal.push("Took the idol")
                    film.say(stage.ada, "See? Nothing.")
                    -> Taken
                }
            }
            final state Taken {}
        }

        state Dive {
            use film.Move(stage.boulder, to: vec3(4, 0, 0), seconds: 0.8) as roll
            use film.Move(stage.ada, to: vec3(0, 0, 2), seconds: 0.6) as dive
            use film.Move(stage.camera, to: vec3(-3, 1, 5), seconds: 0.8) as dolly
            on enter {
                time.world_scale = 0.25
                film.show("slow motion: a boulder rolls in, and Ada dives")
                film.say(stage.bram, "Look out!")
            }
            on exit { time.world_scale = 1 }
            -> Aftermath when roll.done and dive.done and dolly.done
        }

        state Aftermath {
            on enter {
                film.show("the boulder crushes the altar")
                destroy(stage.altar)
                journal.push("Find another way out")
                film.pause(0.5)
                film.say(stage.ada, "All right. One trap.")
                film.move(stage.camera, to: stage.ada.position + vec3(0, 6, 6), seconds: 1)
                -> End
            }
        }

        final state End {}
    }

    final state Over {}
}
