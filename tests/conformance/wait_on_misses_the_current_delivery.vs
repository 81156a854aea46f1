// `wait on` never hears the delivery during which it began.
message Clap(n: int)

machine Lamp {
    on Clap(first) {
        wait on Clap(second)
        print("{first} then {second}")
    }
}

fn main() {
    let lamp = spawn Lamp()
    for n in 1..=3 { send Clap(n) to lamp }
    tick(0.5, 2)
}
