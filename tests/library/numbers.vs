fn near(got: float, wanted: float) { assert(approx_eq(got, wanted), "{got} is not {wanted}") }

test "wrapping and rounding" {
    assert_eq([wrap(-1, 0, 5), wrap(5, 0, 5), wrap(7, -2, 3), wrap(INT_MAX, INT_MIN, INT_MAX)], [4, 0, 2, INT_MIN])
    assert_eq([wrap(-0.5, 0, 2), wrap(-1e-20, 0, 1), fract(-0.25), fract(3)], [1.5, 0, 0.75, 0])
    assert_eq([ping_pong(0, 2), ping_pong(2, 2), ping_pong(3, 2), ping_pong(-0.5, 2), ping_pong(1, 0)], [0.0, 2, 1, 0.5, 0])
    assert_eq([snap(0.31, 0.1), snap(7, 5), snap(-8, 5), snap(1.23, 0), saturate(4)], [0.3, 5, -10, 1.23, 1])
    assert_eq("{snap(-0.1, 1)} {trunc(-2.7)} {gcd(-12, 18)} {gcd(0, 0)}", "0.0 -2 6 0")
    assert_eq([pow(2, -1), cbrt(27), log2(8), log10(1000), hypot(3, 4)], [0.5, 3, 3, 3, 5])
    assert(is_nan(0 / 0) and not is_finite(INF) and approx_eq(INF, INF) and not approx_eq(1, 1.1, 0.05))
}

test "bits" {
    assert(has_bit(0b100, 2) and not has_bit(0b100, 1) and has_bit(-1, 63))
    assert_eq([with_bit(0, 63), with_bit(7, 1, false), count_ones(-1), leading_zeros(1), trailing_zeros(8)], [INT_MIN, 5, 64, 63, 3])
    assert_eq([rotate_bits(INT_MIN, 1), rotate_bits(1, -1), shift_right_unsigned(-1, 60)], [1, INT_MIN, 15])
    assert_eq(wrapping_sub(INT_MIN, 1), INT_MAX)
}

test "angles go the shorter way" {
    near(degrees(angle_difference(radians(350), radians(10))), 20)
    near(degrees(wrap_angle(radians(-190))), 170)
    near(degrees(lerp_angle(radians(170), radians(-170), 0.5)), 180)
    near(degrees(rotate_toward(radians(10), radians(340), radians(20))), -10)
    assert_eq(rotate_toward(0.1, TAU, 1), TAU)
    near(damp_angle(0, TAU - 1, ln(2), 1), -0.5)
}

test "interpolation" {
    assert_eq([inverse_lerp(10, 20, 25), inverse_lerp(1, 1, 5), remap(15, 0, 10, 100, 0), remap(15, 0, 10, 100, 0, clamp: true)], [1.5, 0, -50, 0])
    assert_eq([smoothstep(0, 4, 1), smoothstep(4, 0, 1), smoothstep(0, 1, 9), smoothstep(1, 1, 2)], [0.15625, 0.84375, 1, 1])
    assert_eq([move_toward(1, 5, 3), move_toward(1, 5, 30), move_toward(1, -5, 3)], [4.0, 5, -2])
    assert_eq(lerp(vec2(0, 0), vec2(2, 4), 0.5), vec2(1, 2))
    assert_eq(bezier(0, 0, 8, 8, 0.25), 1.25)
    let path = [vec2(0, 0), vec2(1, 1), vec2(2, 0)]
    assert_eq([spline(path, -1), spline(path, 0.5), spline(path, 1)], path)
    assert(spline(path, 0.25).approx_eq(vec2(0.5, 0.625)))
    assert_eq(spline([7.0], 0.3), 7)
}

test "smoothing doesn't depend on the frame rate" {
    var damped = 0.0
    var sprung = 0.0
    var speed = 0.0
    for _ in 0..100 {
        damped = damp(damped, 10, 2, 0.005)
        let (value, velocity) = smooth_damp(sprung, 10, speed, 0.5, 0.005)
        sprung = value
        speed = velocity
    }
    near(damped, 10 - 10 / exp(1))
    near(sprung, 10 - 30 / exp(2))
    near(damp(quat.IDENTITY, quat.from_rotation_y(1), ln(2), 1).angle_between(quat.IDENTITY), 0.5)
}

test "every ease runs from 0 to 1 without a jump" {
    for case in 2..32 {
        let kind = case as Ease
        assert_eq([ease(-1, kind), ease(0, kind), ease(1, kind), ease(2, kind)], [0.0, 0, 1, 1])
        for step in 0..1000 { assert(abs(ease(step / 1000, kind) - ease((step + 1) / 1000, kind)) < 0.05, "{kind} {step}") }
    }
    assert_eq([ease(0.5, Ease.InQuad), ease(0.5, Ease.OutCubic), ease(0.25, Ease.InOutQuad), ease(0.99, Ease.Step)], [0.25, 0.875, 0.125, 0])
    near(ease(0.5, Ease.OutBounce), 0.765625)
    near(ease(0.5, Ease.OutBack), 1.0876975)
    near(ease(0.5, Ease.OutElastic), 1.015625)
}

test "curves" {
    var curve = Curve([Keyframe(1, 10), Keyframe(3, 20, Ease.InQuad), Keyframe(5, 0), Keyframe(5, 7)])
    var values: [float]
    for at in [0, 1, 2, 4, 5, 9] { values.push(curve.sample(at)) }
    assert_eq(values, [10.0, 10, 15, 15, 7, 7])
    assert_eq(curve.duration(), 5)
    let arch = Curve3([Keyframe3(0, vec3.ZERO), Keyframe3(1, vec3(1, 1, 0)), Keyframe3(3, vec3(3, 0, 0))], smooth: true)
    assert(arch.sample(0.5).approx_eq(vec3(0.5, 0.625, 0)))
    assert((arch.sample(1) - arch.sample(0.9999)).approx_eq(arch.sample(1.0001) - arch.sample(1), 1e-7))
}

test "random choices follow their odds" {
    var picks: {string: int}
    var firsts: {int: int}
    var squares = 0.0
    for _ in 0..6000 {
        picks.add(pick_weighted(["never", "rare", "common", "nor"], [0, 1, 2, 0]))
        picks.add(pick(["a", "b", "c"]))
        if chance(0.25) { picks.add("lucky") }
        var cards = [0, 1, 2]
        cards.shuffle()
        firsts.add(cards[0] * 3 + cards[1])
        let between = random_range(-2, 3)
        assert(between >= -2 and between <= 3 and chance(1) and not chance(0) and vec3.random_inside().length() <= 1)
        near(vec3.random_direction().length() + vec2.random_direction().length(), 2)
        squares += (random_normal(5, 2) - 5)^2
    }
    assert_eq([picks.len(), firsts.len()], [6, 6])
    for name, wanted in {"rare": 2000, "common": 4000, "a": 2000, "c": 2000, "lucky": 1500} { assert(abs(picks[name] - wanted) < 150, name) }
    for _, times in firsts { assert(abs(times - 1000) < 120) }
    assert(approx_eq(squares / 6000, 4, 0.3))
}

test "noise is smooth and uses its range" {
    var seen: [float]
    for step in -500..500 {
        let at = vec3(step * 0.07, step * 0.03, 2.5)
        assert(abs(noise(at) - noise(at + vec3.splat(0.001))) < 0.012)
        seen.push(noise(at.x))
    }
    seen.sort()
    assert(seen[0] >= -1 and seen[0] < -0.7 and seen[999] > 0.7 and seen[999] <= 1 and hash(1) != hash(2) and hash(-1) >= 0)
}

test "fails: the range from 3 up to 3 is empty" { wrap(1, 3, 3) }
test "fails: bits 0 to 63, and not 64" { has_bit(1, 64) }
test "fails: at least one point" { spline(repeat(0.0, 0), 0) }
test "fails: no keys" { Curve([]).sample(0) }
test "fails: key 2 is at 1.0" { Curve([Keyframe(0, 0), Keyframe(2, 0), Keyframe(1, 0)]).sample(0) }
test "fails: empty list" { pick(repeat(0, 0)) }
test "fails: one weight for each element: 2, not 1" { pick_weighted([1, 2], [1]) }
test "fails: not negative, and this is -1.5" { pick_weighted([1, 2], [2, -1.5]) }
test "fails: no element has a weight" { pick_weighted([1], [0]) }
