// A state that targets its own history comes back to the child that it has just left.
message Next
message Restart

machine Show {
    state Act {
        -> Act history on Restart
        state One { -> Two on Next }
        state Two { on enter { print("enter Two") } }
    }
}

fn main() {
    let show = spawn Show()
    send Next to show
    send Restart to show
    tick(0.5)
    print(show.states())
}
