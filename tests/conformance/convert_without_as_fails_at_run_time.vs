// A conversion that only warned still runs, and is a run-time error where it fails.
// exit: 1
fn pay(coins: int) { print("pays {coins}") }

fn main() {
    let price = 2.75
    pay(price)
    let typed = "12"
    let wrapped: int? = typed
    print(wrapped)
    let offers: [int?] = [5, none]
    for offer in offers { pay(offer) }
    print("not reached")
}
