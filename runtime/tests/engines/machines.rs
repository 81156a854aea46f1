//! Random state charts, which print all that they do.

use std::fmt::Write;

use fastrand::Rng;

struct State {
    path: String,
    kind: &'static str,
    children: Vec<State>,
}

struct Generator {
    random: Rng,
    out: String,
    /// The paths of the states of the machine or behaviour that is being written.
    paths: Vec<String>,
    states: u32,
    behaviours: u32,
    /// Whether it has no output and touches no shared variable, so that its machines can run on several threads.
    is_quiet: bool,
    has_regions: bool,
}

pub fn script(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let (is_quiet, has_regions, size) = (random.u8(..4) == 0, random.bool(), if random.u8(..8) == 0 { 60 } else { 12 });
    let mut it =
        Generator { random, out: String::new(), paths: Vec::new(), states: 0, behaviours: 0, is_quiet, has_regions };
    it.out += "message A\nmessage B(n: int)\nmessage C(text: string)\nvar shared = 0\n";
    for _ in 0..if has_regions { it.random.u32(..3) } else { 0 } {
        it.unit(&format!("behaviour Part{}(x: int)", it.behaviours), 4);
        it.behaviours += 1;
    }
    it.unit("machine M(x: int)", size);
    let count = if is_quiet { 40 } else { 2 };
    _ = write!(it.out, "fn main() {{\nvar all: [M]\nfor i in 0..{count} {{ all.push(spawn M(i)) }}\n");
    for _ in 0..12 {
        let action = *it.pick(&[
            "send A to all",
            "send B(2) to all[0]",
            "send C(\"a long text {time.frame}\") to all",
            "all[1].x += 1",
            "",
            "",
        ]);
        _ = writeln!(it.out, "{action}\ntick(0.25, {})\nprint(all[0].states())", it.random.u32(1..4));
    }
    it.out
        + "for m in all { print(\"{m.x} {m.log} {m.failed} {m.states()} {m.position}\"); destroy(m) }\nprint(shared)\n}\n"
}

impl Generator {
    fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.random.usize(..items.len())]
    }

    fn unit(&mut self, head: &str, size: u32) {
        (self.paths, self.states) = (Vec::new(), 0);
        let root = State { path: String::new(), kind: "", children: self.children("", false, size, 0) };
        _ = writeln!(
            self.out,
            "{head} {{\nvar log = 0\nfn roll(n: int) -> int {{ x = (x * 31 + 7) % 1009; return x % n }}"
        );
        self.members(&root);
        self.out += "}\n";
    }

    fn children(&mut self, path: &str, are_regions: bool, size: u32, depth: u32) -> Vec<State> {
        let count = if depth == 0 { self.random.u32(2..size.max(4) / 2 + 1) } else { self.random.u32(2..4) };
        let child = |position| {
            self.states += 1;
            let path = format!("{path}S{}", self.states);
            self.paths.push(path.clone());
            let has_children = self.states < size && depth < 4 && (are_regions || self.random.u8(..3) == 0);
            let kind = match self.random.u8(..8) {
                0..3 if has_children && self.has_regions => "parallel ",
                7 if !has_children && !are_regions && position > 1 => "final ",
                _ => "",
            };
            let children = if has_children {
                self.children(&format!("{path}."), !kind.is_empty(), size, depth + 1)
            } else {
                Vec::new()
            };
            State { path, kind, children }
        };
        (0..count).map(child).collect()
    }

    fn members(&mut self, state: &State) {
        let name = state.path.rsplit('.').next().unwrap_or_default();
        let can_leave = !state.path.is_empty() && state.kind != "final ";
        if !self.is_quiet && self.random.u8(..3) == 0 {
            _ = writeln!(self.out, "var held = \"the state {name} at {{x}}\"\non exit {{ print(held) }}");
        }
        for _ in 0..self.random.u32(..4) {
            let heads = [
                "on enter",
                "on enter",
                "on exit",
                "on update",
                "on A",
                "on B(n)",
                "on C(text)",
                "at 0.5",
                "every 0.5",
                "during t in 0.25..1",
            ];
            let head = *self.pick(&heads[..if state.kind == "final " { 3 } else { heads.len() }]);
            let may_wait = can_leave && !["on exit", "on update"].contains(&head) && !head.starts_with("during");
            let body = self.statements(&format!("{name} {head}"), may_wait, can_leave && head != "on exit");
            _ = writeln!(self.out, "{head} {{ {body} }}");
        }
        if self.behaviours > 0 && state.kind != "final " && self.random.u8(..4) == 0 {
            _ = writeln!(self.out, "use Part{}(roll(9))", self.random.u32(..self.behaviours));
        }
        for _ in 0..if state.kind == "final " { 0 } else { self.random.u32(..4) } {
            let is_any = !state.children.is_empty() && (!can_leave || self.random.bool());
            let transition = self.transition(name);
            _ = writeln!(self.out, "{}-> {transition}", if is_any { "any " } else { "" });
        }
        for child in &state.children {
            _ = writeln!(self.out, "{}state {} {{", child.kind, child.path.rsplit('.').next().unwrap_or_default());
            self.members(child);
            self.out += "}\n";
        }
    }

    fn target(&mut self) -> String {
        let path = self.paths[self.random.usize(..self.paths.len())].clone();
        let has_children = self.paths.iter().any(|it| it.starts_with(&format!("{path}.")));
        path + ["", "", " history", " deep history"][if has_children { self.random.usize(..4) } else { 0 }]
    }

    fn transition(&mut self, name: &str) -> String {
        let other = self.paths[self.random.usize(..self.paths.len())].clone();
        let clauses = [
            "on A".into(),
            "on B(n) when n + x > 300".into(),
            "on C after 0.5".into(),
            "after 0.5".into(),
            "after 0.25 * (1 + roll(3))".into(),
            "when roll(7) == 0".into(),
            "when x % 11 == 3".into(),
            format!("after 0.25 when in_state({other})"),
            "when time.local > 0.6".into(),
        ];
        let (clause, priority) = (self.pick(&clauses).clone(), *self.pick(&["", "", "", " priority 1", " priority 2"]));
        let action =
            self.random.bool().then(|| format!(" {{ {} }}", self.statements(&format!("{name} action"), false, false)));
        format!("{} {clause}{priority}{}", self.target(), action.unwrap_or_default())
    }

    fn statements(&mut self, label: &str, may_wait: bool, may_request: bool) -> String {
        let mut all = vec![match self.is_quiet {
            true => format!("log = (log * 7 + {}) % 100003", self.random.u32(..99)),
            false => format!("print(\"{label} {{x}} {{time.frame}}\")"),
        }];
        for _ in 0..self.random.u32(..3) {
            all.push(match self.random.u8(..14) {
                0 | 1 => "x += roll(5)".into(),
                2 => "if roll(3) == 0 { send A }".into(),
                3 => "if roll(2) == 0 { send B(x) to self }".into(),
                4 => "self.position += vec3(x, time.delta, 1) * 0.5".into(),
                5 if !self.is_quiet => "shared += x".into(),
                6 | 7 if may_wait => {
                    self.pick(&["wait 0.5", "wait frame", "wait on A", "wait until x % 2 == 0"]).to_string()
                        + "; log += 1"
                }
                8 | 9 if may_request => format!("if roll(3) == 0 {{ -> {} }}", self.target()),
                10 if self.random.u8(..6) == 0 => "log += 100 div (x % 23)".into(),
                _ => continue,
            });
        }
        all.join("; ")
    }
}
