// A machine that fails, even in its `spawn`, gives a handle; what it sent arrives, and it never runs again, even to exit.
// exit: 1
message Help

machine Diver(air: [int]) {
    on enter {
        send Help to all
        print(air[0])
    }
    on Help { print("the diver hears") }
    on update { print("the diver swims") }
    on exit { print("the diver surfaces") }
}

machine Boat { on Help { print("the boat hears") } }

fn main() {
    spawn Boat()
    let diver = spawn Diver(air: [])
    print("{diver.failed} {diver.alive}")
    tick(0.5)
    destroy(diver)
    print(diver.alive)
}
