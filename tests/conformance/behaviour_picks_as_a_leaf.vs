// A behaviour picks as a leaf of its own, before the children, and loses to any pick that exits the mounting state.
message Noise(volume: int)

behaviour Ears {
    state Down { -> Up on Noise priority 9 { print("ears up") } }
    state Up { -> Down on Noise priority 9 { print("ears down") } }
}

machine Dog {
    state Yard {
        use Ears()
        -> House on Noise(volume) when volume > 50
        state Lying { -> Sitting on Noise { print("sits") } }
        state Sitting {}
    }
    state House {}
}

fn main() {
    let dog = spawn Dog()
    for volume in [10, 90] {
        send Noise(volume) to dog
        tick(0.5)
        print(dog.states())
    }
}
