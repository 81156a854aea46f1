// Runs the course blindfold, by counting beats. She gets through only if every part is on time.

import parts

message Fall

machine Runner(start: vec3, quiet: bool = false) {
    var laps = 0
    var mishap = ""

    on enter {
        self.set_sphere(0.3, "cyan")
        self.add_tag("hero")
    }

    state Running {
        on enter {
            while true { run_lap() }
        }
        // As the child of a ferry, she is carried along.
        on update {
            if let floor = self.overlapping("floor").first() {
                self.reparent(floor)
            } else {
                send Fall
            }
        }
        -> Out on Fall { mishap = "falls into the pit" }
        -> Out on parts.Hurt(by) { mishap = "is caught by the {by}" }
    }

    final state Out {
        on enter { say(mishap) }
    }

    fn run_lap() {
        self.set_world_position(start)
        walk(2, beats: 1, then: "boards the west ferry")
        rest(3.5)
        walk(2, beats: 1, then: "changes ferries in the middle")
        rest(3)
        walk(2, beats: 1, then: "steps ashore")
        rest(0.75)
        walk(4, beats: 1.5, then: "crosses the spikes")
        rest(0.75)
        walk(4, beats: 1, then: "slips past the blade")
        rest(2.5)
        laps += 1
    }

    fn walk(distance: float, beats: float, then: string) {
        var walked = 0.0
        during t in 0..beats * parts.BEAT {
            self.position.x += distance * t - walked
            walked = distance * t
        }
        say(then)
    }

    fn rest(beats: float) { wait beats * parts.BEAT }

    fn say(deed: string) {
        if not quiet { print("{time.global:.1}s".pad_start(5) + "  The runner {deed}.") }
    }
}
