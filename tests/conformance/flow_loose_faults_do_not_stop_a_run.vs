// The faults of a `loose` chain are only warnings, so the script runs.
fn main() {
    loose {
        print(unknown + _)
        let n: int = [1]
    }
    print("runs")
    loose { wire spare = 1 div 0 }
}
