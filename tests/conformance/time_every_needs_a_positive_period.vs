// The period of `every` is checked at entry, and one that isn't positive stops the machine.
// exit: 1
machine Tap(period: float) { every period { print("drip") } }

fn main() {
    for period in [0.5, 0.0, -1.0] { print((spawn Tap(period: period)).failed) }
    tick(0.5)
}
