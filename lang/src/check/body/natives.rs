//! Calls of the registry's functions: choosing among overloads, and the types of generics.

use super::*;
use crate::check::arguments::{Slot, Slots};
use crate::schema::{CallForm, Effect, Generic, NativeFunction, NativeId, TypeRef};
use crate::types::{Grade, Step};

/// The type that a call gives each generic.
type Bindings = [Type; Generic::COUNT];

pub(super) const UNBOUND: Bindings = [Type::NOTHING; Generic::COUNT];

/// The cost of an argument that doesn't fit its parameter at all.
const NO_CONVERSION: u32 = 1 << 16;

impl<'a> BodyChecker<'_, 'a> {
    /// Checks a call of one of `candidates`, whose written arguments start at input `first`.
    pub(super) fn native_call(&mut self, node: NodeId, name: &str, candidates: &[NativeId], first: usize) -> Type {
        let inputs = first..self.graph[node].inputs.len();
        let faulty = inputs.filter(|&input| self.peek(node, input) == Type::ERROR).count() > 0;
        let mut best: Option<(u32, NativeId, Vec<Argument>, Bindings)> = None;
        let mut mismatch = None;
        for &id in candidates {
            match self.try_native(node, name, id, first) {
                Ok((cost, ..)) if best.as_ref().is_some_and(|best| !self.beats((cost, id), (best.0, best.1))) => {}
                Ok((cost, arguments, bindings)) => best = Some((cost, id, arguments, bindings)),
                Err(diagnostic) => _ = mismatch.get_or_insert(diagnostic),
            }
        }
        let Some((cost, id, arguments, bindings)) = best else {
            let diagnostic = self.no_form_fits(node, name, candidates).or(mismatch.map(|only| *only));
            return diagnostic.map_or(Type::ERROR, |diagnostic| self.report(diagnostic));
        };
        if faulty && candidates.len() > 1 {
            return Type::ERROR;
        }
        let function = self.native(id);
        self.check_effect(node, function);
        self.mean(node, Meaning::Call(Box::new(Call { callee: Callee::Native(id, bindings), arguments })), Type::ERROR);
        // In `pick(5)`, nothing says what `T` is. The fault is the argument's, and not the result's.
        if cost >= NO_CONVERSION
            && is_generic(&function.result)
            && self.instantiate(&function.result, &bindings) == Type::NOTHING
        {
            self.close_native(node, Type::NOTHING);
            return Type::ERROR;
        }
        // `repeat(0, n)` takes its element type from its slot, as a list literal does.
        let is_open = is_generic(&function.result) && !is_shared_by_types(function);
        if function.form == CallForm::Function && is_open && !self.graph[node].executed {
            self.marks[node.index()] = Mark::Open;
            return self.instantiate(&function.result, &bindings);
        }
        self.close_native(node, Type::NOTHING)
    }

    /// Whether an overload fits better than an earlier one. If both fit exactly, one with no generics does.
    fn beats(&self, later: (u32, NativeId), earlier: (u32, NativeId)) -> bool {
        let has_generics = |id| self.native(id).parameters.iter().any(|parameter| is_generic(&parameter.ty));
        later.0 < earlier.0 || (later.0 == 0 && has_generics(earlier.1) && !has_generics(later.1))
    }

    /// Where overloads have different parameters, what is wrong for one of them would mislead.
    fn no_form_fits(&self, node: NodeId, name: &str, candidates: &[NativeId]) -> Option<Diagnostic> {
        let mut forms = Vec::new();
        for function in candidates.iter().map(|&id| self.native(id)) {
            let written = function.parameters.iter().skip(usize::from(function.form == CallForm::Method));
            let form = format!("({})", written.map(|it| it.name.as_str()).collect::<Vec<_>>().join(", "));
            if !forms.contains(&form) {
                forms.push(form);
            }
        }
        let diagnostic = self.error(Code::WrongArguments, node, format!("no form of `{name}` takes these arguments"));
        (forms.len() > 1).then(|| diagnostic.help(format!("its forms are {}", listed(&forms))))
    }

    fn check_effect(&mut self, node: NodeId, function: &NativeFunction) {
        if matches!(function.effect, Effect::RunsScripts | Effect::RunsFrames) {
            self.depend(node, Dependency::RunsScripts);
        }
        if function.effect == Effect::RunsFrames && self.scope.state.is_some() {
            let diagnostic = self.error(Code::Misplaced, node, format!("a machine can't call `{}`", function.name));
            self.report(diagnostic.help("frames are run by `main`, a test or the host; a handler can `wait frame`"));
        }
        if function.effect == Effect::Waits {
            self.note_call(node, None);
        }
        if function.changes_receiver() {
            self.place(node, 0);
        }
    }

    /// How badly an overload fits, 0 being exactly, with its arguments and generics.
    fn try_native(
        &mut self,
        node: NodeId,
        name: &str,
        id: NativeId,
        first: usize,
    ) -> Result<(u32, Vec<Argument>, Bindings), Box<Diagnostic>> {
        let function = self.native(id);
        let receivers = usize::from(function.form == CallForm::Method);
        let slots = self.native_slots(function, &UNBOUND);
        let mut arguments = self.matched(node, name, &slots[receivers..], first..self.graph[node].inputs.len())?;
        let mut bindings = UNBOUND;
        if receivers == 1 {
            arguments.insert(0, Argument::Input(0));
            self.bind_generics(&function.parameters[0].ty, self.typed.input(node, 0).to, &mut bindings, &UNBOUND);
        }
        if is_shared_by_types(function) {
            bindings[Generic::Item as usize] = match self.namespace(node, 0) {
                Some(Namespace::Type(ty)) => ty,
                Some(Namespace::Enum(id)) => self.types_mut().intern(TypeKind::Enum(id)),
                _ => Type::ERROR,
            };
        }
        let fixed = bindings;
        let given = || {
            function.parameters.iter().zip(&arguments).skip(receivers).filter_map(
                |(parameter, argument)| match argument {
                    Argument::Input(input) => Some((parameter, *input as usize)),
                    _ => None,
                },
            )
        };
        for (parameter, input) in given() {
            self.bind_generics(&parameter.ty, self.typed.input(node, input).from, &mut bindings, &fixed);
        }
        // The nearest of a type's ancestors that has the method wins.
        let owner =
            function.parameters.first().filter(|_| receivers == 1).and_then(|receiver| self.types().find(&receiver.ty));
        let distance =
            |owner| self.types().generations(self.types().strong(self.typed.input(node, 0).to), owner).unwrap_or(64);
        let mut cost = owner.map_or(0, distance);
        for (parameter, input) in given() {
            let (from, to) = (self.typed.input(node, input).from, self.instantiate(&parameter.ty, &bindings));
            cost += match self.types().conversion(from, to).map(|conversion| conversion.grade()) {
                _ if from == to => 0,
                Some(Grade::Safe) if to.is_number() => 1,
                Some(Grade::Safe) => 1 << 4,
                Some(Grade::Lossy) => 1 << 8,
                Some(Grade::Fallible) => 1 << 12,
                None => NO_CONVERSION,
            };
        }
        Ok((cost, arguments, bindings))
    }

    /// Converts the arguments of a call that has chosen its overload, after fitting its result to `slot`.
    pub(super) fn close_native(&mut self, node: NodeId, slot: Type) -> Type {
        let Meaning::Call(mut call) = std::mem::take(&mut self.typed.node_mut(node).meaning) else {
            return Type::ERROR;
        };
        let Callee::Native(id, bindings) = &mut call.callee else { return Type::ERROR };
        let function = self.native(*id);
        if matches!(function.result, TypeRef::List(_) | TypeRef::Map(..))
            && self.types().has_shape(&function.result, slot)
        {
            let mut wanted = UNBOUND;
            self.bind_generics(&function.result, slot, &mut wanted, &UNBOUND);
            bindings.iter_mut().zip(wanted).filter(|(_, ty)| *ty != Type::NOTHING).for_each(|(bound, ty)| *bound = ty);
        }
        let bindings = *bindings;
        let slots = self.native_slots(function, &bindings);
        let receivers = usize::from(function.form == CallForm::Method);
        let inputs = call.arguments.iter().zip(&slots).skip(receivers).filter_map(|(argument, slot)| match argument {
            Argument::Input(input) => Some((*input as usize, slot)),
            _ => None,
        });
        if self.check_generics(node, function, &bindings) {
            inputs.for_each(|(input, slot)| self.plain_argument(node, input, slot));
        }
        for (_, argument) in function.parameters.iter().zip(&call.arguments).filter(|it| it.0.names_field) {
            if let &Argument::Input(input) = argument {
                self.check_field_path(node, input as usize, bindings[Generic::Item as usize]);
            }
        }
        let result = self.instantiate(&function.result, &bindings);
        let result = match self.checker.too_deep(self.scope.at(self.graph[node].span), result) {
            Some(fault) => self.report_in(node, fault),
            None => result,
        };
        self.mean(node, Meaning::Call(call), result)
    }

    /// An argument such as the `"position.x"` of `sort_by`.
    fn check_field_path(&mut self, node: NodeId, input: usize, mut ty: Type) {
        const BY_KEYS: &str = "put a key for each element in a second list, and call `sort_by_keys`";
        let Some(Constant::String(path)) = super::constants::literal(self.graph, node, input) else { return };
        for name in path.split('.') {
            let fields: Vec<(Name, Type)> = match self.kind(ty) {
                TypeKind::Error => return,
                TypeKind::Record(id) => self.types()[id].fields.iter().map(|it| (it.name.clone(), it.ty)).collect(),
                _ => ty.components().iter().map(|component| (Name::new(component), Type::FLOAT)).collect(),
            };
            let Some(field) = fields.iter().find(|field| field.0 == name) else {
                let names = || fields.iter().map(|field| &field.0);
                let (problem, help) = match crate::diagnostic::nearest(name, names()) {
                    _ if fields.is_empty() => ("is no struct, so it can't be ordered by", BY_KEYS.into()),
                    Some(near) => ("has no field", format!("did you mean `{near}`?")),
                    None => ("has no field", format!("it has {}", listed(names()))),
                };
                let message = format!("`{}` {problem} `{name}`", self.show(ty));
                self.report(self.error_at(Code::UnknownMember, node, input, message).help(help));
                return;
            };
            ty = field.1;
        }
        if !matches!(ty, Type::BOOL | Type::ERROR) && !self.types().is_ordered(ty) {
            let message = format!("`{path}` is a `{}`, which has no order", self.show(ty));
            self.report(self.error_at(Code::NoConversion, node, input, message).help(BY_KEYS));
        }
    }

    fn check_generics(&mut self, node: NodeId, function: &NativeFunction, bindings: &Bindings) -> bool {
        let ordered = bindings[Generic::Ordered as usize];
        let (message, help) = if bindings.contains(&Type::MIXED) {
            let types = (0..self.graph[node].inputs.len()).map(|input| self.show(self.typed.input(node, input).from));
            (
                format!("`{}` needs values of one type, but got {}", function.name, listed(types)),
                "convert one with `as`",
            )
        } else if !matches!(ordered, Type::NOTHING | Type::ERROR) && !self.types().is_ordered(ordered) {
            (format!("`{}` has no order", self.show(ordered)), "only numbers, strings and enums have an order")
        } else {
            return true;
        };
        self.report(self.error(Code::NoConversion, node, message).help(help));
        false
    }

    fn native(&self, id: NativeId) -> &'a NativeFunction {
        &self.checker.schema.functions[id.0 as usize]
    }

    fn native_slots(&mut self, function: &NativeFunction, bindings: &Bindings) -> Slots {
        let slot = |parameter: &crate::schema::NativeParameter| Slot {
            name: parameter.name.clone(),
            ty: self.instantiate(&parameter.ty, bindings),
            by_ref: false,
            default: parameter.default.as_ref().map(|_| Argument::Omitted),
        };
        function.parameters.iter().map(slot).collect()
    }

    /// Widens the generics of `pattern` to hold their parts of `ty`, except those that are `fixed`.
    fn bind_generics(&mut self, pattern: &TypeRef, ty: Type, bindings: &mut Bindings, fixed: &Bindings) {
        match (pattern, self.kind(ty)) {
            (&TypeRef::Generic(generic), _) if fixed[generic as usize] == Type::NOTHING => {
                bindings[generic as usize] = self.types_mut().common(bindings[generic as usize], ty);
            }
            (TypeRef::List(pattern), TypeKind::List(inner)) => self.bind_generics(pattern, inner, bindings, fixed),
            (TypeRef::Optional(pattern), _) => {
                self.bind_generics(pattern, self.types().without_optional(ty), bindings, fixed)
            }
            (TypeRef::Map(keys, values), TypeKind::Map(key, value)) => {
                self.bind_generics(keys, key, bindings, fixed);
                self.bind_generics(values, value, bindings, fixed);
            }
            _ => {}
        }
    }

    pub(super) fn instantiate(&mut self, pattern: &TypeRef, bindings: &Bindings) -> Type {
        self.types_mut().instantiate(pattern, bindings)
    }
}

impl Types {
    /// What the names of a type's own functions start with in the registry. All machines share theirs.
    pub(crate) fn library_name(&self, ty: Type) -> String {
        if matches!(self.kind(ty), TypeKind::Machine(_)) { "machine".into() } else { self.show(ty).to_string() }
    }

    pub(crate) fn accepts_receiver(&self, method: &NativeFunction, receiver: Type) -> bool {
        let pattern = &method.parameters[0].ty;
        let inherits = |owner| {
            self.conversion(self.strong(receiver), owner).is_some_and(|it| {
                !it.wraps
                    && matches!(it.step, Step::Keep | Step::Prefix)
                    && receiver != Type::ERROR
                    && owner != Type::INT
            })
        };
        self.has_shape(pattern, receiver) || self.find(pattern).is_some_and(inherits)
    }

    /// Whether some choice of generics makes `pattern` exactly `ty`.
    fn has_shape(&self, pattern: &TypeRef, ty: Type) -> bool {
        match (pattern, self.kind(ty)) {
            (TypeRef::Generic(_), kind) => kind != TypeKind::Error,
            (TypeRef::Named(name), _) => self.named(name) == Some(ty),
            (TypeRef::List(pattern), TypeKind::List(inner)) => self.has_shape(pattern, inner),
            (TypeRef::Optional(pattern), TypeKind::Optional(inner)) => self.has_shape(pattern, inner),
            (TypeRef::Map(keys, values), TypeKind::Map(key, value)) => {
                self.has_shape(keys, key) && self.has_shape(values, value)
            }
            _ => false,
        }
    }
}

/// Whether it is called on the name of any machine or enum, which is then its `T`, as in `Guard.all()`.
fn is_shared_by_types(function: &NativeFunction) -> bool {
    function.name.starts_with("machine.") || function.name.starts_with("enum.")
}

fn is_generic(pattern: &TypeRef) -> bool {
    match pattern {
        TypeRef::Generic(_) => true,
        TypeRef::List(inner) | TypeRef::Optional(inner) => is_generic(inner),
        TypeRef::Map(key, value) => is_generic(key) || is_generic(value),
        _ => false,
    }
}
