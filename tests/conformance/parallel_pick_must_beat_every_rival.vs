// A pick is kept only if it beats every kept pick that it conflicts with; otherwise they all stay.
message Go(hard: bool)

machine Crew {
    parallel state Ship {
        state Sails { state Furled { -> Set on Go }; state Set {} }
        state Oars { state In { -> Out on Go priority 2 }; state Out {} }
        state Hull {
            -> Sunk on Go priority 1
            -> Sunk on Go(hard) when hard priority 3
        }
    }
    state Sunk {}
}

fn main() {
    for hard in [false, true] {
        let crew = spawn Crew()
        send Go(hard) to crew
        tick(0.5)
        print(crew.states())
    }
}
