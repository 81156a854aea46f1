// A shared chain may hold a loop and visit a further shared chain; each returns to its own caller.
fn main() {
    var tag = ""
    sequence {
        tag = "a"
        visit twice
    } then {
        tag = "b"
        visit show
    } then {
        tag = "c"
        visit twice
    } then {
        print("end")
        return
    }
    label twice:
    for _ in 0..2 {
        tag += "+"
        visit show
    }
    tag += "."
    label show:
    print(tag)
}
