test "parts of vectors" {
    let v = vec3(3, -4, 0)
    assert_near(v.project_onto(vec3(5, 0, 0)), vec3(3, 0, 0))
    assert_near(v.reject_from(vec3(0, 2, 0)), vec3(3, 0, 0))
    assert_near(v.reflect(vec3(0, 2, 0)), vec3(3, 4, 0))
    assert_near(v.reflect(vec3.ZERO), v)
    assert_near(v.clamp_length_max(1), vec3(0.6, -0.8, 0))
    assert_near(v.clamp(vec3.splat(-1), vec3.ONE), vec3(1, -1, 0))
    assert_near(v.direction_to(v), vec3.ZERO)
    assert_eq(v.snap(2.5).with_z(1).extend(9), vec4(2.5, -5, 1, 9))
    assert_eq([v.xz(), v.truncate()], [vec2(3, 0), vec2(3, -4)])
}

test "turning vectors" {
    assert_near(vec2.from_angle(PI / 2), vec3.Y)
    assert_near(vec2(2, 0).rotate_toward(vec2(0, -5), PI / 4), vec3(sqrt(2), -sqrt(2), 0))
    assert_eq([vec2.Y.angle_to(vec2.X), vec2.Y.to_angle(), vec3.X.signed_angle_to(vec3(0, 7, 1), vec3.UP)], [-PI / 2, PI / 2, -PI / 2])
    assert_eq([vec3.X.angle_between(vec3.ZERO), (-vec2.ONE).angle_between(vec2.ZERO)], [0.0, 0])
    assert_near(vec3(2, 0, 0).rotate_toward(vec3.Y, 9), vec3(0, 2, 0))
    assert_near(vec3.X.rotate_toward(-vec3.X, PI / 2), vec3.FORWARD)
    assert_near(vec3.ZERO.rotate_toward(vec3.X, 1), vec3.ZERO)
    assert_near(vec3.X.slerp(vec3(0, 3, 0), 0.5), vec3(sqrt(2), sqrt(2), 0))
}

test "looking" {
    for way in [vec3(1, 2, 3), vec3.UP, -vec3.UP, vec3.Z, vec3.FORWARD] {
        let looking = quat.look_at(vec3.ONE, vec3.ONE + way)
        assert_near(looking * vec3.FORWARD, way.normalize())
        assert(approx_eq((looking * vec3.RIGHT).y, 0) and (looking * vec3.UP).y > -1e-9)
        assert_near(quat.from_rotation_arc(vec3(0, 2, 0), way) * vec3.Y, way.normalize())
    }
    assert_near(quat.look_to(vec3.X, vec3.Z) * vec3.UP, vec3.Z)
    assert_eq(quat.look_to(vec3.ZERO), quat.IDENTITY)
}

test "rotations" {
    let far = quat.from_rotation_y(radians(270))
    assert_near(quat.IDENTITY.rotate_toward(far, PI / 4) * vec3.X, vec3(1, 0, 1).normalize())
    assert_eq(quat.IDENTITY.rotate_toward(far, 2), far)
    assert(approx_eq(slerp(quat.IDENTITY, far, 0.5).angle_between(far), PI / 4))
    let (yaw, pitch, roll) = quat.from_euler(0.1, 0.2, 0.3).to_euler()
    assert_near(vec3(yaw, pitch, roll), vec3(0.1, 0.2, 0.3))
    let (axis, angle) = quat.from_rotation_z(2).to_axis_angle()
    assert_near(axis * angle, vec3(0, 0, 2))
}

test "matrices" {
    let matrix = mat4.from_scale_rotation_translation(vec3(1, 2, 3), quat.from_rotation_x(1), vec3(4, 5, 6))
    let (scale, rotation, offset) = matrix.to_scale_rotation_translation()
    assert_near(scale + offset, vec3(5, 7, 9))
    assert(approx_eq(matrix.determinant(), 6) and approx_eq(rotation.angle_between(quat.from_rotation_x(1)), 0))
    assert_eq(mat4.from_cols(matrix.col(0), matrix.col(1), matrix.col(2), matrix.col(3)), matrix)
}

test "fails: index 4 is out of range" { mat4.IDENTITY.col(4) }

test "vectors for level layout" {
    assert_eq([vec3.DOWN, vec3.LEFT, vec3.BACK], [-vec3.UP, -vec3.RIGHT, -vec3.FORWARD])
    assert_eq(vec3.from_xz(vec3(1, 2, 3).xz(), y: 2), vec3(1, 2, 3))
    assert_eq(vec3(-3, 0, 0.1).sign(), vec3(-1, 0, 1))
    assert_near(vec3.X.rotated(vec3(0, 5, 0), PI / 2), vec3.FORWARD)
    assert_eq(vec3.X.rotated(vec3.ZERO, 1), vec3.X)
    assert_near(vec2.X.slerp(vec2(0, -3), 0.5), vec2(sqrt(2), -sqrt(2)))
    assert_eq(vec2.ZERO.slerp(vec2.X, 0.5), vec2(0.5, 0))
    assert_eq(move_toward(vec3.ZERO, vec3(0, 3, 4), 2.5), vec3(0, 1.5, 2))
    for x in [-5.0, 1, 9] {
        assert_eq(vec2(x, 7).closest_on_segment(vec2.ZERO, vec2(4, 0)), vec2(clamp(x, 0, 4), 0))
    }
    assert_eq(vec2.X.closest_on_segment(vec2.Y, vec2.Y), vec2.Y)
}

test "colours blend as points do" {
    assert_eq(color("lime"), color("#00ff00"))
    let red = color("red")
    let blue = color("blue")
    assert_eq(lerp(red, blue, 0.5), vec4(0.5, 0, 0.5, 1))
    assert_near(damp(red, blue, ln(2), 1), vec4(0.5, 0, 0.5, 1))
    assert_eq(spline([red, blue, red], 0.5), blue)
    assert_eq(move_toward(red, blue, 2), blue)
}

test "a camera's projection" {
    let lens = mat4.perspective(PI / 2, 2, near: 1, far: 10)
    assert_near(lens.project_point(vec3(2, 1, -1)), vec3(1, 1, 0))
    assert_near(lens.project_point(vec3(-20, 5, -10)), vec3(-1, 0.5, 1))
    assert_near(mat4.perspective(PI / 2, 1, 1, INF).project_point(vec3(0, 0, -4)).z, 0.75)
}

test "rotations are near by their angle" {
    assert(quat(0, 0, 0, -1).approx_eq(quat.IDENTITY))
    assert(not quat.from_rotation_x(0.01).approx_eq(quat.IDENTITY))
    assert_near(quat.from_rotation_x(0.01), quat.IDENTITY, 0.011)
    assert_eq(quat(0, 0, 0, 0).normalize(), quat.IDENTITY)
    assert_near(INF, INF)
}

test "fails: vec2(0.0, 0.0) and vec2(3.0, 4.0) are 5.0 apart, which is more than 1.0" { assert_near(vec2.ZERO, vec2(3, 4), 1) }
test "fails: NaN and NaN" { assert_near(0 / 0, 0 / 0, INF) }
test "fails: no finite length" { random_range(0, INF) }
