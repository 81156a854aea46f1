// A local may shadow another of any type, a parameter or a file's variable; `if let` binds only in its first block.
var gold = 1

fn spend(coins: int) {
    let coins = "{coins} coins"
    print(coins)
}

fn main() {
    print(gold)
    let gold = gold + 1
    for gold in gold..4 { print(gold) }
    let key: int? = none
    if let gold = key { print(gold) } else if let key = "7" as? int { print(key + gold) }
    spend(gold)
}
