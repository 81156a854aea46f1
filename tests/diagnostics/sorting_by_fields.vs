struct Unit { hp: int, at: vec3, bag: [string] }

fn sort(ref units: [Unit], ref things: [Entity]) {
    units.sort_by("hp")
    units.sort_by("at.z", descending: true)
    units.sort_by("hq") // expect: error unknown-member
    units.sort_by("at.w") // expect: error unknown-member
    units.sort_by("at") // expect: error no-conversion
    print(units.max_by("bag")) // expect: error no-conversion
    things.sort_by("name") // expect: error unknown-member
    units.sort_by_keys(units) // expect: error no-conversion
}
