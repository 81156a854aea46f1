// Waiting handlers resume in the order in which the handlers began, before timed blocks and `on update`.
message Go

machine Stage {
    on update { if time.frame == 3 { print("update") } }
    at 1.5 { print("at") }
    on Go {
        wait 1
        print("second handler")
    }
    on enter {
        wait until time.frame == 2
        wait frame
        print("first handler")
    }
}

fn main() {
    let stage = spawn Stage()
    send Go to stage
    tick(0.5, 3)
}
