// A chain entered inside a loop's body stops where that body ends; with no loop running, nothing goes on.
fn patrol(shortcut: bool) {
    var laps = 0
    if shortcut { goto lap }
    while laps < 2 {
        print("checks the gate")
        label lap:
        laps += 1
        print("lap {laps}")
    }
    print("off duty")
}

fn main() {
    patrol(true)
    patrol(false)
}
