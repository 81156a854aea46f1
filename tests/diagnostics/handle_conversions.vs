// A machine converts safely to `Entity`, an entity fallibly to a machine, and one machine not to another.
machine Door {}
machine Trap {}

fn open(door: Door) { print(door.name) }
fn show(entity: Entity) { print(entity.name) }

fn main() {
    let gate = spawn Entity()
    let trap = spawn Trap() on gate
    show(trap)
    open(gate) // expect: warning fallible-conversion
    open(gate as Door)
    open(trap) // expect: error no-conversion
}
