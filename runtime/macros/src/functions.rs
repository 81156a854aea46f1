//! `#[function]`, `#[methods]` and `#[interface]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    Attribute, Error, Expr, FnArg, ImplItem, ItemFn, ItemImpl, ItemTrait, Lit, Pat, Result, ReturnType, Signature,
    TraitItem, Type,
};

use crate::options::Form::*;
use crate::options::{Form, Options, doc, is_ours, script_name};

const OPTIONS: &[(&str, Form)] = &[
    ("name", Value),
    ("category", Value),
    ("pure", Flag),
    ("action", Flag),
    ("node", Flag),
    ("conversion", Value),
    ("results", List),
    ("skip", Flag),
];

/// A function, and where it stands.
struct Callable<'a> {
    signature: &'a mut Signature,
    doc: String,
    options: Result<Options>,
    /// What to register.
    path: TokenStream,
    /// The type that it belongs to, if any.
    owner: Option<&'a TokenStream>,
    category: &'a TokenStream,
}

pub fn function(options: TokenStream, item: &mut ItemFn) -> Result<TokenStream> {
    let (ident, options) =
        (item.sig.ident.clone(), Options::parse(options, "a function", &OPTIONS[..OPTIONS.len() - 1]));
    if let Some(receiver) = item.sig.receiver() {
        return Err(Error::new_spanned(receiver, "this is a method: put `#[methods]` on its `impl` block instead"));
    }
    let callable = Callable {
        doc: doc(&item.attrs),
        signature: &mut item.sig,
        options,
        path: quote!(#ident),
        owner: None,
        category: &quote!("Game"),
    };
    callable.registration().map(crate::submit)
}

/// Takes our attributes off a member, since Rust doesn't know them there.
fn take_options(attributes: &mut Vec<Attribute>) -> Result<Options> {
    let options = Options::of(attributes, "a method", OPTIONS);
    attributes.retain(|attribute| !is_ours(attribute));
    options
}

pub fn methods(options: TokenStream, item: &mut ItemImpl) -> Result<TokenStream> {
    let ty = &item.self_ty;
    let (owner, options) = (quote!(#ty), Options::parse(options, "an `impl` block", &[("category", Value)]));
    let category = category_of(options.as_ref().ok(), &owner);
    let mut registrations = Vec::new();
    for member in &mut item.items {
        let ImplItem::Fn(method) = member else { continue };
        let is_shown = matches!(method.vis, syn::Visibility::Public(_)) || method.attrs.iter().any(is_ours);
        let (ident, options) = (method.sig.ident.clone(), take_options(&mut method.attrs));
        if is_shown {
            let (doc, path) = (doc(&method.attrs), quote!(<#owner>::#ident));
            registrations.push(
                Callable { signature: &mut method.sig, doc, options, path, owner: Some(&owner), category: &category }
                    .registration(),
            );
        }
    }
    options?;
    if let Some((_, path, _)) = &item.trait_ {
        return Err(Error::new_spanned(
            path,
            "mark the trait with `#[interface]`, and the type with `#[versa(object, implements(…))]`",
        ));
    }
    if !item.generics.params.is_empty() {
        return Err(Error::new_spanned(&item.generics, "a reflected type can't be generic or borrow"));
    }
    let registrations = registrations.into_iter().collect::<Result<TokenStream>>()?;
    Ok(crate::submit(quote!(registry.add::<#owner>(); #registrations)))
}

pub fn interface(options: TokenStream, item: &mut ItemTrait) -> Result<TokenStream> {
    let (ident, options) =
        (&item.ident, Options::parse(options, "an interface", &[("name", Value), ("category", Value)]));
    let owner = quote!((dyn #ident + 'static));
    let category = category_of(options.as_ref().ok(), &owner);
    let mut registrations = Vec::new();
    for member in &mut item.items {
        let TraitItem::Fn(method) = member else { continue };
        let (name, options) = (method.sig.ident.clone(), take_options(&mut method.attrs));
        if method.sig.receiver().is_some() {
            let (doc, path) = (doc(&method.attrs), quote!(<#owner as #ident>::#name));
            registrations.push(
                Callable { signature: &mut method.sig, doc, options, path, owner: Some(&owner), category: &category }
                    .registration(),
            );
        }
    }
    let (name, about) = (script_name(&options?, ident)?, doc(&item.attrs));
    let registrations = registrations.into_iter().collect::<Result<TokenStream>>()?;
    let submission = crate::submit(quote!(registry.add::<#owner>(); #registrations));
    Ok(quote! {
        impl ::versa_runtime::reflect::Named for dyn #ident {
            const NAME: &'static str = #name;
            const KIND: ::versa_runtime::reflect::HostKind = ::versa_runtime::reflect::HostKind::Interface;

            fn declare(declaration: &mut ::versa_runtime::reflect::Declaration<'_>) {
                declaration.doc(#about);
            }
        }

        impl ::versa_runtime::reflect::Interface for dyn #ident {}

        #submission
    })
}

fn category_of(options: Option<&Options>, owner: &TokenStream) -> TokenStream {
    let written = options.and_then(|options| options.value("category"));
    written.map_or(quote!(<#owner as ::versa_runtime::reflect::Named>::NAME), |category| quote!(#category))
}

/// Whether a parameter is one that the world fills in, and scripts don't see.
fn is_from_world(ty: &Type) -> bool {
    matches!(ty, Type::Path(ty) if ty.path.segments.last().is_some_and(|last| last.ident == "Context" || last.ident == "State"))
}

fn default_value(value: &Expr) -> Result<TokenStream> {
    let literal = if let Expr::Unary(negated) = value { &*negated.expr } else { value };
    let variant = match literal {
        Expr::Lit(syn::ExprLit { lit: Lit::Bool(_), .. }) => quote!(Bool(#value)),
        Expr::Lit(syn::ExprLit { lit: Lit::Int(_), .. }) => quote!(Int(#value)),
        Expr::Lit(syn::ExprLit { lit: Lit::Float(_), .. }) => quote!(Float(#value)),
        Expr::Lit(syn::ExprLit { lit: Lit::Str(_), .. }) => quote!(String(#value.into())),
        _ => {
            return Err(Error::new_spanned(
                value,
                "a parameter's default is a literal: a `bool`, a number or a string",
            ));
        }
    };
    Ok(quote!(::versa_runtime::reflect::DefaultValue::#variant))
}

impl Callable<'_> {
    /// The statement that registers it.
    fn registration(self) -> Result<TokenStream> {
        let Callable { signature, doc, options, path, owner, category } = self;
        let parameters: Vec<_> = signature.inputs.iter_mut().filter_map(parameter).collect();
        let (parameters, options) = (parameters.into_iter().collect::<Result<Vec<_>>>()?, options?);
        if options.has("skip") {
            return Ok(quote!());
        }
        check_signature(signature)?;
        let names: Vec<&str> = parameters.iter().flatten().map(|(name, _)| name.as_str()).collect();
        let results: Vec<String> = options.paths("results")?.iter().map(|result| quote!(#result).to_string()).collect();
        let arrow = if results.is_empty() { String::new() } else { format!(" -> ({})", results.join(", ")) };
        let written = format!("{}({}){arrow}", script_name(&options, &signature.ident)?, names.join(", "));

        let receiver = signature.receiver();
        let path = quote_spanned!(signature.span()=> #path);
        let entry = match (options.one_of(&["node", "conversion"])?, receiver, owner) {
            (Some("node"), Some(receiver), _) => {
                return Err(Error::new_spanned(receiver, "a node has no receiver: take it as a named parameter"));
            }
            (Some("node"), ..) => quote!(node(#written, #doc, #path)),
            (Some(_), ..) => {
                let grade = options.text("conversion")?.unwrap_or_default();
                if !["safe", "lossy", "fallible"].contains(&grade.as_str()) {
                    options.refuse("conversion", "the grade is \"safe\", \"lossy\" or \"fallible\"")?;
                }
                if names.len() + usize::from(receiver.is_some()) != 1 {
                    return Err(Error::new_spanned(&signature.inputs, "a conversion takes exactly one value"));
                }
                let grade = format_ident!("{}{}", grade[..1].to_uppercase(), grade[1..]);
                quote!(conversion(::versa_runtime::reflect::Grade::#grade, #doc, #path))
            }
            (None, Some(_), _) => quote!(method(#written, #doc, #path)),
            (None, None, Some(owner)) => {
                quote!(function(&::std::format!("{}.{}", <#owner as ::versa_runtime::reflect::Named>::NAME, #written), #doc, #path))
            }
            (None, None, None) => quote!(function(#written, #doc, #path)),
        };
        let changes = |input: &FnArg| match input {
            FnArg::Receiver(receiver) => receiver.reference.is_some() && receiver.mutability.is_some(),
            FnArg::Typed(typed) => {
                is_from_world(&typed.ty) || matches!(&*typed.ty, Type::Reference(it) if it.mutability.is_some())
            }
        };
        let seems_action = matches!(signature.output, ReturnType::Default) || signature.inputs.iter().any(changes);
        let action = options
            .one_of(&["pure", "action"])?
            .map_or(seems_action, |stated| stated == "action")
            .then(|| quote!(.action()));
        let defaults = parameters
            .iter()
            .flatten()
            .filter_map(|(name, value)| value.as_ref().map(|value| quote!(.default(#name, #value))));
        let category = options.value("category").map_or(category.clone(), |category| quote!(#category));
        Ok(quote!(registry.category(#category).#entry #action #(#defaults)*;))
    }
}

/// The name and default of a parameter that scripts see.
type Shown = Option<(String, Option<TokenStream>)>;

fn parameter(input: &mut FnArg) -> Option<Result<Shown>> {
    let FnArg::Typed(typed) = input else { return None };
    let options = Options::of(&typed.attrs, "a parameter", &[("name", Value), ("default", Value)]);
    typed.attrs.retain(|attribute| !is_ours(attribute));
    Some(options.and_then(|options| match &*typed.pat {
        _ if is_from_world(&typed.ty) => Ok(None),
        Pat::Ident(pattern) => {
            Ok(Some((script_name(&options, &pattern.ident)?, options.value("default").map(default_value).transpose()?)))
        }
        other => Err(Error::new_spanned(other, "scripts call a parameter by its name, so it must have a plain one")),
    }))
}

fn check_signature(signature: &Signature) -> Result<()> {
    let generic = signature.generics.params.iter().find(|it| !matches!(it, syn::GenericParam::Lifetime(_)));
    if let Some(generic) = generic {
        return Err(Error::new_spanned(
            generic,
            "scripts can't call a generic function: write one for each type, or take a `Value`",
        ));
    }
    if let Some(word) = &signature.asyncness {
        return Err(Error::new_spanned(word, "to make a script wait, return `Waiting(task)` from a plain function"));
    }
    if let Some(word) = &signature.unsafety {
        return Err(Error::new_spanned(word, "a script can't keep an `unsafe` function's promises"));
    }
    if signature.inputs.len() > 8 {
        return Err(Error::new_spanned(
            &signature.inputs,
            "a registered function takes at most eight parameters: group some in a struct",
        ));
    }
    Ok(())
}
