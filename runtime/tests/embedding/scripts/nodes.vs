message Stop

fn attack(power: int) {
    node "strike"(power: power, armour: 3) -> (damage: dealt) {
        Blocked => { print("blocked") }
        Through => { print("dealt {dealt}") }
    }
}

fn twice(frames: int) -> string {
    count_down(frames)
    let last = count_down(frames)
    return last
}

machine Walker(frames: int) {
    on Stop { if frames == 9 { assert(false, "trips") } }

    state Walking {
        on enter {
            let result = twice(frames)
            print("{result} in frame {time.frame}")
        }
        -> Resting on Stop when frames != 9
    }

    state Resting {}
}

test "a node takes one exit" {
    attack(1) //> blocked
    attack(5) //> dealt 2
}

test "a handler waits for a task" {
    spawn Walker(2)
    tick(0.1, 6) //> after 2 in frame 4
}

test "a task that fails stops its machine" {
    spawn Walker(0)
    tick(0.1) //> fault: can't count down from nothing
}

test "leaving the state cancels the task" {
    let walker = spawn Walker(5)
    tick(0.1)
    send Stop to walker
    tick(0.1, 9) //> cancelled with 4 left
}

test "so does being destroyed" {
    destroy(spawn Walker(5)) //> cancelled with 5 left
}

test "so does a fault" {
    send Stop to spawn Walker(9)
    tick(0.1)
    //> cancelled with 9 left
    //> fault: assertion failed: trips
}

test "so does the end of the world" {
    spawn Walker(7) //> cancelled with 7 left
}
