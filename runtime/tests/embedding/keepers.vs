struct Node { next: Node?, tag: any }
var front = Door(label: "front")
var back = Door(label: "back")
var alias: Prop = front
var bell: Sound = "bell.ogg"
var bag = Bag(items: [Item("rope")])
var chain: Node? = none
var odd = [INF, -0.0, 0.1 + 0.2]
var wide = [[1, 2]]

machine Keeper(name: string) {
    use Drift(speed: 1) as drift
    var friend: Keeper? = none
    var heard = 0
    on Hit(damage) { heard += damage }
    state Asleep { -> Awake after 0.5 }
    state Awake { on enter { for i in 0..3 { wait 0.5; print("{name} {i} {random_int(0, 99)}") } } }
}

fn set_up() -> Keeper {
    front.twin = back
    back.twin = front
    for i in 0..100 { chain = Node(chain, i) }
    let keeper = spawn Keeper("one")
    keeper.friend = keeper
    spawn Health(7) on keeper
    spawn Keeper("two") on spawn Entity(name: "child", parent: keeper)
    destroy(spawn Entity())
    return keeper
}

fn report() {
    front.label = "renamed"
    print("{alias.label} {back.twin?.label} {front.twin?.label} {bell.seconds} {bag.items[0].name} {odd}")
    print("{chain?.next?.tag} {Health.all()[0].points} {spawn Entity()}")
}
