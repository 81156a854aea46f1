// Timed waits in a row count from the earlier deadline; after another kind of wait they count from now.
machine Drummer {
    on enter {
        wait 0.75
        print("{time.global}")
        wait 0.75
        print("{time.global}")
        wait 0.25
        wait frame
        print("{time.global}")
        wait 0.75
        print("{time.global}")
        wait real 0.75
        print("{time.global}")
    }
}

fn main() {
    spawn Drummer()
    tick(0.5, 10)
}
