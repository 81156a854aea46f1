// Files may import each other; an import is read beside the file that names it, and is loaded once.
import ring.ping
import ring.pong

fn main() {
    ping.serve(3)
    print("{ping.hits} {pong.LIMIT}")
}
