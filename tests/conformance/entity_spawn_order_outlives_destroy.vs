// Machines update in spawn order, whatever has been destroyed in between.
var order: [int]

machine Ant(n: int) { on update { order.push(n) } }

fn main() {
    var ants: [Ant]
    for n in 0..4 { ants.push(spawn Ant(n: n)) }
    destroy(ants[0])
    destroy(ants[2])
    for n in 4..7 { spawn Ant(n: n) }
    tick(0.5)
    print(order)
}
