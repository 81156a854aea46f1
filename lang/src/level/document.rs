//! A file's TOML and its heading.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::*;
use crate::assets::normalise;

pub(super) const VERSION: i64 = 1;

/// A value in a file.
#[derive(Clone, Copy)]
pub(super) struct Node<'d> {
    file: FileId,
    value: &'d Spanned<DeValue<'d>>,
}

/// A key of a table, with its value.
pub(super) struct Entry<'d> {
    pub key: &'d str,
    pub at: Location,
    pub node: Node<'d>,
}

impl<'d> Node<'d> {
    pub fn value(self) -> &'d DeValue<'d> {
        self.value.get_ref()
    }

    pub fn at(self) -> Location {
        Location::new(self.file, Span::new(self.value.span()))
    }

    /// In written order.
    pub fn entries(self) -> Option<Vec<Entry<'d>>> {
        self.value().as_table().map(|table| entries(table, self.file))
    }

    pub fn elements(self) -> Option<impl ExactSizeIterator<Item = Node<'d>>> {
        self.value().as_array().map(|array| array.iter().map(move |value| Node { value, ..self }))
    }

    pub fn int(self) -> Option<i64> {
        self.value().as_integer().and_then(|int| i64::from_str_radix(int.as_str(), int.radix()).ok())
    }

    pub fn float(self) -> Option<f64> {
        self.value().as_float().map_or_else(|| self.int().map(|int| int as f64), |float| float.as_str().parse().ok())
    }
}

fn entries<'d>(table: &'d DeTable<'d>, file: FileId) -> Vec<Entry<'d>> {
    let entry = |(key, value): (&'d Spanned<toml::de::DeString<'d>>, _)| Entry {
        key: key.get_ref(),
        at: Location::new(file, Span::new(key.span())),
        node: Node { file, value },
    };
    let mut entries: Vec<Entry> = table.iter().map(entry).collect();
    entries.sort_by_key(|entry| entry.at.span.start);
    entries
}

/// The paths that a file names, as far as they can be told without a program.
#[derive(Default)]
pub struct Needs {
    pub scripts: Vec<String>,
    /// Every string that ends like the name of a level or template.
    pub others: Vec<String>,
}

/// Nothing, if the file is faulty.
pub fn needs(bytes: Vec<u8>) -> Needs {
    let text = crate::project::decode(bytes, FileId(0)).ok().filter(|text| text.len() <= MOST_BYTES);
    let Some(Ok(table)) = text.as_deref().map(DeTable::parse) else { return Needs::default() };
    let (mut needs, mut pending) = (Needs::default(), entries(table.get_ref(), FileId(0)));
    let path = |node: Node| normalise("", node.value().as_str()?).ok();
    if let Some(scripts) = pending.iter().find(|entry| entry.key == "scripts") {
        needs.scripts.extend(scripts.node.elements().into_iter().flatten().filter_map(path));
    }
    let mut pending: Vec<Node> = pending.drain(..).map(|entry| entry.node).collect();
    while let Some(node) = pending.pop() {
        pending.extend(node.entries().into_iter().flatten().map(|entry| entry.node));
        pending.extend(node.elements().into_iter().flatten());
        needs.others.extend(node.value().as_str().and_then(Kind::of).and_then(|_| path(node)));
    }
    needs
}

impl Planner<'_> {
    /// Reads one file. `named_at` is where another names it.
    pub(super) fn file(&mut self, path: &str, named_at: Option<&Location>) -> Option<Expanded> {
        let file = FileId(self.plan.sources.len() as u32);
        let (text, fault) = match self.surroundings.read(path).map(|bytes| crate::project::decode(bytes, file)) {
            Ok(Ok(text)) => (Some(text), None),
            Ok(Err(undecodable)) => (Some(undecodable.readable), Some(undecodable.diagnostic)),
            Err(error) => {
                let (at, message) =
                    (named_at.cloned().unwrap_or(start_of(file)), format!("can't read `{path}`: {error}"));
                (None, Some(Diagnostic::error(Code::InvalidLevel, at, message).help(FROM_THE_ROOT)))
            }
        };
        let source = Arc::new(SourceFile::new(path, text));
        self.plan.sources.push(source.clone());
        let text = source.text.as_deref().filter(|_| fault.is_none());
        self.faults.extend(fault);
        let text = text?;
        if text.len() > MOST_BYTES {
            return self.too_large(&start_of(file));
        }
        let table = DeTable::parse(text).inspect_err(|error| {
            let at = Location::new(file, error.span().map(Span::new).unwrap_or_default());
            let help = match error.message() {
                "duplicate key" => "each entity needs a key of its own, and each of its values stands once",
                _ => "correct the TOML here",
            };
            self.report::<()>(&at, error.message(), help);
        });
        let table = table.ok()?;
        let (kind, top) = (Kind::of(path).unwrap_or(Kind::Level), entries(table.get_ref(), file));
        self.heading(file, kind, &top)?;
        let (mut scripts, mut entities, sound_before) = (Vec::new(), Vec::new(), self.faults.len());
        for Entry { key, at, node } in top {
            match key {
                "format" | "version" => {}
                "scripts" => scripts = self.scripts(node).unwrap_or_default(),
                "entity" => entities = self.table(node, "entities, as `[entity.door]`").unwrap_or_default(),
                _ => {
                    let (known, help) = (["scripts", "entity"], format!("an entity's table is `[entity.{key}]`"));
                    let help = if key == "entities" { "write `entity`".into() } else { help };
                    self.report_unknown::<(), _>(&at, format!("unknown key `{key}`"), (key, known), help);
                }
            }
        }
        // Without its scripts, each use of a machine would be one more error.
        if self.faults.len() > sound_before {
            return None;
        }
        self.open.push(path.into());
        let expanded = self.entities(&entities, &scripts, text.len());
        self.open.pop();
        let expanded = expanded?;
        let tops = expanded.entities.iter().filter(|entity| entity.parent.is_none()).count();
        if kind == Kind::Template && tops != 1 && self.faults.len() == sound_before {
            let at = entities.last().map_or(start_of(file), |entity| entity.at.clone());
            let message = format!("a template has one entity with no `parent`, but this has {tops}");
            return self.report(&at, message, "make every other entity a child of that one");
        }
        Some(expanded)
    }

    pub(super) fn too_large<T>(&mut self, at: &Location) -> Option<T> {
        let message = format!(
            "with its templates, this has more than {MOST_ENTITIES} entities or {} MiB of text",
            MOST_BYTES >> 20
        );
        self.faults
            .push(Diagnostic::error(Code::LimitExceeded, at.clone(), message).help("split it into several levels"));
        None
    }

    fn heading(&mut self, file: FileId, kind: Kind, top: &[Entry]) -> Option<()> {
        let [format, version] = ["format", "version"].map(|key| top.iter().find(|it| it.key == key).map(|it| it.node));
        let wanted = format!("versa-{}", kind.ending());
        let help = format!("start it with the lines `format = \"{wanted}\"` and `version = {VERSION}`");
        let at = |node: Option<Node>| node.map_or(start_of(file), Node::at);
        if format.and_then(|it| it.value().as_str()) != Some(&wanted) {
            return self.report(&at(format), format!("this is not a {} file", kind.ending()), help);
        }
        match version.and_then(Node::int) {
            Some(VERSION) => Some(()),
            Some(newer) if newer > VERSION => {
                let message = format!("this file has version {newer}, and this Versa reads up to {VERSION}");
                self.report(&at(version), message, "update Versa")
            }
            _ => self.report(&at(version), "this file has no valid version", help),
        }
    }

    fn scripts(&mut self, node: Node) -> Option<Vec<FileId>> {
        let mut script = |planner: &mut Self, node: Node| {
            let path = planner.path(node)?;
            match planner.surroundings.script(&path) {
                Ok(file) => Some(planner.plan.scripts.push_mut((file, path, node.at())).0),
                Err(None) => {
                    planner.faults.push(not_imported(&path, node.at()));
                    None
                }
                Err(Some(error)) => planner.report(&node.at(), format!("can't read `{path}`: {error}"), FROM_THE_ROOT),
            }
        };
        self.each(node, "a list of paths", &mut script)
    }

    pub(super) fn path(&mut self, node: Node) -> Option<String> {
        let written = self.text(node, "a path")?;
        normalise("", written).map_or_else(|cause| self.report(&node.at(), cause.to_string(), FROM_THE_ROOT), Some)
    }

    pub(super) fn template(&mut self, node: Node) -> Option<Arc<Expanded>> {
        let (path, at) = (self.path(node)?, node.at());
        if Kind::of(&path) != Some(Kind::Template) {
            return self.report(&at, format!("`{path}` is not a template"), "a template's name ends in `.template`");
        }
        if self.open.contains(&path) {
            return self.report(&at, format!("`{path}` holds itself"), "have a script `instantiate` the inner one");
        }
        if self.open.len() > MOST_NESTED_TEMPLATES {
            let message = format!("templates are inside each other more than {MOST_NESTED_TEMPLATES} deep");
            return self.report(&at, message, "write the inner ones out");
        }
        if !self.templates.contains_key(&path) {
            let sound_before = self.faults.len();
            let expanded = self.file(&path, Some(&at)).filter(|_| self.faults.len() == sound_before);
            self.templates.insert(path.clone(), expanded.map(Arc::new));
        }
        self.templates[&path].clone()
    }
}

const FROM_THE_ROOT: &str = "give the path from the project root, which is the folder of `versa.toml`";
