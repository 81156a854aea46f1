// String functions count Unicode scalar values, and `split` keeps empty parts.
fn main() {
    let sign = "né 体力😀"
    print("{sign.len()} {sign.find("力")} {sign.slice(3, 6)} [{sign.slice(2, 2)}]")
    print(sign.chars())
    print(sign.upper())
    print("a,,b,".split(","))
    print("aaa".replace("a", "aa"))
    print("[{" \t x y\n".trim()}]")
}
