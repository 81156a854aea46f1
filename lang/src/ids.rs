//! Typed indices, and the tables that they index.

macro_rules! ids {
    ($($id:ident),*) => {$(
        /// An index into the table of the same name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(pub u32);

        impl $id {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

macro_rules! tables {
    ($($id:ident -> $owner:ident.$table:ident: $item:ty,)*) => {$(
        impl $id {
            /// The id of each entry of the table.
            pub fn all(owner: &$owner) -> impl DoubleEndedIterator<Item = $id> + use<> {
                (0..owner.$table.len() as u32).map($id)
            }

            pub(crate) fn add(owner: &mut $owner, item: $item) -> $id {
                owner.$table.push(item);
                $id(owner.$table.len() as u32 - 1)
            }
        }

        impl std::ops::Index<$id> for $owner {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$table[id.index()]
            }
        }

        impl std::ops::IndexMut<$id> for $owner {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$table[id.index()]
            }
        }
    )*};
}

pub(crate) use {ids, tables};
