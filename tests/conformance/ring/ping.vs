// Imported by files_import_each_other.vs and pong.vs.
import pong

const BASE = 10
var hits = 0

fn serve(left: int) {
    hits += 1
    print("ping {left}")
    if left > 0 { pong.answer(left - 1) }
}
