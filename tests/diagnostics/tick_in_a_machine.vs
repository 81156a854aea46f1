// Only code outside any machine runs frames.
machine Clock { on update { tick(1) } } // expect: error

test "a frame passes" {
    tick(1)
    assert_eq(time.frame, 1)
}

fn main() { spawn Clock() }
