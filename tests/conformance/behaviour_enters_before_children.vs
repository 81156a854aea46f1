// Behaviours enter after `on enter` and before children, and exit in reverse; one may use another.
behaviour Inner(tag: string) {
    on enter { print("enter {tag} on {self.name}") }
    on exit { print("exit {tag}") }
}

behaviour Outer {
    state Busy {
        on enter { print("enter Busy") }
        on exit { print("exit Busy") }
    }
    use Inner(tag: "nested")
}

machine Robot {
    state Child {
        on enter { print("enter Child") }
        on exit { print("exit Child") }
    }
    use Outer()
    use Inner(tag: "plain")
    on enter { print("enter Robot") }
    on exit { print("exit Robot") }
}

fn main() {
    let body = spawn Entity(name: "tin")
    spawn Robot() on body
    destroy(body)
}
