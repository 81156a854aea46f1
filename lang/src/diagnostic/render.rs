//! Shows a fault to a person, with the source around it.

use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use ariadne::{Color, Config, IndexType, Label, ReportKind, Source};
use rustc_hash::FxHashMap;

use super::{Diagnostic, Location, Severity};
use crate::source::{FileId, SourceFile};

/// Lines longer than this are shown only around the fault.
const LONGEST_LINE: usize = 240;

/// A fault in the form that compile-time and run-time ones share.
pub struct Report<'a> {
    pub severity: Severity,
    pub code: &'a str,
    pub message: &'a str,
    pub location: &'a Location,
    pub label: &'a str,
    pub related: &'a [(Location, String)],
    pub help: Option<&'a str>,
    pub notes: Vec<String>,
}

pub struct Renderer {
    files: Vec<Arc<SourceFile>>,
    colour: bool,
    indexed: Indexed,
}

/// The texts that ariadne has split into lines, by the names that it shows.
#[derive(Default)]
struct Indexed(FxHashMap<String, Source>);

impl ariadne::Cache<String> for Indexed {
    type Storage = String;

    fn fetch(&mut self, name: &String) -> Result<&Source, impl std::fmt::Debug> {
        self.0.get(name).ok_or("no such file")
    }

    fn display<'a>(&self, name: &'a String) -> Option<impl std::fmt::Display + 'a> {
        Some(name)
    }
}

impl Renderer {
    pub fn new(files: Vec<Arc<SourceFile>>, colour: bool) -> Renderer {
        Renderer { files, colour, indexed: Indexed::default() }
    }

    pub fn diagnostic(&mut self, diagnostic: &Diagnostic) -> String {
        self.report(&Report {
            severity: diagnostic.severity,
            code: diagnostic.code.name(),
            message: &diagnostic.message,
            location: &diagnostic.location,
            label: diagnostic.label.as_deref().unwrap_or("here"),
            related: &diagnostic.related,
            help: diagnostic.help.as_deref(),
            notes: vec![diagnostic.code.explanation().into()],
        })
    }

    /// `file:line:column`, or in a graph file its body, node and pin.
    pub fn place(&self, location: &Location) -> String {
        let file = self.file(location.file);
        match (file.line_column(location.span.start), &location.node) {
            (Some(at), _) => format!("{}:{}:{}", file.name, at.line, at.column),
            (None, Some(node)) => format!("{}: {node}", file.name),
            (None, None) => file.name.clone(),
        }
    }

    pub fn report(&mut self, report: &Report) -> String {
        let (word, colour) = match report.severity {
            Severity::Error => ("error", Color::Red),
            Severity::Warning => ("warning", Color::Yellow),
        };
        let title = format!("{word}[{}]", report.code);
        let Some(span) = self.span(report.location) else { return self.plain(&title, report) };
        let config = Config::new().with_color(self.colour).with_index_type(IndexType::Byte);
        let mut builder = ariadne::Report::build(ReportKind::Custom(&title, colour), span.clone())
            .with_config(config)
            .with_message(report.message)
            .with_label(Label::new(span).with_message(report.label).with_color(colour));
        for (location, text) in report.related {
            if let Some(span) = self.span(location) {
                builder.add_label(Label::new(span).with_message(text).with_color(Color::Blue));
            }
        }
        builder.with_helps(report.help);
        builder.with_notes(&report.notes);
        let mut bytes = Vec::new();
        match builder.finish().write(&mut self.indexed, &mut bytes) {
            Ok(()) => {
                let drawn = String::from_utf8_lossy(&bytes);
                // ariadne colours a custom title whatever it is told.
                let drawn = if self.colour { drawn } else { anstream::adapter::strip_str(&drawn).to_string().into() };
                drawn.lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
            }
            Err(_) => self.plain(&title, report),
        }
    }

    /// The report without a drawing: for a graph file, or a line too long to draw.
    fn plain(&self, title: &str, report: &Report) -> String {
        let mut text = format!("{title}: {}\n  at {}\n", report.message, self.place(report.location));
        let source = self.file(report.location.file).text.as_deref().unwrap_or_default();
        let excerpt = source.get(report.location.span.start as usize..).unwrap_or_default().lines().next();
        let excerpt: String = excerpt.unwrap_or_default().chars().take(60).collect();
        if !excerpt.is_empty() {
            _ = writeln!(text, "  │ …{excerpt}…");
        }
        for (location, label) in report.related {
            _ = writeln!(text, "  {label}: {}", self.place(location));
        }
        report.help.iter().for_each(|help| _ = writeln!(text, "  Help: {help}"));
        report.notes.iter().for_each(|note| _ = writeln!(text, "  Note: {}", note.replace('\n', "\n        ")));
        text
    }

    fn file(&self, file: FileId) -> &SourceFile {
        &self.files[file.0 as usize]
    }

    /// What ariadne should underline: the location's part of its first line.
    fn span(&mut self, location: &Location) -> Option<(String, Range<usize>)> {
        let file = &self.files[location.file.0 as usize];
        let text = file.text.as_ref().filter(|text| !text.is_empty())?;
        // A fault at the very end is shown on the last line that has any text.
        let start = (location.span.start as usize).min(text.trim_end().len());
        let line = file.line_range(file.line_column(start as u32)?.line).filter(|line| line.len() <= LONGEST_LINE)?;
        let end = (location.span.end as usize).min(line.start + text[line].trim_end().len()).max(start);
        self.indexed.0.entry(file.name.clone()).or_insert_with(|| Source::from(text.clone()));
        Some((file.name.clone(), start..end))
    }
}
