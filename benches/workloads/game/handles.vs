const SIZE = 7000
// SIZE miners work seams that run out and are replaced: reads, writes and calls through handles, some dead.

const FRAMES = 2000
const DT = 1.0 / 64.0
const DEPOTS = 32

var seams: [Seam]

machine Seam(slot: int, ore: int) {
    var visits = 0

    fn dig(wanted: int) -> int {
        let taken = min(wanted, ore)
        ore -= taken
        if taken > 0 and ore == 0 {
            seams[slot] = spawn Seam(slot: slot, ore: 300 + visits % 200)
            destroy(self)
        }
        return taken
    }
}

machine Depot {
    var stored = 0
    var loads = 0

    fn unload(amount: int) {
        stored += amount
        loads += 1
    }
}

machine Miner(seed: int, depot: Depot, seam: Seam) {
    var carried = 0
    var moves = 0

    on update {
        if seam.alive {
            seam.visits += 1
            carried += seam.dig(1 + seed % 3)
            if carried >= 20 {
                depot.unload(carried)
                carried = 0
            }
        } else {
            seed = seed * 48271 % 2147483647
            seam = seams[seed % seams.len()]
            moves += 1
        }
    }
}

fn main() {
    for slot in 0..SIZE div 4 + 1 { seams.push(spawn Seam(slot: slot, ore: 300 + slot % 200)) }
    var depots: [Depot]
    for _ in 0..DEPOTS { depots.push(spawn Depot()) }
    var miners: [Miner]
    var seed = 1849
    for i in 0..SIZE {
        seed = seed * 16807 % 2147483647
        miners.push(spawn Miner(seed: seed, depot: depots[i % DEPOTS], seam: seams[seed % seams.len()]))
    }

    tick(DT, FRAMES)

    var stored = 0
    var loads = 0
    var moves = 0
    for depot in depots {
        stored += depot.stored
        loads += depot.loads
    }
    for miner in miners { moves += miner.moves }
    print("stored {stored} loads {loads} moves {moves}")
}
