// Three ways to keep time. None adds up `time.delta` or goes by `after`, so none drifts.

message Flip
message Hurt(by: string)

/// Everything here counts in beats, of this many seconds.
const BEAT = 0.75

/// A loop of waits. Each one starts at the deadline of the last, however late that frame came.
machine Ferry(shore: vec3, middle: vec3) {
    on enter {
        self.set_box(vec3(2, 0.5, 2), "gold")
        self.add_tag("floor")
        self.position = shore
        while true {
            sail(shore, middle)
            sail(middle, shore)
        }
    }

    fn sail(from: vec3, to: vec3) {
        wait 2 * BEAT
        during t in 0..2 * BEAT { self.position = lerp(from, to, ease(t, Ease.InOutSine)) }
    }
}

/// A metronome. `every` counts from when the machine began, and the states only follow it.
machine Spikes {
    on enter { self.set_box(vec3(1.5, 0.5, 2)) }
    every 2 * BEAT { send Flip }

    state Up {
        use Harm()
        on enter { self.set_color("red") }
        -> Down on Flip
    }

    state Down {
        on enter { self.set_color("gray") }
        -> Up on Flip
    }
}

/// A formula. The place depends only on the clock, so there is nothing to drift.
machine Blade(swing: float = 3.0) {
    use Harm()
    on enter { self.set_sphere(0.7, "red") }
    on update { self.position.z = swing * sin(TAU * time.global / (4 * BEAT)) }
}

/// Makes a shape dangerous while the state that uses it is active.
behaviour Harm {
    on update {
        for victim in self.overlapping("hero") { send Hurt(by: self.name) to victim }
    }
}
