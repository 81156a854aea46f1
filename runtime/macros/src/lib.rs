//! The macros of `versa-runtime`, which documents and re-exports them.
//!
//! They write only safe calls of that crate's public API, so all that they do can also be done without them.

mod functions;
#[cfg(test)]
mod misuse;
mod options;
mod types;

use proc_macro::TokenStream;
use quote::{ToTokens, quote};
use syn::parse_macro_input;

#[proc_macro_derive(Reflect, attributes(versa))]
pub fn reflect(item: TokenStream) -> TokenStream {
    types::derive(&parse_macro_input!(item)).unwrap_or_else(syn::Error::into_compile_error).into()
}

#[proc_macro_attribute]
pub fn function(options: TokenStream, item: TokenStream) -> TokenStream {
    beside(parse_macro_input!(item), |item| functions::function(options.into(), item))
}

#[proc_macro_attribute]
pub fn methods(options: TokenStream, item: TokenStream) -> TokenStream {
    beside(parse_macro_input!(item), |item| functions::methods(options.into(), item))
}

#[proc_macro_attribute]
pub fn interface(options: TokenStream, item: TokenStream) -> TokenStream {
    beside(parse_macro_input!(item), |item| functions::interface(options.into(), item))
}

/// The item, and then what `expand` adds. The item stays after an error, so that its uses report no more.
fn beside<T: ToTokens>(
    mut item: T,
    expand: impl FnOnce(&mut T) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    let added = expand(&mut item).unwrap_or_else(syn::Error::into_compile_error);
    quote!(#item #added).into()
}

/// Code that has `Registry::discover` run `body` with a `registry`.
fn submit(body: proc_macro2::TokenStream) -> proc_macro2::TokenStream {
    quote! {
        ::versa_runtime::reflect::submit! {
            ::versa_runtime::reflect::Marked {
                module: ::core::module_path!(),
                line: ::core::line!(),
                register: |registry| { #body },
            }
        }
    }
}
