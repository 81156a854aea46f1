message Hit(damage: int)
const SPEED = 2.0
var log: [string] = []
struct Bag { name: string, coins: [int] }
fn twice(n: int) -> int {
    let doubled = n * 2
    return doubled
}
machine Guard {
    var hp = 100
    var bag = Bag(name: "a bag of coins", coins: [1, 2])
    on Hit(damage) { hp -= damage + bag.coins[0] }
    any -> Dead when hp <= 0
    state Patrol {
        var steps = 0
        on update {
            let note = "step number {steps}"
            steps += twice(1)
            self.position.x += SPEED * time.delta
            log.push(note)
        }
        -> Alert after 0.75
    }
    state Alert {
        on enter {
            let _heard = [1, 2, 3]
            wait 0.5
            print("Who's there?")
            print(log[7])
        }
    }
    final state Dead {}
}
