fn search(rooms: [string]) {
    for room in rooms {
        // A trap ends the search.
        if room == "trap" { break }
        print("The {room} is empty.")
    }
    print("Nobody here.")
}

fn main() { search(["hall", "cellar", "trap", "attic"]) }
