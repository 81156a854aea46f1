// Small uses of poses and animators, to copy from.

const RIG = "hero.glb" as Skeleton
const IDLE = "hero.glb#Idle" as Clip
const WALK = "hero.glb#Walk" as Clip
const RUN = "hero.glb#Run" as Clip
const JUMP = "hero.glb#Jump" as Clip

machine Hopper {
    var animator = spawn Animator(RIG) on self

    state Resting {
        on enter { animator.play(IDLE, fade: 0.2) }
        -> Hopping after 2
    }

    state Hopping {
        on enter { animator.play(JUMP, fade: 0.1, looping: false) }
        -> Resting on ClipFinished
    }
}

const ARM = RIG.mask("RightArm")

/// Walks or runs, with one arm up, breathing hard and looking at a point.
fn wave_at(point: vec3, haste: float, phase: float) -> Pose {
    let legs = blend(sample_phase(WALK, phase), sample_phase(RUN, phase), haste)
    let waving = blend_masked(legs, sample(JUMP, 0.4), ARM)
    let panting = blend_additive(waving, sample_phase(IDLE, phase), sample(IDLE, 0), 3)
    return look_at_ik(panting, "Head", point, vec3.FORWARD, max_angle: radians(70))
}

test "the hopper goes back to rest when its jump ends" {
    let hopper = spawn Hopper()
    tick(0.1, 27)
    assert(hopper.in_state(Hopping))
    tick(0.1)
    assert(hopper.animator.clip == IDLE and hopper.animator.is_fading())
}

test "the layers leave the legs alone" {
    let point = vec3(2, 1.5, -4)
    let pose = wave_at(point, 0, 0.5)
    assert(pose.position("LeftFoot").approx_eq(sample(WALK, 0.5).position("LeftFoot")))
    assert(pose.position("RightHand").y > pose.position("Chest").y)
    assert(
        (pose.rotation("Head") * vec3.FORWARD).approx_eq(pose.position("Head").direction_to(point)),
    )
}
