import feet

const IDLE = "hero.glb#Idle" as Clip
const WALK = "hero.glb#Walk" as Clip
const RUN = "hero.glb#Run" as Clip
const JUMP = "hero.glb#Jump" as Clip

const WALK_SPEED = 1.2
const RUN_SPEED = 3.6

/// The blend space: each gait, and the speed at which it is played alone.
const GAITS = [IDLE, WALK, RUN]
const SPEEDS = [0, WALK_SPEED, RUN_SPEED]

/// How many rounds of a gait go by in a second at each speed, so that the feet don't slide.
const CADENCE = Curve([
    Keyframe(0, 1 / IDLE.duration),
    Keyframe(WALK_SPEED, 1 / WALK.duration),
    Keyframe(RUN_SPEED, 1 / RUN.duration),
])

/// Goes while "go" is held, runs with "run" too, and jumps at "jump".
machine Hero {
    var animator = spawn Animator("hero.glb") on self
    var speed = 0.0
    var footsteps = 0

    on update { self.position += self.forward() * speed * time.delta }

    state Grounded {
        /// The speed that the state inside asks for.
        var pace = 0.0

        // The walk keeps time for all the gaits, and its events are the footsteps.
        on enter { animator.play(WALK, fade: 0.2) }

        on update {
            speed = move_toward(speed, pace, 6 * time.delta)
            animator.speed = CADENCE.sample(speed) * WALK.duration
            animator.show(blend_1d(GAITS, SPEEDS, speed, animator.phase()))
        }

        use feet.FootIk()
        -> Jump when key_pressed("jump")

        state Idle {
            on enter { pace = 0 }
            -> Moving when key_down("go")
        }

        state Moving {
            on ClipEvent { footsteps += 1 }
            -> Idle when not key_down("go")

            state Walk {
                on enter { pace = WALK_SPEED }
                -> Run when key_down("run")
            }

            state Run {
                on enter { pace = RUN_SPEED }
                -> Walk when not key_down("run")
            }
        }
    }

    state Jump {
        var floor = self.position.y

        on enter {
            animator.speed = 1
            animator.play(JUMP, fade: 0.15, looping: false)
        }

        on update { self.position.y = floor + 0.7 * sin(PI * animator.phase()) }
        -> Grounded on ClipFinished
    }
}
