// A `sequence` can't be started again from a branch but its last, and the fault is reported at the `sequence`.
fn tangled(again: bool) {
    label top:
    print("top")
    sequence { // expect: error reentrant-flow
        if again { visit top }
    } then {
        print("second")
    }
}

fn plain(again: bool) {
    label top:
    print("top")
    sequence {
        print("first")
    } then {
        if again { goto top }
    }
}

fn main() {
    tangled(false)
    plain(false)
}
