// Storing a value inside itself stores a copy, so no cycle is ever made.
struct Room { name: string, doors: [Room] }

fn main() {
    var hall = Room(name: "hall", doors: [])
    hall.doors.push(hall)
    hall.doors[0].name = "mirror"
    hall.doors[0].doors = hall.doors
    print(hall)
    hall = hall.doors[0]
    print(hall)

    var xs = [1, 2]
    xs = xs + xs
    xs += xs
    print(xs)
    var word = "ab"
    let short = word
    word += word
    print("{word} {short}")
}
