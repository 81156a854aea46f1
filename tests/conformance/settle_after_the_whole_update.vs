// A request made in `on enter` or an update waits until every state has been entered or updated.
machine Shop {
    state Opening {
        on enter { -> Open }
        state Sweep { on enter { print("sweeps") } }
    }
    state Open {
        at 0.5 { -> Shut }
        on update { print("serves") }
        state Till { on update { print("counts") } }
    }
    state Shut { on enter { print("shuts") } }
}

fn main() {
    spawn Shop()
    tick(0.5, 2)
}
