//! Recordings: all that reaches a run from outside, as lines of text.

use std::fmt;

use serde::{Deserialize, Serialize};
use versa_lang::diagnostic::nearest;
use versa_lang::script::Name;

use crate::{Fault, FaultKind};

const FORMAT: &str = "versa-recording";
const VERSION: u64 = 1;

/// What decides a run, besides its scripts and files. It displays as the text of a `.recording` file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    /// The world's seed. A recording without one plays under any.
    pub seed: Option<u64>,
    /// The seconds in a frame, until a [`Cue::Step`].
    pub step: f64,
    /// The value of `versa run --machine`.
    pub machine: Option<String>,
    /// The names and values of `versa run --set`.
    pub settings: Vec<(String, String)>,
    /// What happens as each frame begins, in order. The first frame is 1.
    pub cues: Vec<(u64, Cue)>,
    /// How many frames it has.
    pub frames: u64,
}

/// One thing that happens in a [`Recording`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cue {
    /// A key goes down.
    Press(Name),
    /// A key goes up.
    Release(Name),
    /// An axis takes a value.
    Axis(Name, f64),
    /// Frames are this many seconds long from here on.
    Step(f64),
    /// A message of `versa run --send`, as it was written.
    Send(String),
}

impl Default for Recording {
    fn default() -> Recording {
        Recording { seed: None, step: 1.0 / 60.0, machine: None, settings: Vec::new(), cues: Vec::new(), frames: 0 }
    }
}

/// Seconds, written as a number or as a fraction such as `1/60`.
pub fn parse_seconds(text: &str) -> Option<f64> {
    let number = |text: &str| text.trim().parse::<f64>().ok();
    let value =
        text.split_once('/').map_or_else(|| number(text), |(above, below)| Some(number(above)? / number(below)?));
    value.filter(|value| (0.0..f64::INFINITY).contains(value))
}

/// The shorter of the two spellings that read back exactly.
fn seconds_text(seconds: f64) -> String {
    let (rate, plain) = (seconds.recip().round(), format!("{seconds:?}"));
    let fraction = format!("1/{rate}");
    if rate.recip() == seconds && fraction.len() < plain.len() { fraction } else { plain }
}

/// Text as it stands, or as a JSON string if it wouldn't read back so.
fn quoted(text: &str) -> String {
    let is_plain =
        !text.is_empty() && text.trim() == text && !text.starts_with('"') && !text.contains(char::is_control);
    if is_plain { text.into() } else { serde_json::Value::from(text).to_string() }
}

fn unquoted(text: &str) -> Result<String, String> {
    match text {
        "" => Err("something is missing at the end of this line".into()),
        _ if text.starts_with('"') => serde_json::from_str(text).map_err(|_| format!("{text} is not one whole string")),
        _ => Ok(text.into()),
    }
}

impl fmt::Display for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{FORMAT} {VERSION}")?;
        self.seed.map_or(Ok(()), |seed| writeln!(f, "seed {seed}"))?;
        writeln!(f, "dt {}", seconds_text(self.step))?;
        self.machine.iter().try_for_each(|machine| writeln!(f, "machine {}", quoted(machine)))?;
        self.settings.iter().try_for_each(|(name, value)| writeln!(f, "set {}", quoted(&format!("{name}={value}"))))?;
        writeln!(f)?;
        for (frame, cue) in self.cues.iter().filter(|(frame, _)| *frame <= self.frames) {
            match cue {
                Cue::Press(key) => writeln!(f, "{frame} press {}", quoted(key)),
                Cue::Release(key) => writeln!(f, "{frame} release {}", quoted(key)),
                Cue::Axis(axis, value) => writeln!(f, "{frame} axis {} {value:?}", quoted(axis)),
                Cue::Step(seconds) => writeln!(f, "{frame} dt {}", seconds_text(*seconds)),
                Cue::Send(message) => writeln!(f, "{frame} send {}", quoted(message)),
            }?;
        }
        writeln!(f, "{} end", self.frames)
    }
}

fn first_word(line: &str) -> (&str, &str) {
    line.split_once(char::is_whitespace).map_or((line, ""), |(word, rest)| (word, rest.trim_start()))
}

fn unknown(word: &str, known: &[&str], otherwise: &str) -> String {
    match nearest(word, known) {
        Some(near) => format!("unknown word `{word}`; did you mean `{near}`?"),
        None => format!("unknown word `{word}`; {otherwise} `{}`", known.join("`, `")),
    }
}

fn seconds(text: &str) -> Result<f64, String> {
    parse_seconds(text).ok_or_else(|| format!("`{text}` is not a length of time, such as 0.1 or 1/60"))
}

impl Recording {
    /// Reads the bytes of a file. A fault names the line, in a file called `name`.
    pub fn parse(name: &str, bytes: impl AsRef<[u8]>) -> Result<Recording, Fault> {
        let fault =
            |line: usize, cause: &str| Fault::new(FaultKind::InvalidValue, format_args!("{name}:{line}: {cause}"));
        let text = versa_lang::project::decode(bytes.as_ref().into(), Default::default())
            .map_err(|undecodable| fault(undecodable.readable.lines().count(), &undecodable.diagnostic.message))?;
        let lines = (1..).zip(text.lines().map(str::trim));
        let mut lines = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
        let (mut last, heading) = lines.next().unwrap_or((1, ""));
        match (first_word(heading).0, first_word(heading).1.parse::<u64>()) {
            (FORMAT, Ok(VERSION)) => {}
            (FORMAT, Ok(version)) if version > VERSION => {
                let cause = format!("this recording has version {version}, and this Versa reads up to {VERSION}");
                return Err(fault(last, &cause));
            }
            _ => return Err(fault(last, &format!("this is not a recording: one starts with `{FORMAT} {VERSION}`"))),
        }
        let mut recording = Recording::default();
        while let Some((number, line)) = lines.next() {
            last = number;
            if recording.read_line(line).map_err(|cause| fault(number, &cause))? {
                return lines
                    .next()
                    .map_or(Ok(recording), |(number, _)| Err(fault(number, "nothing may follow `end`")));
            }
        }
        Err(fault(last, "the recording is cut short: its last line must be the number of frames and `end`"))
    }

    /// Tells whether it was the last.
    fn read_line(&mut self, line: &str) -> Result<bool, String> {
        let (first, rest) = first_word(line);
        let Ok(frame) = first.parse::<u64>() else { return self.read_setting(first, rest).map(|()| false) };
        if frame < self.frames {
            return Err(format!("frame {frame} comes after frame {}, but the lines must be in order", self.frames));
        }
        self.frames = frame;
        let cue = match first_word(rest) {
            ("end", "") => return Ok(true),
            ("end", _) => return Err("nothing may follow `end`".into()),
            _ if frame == 0 => return Err("frames are counted from 1".into()),
            ("press", key) => Cue::Press(unquoted(key)?.into()),
            ("release", key) => Cue::Release(unquoted(key)?.into()),
            ("axis", rest) => {
                let parts = rest.rsplit_once(char::is_whitespace);
                let parts =
                    parts.and_then(|(axis, value)| Some((axis, value.parse().ok().filter(|it: &f64| it.is_finite())?)));
                let (axis, value) = parts.ok_or("write an axis with its name and a number, as in `axis steer 0.5`")?;
                Cue::Axis(unquoted(axis.trim_end())?.into(), value)
            }
            ("dt", text) => Cue::Step(seconds(text)?),
            ("send", message) => Cue::Send(unquoted(message)?),
            (word, _) => {
                let known = ["press", "release", "axis", "dt", "send", "end"];
                return Err(unknown(word, &known, "a frame's number is followed by one of"));
            }
        };
        self.cues.push((frame, cue));
        Ok(false)
    }

    fn read_setting(&mut self, word: &str, rest: &str) -> Result<(), String> {
        const KNOWN: [&str; 4] = ["seed", "dt", "machine", "set"];
        match word {
            _ if self.frames > 0 && KNOWN.contains(&word) => Err(format!("`{word}` must come before the frames"))?,
            "seed" => self.seed = Some(rest.parse().map_err(|_| format!("the seed `{rest}` is not a whole number"))?),
            "dt" => self.step = seconds(rest)?,
            "machine" => self.machine = Some(unquoted(rest)?),
            "set" => {
                let text = unquoted(rest)?;
                let (name, value) = text.split_once('=').ok_or("write it as `set NAME=VALUE`")?;
                self.settings.push((name.trim().into(), value.into()));
            }
            _ => Err(unknown(word, &KNOWN, "a line starts with a frame's number, or one of"))?,
        }
        Ok(())
    }
}
