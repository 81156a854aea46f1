//! `#[derive(Reflect)]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DataEnum, DeriveInput, Error, Expr, ExprRange, Fields, Ident, RangeLimits, Result, Type};

use crate::options::Form::*;
use crate::options::{Form, Options, doc, script_name};

const KINDS: &[&str] = &["message", "object", "component", "asset", "behaviour"];

const STRUCT_OPTIONS: &[(&str, Form)] = &[
    ("message", Flag),
    ("object", Flag),
    ("component", Flag),
    ("asset", Flag),
    ("behaviour", Flag),
    ("name", Value),
    ("marked", Flag),
    ("default", Flag),
    ("sealed", Flag),
    ("implements", List),
    ("on_create", Value),
    ("on_destroy", Value),
];

const FIELD_OPTIONS: &[(&str, Form)] = &[
    ("skip", Flag),
    ("show", Flag),
    ("parent", Flag),
    ("name", Value),
    ("read_only", Flag),
    ("default", FlagOrValue),
    ("label", Value),
    ("range", Value),
    ("category", Value),
];

pub fn derive(input: &DeriveInput) -> Result<TokenStream> {
    if !input.generics.params.is_empty() {
        return Err(Error::new_spanned(
            &input.generics,
            "a reflected type can't be generic or borrow: scripts name one type",
        ));
    }
    let implementation = match &input.data {
        Data::Enum(data) => enumeration(input, data)?,
        Data::Struct(data) if !matches!(data.fields, Fields::Unnamed(_)) => {
            Struct::read(input, &data.fields)?.expand()?
        }
        _ => {
            return Err(Error::new_spanned(
                &input.ident,
                "only a struct with named fields, or an enum, can be reflected",
            ));
        }
    };
    let ident = &input.ident;
    let submission = crate::submit(quote!(registry.add::<#ident>();));
    Ok(quote!(const _: () = { use ::versa_runtime::reflect as versa; #implementation #submission };))
}

fn enumeration(input: &DeriveInput, data: &DataEnum) -> Result<TokenStream> {
    let (ident, about) = (&input.ident, doc(&input.attrs));
    let name = script_name(&Options::of(&input.attrs, "an enum", &[("name", Value)])?, ident)?;
    if data.variants.is_empty() {
        return Err(Error::new_spanned(ident, "a reflected enum needs at least one case"));
    }
    let (mut variants, mut names, mut docs) = (Vec::new(), Vec::new(), Vec::new());
    for variant in &data.variants {
        if !matches!(variant.fields, Fields::Unit) {
            return Err(Error::new_spanned(
                &variant.fields,
                "the cases of a Versa enum hold no data; put the data in a struct beside it",
            ));
        }
        names.push(script_name(&Options::of(&variant.attrs, "an enum's case", &[("name", Value)])?, &variant.ident)?);
        docs.push(doc(&variant.attrs));
        variants.push(&variant.ident);
    }
    let indices: Vec<usize> = (0..variants.len()).collect();
    Ok(quote! {
        const CASES: &[&str] = &[#(#names),*];

        impl versa::Named for #ident {
            const NAME: &'static str = #name;
            const KIND: versa::HostKind = versa::HostKind::Enum;

            fn declare(declaration: &mut versa::Declaration<'_>) {
                declaration.doc(#about) #(.case(#names, #docs))*;
            }
        }

        impl versa::Reflect for #ident {
            fn type_ref() -> versa::TypeRef {
                versa::TypeRef::named(#name)
            }

            fn register(registry: &mut ::versa_runtime::Registry) {
                registry.add::<Self>();
            }

            fn read(from: versa::Reader<'_>) -> ::core::result::Result<Self, ::versa_runtime::Fault> {
                Ok(match from.case(#name, CASES)? { #(#indices => Self::#variants,)* _ => ::core::unreachable!() })
            }

            fn write(&self, to: versa::Writer<'_>) -> ::core::result::Result<(), ::versa_runtime::Fault> {
                to.case(#name, CASES, match self { #(Self::#variants => #indices,)* })
            }
        }
    })
}

struct Struct<'a> {
    input: &'a DeriveInput,
    options: Options,
    name: String,
    /// One of `KINDS`, or "struct".
    kind: &'a str,
    parent: Option<Field<'a>>,
    shown: Vec<Field<'a>>,
    hidden: Vec<Field<'a>>,
}

struct Field<'a> {
    ident: &'a Ident,
    ty: &'a Type,
    doc: String,
    options: Options,
}

impl<'a> Struct<'a> {
    fn read(input: &'a DeriveInput, fields: &'a Fields) -> Result<Struct<'a>> {
        let options = Options::of(&input.attrs, "a struct", STRUCT_OPTIONS)?;
        let kind = options.one_of(KINDS)?.unwrap_or("struct");
        for option in ["implements", "on_create", "on_destroy"].into_iter().filter(|_| kind != "object") {
            options.refuse(option, &format!("only an `object` can have `{option}`"))?;
        }
        if !matches!(kind, "object" | "component") {
            options.refuse("sealed", "only an `object` or a `component` can be `sealed`")?;
        }
        let name = script_name(&options, &input.ident)?;
        let mut this = Struct { input, options, name, kind, parent: None, shown: Vec::new(), hidden: Vec::new() };
        for field in fields {
            let options = Options::of(&field.attrs, "a field", FIELD_OPTIONS)?;
            let role = options.one_of(&["skip", "show", "parent"])?;
            let is_marked = field.attrs.iter().any(crate::options::is_ours);
            for option in ["name", "read_only", "label", "range", "category"]
                .into_iter()
                .filter(|_| matches!(role, Some("skip" | "parent")))
            {
                options
                    .refuse(option, &format!("scripts don't see this field itself, so `{option}` would do nothing"))?;
            }
            let field = Field {
                ident: field.ident.as_ref().expect("the fields are named"),
                ty: &field.ty,
                doc: doc(&field.attrs),
                options,
            };
            match role {
                Some("parent") if this.parent.is_some() => {
                    field.options.refuse("parent", "a type can have only one parent")?
                }
                Some("parent") => this.parent = Some(field),
                Some("skip") => this.hidden.push(field),
                _ if this.options.has("marked") && !is_marked => this.hidden.push(field),
                _ => this.shown.push(field),
            }
        }
        Ok(this)
    }

    fn is_value(&self) -> bool {
        matches!(self.kind, "struct" | "message")
    }

    /// What a field is when a constructor leaves it out.
    fn default_of(&self, field: &Field) -> Option<TokenStream> {
        let (ident, ty, whole) = (field.ident, field.ty, &self.input.ident);
        match field.options.value("default") {
            Some(text @ Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(_), .. })) => Some(quote!(<#ty>::from(#text))),
            Some(value) => Some(quote!(#value)),
            None if field.options.has("default") => {
                Some(quote_spanned!(ty.span()=> <#ty as ::core::default::Default>::default()))
            }
            None => self.options.has("default").then(|| quote!(<#whole as ::core::default::Default>::default().#ident)),
        }
    }

    fn expand(&self) -> Result<TokenStream> {
        let (ident, name) = (&self.input.ident, &self.name);
        let kind = format_ident!("{}{}", self.kind[..1].to_uppercase(), self.kind[1..]);
        let names: Vec<String> =
            self.shown.iter().map(|it| script_name(&it.options, it.ident)).collect::<Result<_>>()?;
        let (declaration, fields, constructor) =
            (self.declaration(&names)?, self.fields(&names)?, self.constructor(&names));
        let inherited = self.inherited();
        let count = self.shown.len() + usize::from(self.carries_hidden());
        let duplicate = (self.kind == "component").then(|| {
            quote!(
                fn duplicate(&self) -> ::core::option::Option<Self> {
                    Some(::core::clone::Clone::clone(self))
                }
            )
        });
        let reflect = self.is_value().then(|| {
            quote! {
                impl versa::Reflect for #ident {
                    fn type_ref() -> versa::TypeRef {
                        versa::TypeRef::named(#name)
                    }

                    fn register(registry: &mut ::versa_runtime::Registry) {
                        registry.add::<Self>();
                    }

                    #[inline]
                    fn read(from: versa::Reader<'_>) -> ::core::result::Result<Self, ::versa_runtime::Fault> {
                        <Self as versa::HostType>::construct(&mut from.fields()?)
                    }

                    #[inline]
                    fn write(&self, to: versa::Writer<'_>) -> ::core::result::Result<(), ::versa_runtime::Fault> {
                        to.fields(#name, self)
                    }
                }
            }
        });
        Ok(quote! {
            impl versa::Named for #ident {
                const NAME: &'static str = #name;
                const KIND: versa::HostKind = versa::HostKind::#kind;

                fn declare(declaration: &mut versa::Declaration<'_>) { #declaration }
            }

            impl versa::HostType for #ident {
                const FIELD_COUNT: usize = #inherited + #count;

                #constructor
                #duplicate
            }

            impl versa::Fields for #ident { #fields }

            #reflect
        })
    }

    fn inherited(&self) -> TokenStream {
        self.parent.as_ref().map_or(quote!(0), |Field { ty, .. }| quote!(<#ty as versa::HostType>::FIELD_COUNT))
    }

    /// A value's hidden fields travel with it through scripts, as one more field with no name.
    fn carries_hidden(&self) -> bool {
        self.is_value() && !self.hidden.is_empty()
    }

    fn declaration(&self, names: &[String]) -> Result<TokenStream> {
        let about = doc(&self.input.attrs);
        let mut steps = vec![quote!(declaration.doc(#about))];
        steps.extend(self.parent.iter().map(|Field { ty, .. }| quote!(declaration.parent::<#ty>())));
        steps
            .extend(self.options.paths("implements")?.iter().map(|path| quote!(declaration.implements::<dyn #path>())));
        for (field, name) in self.shown.iter().zip(names) {
            let (ty, about) = (field.ty, &field.doc);
            let mut step = quote_spanned!(ty.span()=> declaration.field::<#ty>(#name).doc(#about));
            step.extend(field.options.has("read_only").then(|| quote!(.read_only())));
            step.extend(self.default_of(field).map(|value| quote!(.default(|| #value))));
            step.extend(field.options.text("label")?.map(|label| quote!(.label(#label))));
            step.extend(field.options.text("category")?.map(|category| quote!(.category(#category))));
            step.extend(match field.options.value("range") {
                None => None,
                Some(Expr::Range(ExprRange {
                    start: Some(low),
                    end: Some(high),
                    limits: RangeLimits::Closed(_),
                    ..
                })) => Some(quote!(.range((#low) as f64..=(#high) as f64))),
                Some(other) => {
                    return Err(Error::new_spanned(other, "write the range with both ends included, as `0.0..=1.0`"));
                }
            });
            steps.push(step);
        }
        steps.extend(self.carries_hidden().then(|| quote!(declaration.hidden_fields())));
        steps.extend(self.options.has("sealed").then(|| quote!(declaration.sealed())));
        steps.extend(match self.kind {
            "component" => Some(quote!(declaration.component::<Self>())),
            "behaviour" => Some(quote!(declaration.behaviour::<Self>())),
            "object" => Some(quote!(declaration.object::<Self>())),
            _ => None,
        });
        Ok(quote!(#(#steps;)*))
    }

    fn constructor(&self, names: &[String]) -> TokenStream {
        let (name, fault) = (&self.name, quote!(::versa_runtime::Fault));
        let signature =
            quote!(#[inline] fn construct(fields: &mut versa::FieldReader<'_>) -> ::core::result::Result<Self, #fault>);
        if self.kind == "asset" || self.options.has("sealed") {
            return quote!(#signature { Err(#fault::host(::std::format!("only the host can make a `{}`", #name))) });
        }
        let parent = self
            .parent
            .iter()
            .map(|Field { ident, ty, .. }| quote!(#ident: <#ty as versa::HostType>::construct(fields)?,));
        let shown = self.shown.iter().zip(names).map(|(field, name)| {
            let (ident, ty) = (field.ident, field.ty);
            match self.default_of(field) {
                Some(value) => {
                    quote!(#ident: match fields.optional::<#ty>(#name)? { Some(given) => given, None => #value },)
                }
                None => quote!(#ident: fields.required::<#ty>(#name)?,),
            }
        });
        let hidden = self.hidden.iter().enumerate().map(|(index, field @ Field { ident, ty, .. })| {
            let fresh = self
                .default_of(field)
                .unwrap_or(quote_spanned!(ty.span()=> <#ty as ::core::default::Default>::default()));
            let (index, types) = (syn::Index::from(index), self.hidden.iter().map(|field| field.ty));
            let carried = quote!(fields.hidden::<(::core::marker::PhantomData<Self>, (#(#types,)*))>());
            match self.carries_hidden() {
                true => quote!(#ident: match #carried { Some(carried) => carried.1.#index.clone(), None => #fresh },),
                false => quote!(#ident: #fresh,),
            }
        });
        let skip = self.carries_hidden().then(|| quote!(fields.skip();));
        quote!(#[allow(clippy::clone_on_copy)] #signature { let made = Self { #(#parent)* #(#shown)* #(#hidden)* }; #skip Ok(made) })
    }

    fn fields(&self, names: &[String]) -> Result<TokenStream> {
        let result = quote!(::core::result::Result<(), ::versa_runtime::Fault>);
        let (idents, indices): (Vec<_>, Vec<_>) = self.shown.iter().map(|field| field.ident).zip(0usize..).unzip();
        let inherited = self.inherited();
        let parent: Vec<&Ident> = self.parent.iter().map(|field| field.ident).collect();
        let interfaces = self.options.paths("implements")?;
        let hook = |option| self.options.value(option).map(|function| quote!(#function(self);));
        let (created, destroyed) = (hook("on_create"), hook("on_destroy"));
        let hidden = self.hidden.iter().map(
            |Field { ident, ty, .. }| quote_spanned!(ty.span()=> <#ty as ::core::clone::Clone>::clone(&self.#ident)),
        );
        let past_shown = match self.carries_hidden() {
            true => quote!(to.hidden((::core::marker::PhantomData::<Self>, (#(#hidden,)*)))),
            false => quote!(Err(versa::no_such_field())),
        };
        Ok(quote! {
            fn field_count(&self) -> usize {
                <Self as versa::HostType>::FIELD_COUNT
            }

            fn field_name(&self, index: usize) -> &'static str {
                #(if index < #inherited { return versa::Fields::field_name(&self.#parent, index); })*
                match index - #inherited { #(#indices => #names,)* _ => "" }
            }

            #[inline]
            fn get_field(&self, index: usize, to: versa::Writer<'_>) -> #result {
                #(if index < #inherited { return versa::Fields::get_field(&self.#parent, index, to); })*
                match index - #inherited { #(#indices => versa::Reflect::write(&self.#idents, to),)* _ => #past_shown }
            }

            fn set_field(&mut self, index: usize, from: versa::Reader<'_>) -> #result {
                #(if index < #inherited { return versa::Fields::set_field(&mut self.#parent, index, from); })*
                match index - #inherited {
                    #(#indices => versa::Reflect::read(from).map(|value| self.#idents = value),)*
                    _ => Err(versa::no_such_field()),
                }
            }

            fn view<'a>(&'a self, request: &mut versa::Request<'a, '_, false>) {
                if request.wants::<Self>() { return request.give::<Self>(self); }
                #(if request.wants::<dyn #interfaces>() { return request.give::<dyn #interfaces>(self); })*
                #(versa::Fields::view(&self.#parent, request);)*
            }

            fn view_mut<'a>(&'a mut self, request: &mut versa::Request<'a, '_, true>) {
                if request.wants::<Self>() { return request.give::<Self>(self); }
                #(if request.wants::<dyn #interfaces>() { return request.give::<dyn #interfaces>(self); })*
                #(versa::Fields::view_mut(&mut self.#parent, request);)*
            }

            fn created(&mut self) {
                #(versa::Fields::created(&mut self.#parent);)*
                #created
            }

            fn destroyed(&mut self) {
                #destroyed
                #(versa::Fields::destroyed(&mut self.#parent);)*
            }
        })
    }
}
