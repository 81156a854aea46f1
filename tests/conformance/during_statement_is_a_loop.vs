// The `during` statement is a loop for `break`, `continue` and `visit`.
machine Fader {
    on enter {
        during t in 0..2 {
            if t == 0.25 { continue }
            if t == 0.5 { visit half }
            print("{time.frame}: {t}")
            if t == 0.75 { break }
        }
        print("{time.frame}: stopped")
        return
        label half:
        print("{time.frame}: half")
    }
}

fn main() {
    spawn Fader()
    tick(0.5, 5)
}
