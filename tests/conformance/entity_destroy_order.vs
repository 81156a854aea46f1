// Entities go in call order; children, and an entity's machines, in spawn order; a `destroy` from an exit handler joins the sweep.
machine Part(tag: string, takes: Entity? = none) {
    on exit {
        print("{time.frame}: {tag}")
        if let other = takes { destroy(other) }
    }
}

machine Flag { on exit { print("{time.frame}: flag") } }

machine Storm(first: Entity, second: Entity) {
    at 0.5 {
        destroy(first)
        destroy(second)
        destroy(first)
        print("still alive: {first.alive}")
    }
}

fn main() {
    let crew = spawn Part(tag: "crew")
    let boat = spawn Part(tag: "boat")
    let mast = spawn Part(tag: "mast")
    let keel = spawn Part(tag: "keel")
    let ship = spawn Part(tag: "ship", takes: crew)
    spawn Flag() on ship
    keel.parent = ship
    mast.parent = ship
    spawn Storm(first: ship, second: boat)
    tick(0.5)
    print(crew.alive)
}
