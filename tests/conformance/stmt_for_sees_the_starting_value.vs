// `for` runs over a list or map as it was at the start, whatever the body does to the variable.
fn main() {
    var xs = [1, 2, 3]
    for i, x in xs {
        if i == 0 { xs[2] = 30 } else { xs.clear() }
        print(x)
    }
    var stock = {"rope": 1, "lamp": 2}
    for item, amount in stock {
        stock.remove("lamp")
        stock[item + "s"] = amount
    }
    print(stock)
}
