// Plays a recorded game of Breakout, and tests its rules.

import breakout

fn main() {
    load_level("breakout.level")
    play_recording("win.recording")
}

fn new_game() -> breakout.Game {
    load_level("breakout.level")
    return breakout.Game.first() as breakout.Game
}

test "the recording wins without losing a ball" {
    let game = new_game()
    play_recording("win.recording")
    assert_eq(game.states(), ["Won"])
    assert_eq(game.score, 6 * 50 + 7 * 20 + 6 * 10)
    assert_eq(game.lives, 3)
}

test "a player who hides in the corner loses" {
    let game = new_game()
    press_key("left")
    tick(1 / 60, 60 * 60)
    assert_eq(game.states(), ["Lost"])
}

test "the ball rides on the paddle until it is served" {
    let ball = new_game().ball
    press_key("right")
    tick(0.1, 10)
    assert_eq(ball.position.x, 6.0)

    press_key("space")
    tick(0.1)
    assert(ball.in_state(Flying))
}

test "a ball of any speed stays in the court" {
    let ball = new_game().ball
    ball.first_speed = 1000
    ball.top_speed = 1000
    press_key("space")
    while ball.alive and time.frame < 200 {
        assert(abs(ball.position.x) < 7.5 and ball.position.z > -9.5)
        tick(1 / 60)
    }
}

test "a red brick takes two blows" {
    let game = new_game()
    let brick = game.wall.children()[0]
    send breakout.Struck to brick
    tick(0.1, 2)
    assert(brick.alive)

    send breakout.Struck to brick
    tick(0.1, 2)
    assert(not brick.alive and game.score == 50)
}
