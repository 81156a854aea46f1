// An import names a file that exists.
import rules.nowhere // expect: error

fn main() { print("ready") }
