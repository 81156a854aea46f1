// Children are entered while `on enter` waits, and their transitions don't cancel their parent's wait.
machine Play {
    state Act {
        on enter {
            wait 1.5
            print("{time.frame}: curtain")
        }
        state One {
            on enter { print("{time.frame}: scene one") }
            -> Two after 0.5
        }
        state Two { on enter { print("{time.frame}: scene two") } }
    }
}

fn main() {
    spawn Play()
    tick(0.5, 4)
}
