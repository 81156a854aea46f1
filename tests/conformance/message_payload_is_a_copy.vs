// A message carries the values that it was sent with, and each receiver gets its own.
message Orders(route: [string], pace: float)

machine Scout {
    var route: [string]
    on Orders(given, pace) {
        route = given
        route.push("home")
        print("{route} at {pace}")
    }
}

fn main() {
    spawn Scout()
    spawn Scout()
    var route = ["mill"]
    send Orders(route, 2) to all
    route[0] = "swamp"
    tick(0.5)
}
