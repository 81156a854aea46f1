//! Declares the host's types, in a scope around every file's.

use super::*;
use crate::schema::{CallForm, Generic, HostKind, HostType, NativeId};
use crate::script::StateKind;
use crate::types::Host;

const NO_GENERICS: [Type; Generic::COUNT] = [Type::NOTHING; Generic::COUNT];

impl Checker<'_> {
    pub(super) fn declare_host(&mut self) {
        let schema = self.schema;
        let records: Vec<Option<RecordId>> = schema.types.iter().map(|host| self.name_host_type(host)).collect();
        for (host, record) in schema.types.iter().zip(records) {
            let types = &mut self.program.types;
            let named = |name: &Name| types.host.by_name[name];
            let (ty, above) = (named(&host.name), host.parent.iter().chain(&host.interfaces).map(named).collect());
            types.host.supertypes.insert(ty, above);
            let Some(record) = record else { continue };
            let field = |field: &crate::schema::HostField| Field {
                is_optional: field.optional || field.name.is_empty(),
                is_read_only: field.read_only || host.kind == HostKind::Asset,
                ..Field::new(
                    field.name.clone(),
                    types.instantiate(&field.ty, &NO_GENERICS),
                    Scope::HOST.at(Span::default()),
                )
            };
            types[record].fields = host.fields.iter().map(field).collect();
            if host.kind == HostKind::Behaviour {
                self.declare_host_behaviour(host, ty, record);
            }
        }

        // The host may call any of these by name, so their types need to exist whether or not a script uses them.
        let types = &mut self.program.types;
        types.intern(TypeKind::List(Type::ANY));
        types.intern(TypeKind::Map(Type::STRING, Type::ANY));
        for (function, id) in schema.functions.iter().zip((0..).map(NativeId)) {
            let parameters = function.parameters.iter().map(|it| types.instantiate(&it.ty, &NO_GENERICS));
            let (last, result) = (parameters.last(), types.instantiate(&function.result, &NO_GENERICS));
            if let (CallForm::Conversion(grade), Some(from)) = (function.form, last) {
                types.host.conversions.insert((from, result), (id, grade));
            }
        }
    }

    fn name_host_type(&mut self, host: &HostType) -> Option<RecordId> {
        let (name, location) = (host.name.clone(), Scope::HOST.at(Span::default()));
        let ident = Ident { name: name.clone(), span: Span::default() };
        let record = (host.kind != HostKind::Enum).then(|| self.add_record(Scope::HOST, &ident));
        let types = &mut self.program.types;
        let fields = record.map(|record| types.intern(TypeKind::Record(record)));
        let kind = match record {
            None => {
                let cases = host.fields.iter().map(|case| case.name.clone()).collect();
                TypeKind::Enum(EnumId::add(types, Enum { name: name.clone(), cases, location }))
            }
            Some(record) if host.kind.is_value() => TypeKind::Record(record),
            Some(record) => TypeKind::Host(HostId::add(
                types,
                Host { name: name.clone(), kind: host.kind, record, sealed: host.sealed },
            )),
        };
        let ty = types.intern(kind);
        types.host.by_name.insert(name, ty);
        if let Some((record, ty)) = record.zip(fields).filter(|_| host.kind == HostKind::Message) {
            let message = MessageId::add(&mut self.program, Message { record, ty, counted: false });
            self.define(Scope::HOST, Kind::Message, &ident, Declared::Message(message));
        }
        if host.kind != HostKind::Behaviour {
            self.define(Scope::HOST, Kind::Type, &ident, Declared::Type(ty));
        }
        record
    }

    /// It has one state with one variable, which is the Rust object.
    fn declare_host_behaviour(&mut self, host: &HostType, ty: Type, record: RecordId) {
        let ident = |name: &str| Ident { name: name.into(), span: Span::default() };
        let id = MachineId(self.program.machines.len() as u32);
        self.program.types.machine_names.push(host.name.clone());
        let root = self.name_state(Scope::HOST, id, &ident(&host.name), StateKind::Plain, &[]);
        let object = self.add_variable(self.state_scope(root), &ident("_"), VariableRole::Const, ty);
        self.program[root].variables.push(object);
        let parameters = self.program.types[record].fields.clone();
        MachineId::add(
            &mut self.program,
            Machine { is_behaviour: true, handle: Type::ENTITY, parameters, root, host: Some(object) },
        );
        self.define(Scope::HOST, Kind::Type, &ident(&host.name), Declared::Behaviour(id));
    }
}
