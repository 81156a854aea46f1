// Imported by files_import_machines.vs.
message Step(weight: int)

enum Depth { Shallow, Deep }

behaviour Creak(times: int) {
    on Step { print("creaks {times} times") }
}

machine Pit {
    var depth = Depth.Deep
    state Set { -> Sprung on Step }
    state Sprung {}
}
