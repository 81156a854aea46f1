// A handler that waits in a shared chain keeps its pending branches and loops.
machine Herald {
    on enter {
        var line = ""
        for name in ["Ann", "Bob"] {
            line = name
            visit call
        }
        sequence {
            line = "the king"
            visit call
        } then {
            line = "nobody"
        }
        label call:
        wait frame
        print("{time.frame}: {line}")
    }
}

fn main() {
    spawn Herald()
    tick(0.25, 5)
}
