// Forty wires that each use the one before twice compile without doubling forty times.
fn main() {
    var lit = false
    wire w0 = not lit
    wire w1 = w0 or w0; wire w2 = w1 or w1; wire w3 = w2 or w2; wire w4 = w3 or w3
    wire w5 = w4 or w4; wire w6 = w5 or w5; wire w7 = w6 or w6; wire w8 = w7 or w7
    wire w9 = w8 or w8; wire w10 = w9 or w9; wire w11 = w10 or w10; wire w12 = w11 or w11
    wire w13 = w12 or w12; wire w14 = w13 or w13; wire w15 = w14 or w14; wire w16 = w15 or w15
    wire w17 = w16 or w16; wire w18 = w17 or w17; wire w19 = w18 or w18; wire w20 = w19 or w19
    wire w21 = w20 or w20; wire w22 = w21 or w21; wire w23 = w22 or w22; wire w24 = w23 or w23
    wire w25 = w24 or w24; wire w26 = w25 or w25; wire w27 = w26 or w26; wire w28 = w27 or w27
    wire w29 = w28 or w28; wire w30 = w29 or w29; wire w31 = w30 or w30; wire w32 = w31 or w31
    wire w33 = w32 or w32; wire w34 = w33 or w33; wire w35 = w34 or w34; wire w36 = w35 or w35
    wire w37 = w36 or w36; wire w38 = w37 or w37; wire w39 = w38 or w38; wire w40 = w39 or w39
    print(w40)
}
