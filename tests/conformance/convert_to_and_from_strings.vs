// Numbers, `bool`s and enums convert to strings as they print, and strings convert back.
enum Mood { Calm, Angry }

fn main() {
    let texts: [string] = [12, 2.0, false, Mood.Angry]
    print(texts)
    print("{texts[0] as int} {texts[0] as float} {texts[2] as bool} {texts[3] as Mood}")
    for text in ["-7", "1.5", "", "yes", "99999999999999999999"] {
        print("{text as? int} {text as? bool} {text as? Mood}")
    }
    print("{Mood.Angry as int} {-1 as? Mood} {2 as? Mood} {0 as Mood}")
}
