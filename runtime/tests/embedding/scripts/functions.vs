machine Bomb {
    on update { explode(["a{time.frame}", "b"]) }
}

machine Counter {
    on update { print(add_score(2)) }
}

test "several results" {
    let (each, left) = share(7, 2)
    assert_eq([each, left], [3, 1])
}

test "an error is a fault" {
    let (each, _) = share(7, 0) //> fault: nobody to share with
    print(each)
}

test "a panic stops only its machine" {
    let bomb = spawn Bomb()
    spawn Counter()
    tick(0.1, 2)
    //> fault: the host's code panicked: boom
    //> 2
    //> 4
    assert(bomb.failed)
}

test "the host's conversions" {
    assert_eq((Rarity.Rare as Item).name, "token")
    assert_eq((1 as Item).name, "key")
    assert((2 as? Item) == none)
    print(2 as Item) //> fault: no item 2
}
