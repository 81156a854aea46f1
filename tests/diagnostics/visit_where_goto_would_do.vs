// `visit` is an error where control has nowhere to come back to.
fn search(rooms: [string]) {
    if rooms.is_empty() { visit report } // expect: error
    for room in rooms {
        if room == "hall" { visit next } // expect: error
        print(room)
        label next:
        print("moves on")
    }
    label report:
    print("done")
}

fn main() { search([]) }
