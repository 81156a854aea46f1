// What goes into or comes out of an `any` is a copy, and two of them compare by content.
fn main() {
    var bag = [1, 2]
    var held: any = bag
    bag.push(3)
    var taken = held as [int]
    taken[0] = 9
    print("{bag} {held} {taken}")

    let same: any = [1, 2]
    print(held == same)
    held = "now a string"
    print("{held == same} {held}")
    let board: {string: any} = {"hp": 3, "goal": vec3(1, 2, 3), "name": "orc"}
    print(board)
    print((board["goal"] as vec3).y)
}
