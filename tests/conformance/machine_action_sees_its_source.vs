// A transition's action runs after the exits, and still sees the source's variables and `time.local`.
machine Miner {
    state Digging {
        var ore: [string]
        on update { ore.push("lump {time.frame}") }
        on exit { ore.push("dust") }
        -> Resting after 1 { print("{ore} in {time.local}") }
    }
    state Resting {
        var dreams = ["gold"]
        on enter { print("{dreams} at {time.local}") }
        -> Digging after 0.5
    }
}

fn main() {
    spawn Miner()
    tick(0.5, 5)
}
