//! Random programs of every form, written token by token so that a comment can fall between any two.

use fastrand::Rng;
use versa_lang::diagnostic::Code;
use versa_lang::source::FileId;
use versa_lang::text::read_text;

pub struct Program {
    pub text: String,
    /// The comments hold `<0>`, `<1>` and so on.
    pub comments: usize,
}

/// In a rule, `@x` is rule `x`, `~` is a place where a line may break without ending anything, and `¶` ends a line.
#[rustfmt::skip]
const RULES: &[(&str, &[&str])] = &[
    ("name", &["a", "b", "x", "label", "frame", "all", "real", "on", "state", "wire", "then", "体力"]),
    ("binding", &["@name", "@name", "@name", "_"]),
    ("path", &["Hit", "ai . Hit"]),
    ("type", &["int", "ai . Mood", "[ @type ]", "{ string : @type }", "int ?", "weak Mesh ?"]),
    ("literal", &["1", "0xFF", "1_000", "2.50", "1e-3", "0.5", "true", "none", "\"hi\"", "\"\\u{EB}{{\\n\"", "\"</svg>\""]),
    ("operator", &["+", "-", "*", "/", "div", "%", "^", "<<", "&", "xor", "|", "??", "and", "or"]),
    ("leaf", &["@name", "@name", "@literal", "self", "_", "@sigil", "$ . @name"]),
    ("atom", &["@leaf", "@leaf", "@leaf", "( ~ @value ~ )", "@call", "@atom ~ . @name", "@atom ?. @name", "@atom [ ~ @value ~ ]",
        "[ ~ @values ~ ]", "[ ~ ]", "@text", "( { ~ @entries ~ } )", "( { : } )", "( @special )"]),
    ("special", &["if @value { ~ @value ~ } else { ~ @value ~ }", "if @value { @value } else if @value { @value } else { @value }",
        "spawn @path @arguments on @value", "spawn @path @arguments", "@atom as @type", "@atom as ? @type", "@atom is @type",
        "@atom < ~ @atom", "@atom in @atom", "not @atom == @atom", "{ @entries }"]),
    ("entries", &["@value : ~ @value", "@value : @value , ~ @entries"]),
    ("value", &["@atom", "@atom", "@atom", "@value @operator ~ @value", "- @atom", "~~ @atom"]),
    ("whole", &["@value", "@value", "@value", "@special"]),
    ("values", &["@whole", "@whole ~ ,", "@whole ~ , ~ @values"]),
    ("argument", &["@whole", "@whole", "@name : ~ @whole", "ref @atom"]),
    ("argument_list", &["@argument", "@argument ,", "@argument ~ , ~ @argument_list"]),
    ("arguments", &["( ~ )", "( ~ @argument_list ~ )", "( ~ @argument_list ~ )"]),
    ("call", &["f @arguments", "@name @arguments", "@atom ~ . m @arguments", "@atom ?. m @arguments"]),
    ("block", &["{ ~ }", "{ ~ @statement }", "{ ~ @statements ¶ }", "{ ~ @statements ¶ }"]),
    ("statements", &["@statement", "@statement ¶ @statements", "@statement ¶ @statements", "@label ~ @statements"]),
    ("else", &["", "~ else @block", "else if @value @block @else", "else if let @binding = @value @block @else"]),
    ("arms", &["", "else => @block ~", "@value => @block ~ @arms", "@literal , ~ @value => @block ~ @arms"]),
    ("statement", &["@call", "@call", "let @binding = ~ @whole", "var @binding = @whole", "var @name : @type",
        "let @name : @type = @whole", "let @name = @call", "let ( @binding , ~ @binding ) = @call", "var ( @binding ) = @call",
        "let @unique = @value", "wire @unique = @whole", "wire @binding = ~ @whole", "wire @name : @type = @value",
        "@atom = ~ @whole", "@atom += @value", "if @value ~ @block @else", "if @value @block @else",
        "if let @binding = @value @block @else", "match @value { ~ @arms }", "for @binding in @value .. @value @block",
        "for @name in ( @special ) ..= @atom @block", "for @binding , @binding in @value @block", "while @value @block",
        "do @block while @value", "during @name in @value .. @value @block", "wait ( @value )", "wait real @value",
        "wait frame", "wait until @value", "wait on @path", "wait on @path ( @binding )", "send @path", "spawn @path ( )",
        "send @path @arguments to @value", "send @path to all", "sequence @block ~ then @block", "sequence @block",
        "sequence @block then @block then @block", "loose @block", "loose { ~ ( @whole ) ¶ @name + 1 ¶ @statement }",
        "node \"host\" @arguments", "node \"gate\" ( ) -> ( out : @binding ) { ~ open => @block ~ shut => @block ~ }",
        "if @value { @statement ¶ @ending }", "if @value { @ending } else @block", "@wild", "@wild", "@wild"]),
    ("ending", &["return", "return @whole", "return ( ~ @value , ~ @value ~ )", "break", "continue", "-> @target"]),
    ("wild", &["@ending", "@jump", "@jump", "goto _", "@label"]),
    ("target", &["A", "A . B history", "A deep history"]),
    ("parameter", &["@fresh : @type", "ref @fresh : @type", "@fresh : @type = @short"]),
    ("parameters", &["", "@parameter ~", "@parameter , ~ @parameter , ~"]),
    ("members", &["{ ~ }", "{ ~ @member }", "{ ~ @member ¶ @member ¶ @member ¶ }"]),
    ("member", &["@item", "on enter @body", "on @path ( a , _ ) @body", "at @short @body", "every @short @body",
        "during t in @short .. @short @body", "state A @members", "initial parallel state B ~ @members", "final state C { }",
        "use @path ( ~ period : @short , ~ @short ~ ) as eyes", "use @path", "-> @target", "any -> @target when @short priority - 1",
        "-> @target on @path ( x ) after @short when @short ~ @body"]),
    ("item", &["fn f ( ~ @parameters ) ~ @body", "fn g ( a : int , b : int ) -> @type @body", "fn h ( ) -> ( q : int , r : int ) @body",
        "import ai . steering", "const K = ~ @short", "var v : @type", "wire w : @type = @short", "struct S { ~ @parameters }",
        "enum E { ~ A , ~ B ¶ C ~ }", "message M ( ~ @parameters )", "machine G ( @parameters ) @members", "behaviour B @members",
        "test \"it\" @body"]),
];

const HOLES: &[&str] = &["a", "x + 1", "f(\"s{b}\", 2)", " {1: a}", "a /* hole */", "if a { 1 } else { 2 }"];

pub fn generate(rng: &mut Rng) -> Program {
    let (comment_rate, is_wild) = (rng.choice([0, 3, 10, 40]).unwrap(), rng.bool());
    let program = Program { text: String::new(), comments: 0 };
    let mut writer = Writer { rng, program, comment_rate, is_wild, fuel: 0, count: 0, labels: 0, uniques: Vec::new() };
    for _ in 0..writer.rng.usize(1..3) {
        writer.fuel = writer.rng.i32(10..150);
        writer.write("~ @item ¶");
    }
    let mut program = writer.program;
    // Whether a jump comes back is easier to be told than to work out.
    let faults = read_text(&program.text, FileId(0)).1;
    for fix in faults.iter().rev().filter(|fault| fault.code == Code::WrongJump).filter_map(|fault| fault.fix.as_ref())
    {
        program.text.replace_range(fix.span.range(), &fix.text);
    }
    program
}

struct Writer<'a> {
    rng: &'a mut Rng,
    program: Program,
    comment_rate: u8,
    /// Whether it writes jumps, labels and code that nothing reaches.
    is_wild: bool,
    /// When it runs out, each rule takes its first form, which is the smallest.
    fuel: i32,
    count: usize,
    /// The labels of this body so far, and the locals whose name no other has.
    labels: usize,
    uniques: Vec<String>,
}

impl Writer<'_> {
    fn write(&mut self, form: &str) {
        for word in form.split_whitespace() {
            match word {
                "~" if self.rng.u8(..4) == 0 => self.line_break(),
                "~" => {}
                "~~" => self.token("~"),
                "¶" if self.rng.u8(..8) == 0 => self.token(";"),
                "¶" => self.line_break(),
                _ => match word.strip_prefix('@') {
                    Some(rule) => self.rule(rule),
                    None => self.token(word),
                },
            }
        }
    }

    fn rule(&mut self, rule: &str) {
        self.fuel -= 1;
        self.count += 1;
        let count = self.count;
        match rule {
            "wild" if !self.is_wild => self.write("@call"),
            "label" if !self.is_wild => {}
            "fresh" => self.token(&format!("p{count}")),
            "unique" => {
                self.uniques.push(format!("u{count}"));
                self.token(&format!("u{count}"));
            }
            "sigil" => match self.rng.choice(self.uniques.clone()) {
                Some(name) => self.write(&format!("$ {name}")),
                None => self.token("a"),
            },
            "label" => {
                self.labels += 1;
                self.write(&format!("label l{} :", self.labels));
            }
            "jump" => {
                let label = self.rng.usize(..=self.labels);
                self.write(&format!("goto l{label}"));
            }
            "text" => {
                let [first, second] = [(); 2].map(|()| self.rng.choice(HOLES).unwrap());
                self.token(&format!("\"{{{first}}}}}}} \\u{{41}}{{{second}:.2}}\""));
            }
            "body" => self.body("{ ~ @statements ¶ @statements ¶"),
            "short" if self.fuel > 0 && self.rng.u8(..8) == 0 => self.body("do { ~ @statements ¶"),
            "short" => self.write("@value"),
            _ => {
                let forms = RULES.iter().find(|(name, _)| *name == rule).unwrap().1;
                let form = if self.fuel > 0 { self.rng.choice(forms).unwrap() } else { forms[0] };
                self.write(form);
            }
        }
    }

    fn body(&mut self, start: &str) {
        self.write(start);
        self.write(if self.is_wild { "label l0 : ~ @statement }" } else { "}" });
        self.labels = 0;
        self.uniques.clear();
    }

    fn comment(&mut self, open: &str, close: &str) {
        if self.rng.u8(..100) < self.comment_rate {
            self.program.text += &format!("{open} <{}> {close} ", self.program.comments);
            self.program.comments += 1;
        }
    }

    fn token(&mut self, token: &str) {
        self.comment("/*", "*/");
        self.program.text += token;
        self.program.text.push(' ');
    }

    fn line_break(&mut self) {
        for _ in 0..self.rng.choice([1, 1, 1, 2, 3]).unwrap() {
            self.comment("/*", "*/");
            self.comment("/*", "\n */");
            self.comment("//", "");
            self.program.text.push('\n');
        }
    }
}
