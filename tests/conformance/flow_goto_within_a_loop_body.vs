// `goto` jumps within one loop body, and `goto _` there stops only that round's chain.
fn main() {
    for room in 0..3 {
        var knocks = 0
        label knock:
        knocks += 1
        if knocks < room { goto knock }
        if room == 1 { goto _ }
        print("room {room}: {knocks}")
    }
    sequence {
        goto _
    } then {
        print("second branch")
    }
}
