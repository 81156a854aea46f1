/// The height of the ground under a point, if it is within a step.
fn ground_under(point: vec3) -> float? {
    return raycast(point + vec3.UP * 0.6, -vec3.UP, 1.2, tag: "ground")?.point.y
}

/// Raises each foot by its own height. The hips go with the lower one, so that its leg can reach.
fn plant(pose: Pose, left: float, right: float) -> Pose {
    wire hips = pose.moved("Hips", vec3.UP * min(left, right))
    wire one_leg = two_bone_ik(hips, "LeftFoot", pose.position("LeftFoot") + vec3.UP * left)
    return two_bone_ik(one_leg, "RightFoot", pose.position("RightFoot") + vec3.UP * right)
}

/// The clips are made for flat ground. This keeps the entity, and each foot, on the ground that is really there.
behaviour FootIk {
    var animator = self as Animator
    /// How far the ground under each foot is above the entity.
    var left = 0.0
    var right = 0.0

    on update {
        self.position.y = damp(
            self.position.y,
            ground_under(self.position) ?? self.position.y,
            12,
            time.delta,
        )
        let animated = animator.pose()
        left = damp(left, rise_under(animated.position("LeftFoot")), 30, time.delta)
        right = damp(right, rise_under(animated.position("RightFoot")), 30, time.delta)
        animator.adjust(plant(animated, left, right))
    }

    fn rise_under(foot: vec3) -> float {
        return (ground_under(self.to_world(foot.with_y(0))) ?? self.position.y) - self.position.y
    }
}
