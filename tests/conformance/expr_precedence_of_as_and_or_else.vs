// `as` binds tighter than `*` and looser than `-`; `??` binds tighter than comparisons and groups to the right.
fn find(label: string, found: int?) -> int? {
    print("find {label}")
    return found
}

fn main() {
    let half = 2.5
    print(half as int * 2)
    print(-half as string)
    print(2 * half as int)
    let missing: int? = none
    let three: int? = 3
    print(three ?? 1 + 1)
    print(three ?? 0 == 3)
    print(missing ?? 4 | 1)
    print(find("a", none) ?? find("b", 2) ?? find("c", 3) ?? 4)
    print(true or false and false)
    print(not true == false)
    print(10 - 3 - 2)
    print(2 * 7 div 4 % 2)
}
