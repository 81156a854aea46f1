// Writing through a handle is allowed wherever the handle is held, and what is read through one is a copy.
struct Leash { dog: Dog }

machine Dog {
    var tricks = ["sit"]
    var treats = 0
}

fn reward(dog: Dog) { dog.treats += 1 }
fn teach(ref tricks: [string]) { tricks.push("beg") }

fn main() {
    let leash = Leash(dog: spawn Dog())
    let known = leash.dog.tricks
    for dog in [leash.dog] { dog.tricks.push("roll") }
    leash.dog.tricks[0] = "stay"
    leash.dog.position.y += 2
    teach(ref leash.dog.tricks)
    reward(leash.dog)
    print("{known} {leash.dog.tricks} {leash.dog.treats} {leash.dog.position.y}")
}
