// `time.delta`, `time.global` and `time.scale` need a running machine; `time.frame` and `time.world_scale` don't.
machine Clock {
    on update {
        time.scale = 0.5
        time.delta = 1.0 // expect: error
    }
}

fn main() {
    spawn Clock()
    time.world_scale = 0.5
    print(time.frame)
    print(time.delta) // expect: error
    print(time.global) // expect: error
    time.scale = 2 // expect: error
}
