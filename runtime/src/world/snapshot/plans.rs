//! Works out, once for each pair of types, how a saved value becomes one of the program's.

use std::rc::Rc;

use versa_lang::check::RecordId;
use versa_lang::types::{Grade, Step, Type, TypeKind};

use super::matching::{pair, unmatched};
use super::outline::{Kind, TypeIndex};
use super::read_world::Reading;
use crate::value::{ShapeKind, ShapeRef};

pub(super) enum Plan {
    /// The types are of one kind, and whatever is inside them is looked up in its turn.
    Same,
    /// For each saved case, the program's.
    Enum(Vec<Option<usize>>),
    Struct(StructPlan),
    /// It is read as `from`, and then converted by a safe entry of the table.
    Convert {
        from: ShapeRef,
        step: Step,
    },
    /// It becomes what an optional holds.
    Wrap,
    /// There is no safe way.
    Lost,
}

pub(super) struct StructPlan {
    pub record: RecordId,
    /// For each saved field, the program's.
    pub fields: Vec<Option<usize>>,
    pub new_fields: Vec<usize>,
}

impl Reading<'_, '_> {
    /// Whether the saved type is `ty`, though what that declares may have changed.
    #[inline]
    fn is_same(&self, saved: TypeIndex, ty: Type) -> bool {
        let (saved, own) = (&self.outline[saved], &self.catalogue.outline[ty.index() as TypeIndex]);
        match (&saved.kind, &own.kind) {
            (Kind::Floats(saved), Kind::Floats(own)) if saved != own => false,
            (a, b) => std::mem::discriminant(a) == std::mem::discriminant(b) && saved.name == own.name,
        }
    }

    /// The program's type of the same name.
    pub fn own_type(&self, saved: TypeIndex) -> Option<ShapeRef> {
        let ty = self.program.checked.types.all().nth(self.matching.types[saved as usize]?)?;
        self.is_same(saved, ty).then(|| self.program.shapes.of(ty))
    }

    #[inline]
    pub fn plan(&mut self, saved: TypeIndex, shape: ShapeRef) -> Rc<Plan> {
        if let Some(plan) = self.plans.get(&(saved, shape.ty)) {
            return plan.clone();
        }
        let plan = Rc::new(self.make_plan(saved, shape));
        self.plans.entry((saved, shape.ty)).or_insert(plan).clone()
    }

    #[cold]
    fn make_plan(&self, saved: TypeIndex, shape: ShapeRef) -> Plan {
        let types = &self.program.checked.types;
        if !self.is_same(saved, shape.ty) {
            let from = self.own_type(saved).or_else(|| {
                // A machine that is gone still leaves its entity.
                matches!(self.outline[saved].kind, Kind::Handle).then(|| self.program.shapes.of(Type::ENTITY))
            });
            return match (from, from.and_then(|from| types.conversion(from.ty, shape.ty))) {
                (Some(from), Some(conversion)) if conversion.grade() == Grade::Safe => match conversion.wraps {
                    _ if from == shape => Plan::Same,
                    true => Plan::Wrap,
                    false => Plan::Convert { from, step: conversion.step },
                },
                _ => Plan::Lost,
            };
        }
        match (&self.outline[saved].kind, &shape.kind, types.kind(shape.ty)) {
            (Kind::Enum(saved), ShapeKind::Enum(own), _) => {
                Plan::Enum(pair(saved.iter().map(|case| (case, ())), own.cases.iter().map(|case| (case, ()))))
            }
            (Kind::Struct(saved), ShapeKind::Record { fields: own, .. }, TypeKind::Record(record)) => {
                let fields = pair(saved.iter().map(|field| (&field.0, ())), own.iter().map(|field| (&field.0, ())));
                Plan::Struct(StructPlan { record, new_fields: unmatched(&fields, own.len()), fields })
            }
            _ => Plan::Same,
        }
    }
}
