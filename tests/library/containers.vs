enum Rank { Low, High }
struct Unit { name: string, hp: int, rank: Rank = Rank.Low, at: vec2 = vec2(0, 0) }
machine Rat {}

fn names(units: [Unit]) -> string {
    var text = ""
    for unit in units { text += unit.name.left(1) }
    return text
}

const PARTY = [
    Unit("Dagny the Bold", 3, at: vec2(0, 9)),
    Unit("Ann of the Hills", 1, Rank.High),
    Unit("Cecil the Small", 3, Rank.High, vec2(0, -1)),
    Unit("Bob", 2),
]

test "sorting by a field is stable, and leaves copies alone" {
    var units = PARTY
    units.sort_by("hp")
    assert_eq(names(units), "ABDC")
    units.sort_by("rank", descending: true)
    assert_eq(names(units), "ACBD")
    units.sort_by("at.y")
    assert_eq(names(units), "CABD")
    units.sort_by_keys([4.0, 1, 3, 2])
    assert_eq(names(units), "ADBC")
    units.sort_by("name")
    assert_eq([names(units), names(PARTY)], ["ABCD", "DACB"])
    assert_eq([PARTY.min_by("hp")?.hp, PARTY.max_by("hp")?.name.len()], [1, 14])
}

test "sorting by keys agrees with sorting" {
    for length in 0..40 {
        var numbers: [int]
        for _ in 0..length { numbers.push(random_int(0, 20)) }
        let sorted = numbers.sorted()
        assert_eq([numbers.min(), numbers.max()], [sorted.first(), sorted.last()])
        assert_eq(numbers.sorted(descending: true), sorted.reversed())
        numbers.sort_by_keys(numbers)
        assert_eq(numbers, sorted)
        numbers.insert(numbers.bisect(10), 10)
        numbers.insert(numbers.bisect(99), 99)
        assert_eq(numbers, numbers.sorted())
    }
}

test "lists" {
    var words = ["a rather long word", "b", "a rather long word", "c"]
    assert_eq([words.count(words[0]), words.last_index_of(words[0]) ?? -1], [2, 2])
    assert_eq(words.unique(), ["a rather long word", "b", "c"])
    assert_eq([vec2.Y, vec2.X, vec2.Y].unique(), [vec2.Y, vec2.X])
    assert(words.erase(words[2]) and not words.erase("z"))
    assert_eq(words.swap_remove(0), "b")
    assert_eq(words.pop_front(), "c")
    words.extend(words)
    words.resize(3, "d")
    assert_eq(words, ["a rather long word", "a rather long word", "d"])
    let saved = words
    words.resize(2, "")
    words.fill(saved[2])
    assert_eq([words.len(), words.count("d"), saved.len()], [2, 2, 3])
    assert_eq([range(0, 3), range(5, 0, -2), range(3, 3), range(0, 3, -1)], [[0, 1, 2], [5, 3, 1], [], []])
    assert_eq("{range(1, 5).sum()} {[0.5, 1].sum()} {[vec2.X, vec2.Y].sum()} {repeat(0.0, 0).sum()}", "10 1.5 vec2(1.0, 1.0) 0.0")
}

test "changing a map's entry with a default" {
    var counts: {string: int}
    counts.add("a key that is long")
    let saved = counts
    assert_eq(counts.add("a key that is long", 4), 5)
    assert_eq([saved.values(), [counts.get_or("other", -1)]], [[1], [-1]])
    var heat: {Rank: float}
    heat.add(Rank.High, 0.5)
    assert_eq(heat, {Rank.High: 0.5})

    var teams: {Rank: [Unit]}
    for unit in PARTY { teams.push(unit.rank, unit) }
    let before = teams
    teams.push(Rank.Low, teams[Rank.High][0])
    assert_eq([names(teams[Rank.Low]), names(before[Rank.Low])], ["DBA", "DB"])

    var units: {int: Unit}
    for _ in 0..2 {
        units.get_or_add(7, PARTY[0])
        units[7].hp += 1
    }
    assert_eq(units[7].hp, 5)
}

test "merging maps" {
    var bag = {"rope": "a long one indeed", "gem": "red"}
    bag.merge({"gem": "blue", "key": "old"}, replace: false)
    bag.merge({"rope": "short"})
    bag.merge(bag)
    assert_eq(bag.values(), ["short", "red", "old"])
    assert_eq([bag.key_of("old"), bag.key_of("new")], ["key", none])
}

test "strings" {
    assert_eq(["  é ".trim_start(), " é  ".trim_end(), "a.vs".trim_suffix(".vs"), "a.vs".trim_prefix("b")], ["é ", " é", "a", "a.vs"])
    assert_eq(["体力值".left(2), "体力值".right(1), "ab".right(9), "体力".reversed(), "éa".capitalize(), "".capitalize()], ["体力", "值", "ab", "力体", "Éa", ""])
    assert_eq(["{7}".pad_start(3, "0"), "é".pad_end(2), "long".pad_start(-2)], ["007", "é ", "long"])
    assert_eq(["a\r\nb\n".lines(), " a \t b ".words()], [["a", "b"], ["a", "b"]])
    assert_eq(["éaéa".find("a", 2), "éaéa".rfind("é"), "a".find("", 1), "a".find("a", 2), "aaa".count("aa")], [3, 2, 1, none, 1])
    assert_eq([string.from_code("é".code()), string.from_int(-255, 16), string.from_int(0, 2)], ["é", "-ff", "0"])
    assert_eq(["-FF".parse_int(16), "12".parse_int(2), string.from_int(INT_MIN, 36).parse_int(36)], [-255, none, INT_MIN])
}

test "types and none" {
    let things: [any] = [1, [2.5], PARTY[0], none]
    var seen: [string]
    for thing in things { seen.push(type_name(thing)) }
    assert_eq(seen, ["int", "[float]", "Unit", "none"])
    let rat = spawn Rat()
    assert(is_some(rat) and is_some(0) and is_some(PARTY.first()) and is_none(PARTY.get(9)) and is_none(things[3]))
    destroy(rat)
    assert(is_none(rat))
}

test "erasing keeps the order of the rest, and leaves copies alone" {
    var words = ["a", "bb", "a", "c", "a"]
    let before = words
    assert_eq(words.erase_all(words[0]), 3)
    assert_eq(words.erase_all("z"), 0)
    words.push_front("x")
    assert_eq([words, before.slice(3), before.slice(5)], [["x", "bb", "c"], ["c", "a"], []])

    var rats = [spawn Rat(), spawn Rat(), spawn Rat()]
    let living = rats.slice(1)
    destroy(rats[0])
    assert_eq(rats.erase_none(), 1)
    assert_eq(rats, living)
    var finds: [string?] = [none, "key", none]
    assert_eq(finds.erase_none(), 2)
    assert_eq(finds, ["key"])
}

test "a sorted copy of structs" {
    var units = PARTY
    units.sort_by("hp", descending: true)
    assert_eq(PARTY.sorted_by("hp", descending: true), units)
    assert(units != PARTY)
}

test "editing text by its characters" {
    assert_eq(["日本".insert(1, "é"), "日本".insert(2, "!"), "日本".slice(1), "日本".slice(2)], ["日é本", "日本!", "本", ""])
    assert_eq("Ann: go: now".split(": ", most: 2), ["Ann", "go: now"])
    assert_eq("a,b".split(",", INT_MAX), ["a", "b"])
}

enum Tide { Low, High }

test "the cases of an enum" {
    assert_eq(Tide.all(), [Tide.Low, Tide.High])
    assert_eq("{LogLevel.all().last()}", "LogLevel.Error")
    assert(pick(Tide.all()) in Tide.all())
}

machine Sorter {
    var units = repeat(PARTY[0], 200_000)
    on enter { while true { units.sort_by("hp") } }
}

test "fails: budget of work" { spawn Sorter() }
test "fails: used up their memory" { range(0, INT_MAX) }
test "fails: can't be 0" { range(0, 1, 0) }
test "fails: doesn't fit" { [INT_MAX, 1].sum() }
test "fails: `Unit` has no field `mana`" { PARTY.min_by("ma" + "na") }
test "fails: one key for each element: 4, not 1" { var units = PARTY; units.sort_by_keys([1]) }
test "fails: one character" { "a".pad_end(3, "xy") }
test "fails: no character has the number 55296" { string.from_code(0xD800) }
test "fails: a base is from 2 to 36" { "1".parse_int(1) }
test "fails: out of range" { "日本".insert(3, "x") }
test "fails: at least 1 part" { "a".split(",", 0) }
