//! A file for a graph editor: its pictures, what can be added and linked, and graph edits as edits of the text.
//!
//! Nothing is kept between requests, and none changes a document. `vscode-extension/src/graph/protocol.ts` describes
//! every field of [`requests`] and [`answers`].

pub mod answers;
mod chart;
mod choices;
mod desk;
mod edit;
mod flow;
mod form;
mod index;
mod outline;
mod palette;
pub mod requests;
mod states;

pub use answers::{Answer, Refusal};
pub(crate) use desk::Desk;
pub use form::{Form, Kind, Parameter};

use self::answers::*;
use self::desk::Doc;
use self::flow::Sheet;
use self::index::Target;
use self::requests::*;
use crate::Analysis;

pub fn view(analysis: &mut Analysis, params: ViewParams) -> Answer<Overview> {
    let mut desk = analysis.desk(&params.uri, None)?;
    let version = desk.version();
    desk.look(|doc| {
        let faults = doc.faults();
        let picture = doc.index.nearest(params.address.as_deref().unwrap_or_default()).map(|target| match target {
            Target::Chart(machine) => Picture::Chart(chart::picture(doc, machine, &faults)),
            Target::Flow(part) => {
                let sheet = Sheet::of(doc, part, &params.folded);
                Picture::Flow(flow::picture(doc, &sheet, &faults))
            }
        });
        Ok(Overview { version, outline: outline::outline(doc, &faults), picture })
    })
}

pub fn locate(analysis: &mut Analysis, params: LocateParams) -> Answer<Option<Place>> {
    analysis.desk(&params.uri, None)?.look(|doc| {
        let offset = doc.view.lines.offset(params.position);
        let Some(entry) = doc.index.around(offset).filter(|_| doc.has_ranges) else { return Ok(None) };
        let inside =
            doc.index.parts(entry).into_iter().find(|part| (part.span().start..=part.span().end).contains(&offset));
        Ok(doc.index.picture(entry).into_iter().chain(inside.map(Target::Flow)).last().map(|target| match target {
            Target::Chart(machine) => {
                Place { address: doc.index[machine].address.clone(), select: Some(doc.index[entry].address.clone()) }
            }
            Target::Flow(part) => {
                let sheet = Sheet::of(doc, part, &params.folded);
                Place { select: Some(flow::node_at(doc, &sheet, offset)), address: sheet.part.address }
            }
        }))
    })
}

fn in_body<T>(analysis: &mut Analysis, body: &InBody, look: impl FnOnce(&mut Doc, &Sheet) -> Answer<T>) -> Answer<T> {
    analysis.desk(&body.uri, Some(body.version))?.look(|doc| {
        let sheet = Sheet::at(doc, &body.address, &body.folded)?;
        look(doc, &sheet)
    })
}

pub fn fits(analysis: &mut Analysis, params: FitsParams) -> Answer<Fits> {
    in_body(analysis, &params.body, |doc, sheet| Ok(Fits { fits: flow::fits(doc, sheet, sheet.pin(&params.pin)?) }))
}

pub fn palette(analysis: &mut Analysis, params: PaletteParams) -> Answer<Palette> {
    in_body(analysis, &params.body, |doc, sheet| {
        let dragged = params.pin.as_ref().map(|pin| sheet.pin(pin)).transpose()?;
        Ok(Palette { entries: palette::palette(doc, sheet, dragged, params.query.trim())? })
    })
}

pub fn choices(analysis: &mut Analysis, params: ViewParams) -> Answer<Choices> {
    analysis.desk(&params.uri, None)?.look(|doc| Ok(choices::choices(doc)))
}

pub fn copy(analysis: &mut Analysis, params: CopyParams) -> Answer<Copied> {
    in_body(analysis, &params.body, |_, sheet| Ok(Copied { text: edit::copy(sheet, &sheet.nodes(&params.nodes)?)? }))
}

pub fn edit(analysis: &mut Analysis, params: EditParams) -> Answer<Edited> {
    let mut desk = analysis.desk(&params.uri, Some(params.version))?;
    let outcome = edit::apply(&mut desk, params.edit)?;
    edit::answer(&desk, outcome)
}
