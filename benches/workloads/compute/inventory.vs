const SIZE = 7000000
// SIZE trades among players' bags: maps of structs, by number and by name, changed in place.

const PLAYERS = 500
const KINDS = 48

struct Stack { amount: int, worth: float }
struct Player { gold: float, bag: {string: Stack} }

fn main() {
    var goods: [string]
    for i in 0..KINDS { goods.push("item{i}") }
    var players: {int: Player} = {:}
    for i in 0..PLAYERS { players[i * 7919 + 1000] = Player(gold: 0, bag: {:}) }

    var seed = 5150
    var emptied = 0
    for _ in 0..SIZE {
        seed = seed * 48271 % 2147483647
        let id = seed % PLAYERS * 7919 + 1000
        seed = seed * 48271 % 2147483647
        let item = goods[seed % KINDS]
        let price = (1 + seed % 13) * 0.25
        if let stack = players[id].bag.get(item) {
            if seed % 7 < 2 {
                players[id].gold += stack.worth + stack.amount * 0.125
                players[id].bag.remove(item)
                emptied += 1
                continue
            }
            players[id].bag[item].amount += 1
            players[id].bag[item].worth += price
        } else {
            players[id].bag[item] = Stack(amount: 1, worth: price)
        }
        players[id].gold -= price
    }

    var held = 0
    var wealth = 0.0
    for _, player in players {
        wealth += player.gold
        for _, stack in player.bag {
            held += stack.amount
            wealth += stack.worth
        }
    }
    print("emptied {emptied} held {held} wealth {wealth:.3}")
}
