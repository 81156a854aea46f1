//! Feeding input, and recording and replaying it.

use versa_runtime::recording::Cue;
use versa_runtime::{Recording, Settings, World};

use crate::program;
use crate::support::Transcript;

const PLAYER: &str = r#"
machine Player {
    on update {
        self.position.x += (key_axis("left", "right") + axis("stick")) * time.delta * random()
        if key_pressed("fire") { press_key("echo") } else { release_key("echo") }
        print("{self.position.x} {key_pressed("fire")} {key_released("fire")} {key_pressed("echo")}")
    }
}
"#;

fn game(seed: u64) -> (World, Transcript) {
    let transcript = Transcript::default();
    let mut world = program(PLAYER).world_with(Settings { seed, ..Settings::default() }, transcript.clone()).unwrap();
    world.spawn("Player", &[]).unwrap();
    (world, transcript)
}

#[test]
fn a_replay_of_the_text_gives_the_same_run_and_the_same_recording() {
    let ((mut world, transcript), mut random) = (game(9), fastrand::Rng::with_seed(5));
    world.start_recording();
    for _ in 0..300 {
        for _ in 0..random.u32(..4) {
            match (random.u32(..5), random.choice(["left", "right", "fire"]).unwrap()) {
                (0..2, key) => world.press_key(key),
                (2..4, key) => world.release_key(key),
                _ => world.set_axis("stick", random.f64() - 0.5).unwrap(),
            }
        }
        world.tick(if random.bool() { 1.0 / 60.0 } else { random.f64() }).unwrap();
    }
    let text = world.stop_recording().unwrap().to_string();
    assert!(!text.contains("echo") && text.contains(" dt 1/60\n"), "{text}");

    let recording = Recording::parse("run", &text).unwrap();
    assert!(game(8).0.replay(recording.clone()).unwrap_err().message().contains("seed 9"));
    let (mut again, replayed) = game(recording.seed.unwrap());
    again.replay(recording).unwrap();
    again.start_recording();
    while let Some(seconds) = again.next_replayed_step() {
        again.press_key("right");
        again.tick(seconds).unwrap();
    }
    assert_eq!((replayed.take(), again.recording().unwrap().to_string()), (transcript.take(), text));
}

#[test]
fn any_name_survives_the_text() {
    let names = ["", " a", "page up", "\"q\"", "a\nb", "#", "пробел", "end", "a 1"];
    let cues =
        names.iter().flat_map(|&name| [Cue::Press(name.into()), Cue::Axis(name.into(), -1e-9), Cue::Send(name.into())]);
    let settings = vec![("title".into(), " two\nlines=".into()), ("empty".into(), String::new())];
    let recording = Recording { settings, cues: cues.map(|cue| (1, cue)).collect(), frames: 2, ..Recording::default() };
    let text = recording.to_string();
    assert_eq!(Recording::parse("a", &text).unwrap(), recording);
    assert_eq!(Recording::parse("a", format!("\u{FEFF}{}", text.replace('\n', "\r\n"))).unwrap(), recording);
}

#[test]
fn a_damaged_recording_names_the_line_and_the_cause() {
    let bodies = [
        "1 press a",
        "1 pres a\n1 end",
        "sed 1\n1 end",
        "seed -1\n1 end",
        "dt -1\n1 end",
        "0 press a\n1 end",
        "5 press a\n4 release a\n9 end",
        "1 press\n1 end",
        "1 press \"a\n1 end",
        "1 axis x\n1 end",
        "1 axis x NaN\n1 end",
        "1 press a\nseed 3\n1 end",
        "1 end\n2 press a",
    ];
    let texts = bodies.map(|body| format!("versa-recording 1\n{body}").into_bytes());
    let texts = texts.into_iter().chain([&b""[..], b"versa-recording 2\n", b"versa-recording 1\n\xFF"].map(Vec::from));
    let faults: Vec<_> = texts.map(|text| Recording::parse("a.recording", text).unwrap_err().to_string()).collect();
    insta::assert_snapshot!(faults.join("\n"));
}
