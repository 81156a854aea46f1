// A change deep in a nest of lists, maps and structs reaches no copy, at any level.
struct Squad { members: {string: [int]} }

fn main() {
    var grid = repeat(repeat(0, 2), 2)
    let row = grid[0]
    grid[0][1] = 5
    print("{grid} {row}")

    var army = [Squad(members: {"ann": [1]})]
    let whole = army
    let squad = army[0]
    var kit = army[0].members["ann"]
    army[0].members["ann"].push(2)
    army[0].members["bob"] = kit
    kit[0] = 9
    army[0].members["bob"][0] += 10
    print(army)
    print(whole)
    print(squad)
    print(kit)
}
