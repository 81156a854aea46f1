// A list or string that grows without end is an error of its machine, and the others go on.
// exit: 1
machine Hoarder(how: int) {
    on update {
        var pile = [0]
        var text = "x"
        if how == 0 { pile = repeat(0, 1_000_000_000_000) }
        while how == 1 { pile += pile }
        while how == 2 { text += text }
        print("{how}: {pile.len()} {text.len()}")
    }
}

fn main() {
    for how in 0..=3 { spawn Hoarder(how: how) }
    tick(0.5, 2)
}
