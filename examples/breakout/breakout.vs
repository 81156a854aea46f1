// Breakout. The arrow keys move the paddle, and the space bar serves.

/// The ball has bounced off the receiver.
message Struck
message Scored(points: int)
message BallLost

machine Game(ball: Ball, wall: Wall, lives: int = 3) {
    var score = 0

    on Scored(points) { score += points }
    on BallLost {
        lives -= 1
        print("Ball lost, {lives} left.")
    }

    state Playing {
        -> Won on Scored when wall.children().is_empty()
        -> Lost when lives == 0
    }

    final state Won {
        on enter { end("You win") }
    }
    final state Lost {
        on enter { end("Game over") }
    }

    fn end(verdict: string) {
        print("{verdict}: {score} points in {time.global:.1} seconds.")
        destroy(ball)
        quit()
    }
}

machine Paddle(reach: float, speed: float = 15.0) {
    on update {
        let x = self.position.x + key_axis("left", "right") * speed * time.delta
        self.position.x = clamp(x, -reach, reach)
    }
}

machine Ball(paddle: Paddle, first_speed: float = 12.0, top_speed: float = 20.0) {
    state Held {
        on enter { follow_paddle() }
        on update { follow_paddle() }
        -> Flying when key_pressed("space")
        -> Flying after 3
    }

    state Flying {
        var heading = vec3(0.6, 0, -0.8)
        wire speed = min(first_speed + time.local / 4, top_speed)

        on update { fly(speed * time.delta) }
        -> Held when self.position.z > paddle.position.z + 2 { send BallLost to all }

        /// Sweeps the ball along its way, so that it passes through nothing at any speed.
        fn fly(distance: float) {
            let radius = self.shape_size().x / 2
            if let hit = raycast(self.position, heading, distance, radius: radius) {
                self.position += heading * hit.distance
                heading = bounce(hit)
                send Struck to hit.entity
            } else {
                self.position += heading * distance
            }
        }

        /// The further from its middle the paddle is struck, the flatter the ball comes off.
        fn bounce(hit: RayHit) -> vec3 {
            if hit.entity != paddle or hit.normal.z >= 0 { return heading.reflect(hit.normal) }
            return vec3(paddle.to_local(hit.point).x, 0, -1.2).normalize()
        }
    }

    fn follow_paddle() { self.position = paddle.position + paddle.forward() * 0.6 }
}

struct Row { columns: int, color: vec4, points: int, hits: int = 1 }

/// Lays rows of bricks as its children.
machine Wall(brick: Template, rows: [Row]) {
    on enter {
        for line, row in rows {
            for column in 0..row.columns {
                let new = instantiate(brick, parent: self) as Brick
                new.position = vec3(2 * column - (row.columns - 1), 0, line)
                new.set_color(row.color)
                new.points = row.points
                new.hits = row.hits
            }
        }
    }
}

machine Brick(points: int = 10, hits: int = 1) {
    state Standing {
        on Struck {
            hits -= 1
            self.set_color(self.color().lerp(color("white"), 0.5))
        }
        -> Broken when hits == 0
    }

    final state Broken {
        on enter {
            send Scored(points) to all
            destroy(self)
        }
    }
}
