// A town whose people are born, wander, talk, fail and die without end.

message Greeting(from: Entity, words: string)

const PACE = 1.0
var born = 0
var gossip: {int: string}

machine Villager(number: int) {
    var bag: [string]
    var heard: {int: int}

    on enter {
        self.name = "villager number {number}"
        self.add_tag("family {number div 4}")
        self.set_sphere(0.5)
        self.position = vec3(random() * 400, 0, random() * 400)
        spawn Entity(name: "shadow", parent: self)
        wait 20 + random() * 80
        // One in ten ends in a run-time error, with values to release.
        let will = "the will of {self.name}"
        if number % 10 == 0 { bag[99] = will }
        destroy(self)
    }

    on Greeting(from, words) {
        bag.push(words)
        if bag.len() > 4 { bag.remove(0) }
        heard[bag.len()] = number
        wait 0.5
        gossip[number % 500] = "{words}, said {from}"
    }

    state Walking {
        var way = vec3(random() - 0.5, 0, random() - 0.5)
        on update { self.position += way * (PACE * time.delta) }
        -> Resting after 1 + random() * 2
    }

    state Resting {
        var near = self.nearby(3)
        on enter {
            for other in near { send Greeting(self, "good day from {self.name}") to other }
        }
        -> Walking after 4 + random() * 8
    }
}

machine Town(size: int) {
    on enter { fill() }
    every 1 { fill() }

    fn fill() {
        let people = Villager.all()
        for villager in people {
            if villager.failed { destroy(villager) }
        }
        for _ in people.len()..size {
            born += 1
            spawn Villager(born)
        }
    }
}
