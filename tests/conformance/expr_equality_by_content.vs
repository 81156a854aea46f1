// `==` and `in` compare by content at any depth, and strings order by scalar value.
struct Hero { name: string, bag: {string: [int]} }

fn main() {
    let ann = Hero(name: "A" + "nn", bag: {"x": [1], "y": []})
    print(ann == Hero(name: "Ann", bag: {"y": [], "x": [1]}))
    print(ann != Hero(name: "Ann", bag: {"x": [2], "y": []}))
    print("{ann in [ann]} {[1] in [[2], [1, 1]]} {vec2(1, 2) in [vec2(1, 2)]}")
    print("{[1, 2] == [2, 1]} {1 == 1.0} {"" in "a"}")
    print("{"Zed" < "ann"} {"ann" < "anne"} {"\u{FF5E}" < "\u{1F600}"} {"b" >= "b"}")
    var names = ["b", "\u{E9}", "a", "B"]
    names.sort()
    print(names)
}
