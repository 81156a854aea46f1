// A chain that several loops and branches visit returns to whichever of them was running.
fn main() {
    var tag = ""
    for i in 0..2 {
        tag = "for {i}"
        visit show
    }
    var n = 0
    while n < 2 {
        n += 1
        tag = "while {n}"
        visit show
    }
    sequence {
        tag = "first"
        visit show
    } then {
        tag = "second"
        visit show
    } then {
        tag = "last"
    }
    label show:
    print(tag)
}
