// Each call has its own pending branches, so a shared chain may call its own function.
fn walk(depth: int, path: string) {
    if depth == 0 {
        print(path)
        return
    }
    var turn = ""
    sequence {
        turn = "L"
        visit deeper
    } then {
        turn = "R"
        visit deeper
    } then {
        return
    }
    label deeper:
    walk(depth - 1, path + turn)
}

fn main() { walk(2, "") }
