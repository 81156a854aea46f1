// A loop that waits goes on over the value as it was at the start, and reads variables as they are now.
machine Courier {
    var stops = ["mill", "inn"]
    on enter {
        for i, stop in stops {
            wait frame
            print("{i} {stop} of {stops}")
        }
    }
}

fn main() {
    let courier = spawn Courier()
    courier.stops[1] = "swamp"
    tick(0.5)
    courier.stops.clear()
    tick(0.5, 2)
}
