// A second machine of one type on an entity is a run-time error.
// exit: 1
machine Lock { on enter { print("fitted") } }

fn main() {
    let door = spawn Entity()
    spawn Lock() on door
    spawn Lock() on door
    print("not reached")
}
