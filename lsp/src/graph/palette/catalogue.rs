//! Every node that can be added to a body, each as the text that spells it.

use versa_lang::check::query::{Named, Owner, PathKind, Symbol, Word};
use versa_lang::check::{Namespace, Role, VariableRole};
use versa_lang::graph::OutputId;
use versa_lang::layout::Category;
use versa_lang::schema::{CallForm, Effect, NativeFunction, NativeId};
use versa_lang::script::{BinaryOp, Name};
use versa_lang::syntax::is_name;
use versa_lang::types::{Type, TypeKind};

use crate::features::describe;
use crate::graph::answers::PaletteEntry;
use crate::graph::choices::paths;
use crate::graph::desk::Doc;
use crate::graph::flow::{Sheet, arguments, plain_value};
use crate::graph::states::{Tree, is_state};

/// Title, text, and a description with the words that people may search by. A value is in parentheses.
type Fixed = (&'static str, &'static str, &'static str);

const FLOW: &[Fixed] = &[
    ("if", "if _ {}", "Branch: takes `then` if the condition holds, and `else` if not."),
    ("for", "for i in 0..10 {}", "Loop over a range of numbers."),
    ("for each", "for item in _ {}", "Loop over the elements of a list or the keys of a map."),
    ("while", "while _ {}", "Loop as long as the condition holds."),
    ("do while", "do {} while _", "Loop at least once."),
    ("if let", "if let value = _ {}", "Branch on whether an optional has a value, or a handle is valid."),
    ("match", "match _ { else => {} }", "Switch: takes the arm whose case equals the value."),
    ("break", "break", "Leaves the innermost loop."),
    ("continue", "continue", "Starts the next round of the innermost loop."),
];

const LOCALS: &[Fixed] = &[
    ("let", "let value = _", "A local variable that holds a value as it is now."),
    ("var", "var value = 0", "A local variable that can be set again."),
    ("set", "_ = _", "Assigns a value to a variable, or to a part of one."),
];

const TIME: &[Fixed] = &[
    ("wait", "wait 1", "Delay: goes on after so many seconds."),
    ("wait real", "wait real 1", "Delay by a clock that is never scaled."),
    ("wait frame", "wait frame", "Goes on in the next frame."),
    ("wait until", "wait until _", "Goes on when the condition holds."),
    ("during", "during t in 0..1 {}", "Timeline: runs its body in each frame of a span, with `t` from 0 to 1."),
];

const VALUES: &[Fixed] = &[
    ("not", "(not _)", "Turns a condition around."),
    ("negate", "(-_)", "The value with its sign changed."),
    ("select", "(if _ { _ } else { _ })", "One of two values, as a condition decides."),
    ("index", "(_[_])", "Get an element of a list, or a value of a map."),
    ("list", "([_])", "Make a list, or array."),
    ("map", "({_: _})", "Make a map, or dictionary."),
    ("text", "(\"{_}\")", "Format a string with holes for values."),
    ("as int", "(_ as int)", "Convert, or cast, to a whole number."),
    ("as float", "(_ as float)", "Convert, or cast, to a number."),
    ("as string", "(_ as string)", "Convert, or cast, to text."),
];

/// Whether a call of it changes nothing.
pub fn is_pure(function: &NativeFunction) -> bool {
    function.effect == Effect::Pure && !function.changes_receiver()
}

fn operator_word(op: BinaryOp) -> String {
    let spaced = format!("{op:?}")
        .chars()
        .flat_map(|it| it.is_uppercase().then_some(' ').into_iter().chain(it.to_lowercase()))
        .collect::<String>();
    spaced.trim().into()
}

pub struct Catalogue<'c, 'd, 'v, 's> {
    doc: &'c mut Doc<'d, 'v, 's>,
    sheet: &'c Sheet<'c>,
    entries: Vec<PaletteEntry>,
}

/// `dragged` is the type of a dragged output, whose members are added.
pub fn catalogue(
    doc: &mut Doc,
    sheet: &Sheet,
    locals: &[(Name, OutputId)],
    dragged: Option<Type>,
) -> Vec<PaletteEntry> {
    let mut catalogue = Catalogue { doc, sheet, entries: Vec::new() };
    dragged.into_iter().for_each(|ty| catalogue.members(ty));
    catalogue.locals(locals);
    let in_machine = sheet.setting.scope.state.is_some();
    catalogue.fixed("Flow", Category::Flow, FLOW);
    catalogue.results();
    catalogue.fixed("Variables", Category::Variable, LOCALS);
    catalogue.fixed("Time", Category::Time, TIME);
    if in_machine {
        catalogue.states();
        catalogue.symbol("self", Symbol::Word(Word::This));
    }
    catalogue.messages(in_machine);
    for op in BinaryOp::ALL {
        let (symbol, word) = (op.symbol(), operator_word(op));
        let title = if symbol == word { word } else { format!("{symbol} {word}") };
        catalogue.add(title, "Operators", Category::Value, format!("(_ {symbol} _)"), None);
    }
    let names = catalogue.doc.view.session.names_in_scope(sheet.setting.scope);
    names.iter().for_each(|named| catalogue.named(named));
    catalogue.fixed("Values", Category::Value, VALUES);
    catalogue.registry(dragged.is_none());
    let mut seen = rustc_hash::FxHashSet::default();
    catalogue.entries.retain(|entry| seen.insert(entry.text.clone()));
    catalogue.entries
}

impl Catalogue<'_, '_, '_, '_> {
    fn add(&mut self, title: String, group: &str, category: Category, text: String, symbol: Option<Symbol>) {
        let detail = symbol.map(|symbol| describe::declaration(self.doc.view, symbol)).unwrap_or_default();
        let doc = symbol.and_then(|symbol| describe::documentation(self.doc.view, symbol)).unwrap_or_default();
        let mut letters = group.chars();
        let group = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
        self.entries.push(PaletteEntry { title, group, category, detail, doc, conversion: None, text });
    }

    fn fixed(&mut self, group: &str, category: Category, list: &[Fixed]) {
        for &(title, text, doc) in list {
            let (title, group, text, doc) = (title.into(), group.into(), text.into(), doc.into());
            self.entries.push(PaletteEntry {
                title,
                group,
                category,
                detail: String::new(),
                doc,
                conversion: None,
                text,
            });
        }
    }

    fn results(&mut self) {
        let results = self.doc.types().results_of(self.sheet.setting.result);
        let values: Vec<String> = results.iter().map(|result| plain_value(self.doc, result.1)).collect();
        let text = if values.len() > 1 {
            format!("return ({})", values.join(", "))
        } else {
            format!("return {}", values.concat())
        };
        self.add("return".into(), "Flow", Category::Flow, text.trim_end().into(), None);
    }

    fn variable(&mut self, name: &str, group: &str, ty: Type, is_settable: bool, symbol: Option<Symbol>) {
        let title = name.trim_start_matches('_');
        let title = if title.starts_with('.') { title } else { name };
        self.add(title.into(), group, Category::Variable, format!("({name})"), symbol);
        if is_settable {
            self.add(
                format!("set {title}"),
                group,
                Category::Variable,
                format!("{name} = {}", plain_value(self.doc, ty)),
                symbol,
            );
            if ty.is_number() {
                self.add(format!("add to {title}"), group, Category::Variable, format!("{name} += 1"), symbol);
                self.add(format!("subtract from {title}"), group, Category::Variable, format!("{name} -= 1"), symbol);
            }
        }
    }

    fn locals(&mut self, locals: &[(Name, OutputId)]) {
        for (name, local) in locals {
            let is_settable = self.sheet.graph()[local.node].outputs[local.index as usize].changeable;
            self.variable(name, "Locals", self.sheet.body.output_type(*local), is_settable, None);
        }
    }

    fn states(&mut self) {
        let (index, entry) = (&self.doc.index, self.sheet.part.entry);
        let states = (index.top(entry)..index[index.top(entry)].end).filter(|&it| is_state(index[it].item));
        let names: Vec<String> = states.filter_map(|state| Tree::of(index).spell(entry, state).ok()).collect();
        use Role::*;
        let can_leave = matches!(self.sheet.setting.role, Enter | Update | Message(_) | At | Every | During);
        for name in names {
            if can_leave {
                self.add(format!("go to {name}"), "States", Category::Event, format!("-> {name}"), None);
            }
            self.add(format!("in state {name}"), "States", Category::Value, format!("(in_state({name}))"), None);
        }
    }

    fn arguments(&mut self, symbol: Symbol, are_named: bool) -> String {
        self.doc.signature(symbol).map(|it| arguments(self.doc, &it, are_named)).unwrap_or_default()
    }

    fn messages(&mut self, in_machine: bool) {
        for (name, symbol) in paths(self.doc, PathKind::SentMessage) {
            let send = format!("send {name}({})", self.arguments(symbol, false));
            let receivers =
                [("", ""), (" to", " to _"), (" to all", " to all")].into_iter().skip(usize::from(!in_machine));
            for (title, text) in receivers {
                self.add(
                    format!("send {name}{title}"),
                    "Messages",
                    Category::Message,
                    send.clone() + text,
                    Some(symbol),
                );
            }
            self.add(format!("wait on {name}"), "Messages", Category::Time, format!("wait on {name}"), Some(symbol));
            for word in ["received", "count"] {
                self.add(
                    format!("{word} {name}"),
                    "Messages",
                    Category::Value,
                    format!("({word}({name}))"),
                    Some(symbol),
                );
            }
        }
        for (name, symbol) in paths(self.doc, PathKind::Machine) {
            let is_component =
                matches!(symbol, Symbol::Type(ty) if matches!(self.doc.types().kind(ty), TypeKind::Host(_)));
            let text =
                format!("spawn {name}({}){}", self.arguments(symbol, true), if is_component { " on _" } else { "" });
            self.add(format!("spawn {name}"), "Spawn", Category::Message, text, Some(symbol));
        }
    }

    /// A name in scope, or all that follows it and a dot.
    fn named(&mut self, Named { name, symbol }: &Named) {
        let namespace = match *symbol {
            Symbol::Import(file) => Namespace::Import(file),
            Symbol::Mount(mount) => Namespace::Mount(mount),
            Symbol::Word(Word::Time) => Namespace::Time,
            Symbol::Type(ty) if let TypeKind::Enum(id) = self.doc.types().kind(ty) => Namespace::Enum(id),
            Symbol::Type(ty) => Namespace::Type(ty),
            _ => return self.symbol(name, *symbol),
        };
        self.symbol(name, *symbol);
        for member in self.doc.view.session.members(Owner::Namespace(namespace)) {
            self.named(&Named { name: format!("{name}.{}", member.name).into(), ..member });
        }
    }

    fn members(&mut self, ty: Type) {
        let inner = self.doc.types().without_optional(ty);
        for member in self.doc.view.session.members(Owner::Value(inner)) {
            self.symbol(&format!("_{}.{}", if inner == ty { "" } else { "?" }, member.name), member.symbol);
        }
        if let TypeKind::Enum(id) = self.doc.types().kind(ty)
            && let Some(owner) = self.doc.view.session.spell_type(self.doc.view.file, ty)
        {
            let arms: String =
                self.doc.types()[id].cases.iter().map(|case| format!("{owner}.{case} => {{}} ")).collect();
            self.add(format!("match on {owner}"), "Flow", Category::Flow, format!("match _ {{ {arms}}}"), None);
        }
    }

    fn symbol(&mut self, name: &str, symbol: Symbol) {
        if !name.split('.').all(|part| is_name(part) || matches!(part, "_" | "_?" | "self")) {
            return;
        }
        let (session, is_member) = (&mut *self.doc.view.session, name.starts_with("_.") || name.starts_with("_?"));
        let (ty, schema) = (session.value_type(symbol), session.schema());
        let (group, is_called, is_settable) = match symbol {
            Symbol::Variable(id) => {
                ("Variables", false, matches!(session.program()[id].kind, VariableRole::Var | VariableRole::Parameter))
            }
            Symbol::Function(_) => ("Functions", true, false),
            Symbol::Native(id) => (schema.functions[id.0 as usize].category.as_str(), true, false),
            Symbol::Constant(index) => (schema.constants[index as usize].category.as_str(), false, false),
            Symbol::Type(ty) if session.is_constructed(ty) => ("Values", true, false),
            Symbol::Case(..) => ("Values", false, false),
            Symbol::Clock(clock) => ("Time", false, clock.is_settable()),
            Symbol::Property(property) => ("Entity", false, property.is_settable()),
            Symbol::Field(record, index) => {
                ("Fields", false, !session.program().types[record].fields[index as usize].is_read_only)
            }
            Symbol::Component(..) => ("Fields", false, true),
            Symbol::Word(Word::Done) => ("States", false, false),
            Symbol::Word(Word::States) => ("States", true, false),
            Symbol::Word(Word::This) => {
                let program = session.program();
                let handle =
                    self.sheet.setting.scope.state.map_or(Type::ERROR, |it| program[program[it].machine].handle);
                let members = session.members(Owner::Value(handle)).into_iter();
                self.variable(name, "Entity", handle, false, None);
                let properties = members.filter(|it| matches!(it.symbol, Symbol::Property(_)));
                return properties.for_each(|it| self.symbol(&format!("self.{}", it.name), it.symbol));
            }
            _ => return,
        };
        if !is_called {
            return self.variable(name, group, ty, is_settable && !name.contains('?'), Some(symbol));
        }
        let is_value = match symbol {
            Symbol::Native(id) => {
                let function = &schema.functions[id.0 as usize];
                is_pure(function) && !function.result.is_nothing()
            }
            Symbol::Function(_) => self.sheet.part.is_value && ty != Type::NOTHING,
            _ => true,
        };
        let call = format!("{name}({})", self.arguments(symbol, matches!(symbol, Symbol::Type(_))));
        let title = if is_member { name.trim_start_matches(['_', '?']) } else { name };
        let (category, text) = if is_value { (Category::Value, format!("({call})")) } else { (Category::Call, call) };
        self.add(title.into(), group, category, text, Some(symbol));
    }

    /// What no name in scope leads to: methods, and a host's nodes with several exits.
    fn registry(&mut self, with_methods: bool) {
        let schema = self.doc.view.session.schema();
        for (function, id) in schema.functions.iter().zip(0..) {
            let symbol = Symbol::Native(NativeId(id));
            match function.form {
                CallForm::Method if with_methods => self.symbol(&format!("_.{}", function.name), symbol),
                CallForm::Node => {
                    let exits = function.exit_type().and_then(|ty| schema.host_type(&ty.to_string()));
                    let arms: String =
                        exits.iter().flat_map(|it| &it.fields).map(|exit| format!("{} => {{}} ", exit.name)).collect();
                    let kind = versa_lang::syntax::literal::quoted(&function.name);
                    let text = format!("node {kind}({}) {{ {arms}}}", self.arguments(symbol, true));
                    self.add(function.name.to_string(), &function.category, Category::Call, text, Some(symbol));
                }
                _ => {}
            }
        }
    }
}
