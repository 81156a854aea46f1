// States that are active together never share a variable or a clock.
machine Band {
    parallel state Playing {
        state Drums {
            state Slow { var beats = [1]; -> Fast after 0.5 }
            state Fast { var beats = "rat"; on update { beats += "-tat"; print("{beats} {time.local}") } }
        }
        state Flute {
            state Tune { var notes = 0.5; on update { notes *= 2; print("{notes} {time.local}") } }
        }
    }
}

fn main() {
    spawn Band()
    tick(0.5, 3)
}
