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
    InvalidAsset "invalid-asset" "A literal path to an asset must name an intact file of that kind, inside the project root."
    InvalidLevel "invalid-level" "A level or template is TOML that lists entities, with values for the machines of its `scripts` and for components."
    InvalidConfig "invalid-config" "`versa.toml` may hold only the keys that Versa knows, each with a value of its type."
    InvalidRegistry "invalid-registry" "The file that `registry` in `versa.toml` names must be one that a game has exported."
    MissingHost "missing-host" "What a game registers exists only inside that game. Its registry file is enough to check a script, but not to run it."

    // Declarations.
    DuplicateName "duplicate-name" "A name stands for one thing of each kind in a file or state."
    ReservedName "reserved-name" "`on enter`, `on update` and `on exit` are a state's own events, so no message has those names."
    Misplaced "misplaced" "Some declarations and statements have a meaning only in certain places."
    InvalidType "invalid-type" "Maps are keyed by simple values, optionals don't nest, and only a type can be written as one."
    RecursiveType "recursive-type" "A struct or behaviour is stored inline, so it can't hold itself directly."
    InitialState "initial-state" "A state enters one child by default: the one marked `initial`, else the first."
    MissingValue "missing-value" "Only a `var` whose type is written, and has a zero, can start without a value."
    VariableCycle "variable-cycle" "Variables are set in the order of their dependencies, so none may depend on itself."

    // Names.
    UnknownName "unknown-name" "A name must be declared in this block, state or file, or come from the library."
    UnknownMember "unknown-member" "What follows a dot must be a field, variable or method of what stands before it."
    UnknownState "unknown-state" "A state is sought among the children of this one, then its siblings, then outward."
    WrongKind "wrong-kind" "Values, types, machines and behaviours are each used in their own way."
    OutsideMachine "outside-machine" "`self`, a machine's clocks, its states and its own messages need a running machine."

    // Types.
    NoConversion "no-conversion" "A value converts to another type only where the table of conversions has an entry."
    LossyConversion "lossy-conversion" "This conversion drops part of the value, so it should be stated with `as`."
    FallibleConversion "fallible-conversion" "This conversion is a run-time error for some values, so it should be stated with `as`."
    FailingConversion "failing-conversion" "The value is a literal, and converting it would fail every time."
    UnknownType "unknown-type" "`[]`, `{:}` and `none` take their type from where they are put."
    WrongOperands "wrong-operands" "Operators convert only `int` to `float`, and a value to its optional."
    WrongArguments "wrong-arguments" "Each parameter without a default gets one argument, by position or by name."
    WrongResults "wrong-results" "A function gives as many results as it declares, and a `let` binds them all."
    InvalidRef "invalid-ref" "`ref` is written at both the parameter and the argument, which names a variable of exactly that type."
    Unchangeable "unchangeable" "Only a `var`, a `ref` parameter or something behind a handle can be changed."
    InvalidMatch "invalid-match" "A `match` compares with distinct constants of its value's type, and covers every case of an enum."

    // Flow.
    MissingInput "missing-input" "Every input of a node needs a constant or a link."
    MissingResult "missing-result" "A function that has a result must return one on every path."
    MaybeUnset "maybe-unset" "A local can be read only where every path has set it."
    DataCycle "data-cycle" "A value is computed from its inputs, so it can't be one of them."
    ReentrantFlow "reentrant-flow" "Control comes back to a loop or `sequence`, so it can't be entered again before that."
    MisplacedWait "misplaced-wait" "Only `on enter`, message handlers, `at`, `every` and the functions that they call can wait."

    // Lints.
    UnusedVariable "unused-variable" "A variable that nothing uses is often a typo or a leftover."
    RotationComponent "rotation-component" "A rotation is a quaternion, whose `x`, `y`, `z` and `w` mean something only together."
    UnreachableState "unreachable-state" "A state is entered as its parent's default, or as the target of a transition."
    TransitionCycle "transition-cycle" "A transition with no trigger fires at once, so a cycle of them never settles."
}
