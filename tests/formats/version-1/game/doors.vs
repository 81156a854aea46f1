// It uses one of each kind of entry in the game's registry file.

machine Porter {
    use Drift(speed: 2)
    var door = Door(label: "front")
    var bell: Sound = "bell.ogg" as Sound
    var health = spawn Health(7) on self

    on Hit(damage) {
        let (each, left) = share(damage, 2)
        health.heal(each + left + add_score(1))
        door.label = (door as Usable).activate() + door.shout()
        node "strike"(power: damage, armour: length_of(bell) as int) -> (damage: dealt) {
            Blocked => {}
            Through => { hurt(self, dealt) }
        }
    }

    on enter {
        let answer = ask()
        door.tags.push(answer + describe(Rarity.Rare as Item))
    }
}
