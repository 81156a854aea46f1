// `arm.glb` has Root, under it Upper at (0, 2, 0), and under that Lower and Hand, each 1 further down.
const ARM = "arm.glb" as Skeleton
/// Root goes from 0 to 2 along x in a second, with the events start, half and end.
const SLIDE = "arm.glb#Slide" as Clip
/// Upper turns a quarter about z in two seconds.
const TURN = "arm.glb#Turn" as Clip
/// Root stands at 4 along z.
const STILL = "arm.glb#Still" as Clip

fn near(got: vec3, wanted: vec3) { assert(got.approx_eq(wanted), "{got} is not {wanted}") }
fn root(pose: Pose) -> vec3 { return pose.position("Root") }
fn placed(at: vec3) -> Pose { return ARM.rest_pose().moved("Root", at) }
fn turn_of(pose: Pose) -> float { return snap(degrees(pose.rotation("Upper").angle_between(quat.IDENTITY)), 0.001) }

test "a skeleton and its clips" {
    print(ARM.bone_names()) //> ["Root", "Upper", "Lower", "Hand"]
    print("{ARM.clip_names()} {ARM.parent_of("Hand")} {ARM.index_of("Foot")}") //> ["Slide", "Turn", "Still"] Lower none
    print("{TURN} {TURN.name} {TURN.duration} {TURN.skeleton == ARM}") //> Clip("arm.glb#Turn") Turn 2.0 true
    near(sample(TURN, 9).position("Hand"), vec3(2, 2, 0))
    near(sample(TURN, 9).matrix("Lower").transform_point(vec3.X), vec3(1, 3, 0))
    near(root(sample(SLIDE, -0.25, looping: true)), vec3(1.5, 0, 0))
    assert_eq([turn_of(sample(TURN, 0.5)), turn_of(sample_phase(TURN, 3.5))], [22.5, 45])
}

test "a pose is a value" {
    let rest = ARM.rest_pose()
    var pose = rest
    pose.bones[1].position.x = 5
    assert(pose != rest and rest == sample(SLIDE, 0) and pose.with_bone("Upper", rest.bone("Upper")) == rest)
    pose = sample(TURN, 2)
    near(pose.moved("Lower", vec3.Y).position("Hand"), vec3(2, 3, 0))
    near(pose.turned("Lower", quat.from_rotation_y(PI / 2)).position("Hand"), vec3(1, 2, -1))
}

test "blends" {
    let turned = sample(TURN, 2)
    let slid = sample(SLIDE, 1)
    let mixed = blend(slid, turned, 0.25)
    assert_eq([turn_of(mixed), root(mixed).x], [22.5, 1.5])
    assert(blend(slid, turned, -1) == slid and blend(slid, turned, 2) == turned)
    let masked = blend_masked(slid, turned, ARM.mask("Upper"), 0.5)
    assert_eq([turn_of(masked), root(masked).x], [45.0, 2])
    let added = blend_additive(mixed, turned.moved("Root", vec3.Y), sample(TURN, 1), 0.5)
    assert_eq([turn_of(added), root(added).y], [45, 0.5])
    assert_eq(turn_of(blend_additive(slid, sample(TURN, 1), ARM.rest_pose(), 3)), 135)
}

test "blend spaces" {
    let poses = [placed(vec3.Z), placed(vec3.X), placed(vec3.Y)]
    for index, at in [-5, 1, 3, 4, 9] {
        let wanted = [vec3.X, vec3(0.5, 0.5, 0), vec3(0, 0.5, 0.5), vec3.Z, vec3.Z][index]
        near(root(blend_1d(poses, [4, 0, 2], at)), wanted)
    }
    near(root(blend_1d([SLIDE, STILL], [0, 1], 0.25, phase: 1.5)), vec3(0.75, 0, 1))

    let points = [vec2(0, 0), vec2(1, 0), vec2(0, 1)]
    for index, point in points { assert_eq(blend_2d(poses, points, point), poses[index]) }
    near(root(blend_2d(poses, points, vec2(0.25, 0))), vec3(0.25, 0, 0.75))
    near(root(blend_2d(poses, points, vec2(9, 9))), vec3(0.5, 0.5, 0))
    assert_eq(turn_of(blend_2d([STILL, TURN, SLIDE], points, vec2(0.5, -3), 0.5)), 22.5)
    for _ in 0..200 {
        let at = vec2.random_inside() * 3
        let shares = root(blend_2d(poses, points, at))
        assert(approx_eq(shares.dot(vec3.ONE), 1) and shares.min_element() >= 0)
        assert(root(blend_2d(poses, points, at + vec2.splat(0.001))).distance(shares) < 0.02)
    }
}

test "clips of another file go by the names of their bones" {
    // `other.glb` has Extra, and under it Upper, which turns as here.
    let other = "other.glb" as Clip
    assert_eq(turn_of(blend(ARM.rest_pose(), sample(other, 2), 0.5)), 45)
    assert_eq(sample(other, 2).retarget(ARM), sample(TURN, 2))
    assert_eq(turn_of(blend_1d([STILL, other], [0, 1], 1, 0.5)), 45)
    let animator = spawn Animator(ARM, clip: other) on spawn Entity()
    tick(1)
    assert_eq(turn_of(animator.pose()), 45)
}

test "two-bone IK reaches whatever it can, from any pose" {
    for _ in 0..300 {
        var pose = ARM.rest_pose()
        for index in 0..4 { pose.bones[index].rotation = quat.from_axis_angle(vec3.random_direction(), random_range(0, 3)) }
        pose.bones[0].scale = vec3(2, 2, pick([2, -2]))
        pose.bones[3].position.y = -0.5
        let shoulder = pose.position("Upper")
        let way = vec3.random_direction()
        let distance = random_range(0, 4)
        let pole = vec3.random_direction()
        for solved in [
            two_bone_ik(pose, "Hand", shoulder + way * distance),
            two_bone_ik(pose, "Hand", shoulder + way * distance, shoulder + pole),
        ] {
            near(solved.position("Hand"), shoulder + way * clamp(distance, 1, 3))
            assert(approx_eq(solved.rotation("Hand").angle_between(pose.rotation("Hand")), 0))
        }
        let joint = two_bone_ik(pose, "Hand", shoulder + way * 2, shoulder + pole).position("Lower") - shoulder
        near(joint.reject_from(way).normalize(), pole.reject_from(way).normalize())
        near(two_bone_ik(pose, "Hand", pose.position("Hand")).position("Lower"), pose.position("Lower"))
        assert_eq(two_bone_ik(pose, "Hand", way, weight: 0), pose)
    }
    let straight = ARM.rest_pose()
    for target in [vec3(0, 1, 0), vec3(0, 2, 0), vec3(0, 4, 0)] { near(two_bone_ik(straight, "Hand", target).position("Hand"), target) }
}

test "a bent joint keeps its hinge when the pole moves" {
    let bent = ARM.rest_pose().turned("Lower", quat.from_rotation_x(1))
    let solved = two_bone_ik(bent, "Hand", vec3(0, 0.8, 0), vec3(5, 1, 0))
    let (axis, _) = solved.bone("Lower").rotation.to_axis_angle()
    near(axis, vec3.X)
}

test "look-at IK" {
    let pose = sample(TURN, 1)
    let eye = pose.position("Hand")
    near(look_at_ik(pose, "Hand", eye + vec3(1, 2, 2), vec3.Z).rotation("Hand") * vec3.Z, vec3(1, 2, 2) / 3)
    let limited = look_at_ik(pose, "Hand", eye + vec3.X, vec3.Z, weight: 0.5, max_angle: 1)
    near(limited.rotation("Hand") * vec3.Z, vec3(sin(0.5), 0, cos(0.5)))
    assert(look_at_ik(ARM.rest_pose(), "Root", vec3.ZERO, vec3.Z) == ARM.rest_pose())
}

machine Listener {
    var animator = spawn Animator(ARM) on self
    var heard: [string]
    on ClipEvent(name) { heard.push("{time.frame} {name}") }
    on ClipFinished(clip) { heard.push("{time.frame} {clip.name} finished") }
}

fn heard(speed: float, looping: bool, step: float, frames: int) -> string {
    let listener = spawn Listener()
    listener.animator.speed = speed
    listener.animator.play(SLIDE, looping: looping)
    tick(step, frames)
    return listener.heard.join(", ")
}

test "events come in the frame that reaches them" {
    print(heard(1, false, 0.1, 30)) //> 1 start, 5 half, 10 end, 10 Slide finished
}

test "events in a loop" {
    print(heard(1, true, 0.1, 16)) //> 1 start, 5 half, 10 end, 10 start, 15 half
}

test "events backward" {
    print(heard(-2, false, 0.125, 9)) //> 1 end, 2 half, 4 start, 4 Slide finished
}

test "no event is lost or doubled at any frame rate" {
    for step in [0.007, 1 / 60, 0.25, 1 / 3, 2.5] {
        for speed in [1, -1] {
            let frames = ceil(20 / step)
            assert_eq(heard(speed, true, step, frames).count("half"), floor(frames * step + 0.5))
        }
    }
}

test "playing, stopping and seeking" {
    let listener = spawn Listener()
    let animator = listener.animator
    assert_eq(animator.pose(), ARM.rest_pose())
    animator.add_event(TURN, 0.75, "added")
    animator.add_event("arm.glb#1", 0.75, "added")
    animator.play(TURN)
    time.world_scale = 0.5
    tick(1, 2)
    assert_eq([turn_of(animator.pose()), animator.phase()], [45, 0.5])
    animator.stop()
    tick(1)
    assert(animator.time == 1 and not animator.playing and animator.clip == TURN)
    animator.time = 0.5
    assert_eq(turn_of(animator.pose()), 22.5)
    animator.adjust(placed(vec3.Y))
    near(root(animator.pose()), vec3.Y)
    tick(1)
    near(root(animator.pose()), vec3.ZERO)
    print(listener.heard) //> ["2 added"]
}

/// The root in each of the next frames of a hundredth of a second. With `show`, it shows a root that goes up at 3 m/s.
fn track(animator: Animator, frames: int, show: bool = false) -> [vec3] {
    var places: [vec3]
    for _ in 0..frames {
        tick(0.01)
        if show { animator.show(placed(vec3(5, time.frame * 0.03, 0))) }
        places.push(root(animator.pose()))
    }
    return places
}

fn assert_smooth(places: [vec3], most: float) {
    for at in 2..places.len() {
        let jerk = (places[at] - places[at - 1]).distance(places[at - 1] - places[at - 2]) / 0.01
        assert(jerk < most, "the speed changes by {jerk} in frame {at}")
    }
}

test "a fade keeps the pose and its speed, and ends exactly" {
    let animator = spawn Animator(ARM, clip: SLIDE) on spawn Entity()
    var places = track(animator, 50)
    animator.play(STILL, fade: 1)
    near(root(animator.pose()), places[49])
    places += track(animator, 99)
    assert(animator.is_fading())
    places += track(animator, 1)
    assert(not animator.is_fading() and animator.pose() == sample(STILL, 0))
    assert_smooth(places, 0.3)
}

test "fades into a blend tree, out of one, and in the middle of another" {
    let animator = spawn Animator(ARM, clip: SLIDE) on spawn Entity()
    var places = track(animator, 30)
    animator.fade(1)
    places += track(animator, 40, show: true)
    animator.play(STILL, fade: 1)
    places += track(animator, 30)
    animator.play(TURN, fade: 1)
    places += track(animator, 100, show: true)
    near(places[199], vec3(5, 6, 0))
    assert_smooth(places, 0.9)
}

test "a rotation fades the short way, without swinging past" {
    let animator = spawn Animator(ARM) on spawn Entity()
    animator.show(sample(TURN, 2))
    animator.play(STILL, fade: 0.5)
    var last = 90.0
    for _ in 0..50 {
        tick(0.01)
        let now = turn_of(animator.pose())
        assert(now <= last and now > last - 3.5)
        last = now
    }
    assert_eq(last, 0)
}

test "a typo" { ARM.mask("Uper") } //> fault: the skeleton has no bone "Uper"; did you mean "Upper"?
test "a short chain" { two_bone_ik(ARM.rest_pose(), "Upper", vec3.X) } //> fault: the bone "Upper" needs a parent and a grandparent to bend
test "NaN" { sample(TURN, 0 / 0) } //> fault: the time must be finite, and this is NaN
test "too few bones" { root(Pose(ARM, [])) } //> fault: a pose needs as many bones as its skeleton: 4, not 0
test "too few points" { blend_1d([TURN], [0, 1], 0, 0) } //> fault: there must be one point for each pose or clip: 1, not 2
test "a stranger" { blend(ARM.rest_pose(), ("alien.glb" as Skeleton).rest_pose(), 1) } //> fault: these two skeletons have no bone name in common
test "a late event" { (spawn Listener()).animator.add_event(TURN, 3, "x") } //> fault: "arm.glb#Turn" lasts 2.0 seconds, so it never reaches 3.0
