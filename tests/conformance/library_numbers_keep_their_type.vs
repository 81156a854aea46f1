// `abs min max clamp sign` give `int` for `int`s and `float` otherwise; `floor ceil round` always give `int`.
fn main() {
    print("{min(1, 2)} {max(1, 2.5)} {min(1, 2.5)} {clamp(-0.5, 0, 1)} {sign(0)} {sign(-2.5)}")
    print("{floor(2.0)} {ceil(-0.5)} {round(0.5)} {round(-0.5)} {round(1.25)}")
    print("{exp(0)} {ln(1)} {sin(0)} {tan(0)} {acos(1)} {asin(1) == PI / 2} {atan(0)} {sqrt(-1)}")
}
