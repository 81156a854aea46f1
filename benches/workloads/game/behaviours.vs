const SIZE = 8000
// SIZE drones fly out and dock, built from behaviours: arguments, `as` names, and states of their own.

const FRAMES = 2000
const DT = 1.0 / 64.0

var flashes = 0

behaviour Fly(velocity: vec3) {
    on update { self.position += velocity * time.delta }
}

behaviour Blink(period: float) {
    state Dark { -> Lit after period { flashes += 1 } }
    state Lit { -> Dark after 0.0625 }
}

behaviour Battery(rate: float) {
    var level = 1.0

    state Working {
        on update { level -= rate * time.delta }
        -> Spent when level <= 0.0
    }
    final state Spent {}
}

machine Drone(seed: int) {
    var trips = 0

    fn roll(n: int) -> int {
        seed = seed * 48271 % 2147483647
        return seed % n
    }

    state Flying {
        use Fly(velocity: vec3(roll(9) - 4, roll(3), roll(9) - 4))
        use Blink(period: 0.125)
        use Battery(rate: 0.25 * (1 + roll(4))) as battery
        -> Docked when battery.done { trips += 1 }
    }

    state Docked {
        use Blink(period: 0.25)
        -> Flying after 0.5
    }
}

fn main() {
    var drones: [Drone]
    var seed = 2001
    for _ in 0..SIZE {
        seed = seed * 16807 % 2147483647
        drones.push(spawn Drone(seed: seed))
    }

    tick(DT, FRAMES)

    var trips = 0
    var sum = vec3(0, 0, 0)
    for drone in drones {
        trips += drone.trips
        sum += drone.position
    }
    print("trips {trips} flashes {flashes}")
    print("sum {sum.x:.6} {sum.y:.6} {sum.z:.6}")
}
