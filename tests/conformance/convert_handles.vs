// A machine converts to its entity, and an entity to a machine that it holds.
// exit: 1
machine Door(width: int = 2) {}
machine Trap {}

fn name_of(entity: Entity) -> string { return entity.name }

fn main() {
    let gate = spawn Entity(name: "gate")
    let door = spawn Door() on gate
    print("{name_of(door)} {(door as Entity) == gate}")
    print("{(gate as? Door)?.width} {(gate as? Trap) == none}")
    let held: any = door
    print("{held is Door} {held is Trap} {(held as Door).width}")
    print((gate as Trap).name)
}
