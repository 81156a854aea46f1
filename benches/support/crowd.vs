const A = "crowd.glb#A" as Clip
const B = "crowd.glb#B" as Clip
const C = "crowd.glb#C" as Clip

const CLIPS = [A, B, C]
const POINTS = [vec2(0, 0), vec2(1, 0), vec2(0, 1)]

/// Every character has a time and weights of its own, and no weight is ever 0 or 1.
behaviour Tree {
    var animator = spawn Animator("crowd.glb") on self
    var clock = random_range(0, 100)

    on update {
        clock += time.delta
        let moving = blend(
            sample(B, clock, looping: true),
            sample(C, clock, looping: true),
            0.5 + 0.4 * sin(clock),
        )
        animator.show(blend(sample(A, clock, looping: true), moving, 0.5 + 0.4 * cos(clock * 0.7)))
    }
}

machine Blender {
    use Tree()
}

machine Fader {
    use Tree() as tree
    every 0.4 + 0.2 * random() { tree.animator.fade(0.7) }
}

machine Strafer {
    var animator = spawn Animator("crowd.glb") on self
    var clock = random_range(0, 100)

    on update {
        clock += time.delta
        animator.show(blend_2d(CLIPS, POINTS, vec2(0.3, 0.3) + vec2.from_angle(clock) * 0.1, clock))
    }
}
