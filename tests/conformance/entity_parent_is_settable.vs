// `parent` can be changed or cleared, and only an entity's present children go with it.
fn main() {
    let ann = spawn Entity(name: "Ann")
    let bob = spawn Entity(name: "Bob")
    let sword = spawn Entity(parent: ann)
    let shield = spawn Entity(parent: ann)
    let helmet = spawn Entity(parent: ann)
    sword.parent = bob
    shield.parent = none
    destroy(ann)
    print("{sword.parent?.name} {shield.alive} {helmet.alive}")
    destroy(bob)
    print(sword.alive)
}
