// A struct may hold itself through `?`, a list or a map, and still copies and compares by content.
struct Link { value: int, next: Link? = none }
struct Folder { files: int, inside: {string: Folder} }

fn total(link: Link?) -> int {
    if let here = link { return here.value + total(here.next) }
    return 0
}

fn files(folder: Folder) -> int {
    var sum = folder.files
    for _, inner in folder.inside { sum += files(inner) }
    return sum
}

fn main() {
    var chain: Link? = none
    for value in 1..=3 { chain = Link(value: value, next: chain) }
    print(chain)
    print("{total(chain)} {chain?.next?.next?.value} {chain?.next?.next?.next?.value}")
    print(chain?.next == Link(value: 2, next: Link(value: 1)))

    var root = Folder(files: 1, inside: {"saves": Folder(files: 2, inside: {:})})
    let backup = root
    root.inside["saves"].inside["old"] = backup
    print("{files(root)} {files(backup)} {root == backup}")
}
