// With no `main`, `versa run` spawns the first machine and runs frames until it finishes.
machine Fuse(frames: int = 3) {
    state Burning {
        on update { print("frame {time.frame}") }
        -> Boom when time.frame == frames
    }
    final state Boom { on enter { print("boom") } }
}

machine Unused { on enter { print("never spawned") } }
