//! The stable code of each kind of diagnostic, with the rule behind it.

macro_rules! codes {
    ($($variant:ident $name:literal $explanation:literal)*) => {
        /// A kind of diagnostic. Its name never changes, so tools may match on it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Code {
            $(#[doc = $explanation] $variant,)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$variant),*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Code::$variant => $name,)*
                }
            }

            /// The rule that was broken, in plain words.
            pub fn explanation(self) -> &'static str {
                match self {
                    $(Code::$variant => $explanation,)*
                }
            }
        }
    };
}

codes! {
    // Text.
    Syntax "syntax" "The text doesn't follow Versa's grammar here."
    InvalidLiteral "invalid-literal" "A number must fit its type, and a string may use only the escapes that Versa knows."
    ChainedComparison "chained-comparison" "A comparison gives a `bool`, so it can't be compared again in the same breath."
    UndefinedLabel "undefined-label" "A jump names a label of its own function or handler, or `_`."
    DuplicateLabel "duplicate-label" "Each label of a function or handler has its own name."
    WrongJump "wrong-jump" "A jump is `visit` where control comes back to a loop or `sequence`, and `goto` elsewhere."
    UnknownLocal "unknown-local" "`$name` needs exactly one local of that name in the body."
    LimitExceeded "limit-exceeded" "Scripts have limits of size and nesting, far above what a project needs."

    // Files.
    UnreadableFile "unreadable-file" "A script is a UTF-8 text file or a graph file that this version of Versa can read."
    MissingImport "missing-import" "`import a.b` reads `a/b.vs` beside the importing file, else under the project root."
    InvalidConfig "invalid-config" "`versa.toml` may hold only the keys that Versa knows, each with a value of its type."
}
