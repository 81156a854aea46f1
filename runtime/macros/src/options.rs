//! Reads `#[versa(…)]` attributes and doc comments.

use proc_macro2::TokenStream;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Expr, ExprLit, Lit, Meta, Path, Result, Token};

/// How an option is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Flag,
    Value,
    FlagOrValue,
    List,
}

pub struct Options(Vec<Meta>);

impl Options {
    /// The options in `tokens`, of which only the `known` ones are allowed on this `place`.
    pub fn parse(tokens: TokenStream, place: &str, known: &[(&str, Form)]) -> Result<Options> {
        let mut options = Options(Vec::new());
        for meta in Punctuated::<Meta, Token![,]>::parse_terminated.parse2(tokens)? {
            let Some(&(name, form)) = known.iter().find(|(name, _)| meta.path().is_ident(name)) else {
                let names: Vec<String> = known.iter().map(|(name, _)| format!("`{name}`")).collect();
                return Err(Error::new_spanned(
                    meta.path(),
                    format!("unknown option for {place}; it takes {}", names.join(", ")),
                ));
            };
            let spelling = match (form, &meta) {
                _ if options.find(name).is_some() => Some("only once".into()),
                (Form::Flag | Form::FlagOrValue, Meta::Path(_)) | (Form::List, Meta::List(_)) => None,
                (Form::Value | Form::FlagOrValue, Meta::NameValue(_)) => None,
                (Form::Flag, _) => Some("alone, with no value".into()),
                (Form::List, _) => Some(format!("as `{name}(…)`")),
                _ => Some(format!("as `{name} = …`")),
            };
            if let Some(spelling) = spelling {
                return Err(Error::new_spanned(meta, format!("write `{name}` {spelling}")));
            }
            options.0.push(meta);
        }
        Ok(options)
    }

    /// The options of all the `#[versa(…)]` among `attributes`.
    pub fn of(attributes: &[Attribute], place: &str, known: &[(&str, Form)]) -> Result<Options> {
        let lists = attributes.iter().filter(|it| is_ours(it)).map(|it| Ok(&it.meta.require_list()?.tokens));
        let lists: Vec<_> = lists.collect::<Result<_>>()?;
        Options::parse(quote::quote!(#(#lists),*), place, known)
    }

    pub fn find(&self, name: &str) -> Option<&Meta> {
        self.0.iter().find(|meta| meta.path().is_ident(name))
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    pub fn value(&self, name: &str) -> Option<&Expr> {
        self.find(name)?.require_name_value().ok().map(|pair| &pair.value)
    }

    pub fn text(&self, name: &str) -> Result<Option<String>> {
        match self.value(name) {
            None => Ok(None),
            Some(Expr::Lit(ExprLit { lit: Lit::Str(text), .. })) => Ok(Some(text.value())),
            Some(other) => Err(Error::new_spanned(other, format!("`{name}` takes a string literal"))),
        }
    }

    pub fn paths(&self, name: &str) -> Result<Vec<Path>> {
        let Some(Meta::List(list)) = self.find(name) else { return Ok(Vec::new()) };
        Ok(list.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated)?.into_iter().collect())
    }

    /// Fails at `name`, if it is there.
    pub fn refuse(&self, name: &str, why: &str) -> Result<()> {
        self.find(name).map_or(Ok(()), |meta| Err(Error::new_spanned(meta, why)))
    }

    /// Which of some options that exclude each other is there.
    pub fn one_of<'n>(&self, names: &[&'n str]) -> Result<Option<&'n str>> {
        let mut given = names.iter().filter(|name| self.has(name));
        let first = given.next().copied();
        if let Some((first, second)) = first.zip(given.next()) {
            self.refuse(second, &format!("`{first}` and `{second}` exclude each other"))?;
        }
        Ok(first)
    }
}

pub fn is_ours(attribute: &Attribute) -> bool {
    attribute.path().is_ident("versa")
}

pub fn doc(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter(|it| it.path().is_ident("doc")).filter_map(|it| {
        match &it.meta.require_name_value().ok()?.value {
            Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => Some(line.value()),
            _ => None,
        }
    });
    let lines: Vec<String> = lines.map(|line| line.strip_prefix(' ').unwrap_or(&line).to_owned()).collect();
    lines.join("\n").trim().to_owned()
}

/// The name that scripts use: the `name` option, or else the Rust name.
pub fn script_name(options: &Options, ident: &syn::Ident) -> Result<String> {
    const RESERVED: &[&str] = &[
        "and", "as", "break", "const", "continue", "div", "do", "else", "enum", "false", "fn", "for", "goto", "if",
        "import", "in", "let", "match", "none", "not", "or", "ref", "return", "self", "send", "spawn", "struct",
        "true", "var", "wait", "while", "xor",
    ];
    let name = options.text("name")?.unwrap_or_else(|| syn::ext::IdentExt::unraw(ident).to_string());
    if RESERVED.contains(&name.as_str()) {
        return Err(Error::new_spanned(
            ident,
            format!("`{name}` is a reserved word in Versa; give it another name with `name = \"…\"`"),
        ));
    }
    Ok(name)
}
