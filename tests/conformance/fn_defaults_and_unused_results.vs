// A default is evaluated at each call that needs it; a result may be left unused; each result converts at its slot.
var tickets = 0

fn ticket() -> int {
    tickets += 1
    return tickets
}

fn queue(number: int = ticket()) -> int { return number }
fn split(n: int) -> (half: float, text: string, all: [int]) { return (n div 2, n, [n]) }

fn main() {
    print("{queue()} {queue(9)} {queue()}")
    ticket()
    let (half, text, all) = split(ticket() + 1)
    print("{half} {text + "!"} {all}")
}
