// Each delivery starts its own run of a handler, with its own locals, even while an earlier run waits.
message Order(dish: string, seconds: float)

machine Kitchen {
    on Order(dish, seconds) {
        let ticket = count(Order)
        wait seconds
        print("{time.frame}: {dish}, ticket {ticket}")
    }
}

fn main() {
    let kitchen = spawn Kitchen()
    send Order("stew", 1.5) to kitchen
    send Order("bread", 0.5) to kitchen
    tick(0.5)
    send Order("pie", 1) to kitchen
    tick(0.5, 4)
}
