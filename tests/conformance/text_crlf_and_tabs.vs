// CRLF, tabs and a missing last newline, all of which this file has, change nothing.
fn main() {
	let total = 1 +
		2 // a comment ends before the carriage return
	print("total {total}")
}