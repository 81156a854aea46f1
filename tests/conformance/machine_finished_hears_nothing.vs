// A finished machine gets no updates or messages, its variables stay readable, and its states exit when it is destroyed.
message Poke

machine Candle {
    var pokes = 0
    on Poke { pokes += 1 }
    on update { print("flickers") }
    on exit { print("thrown away") }
    state Lit { -> Out on Poke }
    final state Out { on enter { send Poke } }
}

machine Stub { initial final state Over {} }

fn main() {
    let candle = spawn Candle()
    send Poke to candle
    send Poke to candle
    tick(0.5, 2)
    print("{candle.pokes} {candle.finished} {candle.alive} {candle.states()}")
    destroy(candle)
    print((spawn Stub()).finished)
}
