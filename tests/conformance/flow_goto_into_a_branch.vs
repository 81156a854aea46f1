// `goto` may name any label of its function, inside a block too, and then does what the text after it does.
fn enter(side_door: bool, guest: bool) {
    if side_door { goto hall }
    if guest {
        print("coat taken")
        label hall:
        print("in the hall")
    } else {
        print("turned away")
    }
    print("done")
}

fn main() {
    enter(true, false)
    enter(false, true)
    enter(false, false)
}
