// An import's enums, messages, behaviours and machines are used by its last name.
import rules.traps

machine Hall {
    use traps.Creak(times: 2)
    state Quiet { -> Loud on traps.Step(weight) when weight > 50 }
    state Loud {}
}

fn main() {
    let pit: traps.Pit = spawn traps.Pit()
    let hall = spawn Hall()
    send traps.Step(80) to all
    tick(0.25)
    print("{pit.depth == traps.Depth.Deep} {pit.in_state(Sprung)} {hall.states()}")
}
