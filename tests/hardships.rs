//! Every command on files as people save and name them, and where output can't go. Nothing is lost or panics.

#![cfg(target_os = "linux")]

mod support;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use support::{folder, repository};

const GAME: [&str; 9] = [
    "keep.vs",
    "keep.vsg",
    "keep.level",
    "guard.template",
    "keep.recording",
    "keep.snapshot.json",
    "game/doors.vs",
    "game/game.json",
    "game/versa.toml",
];

const UNTIDY: &str = "machine Clock {\non update{print(time.frame)}\n}\n";

fn command(folder: &Path, call: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_versa"));
    command.args(call.split(' ')).current_dir(folder);
    command
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}

#[track_caller]
fn printed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{command:?}: {}", text(&output.stderr));
    text(&output.stdout)
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.is_file()).map(|path| (path.clone(), std::fs::read(path).unwrap())).collect()
}

type Saving = fn(&str) -> String;

/// What each command makes of the fixtures, saved in some way into a folder of this name and called from outside it.
fn results(name: &OsStr, saved: Saving) -> Vec<String> {
    let outside = tempfile::tempdir().unwrap();
    let inside = outside.path().join(name);
    std::fs::create_dir_all(inside.join("game")).unwrap();
    for file in GAME {
        let original = std::fs::read_to_string(repository().join("tests/formats/version-1").join(file)).unwrap();
        std::fs::write(inside.join(file), saved(&original)).unwrap();
    }
    let calls = [
        "run @keep.vs --replay @keep.recording --record @again.recording",
        "run @keep.vs --replay @again.recording",
        "run @keep.level --frames 90 --save @level.json",
        "run @keep.level --load @level.json --frames 90",
        "run @keep.vs --load @keep.snapshot.json --frames 30",
        "check --deny-warnings @keep.level @game",
        "test --format json @keep.vs",
        "render @keep.vs",
        "convert @keep.vs -o @one.vsb",
        "convert @keep.vsg -o @two.vs",
        "render @one.vsb",
        "fmt @.",
        "fmt --check @.",
    ];
    let run = |call: &str| {
        let argument = |word: &str| word.strip_prefix('@').map_or(word.into(), |file| Path::new(name).join(file));
        let mut command = Command::new(env!("CARGO_BIN_EXE_versa"));
        printed(command.args(call.split(' ').map(argument)).current_dir(outside.path()))
    };
    let shown = serde_json::to_string(&name.to_string_lossy()).unwrap();
    let mut results: Vec<String> = calls.map(|call| run(call).replace(&shown[1..shown.len() - 1], "")).into();
    let formatted = ["keep.vs", "two.vs"].map(|file| std::fs::read_to_string(inside.join(file)).unwrap());
    results.extend(formatted.map(|text| text.replace(['\u{FEFF}', '\r'], "")));
    results
}

#[test]
fn files_work_alike_however_they_are_saved_and_wherever_they_are() {
    let expected = results("plain".as_ref(), |text| text.into());
    assert!(expected[0].contains("hears the alarm") && expected[3].contains("turns at"));
    let ways: [(&OsStr, Saving); 3] = [
        ("My Games (2) #1 100%".as_ref(), |text| format!("\u{FEFF}{}", text.replace('\n', "\r\n"))),
        ("моя игра 游戏 🎲 it's \"new\"".as_ref(), |text| text.replace("    ", "\t").trim_end().into()),
        (OsStr::from_bytes(b"caf\xE9"), |text| text.replace('\n', " \t\n") + "\n\n"),
    ];
    for (name, saved) in ways {
        let found = results(name, saved).join("\n");
        let difference = found.lines().zip(expected.iter().flat_map(|it| it.split('\n'))).find(|(a, b)| a != b);
        assert!(found == expected.join("\n"), "{name:?}: {difference:#?}");
    }
}

/// Each call writes a file, which is there already.
const WRITERS: [&str; 5] = [
    "fmt clock.vs",
    "convert clock.vs -o old.vsg",
    "render clock.vs -o old.svg",
    "run clock.vs --frames 1 --save old.json",
    "run clock.vs --frames 1 --record old.recording",
];

fn assert_each_writer_fails(cause: &str, folder_mode: u32, hinder: fn() -> std::io::Result<()>) -> Vec<Output> {
    let old =
        [("old.vsg", "old"), ("old.svg", "old"), ("old.json", "old"), ("old.recording", "versa-recording 1\n1 end")];
    let files = folder(&[&[("clock.vs", UNTIDY)][..], &old].concat());
    let before = contents(files.path());
    let set_mode = |mode| std::fs::set_permissions(files.path(), PermissionsExt::from_mode(mode)).unwrap();
    set_mode(folder_mode);
    // SAFETY: `hinder` makes only system calls.
    let outputs = WRITERS.map(|call| unsafe { command(files.path(), call).pre_exec(hinder).output() }.unwrap());
    set_mode(0o700);
    for (call, output) in WRITERS.iter().zip(&outputs) {
        let message = text(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains(cause), "{call}: {} {message}", output.status);
    }
    assert_eq!(contents(files.path()), before);
    outputs.into()
}

#[test]
fn a_read_only_folder_is_reported_before_a_run_starts() {
    let outputs = assert_each_writer_fails("permission denied", 0o500, || {
        // Root may write anywhere, unless it gives that up. Anyone else has nothing to give up.
        _ = rustix::thread::remove_capability_from_bounding_set(rustix::thread::CapabilitySet::DAC_OVERRIDE);
        Ok(())
    });
    assert!(outputs.iter().all(|output| output.stdout.is_empty()));
}

/// A limit on the size of files makes a write fail partway, as a full disk does.
#[test]
fn a_write_that_fails_partway_leaves_the_old_file_and_nothing_else() {
    use nix::sys::resource::{Resource, setrlimit};
    use nix::sys::signal::{SigHandler, Signal, signal};

    assert_each_writer_fails("file too large", 0o700, || {
        // SAFETY: no handler is installed.
        unsafe { signal(Signal::SIGXFSZ, SigHandler::SigIgn) }?;
        Ok(setrlimit(Resource::RLIMIT_FSIZE, 10, 10)?)
    });
}

fn closed_pipe() -> std::io::PipeWriter {
    std::io::pipe().unwrap().1
}

#[test]
fn output_to_a_full_disk_or_a_closed_pipe_ends_each_command_with_status_1() {
    let files = folder(&[("clock.vs", UNTIDY), ("a.vs", "test \"a\" { let unused = 1 }")]);
    let calls = ["run clock.vs", "check --format json", "test", "fmt --check", "render clock.vs", "registry"];
    for call in calls.into_iter().chain(["explain syntax", "completions bash"]) {
        let full = command(files.path(), call).stdout(std::fs::File::create("/dev/full").unwrap()).output().unwrap();
        assert!(text(&full.stderr).contains("error: can't write to standard output"), "{call}: {full:?}");
        let closed = command(files.path(), call).stdout(closed_pipe()).output().unwrap();
        assert_eq!([full.status.code(), closed.status.code()], [Some(1); 2], "{call}");
        assert!(!text(&closed.stderr).contains("error"), "{call}: {closed:?}");
    }
    let no_errors = command(files.path(), "check").stderr(closed_pipe()).status().unwrap();
    assert_eq!(no_errors.code(), Some(0));
}

fn interrupt(child: &Child) {
    nix::sys::signal::kill(nix::unistd::Pid::from_raw(child.id() as i32), nix::sys::signal::SIGINT).unwrap();
}

/// Runs a clock that saves and records, until `stop` ends it. Gives its status, and the frames in the two files.
fn stopped_by(stop: fn(&Child, BufReader<std::process::ChildStdout>)) -> (Option<i32>, u64, u64) {
    let files = folder(&[("clock.vs", UNTIDY)]);
    let call = "run clock.vs --dt 0.01 --save clock.json --record clock.recording";
    let mut child = command(files.path(), call).stdout(Stdio::piped()).spawn().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap());
    assert_eq!((&mut output).lines().nth(2).unwrap().unwrap(), "3");
    stop(&child, output);
    let status = child.wait().unwrap().code();
    let number = |line: Option<&str>| line.unwrap().parse::<u64>().unwrap();
    let resumed = printed(&mut command(files.path(), "run clock.vs --load clock.json --frames 1"));
    let replayed = printed(&mut command(files.path(), "run clock.vs --replay clock.recording"));
    assert_eq!(contents(files.path()).len(), 3);
    (status, number(resumed.lines().next()) - 1, number(replayed.lines().last()))
}

#[test]
fn ctrl_c_keeps_the_save_and_the_recording_up_to_the_last_frame() {
    let (status, saved, recorded) = stopped_by(|child, output| {
        interrupt(child);
        output.lines().for_each(drop);
    });
    assert!(status == Some(0) && saved >= 3 && saved == recorded, "{status:?} {saved} {recorded}");
}

#[test]
fn a_closed_pipe_keeps_them_too() {
    let (status, saved, recorded) = stopped_by(|_, output| drop(output));
    assert!(status == Some(1) && saved >= 3 && saved == recorded, "{status:?} {saved} {recorded}");
}

#[test]
fn ctrl_c_in_an_endless_loop_keeps_what_was_printed() {
    // Standard error tells that the loop is near, and the last line can only be in the buffer by then.
    let script = "fn main() {\n warn(\"ready\")\n print(\"last words\")\n while true {}\n}";
    let files = folder(&[("main.vs", script)]);
    let mut child = command(files.path(), "run main.vs").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stderr.as_mut().unwrap()).lines().next();
    let cpu_time = || {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", child.id())).unwrap();
        stat.split(' ').nth(13).unwrap().parse::<u64>().unwrap()
    };
    let start = cpu_time();
    while cpu_time() < start + 5 {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    interrupt(&child);
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), text(&output.stdout).as_str()), (Some(130), "last words\n"));
}
