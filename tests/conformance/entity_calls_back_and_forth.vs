// Calls through handles may come back to the caller; each runs as its own machine, and a `send` in one goes to that machine.
message Thanks

machine Trader(coins: int) {
    fn pay(other: Trader, price: int) {
        coins -= price
        other.take(self, price)
        print("{self.name} has {coins}")
    }
    fn take(from: Trader, price: int) {
        coins += price
        from.refund(1)
        send Thanks
    }
    fn refund(change: int) { coins += change }
    on Thanks { print("{time.frame}: {self.name} thanks with {coins}") }
}

fn main() {
    let ann = spawn Trader(coins: 10)
    let bob = spawn Trader(coins: 0)
    ann.name = "Ann"
    bob.name = "Bob"
    ann.pay(bob, 4)
    tick(0.5)
}
