// A function that waits may be the whole value of a `let`, `var` or assignment, and may call itself.
message Answer(text: string)

fn ask() -> string {
    wait on Answer(text)
    return text
}

fn countdown(n: int) -> int {
    if n == 0 { return 0 }
    wait frame
    let rest = countdown(n - 1)
    return rest + n
}

machine Clerk {
    var form = ["", ""]
    on enter {
        let name = ask()
        var trade = ask()
        form[1] = ask()
        trade += "!"
        let sum = countdown(3)
        print("{time.frame}: {name} {trade} {form} {sum}")
    }
}

fn main() {
    let clerk = spawn Clerk()
    for text in ["Ann", "smith", "yes"] { send Answer(text) to clerk }
    tick(0.5, 5)
}
