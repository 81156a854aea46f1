// An unreserved word is special only in its position, and starts a statement only when the next token fits its form.
struct Sign { to: int, state: string }

fn visit(place: string) { print("visits {place}") }

machine Clock {
    on enter {
        let frame = 1.0
        wait (frame)
        print("{time.frame}: a second")
        wait frame
        print("{time.frame}: a frame")
    }
}

fn main() {
    var label = Sign(to: 1, state: "new")
    label.to += 1
    print(label)
    var wire = 1
    var loose = [1]
    var sequence = 2
    var during = 3
    var node = 4
    wire += 1
    loose[0] = wire
    sequence *= 2
    during = sequence + node
    node -= 1
    print("{wire} {loose} {sequence} {during} {node}")
    visit("the inn")
    spawn Clock()
    tick(0.25, 6)
}
