test "a struct takes its defaults, and is copied" {
    var a = Item("rope")
    var b = a
    b.weight = 3
    b.rarity = Rarity.Rare
    print(a) //> Item(name: "rope", weight: 1.5, rarity: Rarity.Common, id: 7)
    print(describe(b)) //> Item { name: "rope", weight: 3.0, rarity: Rare, id: 7, secret: "" }
    assert(a != b and a == Item(name: "rope"))
}

test "hidden fields travel with the value" {
    var items = [Item.forged("axe")]
    items[0].weight = 2
    items[0].rename("great axe")
    assert_eq(items[0].origin(), "forged")
    assert_eq(items[0].name, "great axe")
    items[0].rename()
    assert_eq(items[0].name, "junk")
}

test "a child has its parent's fields and methods, and converts to it" {
    var sword = Weapon(name: "sword", damage: 9)
    sword.rename("blade")
    assert_eq(sword.name, "blade")
    assert_eq(sword.damage, 9)
    let item: Item = sword
    print(item) //> Item(name: "blade", weight: 1.5, rarity: Rarity.Common, id: 7)
}

test "lists, maps, options and vectors nest" {
    var bag = Bag(counts: {"arrow": 3})
    assert(heaviest(bag) == none)
    bag.items = [Item("feather", 0.25), Item("anvil", 40)]
    bag.equipped = Weapon(name: "bow", damage: 2)
    bag.place.y = 0.5
    assert_eq(heaviest(bag)?.name ?? "", "anvil")
    assert_eq(bag.equipped?.damage ?? 0, 2)
    assert_eq(bag.counts["arrow"], 3)
}

test "a number that the Rust field can't hold is a fault" {
    heaviest(Bag(equipped: Weapon(name: "bow", damage: 5000000000)))
    //> fault: in the field `equipped`: in the field `damage`: 5000000000 doesn't fit in the type `i32`
}

test "a host value goes through any" {
    let held: any = Item.forged("axe")
    assert_eq((held as Item).origin(), "forged")
}
