// `return` ends the whole function, with every pending branch and loop.
fn find(rooms: [string]) -> string {
    sequence {
        for room in rooms {
            if room != "hall" { visit found }
        }
    } then {
        return "nowhere"
    }
    label found:
    return $room
}

fn main() {
    print(find(["hall", "vault", "attic"]))
    print(find(["hall"]))
}
