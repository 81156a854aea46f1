//! The tokens, and which of them can be names.

use logos::{Lexer, Logos};

use crate::source::Span;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[logos(skip r"[ \t\r\u{FEFF}]+")]
#[rustfmt::skip]
pub enum Token {
    #[regex(r"[a-zA-Z_][a-zA-Z0-9_]*")] Name,

    // Words that are special only in their position, and otherwise names.
    #[token("_", priority = 3)] Underscore,
    #[token("after")] After,
    #[token("all")] All,
    #[token("any")] Any,
    #[token("at")] At,
    #[token("behaviour")] Behaviour,
    #[token("deep")] Deep,
    #[token("during")] During,
    #[token("every")] Every,
    #[token("final")] Final,
    #[token("frame")] Frame,
    #[token("history")] History,
    #[token("initial")] Initial,
    #[token("is")] Is,
    #[token("label")] Label,
    #[token("loose")] Loose,
    #[token("machine")] Machine,
    #[token("message")] Message,
    #[token("node")] Node,
    #[token("on")] On,
    #[token("parallel")] Parallel,
    #[token("priority")] Priority,
    #[token("real")] Real,
    #[token("sequence")] Sequence,
    #[token("state")] State,
    #[token("test")] Test,
    #[token("then")] Then,
    #[token("to")] To,
    #[token("until")] Until,
    #[token("use")] Use,
    #[token("visit")] Visit,
    #[token("weak")] Weak,
    #[token("when")] When,
    #[token("wire")] Wire,

    // Other languages' keywords: names too, but the parser knows what they are meant to be.
    #[token("elif")] #[token("elsif")] #[token("elseif")] ForeignElseIf,
    #[token("function")] #[token("func")] #[token("fun")] #[token("def")] ForeignFn,
    #[token("behavior")] ForeignBehaviour,

    // Reserved words.
    #[token("and")] And,
    #[token("as")] As,
    #[token("break")] Break,
    #[token("const")] Const,
    #[token("continue")] Continue,
    #[token("div")] Div,
    #[token("do")] Do,
    #[token("else")] Else,
    #[token("enum")] Enum,
    #[token("false")] False,
    #[token("fn")] Fn,
    #[token("for")] For,
    #[token("goto")] Goto,
    #[token("if")] If,
    #[token("import")] Import,
    #[token("in")] In,
    #[token("let")] Let,
    #[token("match")] Match,
    #[token("none")] None,
    #[token("not")] Not,
    #[token("or")] Or,
    #[token("ref")] Ref,
    #[token("return")] Return,
    #[token("self")] This,
    #[token("send")] Send,
    #[token("spawn")] Spawn,
    #[token("struct")] Struct,
    #[token("true")] True,
    #[token("var")] Var,
    #[token("wait")] Wait,
    #[token("while")] While,
    #[token("xor")] Xor,

    // Binary operators and assignments, after which a line goes on.
    #[token("^")] Caret,
    #[token("*")] Star,
    #[token("/")] Slash,
    #[token("%")] Percent,
    #[token("+")] Plus,
    #[token("-")] Minus,
    #[token("<<")] ShiftLeft,
    #[token(">>")] ShiftRight,
    #[token("&")] Ampersand,
    #[token("|")] Bar,
    #[token("??")] OrElse,
    #[token("==")] Equal,
    #[token("!=")] NotEqual,
    #[token("<")] Less,
    #[token("<=")] LessOrEqual,
    #[token(">")] Greater,
    #[token(">=")] GreaterOrEqual,
    #[token("..")] Range,
    #[token("..=")] RangeInclusive,
    #[token("=")] Assign,
    #[token("+=")] PlusAssign,
    #[token("-=")] MinusAssign,
    #[token("*=")] StarAssign,
    #[token("/=")] SlashAssign,
    #[token("%=")] PercentAssign,

    #[token("(")] OpenParen,
    #[token(")")] CloseParen,
    #[token("[")] OpenBracket,
    #[token("]")] CloseBracket,
    #[token("{")] OpenBrace,
    #[token("}")] CloseBrace,
    #[token("~")] Tilde,
    #[token(",")] Comma,
    #[token(":")] Colon,
    #[token(";")] Semicolon,
    #[token(".")] Dot,
    #[token("?.")] OptionalDot,
    #[token("?")] Question,
    #[token("$")] Dollar,
    #[token("->")] Arrow,
    #[token("=>")] FatArrow,
    #[token("\n")] Newline,

    #[regex("[0-9]", number)] Number,
    /// A string with no holes. The lexer starts from its quote.
    #[token("\"")] String,
    /// `"…{`
    TextStart,
    /// `}…{`
    TextMiddle,
    /// `}…"`
    TextEnd,
    /// The `:.2` of a hole.
    Decimals,

    // The lexer replaces these.
    #[token("//")] LineComment,
    #[token("/*")] BlockComment,
    #[token("&&")] #[token("||")] #[token("!")] #[token("===")] #[token("!==")] #[token("~=")]
    #[token("**")] #[token("::")] #[token(":=")] #[token("++")] ForeignOperator,

    /// Something that has been reported.
    Error,
    End,
}

/// Takes letters along, so that `12px` is one bad number and not a number and a name.
fn number(lexer: &mut Lexer<Token>) {
    let rest = lexer.remainder().as_bytes();
    let is_hex = rest.first() == Some(&b'x');
    let digit_at = |at: usize| rest.get(at).is_some_and(u8::is_ascii_digit);
    let mut end = 0;
    while let Some(&byte) = rest.get(end) {
        let after_exponent = !is_hex && end > 0 && matches!(rest[end - 1], b'e' | b'E');
        let goes_on = match byte {
            b'.' => !is_hex && digit_at(end + 1),
            b'+' | b'-' => after_exponent && digit_at(end + 1),
            _ => byte == b'_' || byte.is_ascii_alphanumeric(),
        };
        if !goes_on {
            break;
        }
        end += 1;
    }
    lexer.bump(end);
}

impl Token {
    pub fn is_name(self) -> bool {
        self < Token::And
    }

    pub fn is_reserved(self) -> bool {
        (Token::And..=Token::Xor).contains(&self)
    }

    /// Whether it is a binary operator or an assignment.
    pub fn joins_operands(self) -> bool {
        (Token::Caret..=Token::PercentAssign).contains(&self)
            || matches!(self, Token::And | Token::Or | Token::Xor | Token::Div | Token::In | Token::As)
    }

    pub fn opens(self) -> bool {
        matches!(self, Token::OpenParen | Token::OpenBracket | Token::OpenBrace | Token::TextStart)
    }

    pub fn closes(self) -> bool {
        matches!(self, Token::CloseParen | Token::CloseBracket | Token::CloseBrace | Token::TextEnd)
    }

    pub fn closer(self) -> Token {
        match self {
            Token::OpenParen => Token::CloseParen,
            Token::OpenBracket => Token::CloseBracket,
            Token::OpenBrace => Token::CloseBrace,
            _ => Token::TextEnd,
        }
    }

    pub fn ends_statement(self) -> bool {
        matches!(self, Token::Newline | Token::Semicolon | Token::CloseBrace | Token::End)
    }
}

/// Tokens, and where each is. One that recovery has put in has an empty span.
#[derive(Default)]
pub struct Tokens {
    pub kinds: Vec<Token>,
    pub spans: Vec<Span>,
}

impl Tokens {
    pub fn push(&mut self, token: Token, span: Span) {
        self.kinds.push(token);
        self.spans.push(span);
    }
}

/// Whether `text` can be written as a name: it is in normal form C, and neither reserved nor `_`.
pub fn is_name(text: &str) -> bool {
    let mut characters = text.chars();
    let starts_well = characters.next().is_some_and(|first| first == '_' || unicode_ident::is_xid_start(first));
    if !starts_well || !characters.all(unicode_ident::is_xid_continue) {
        return false;
    }
    if !text.is_ascii() {
        return unicode_normalization::is_nfc(text);
    }
    Token::lexer(text)
        .next()
        .is_some_and(|token| token.is_ok_and(|token| token.is_name() && token != Token::Underscore))
}
