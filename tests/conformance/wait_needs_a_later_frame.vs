// A timed wait ends in a later frame even if it is 0 or overdue; `wait until` goes on at once if its condition holds.
machine Runner {
    on enter {
        wait until true
        print("{time.frame}: at once")
        wait 0
        print("{time.frame}: zero")
        for lap in 1..=3 {
            wait 0.25
            print("{time.frame}: lap {lap}")
        }
    }
}

fn main() {
    spawn Runner()
    tick(4, 5)
}
