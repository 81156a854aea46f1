test "an asset is loaded once by its path" {
    let bell = "bell.ogg" as Sound
    assert(bell == "bell.ogg" as Sound)
    assert_eq(length_of(bell), 4)
    assert_eq(bell.seconds, 4)
    let path: string = bell
    assert_eq(path, "bell.ogg")
}

test "a path that doesn't load" {
    assert(("bell.txt" as? Sound) == none)
    print("bell.txt" as Sound) //> fault: can't load the `Sound` "bell.txt": not a sound
}
