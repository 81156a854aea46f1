machine Raft {
    on Hit(damage, by) { print("{damage} from {by}") }

    state Afloat {
        use Drift(speed: 2) as drift
        on update { if drift.hits == 1 { drift.speed = 10 } }
        -> Sunk when drift.done
    }

    state Sunk {}
}

test "a Rust behaviour runs with its state, and hears messages" {
    let raft = spawn Raft() //> drift enters
    tick(0.5)
    assert_eq(raft.position.x, 1)
    hurt(raft, 3)
    tick(0.5, 2) //> 3 from the host
    assert(raft.position.x >= 7)
    send Hit(4, "a script") to raft
    tick(0.5)
    //> 4 from a script
    //> drift exits
    assert_eq(raft.states(), ["Sunk"])
}
