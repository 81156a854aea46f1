//! The bones of a model, by name and parent.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::sync::Arc;

use glam::{DAffine3, DMat4};
use rustc_hash::{FxBuildHasher, FxHashMap};
use versa_lang::diagnostic::nearest;
use versa_lang::schema::DefaultValue;

use super::Bone;
use crate::library::invalid;
use crate::registry::{Category, Context};
use crate::{Fault, Reflect};

/// The bones of a glTF file, loaded as `"hero.glb" as Skeleton`. A parent comes before its children.
#[derive(Reflect, Clone)]
#[versa(asset)]
pub struct Skeleton {
    #[versa(skip)]
    rig: Arc<Rig>,
}

#[derive(Default)]
pub(super) struct Rig {
    pub names: Vec<String>,
    pub parents: Vec<Option<usize>>,
    pub rest: Vec<Bone>,
    pub nodes: Vec<usize>,
    pub clip_names: Vec<String>,
    by_name: FxHashMap<String, usize>,
    /// The same for files with the same bones in the same order.
    layout: u64,
}

impl Skeleton {
    pub(super) fn new(mut rig: Rig) -> Skeleton {
        rig.by_name = rig.names.iter().cloned().enumerate().rev().map(|(index, name)| (name, index)).collect();
        rig.layout = FxBuildHasher.hash_one((&rig.names, &rig.parents));
        Skeleton { rig: Arc::new(rig) }
    }

    /// Each bone's name. One that has none in the file is `node7`, by its index there.
    pub fn names(&self) -> &[String] {
        &self.rig.names
    }

    /// Each bone's parent.
    pub fn parents(&self) -> &[Option<usize>] {
        &self.rig.parents
    }

    /// Each bone's index among the nodes of the file, by which a skin names its joints.
    pub fn nodes(&self) -> &[usize] {
        &self.rig.nodes
    }

    /// Each bone as the file has it, with no clip.
    pub fn rest(&self) -> &[Bone] {
        &self.rig.rest
    }

    /// The first bone with this name.
    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.rig.by_name.get(name).copied()
    }

    /// Fills `matrices` with what takes a point from each bone's space to the model's.
    pub fn model_matrices(&self, bones: &[Bone], matrices: &mut Vec<DMat4>) {
        matrices.clear();
        for (bone, parent) in bones.iter().zip(self.parents()) {
            let own = DMat4::from(bone.affine());
            matrices.push(parent.map_or(own, |parent| matrices[parent] * own));
        }
    }

    pub(super) fn clip_names(&self) -> &[String] {
        &self.rig.clip_names
    }

    pub(super) fn bone(&self, name: &str) -> Result<usize, Fault> {
        self.index_of(name).ok_or_else(|| {
            let near = nearest(name, self.names()).map(|near| format!("; did you mean {near:?}?"));
            invalid(format_args!("the skeleton has no bone {name:?}{}", near.unwrap_or_default()))
        })
    }

    /// A bone, its parent, and so on up.
    pub(super) fn ancestry(&self, bone: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(bone, |&bone| self.parents()[bone])
    }

    /// From a bone's space to the model's; with no bone, from the model's own.
    pub(super) fn to_model(&self, bones: &[Bone], bone: Option<usize>) -> DAffine3 {
        self.ancestry(bone).fold(DAffine3::IDENTITY, |below, bone| bones[bone].affine() * below)
    }

    #[inline(always)]
    pub(super) fn is_like(&self, other: &Skeleton) -> bool {
        self.rig.layout == other.rig.layout && self.rest().len() == other.rest().len()
    }

    /// Fails if a pose of `other` would move nothing here.
    pub(super) fn check_fits(&self, other: &Skeleton) -> Result<(), Fault> {
        if self.is_like(other) || self.names().iter().any(|name| other.index_of(name).is_some()) {
            return Ok(());
        }
        Err(invalid("these two skeletons have no bone name in common"))
    }

    /// A pose of `other` as one of this skeleton. Bones go by name, and those that it lacks are at rest.
    #[inline(always)]
    pub(super) fn fit<'b>(&self, other: &Skeleton, bones: &'b [Bone]) -> Result<Cow<'b, [Bone]>, Fault> {
        if self.is_like(other) { Ok(bones.into()) } else { self.matched_by_name(other, bones).map(Cow::Owned) }
    }

    fn matched_by_name(&self, other: &Skeleton, bones: &[Bone]) -> Result<Vec<Bone>, Fault> {
        let bone = |(name, rest): (&String, &Bone)| *other.index_of(name).map_or(rest, |index| &bones[index]);
        self.check_fits(other).map(|()| self.names().iter().zip(self.rest()).map(bone).collect())
    }
}

pub(super) fn register(library: &mut Category) {
    let listed = |mut context: Context, names: &[String]| context.spend(names.len() * 8).map(|()| names.to_vec());
    let doc = "The names of the bones, in the order of a pose's `bones`.";
    library.method("bone_names()", doc, move |context: Context, skeleton: &Skeleton| listed(context, skeleton.names()));
    library.method(
        "clip_names()",
        "The names of the clips in its file.",
        move |context: Context, skeleton: &Skeleton| listed(context, skeleton.clip_names()),
    );
    let doc = "Where a bone is in a pose's `bones` and in a mask, or `none` if there is no such bone.";
    library.method("index_of(bone)", doc, |skeleton: &Skeleton, bone: &str| skeleton.index_of(bone));
    library.method("parent_of(bone)", "The name of a bone's parent, or `none`.", |skeleton: &Skeleton, bone: &str| {
        skeleton.bone(bone).map(|bone| skeleton.parents()[bone].map(|parent| skeleton.names()[parent].clone()))
    });
    let doc = "A weight for each bone: `weight` for this one and all under it, and 0 for the others.";
    library.method("mask(bone, weight)", doc, mask).default("weight", DefaultValue::Float(1.0));
}

fn mask(mut context: Context, skeleton: &Skeleton, top: &str, weight: f64) -> Result<Vec<f64>, Fault> {
    context.spend(skeleton.rest().len())?;
    let (top, mut weights) = (skeleton.bone(top)?, Vec::new());
    for (bone, parent) in skeleton.parents().iter().enumerate() {
        weights.push(if bone == top { weight } else { parent.map_or(0.0, |parent| weights[parent]) });
    }
    Ok(weights)
}
