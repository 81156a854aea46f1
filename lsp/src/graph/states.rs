//! Which state a target names, and how a state is named from elsewhere, in a machine that may be about to change.

use versa_lang::graph::GraphItem;
use versa_lang::script::{ItemKind, Path};

use super::index::{Index, name_of};

pub fn is_state(item: &GraphItem) -> bool {
    matches!(item.kind, ItemKind::State(_))
}

#[derive(Clone, Copy)]
pub struct Tree<'i> {
    pub index: &'i Index<'i>,
    /// A member, and the parent that it is taken to have.
    pub moved: Option<(usize, usize)>,
}

impl<'i> Tree<'i> {
    pub fn of(index: &'i Index<'i>) -> Tree<'i> {
        Tree { index, moved: None }
    }

    pub fn parent(self, entry: usize) -> Option<usize> {
        self.moved.filter(|moved| moved.0 == entry).map(|moved| moved.1).or(self.index[entry].parent)
    }

    fn name(self, state: usize) -> &'i str {
        name_of(self.index[state].item).map_or("", |ident| &ident.name)
    }

    fn child(self, parent: usize, name: &str) -> Option<usize> {
        let mut children = self.index.children(Some(parent)).chain(self.moved.map(|moved| moved.0));
        children.find(|&it| is_state(self.index[it].item) && self.name(it) == name && self.parent(it) == Some(parent))
    }

    pub fn resolve(self, from: usize, names: &[&str]) -> Option<usize> {
        let (first, rest) = names.split_first()?;
        let first = std::iter::successors(Some(from), |&it| self.parent(it)).find_map(|it| self.child(it, first))?;
        rest.iter().try_fold(first, |state, name| self.child(state, name))
    }

    pub fn target(self, from: usize, path: &Path) -> Option<usize> {
        self.resolve(from, &path.0.iter().map(|part| part.name.as_str()).collect::<Vec<_>>())
    }

    /// The shortest path that names `state` in `from`.
    pub fn spell(self, from: usize, state: usize) -> Result<String, String> {
        let (mut names, around) = (Vec::new(), std::iter::successors(Some(state), |&it| self.parent(it)));
        for outer in around.take_while(|&it| is_state(self.index[it].item)) {
            names.insert(0, self.name(outer));
            if self.resolve(from, &names) == Some(state) {
                return Ok(names.join("."));
            }
        }
        Err(match names.first() {
            Some(_) if self.index.top(from) != self.index.top(state) => "a transition stays inside its machine".into(),
            Some(name) => format!("a nearer state is also called `{name}`: rename one of the two"),
            None => "a transition must end at a state".into(),
        })
    }
}
