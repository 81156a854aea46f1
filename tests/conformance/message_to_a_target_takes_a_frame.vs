// A message with `to` arrives in the next frame, in sending order, whether the receiver updates before or after the sender, or is the sender.
message Note(text: string)

machine Ear(tag: string) { on Note(text) { print("{time.frame}: {tag} hears {text}") } }

machine Mouth {
    on Note(text) { print("{time.frame}: mouth hears {text}") }
    at 0.5 {
        send Note("itself") to self
        send Note("all") to all
        send Note("itself again") to self
        send Note("a thought")
    }
}

fn main() {
    spawn Ear(tag: "early")
    spawn Mouth()
    spawn Ear(tag: "late")
    tick(0.5)
    spawn Ear(tag: "newborn")
    tick(0.5, 2)
}
