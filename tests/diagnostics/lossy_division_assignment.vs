// `/` gives `float`, so `/=` on an `int` is lossy; so is any compound assignment of a `float` to an `int` path.
struct Hero { hp: int }

var score = 0

fn hurt(share: float) {
    var hero = Hero(hp: 10)
    hero.hp /= 2 // expect: error lossy-conversion
    hero.hp -= share // expect: error lossy-conversion
    hero.hp = share // expect: warning lossy-conversion
    hero.hp = hero.hp div 2
    score = share // expect: error lossy-conversion
    print(hero)
}

fn main() { hurt(0.5) }
