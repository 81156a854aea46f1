// Imported by files_import_each_other.vs and ping.vs.
import ping

const LIMIT = ping.BASE + 1

fn answer(left: int) {
    ping.hits += 1
    print("pong {left}")
    if left > 0 { ping.serve(left - 1) }
}
