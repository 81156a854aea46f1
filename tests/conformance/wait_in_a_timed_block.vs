// A wait in `at` or `every` counts from that update, and each run of `every` waits on its own.
machine Tower {
    var strokes = 0
    at 0.25 {
        wait 0.75
        print("{time.global}: lamp")
    }
    every 1 {
        strokes += 1
        let stroke = strokes
        wait 1.5
        print("{time.global}: echo {stroke}")
    }
}

fn main() {
    spawn Tower()
    tick(0.5, 7)
}
