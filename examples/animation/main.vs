import hero

const FRAME = 1 / 60

/// A block of ground whose top has this middle.
fn add_ground(top: vec3, width: float) {
    let block = spawn Entity(position: top - vec3.UP * 0.5)
    block.set_box(vec3(width, 1, 100))
    block.add_tag("ground")
}

/// A hero on flat ground.
fn start() -> hero.Hero {
    add_ground(vec3.ZERO, 100)
    return spawn hero.Hero()
}

fn where_is(player: hero.Hero, bone: string) -> vec3 {
    return player.to_world(player.animator.pose().position(bone))
}

fn watch(player: hero.Hero, frames: int) {
    tick(FRAME, frames)
    let name = player.states()[0].pad_end(20)
    let left = where_is(player, "LeftToe").y
    let right = where_is(player, "RightToe").y
    print("{name} {player.speed:.1} m/s, {player.footsteps} steps, toes at {abs(left):.2} and {abs(right):.2}")
}

fn main() {
    let player = start()
    watch(player, 30)
    press_key("go")
    watch(player, 120)
    press_key("run")
    watch(player, 120)
    press_key("jump")
    watch(player, 25)
    release_key("go")
    watch(player, 90)
    print("A kerb rises under the right foot.")
    add_ground(vec3(1.05, 0.2, 0), 2)
    watch(player, 30)
}

test "the keys lead from idle to a run and back" {
    let player = start()
    press_key("go")
    press_key("run")
    tick(FRAME, 60)
    assert(player.in_state(Grounded.Moving.Run))
    assert_eq(player.speed, hero.RUN_SPEED)
    release_key("go")
    tick(FRAME, 60)
    assert(player.in_state(Grounded.Idle))
    assert_eq(player.speed, 0)
}

test "a walk takes two steps a second, and a planted foot doesn't slide" {
    let player = start()
    press_key("go")
    tick(FRAME, 60)
    let before = player.footsteps
    var planted = 0
    for _ in 0..300 {
        let was = where_is(player, "LeftToe")
        tick(FRAME)
        if where_is(player, "LeftToe").distance(was) < 0.001 { planted += 1 }
    }
    assert_eq(player.footsteps - before, 10)
    assert(planted > 150, "the foot stood still in only {planted} frames")
}

test "a jump lands, and no bone snaps on the way" {
    let player = start()
    tick(FRAME, 30)
    press_key("jump")
    var highest = 0.0
    for _ in 0..80 {
        let was = player.animator.pose()
        tick(FRAME)
        highest = max(highest, player.position.y)
        for index, bone in player.animator.pose().bones {
            assert(bone.rotation.angle_between(was.bones[index].rotation) < radians(12))
        }
    }
    assert(highest > 0.65 and player.in_state(Grounded.Idle))
}

test "each foot finds its own ground" {
    for height in [0.25, -0.25] {
        let player = spawn hero.Hero()
        player.position.x = height * 100
        add_ground(player.position + vec3(-0.95, 0, 0), 2)
        add_ground(player.position + vec3(1.06, height, 0), 2)
        tick(FRAME, 60)
        assert(approx_eq(where_is(player, "LeftToe").y, 0, 0.005))
        assert(approx_eq(where_is(player, "RightToe").y, height, 0.005))
    }
}
