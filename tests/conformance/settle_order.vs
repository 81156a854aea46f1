// Settling fires requests first, then transitions with no `on`, and only then delivers the machine's own messages.
message Ping

machine Relay {
    on Ping { print("ping in {in_state(C)}") }
    state A {
        on enter {
            send Ping
            -> B
        }
        -> Wrong
    }
    state B {
        on enter { print("enter B") }
        -> Wrong on Ping
        -> C
    }
    state C { on enter { print("enter C") } }
    state Wrong { on enter { print("wrong") } }
}

fn main() {
    let relay = spawn Relay()
    print(relay.states())
}
