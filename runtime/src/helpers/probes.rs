//! The probes of a debugging program.

use super::helpers;

helpers! {
    /// Before a statement, whose index is the site's number.
    fn probe(site, registers, _, _) {
        let engine = (*registers).engine;
        if let Some(observer) = (*engine).observer.clone() {
            observer.statement(&mut *engine, site.number as usize, (*registers).top.sub(site.frame))?;
        }
    }

    /// `value`: it has arrived at the pin whose index is the site's number.
    fn probe_pin(site, registers, _, [value, ..]) {
        let engine = (*registers).engine;
        if let Some(observer) = (*engine).observer.clone() {
            observer.pin(&mut *engine, site.number as usize, value);
        }
    }
}
