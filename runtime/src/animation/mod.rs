//! Skeletal animation: skeletons and clips from glTF files, poses, and the [`Animator`] that a game draws from.
//!
//! ```no_run
//! # fn draw(world: &mut versa_runtime::World, hero: versa_runtime::Handle) -> Result<(), versa_runtime::Fault> {
//! use versa_runtime::animation::Animator;
//!
//! let (mut bones, mut matrices) = (Vec::new(), Vec::new());
//! world.component(hero, |animator: &mut Animator| {
//!     animator.final_pose(&mut bones);
//!     animator.skeleton().model_matrices(&bones, &mut matrices);
//! })?;
//! # Ok(()) }
//! ```

mod animator;
mod blending;
mod bone;
mod clip;
mod fade;
mod gltf;
mod ik;
mod pose;
mod skeleton;

pub use animator::{Animator, ClipEvent, ClipFinished, ClipMark};
pub use bone::Bone;
pub use clip::Clip;
pub use pose::Pose;
pub use skeleton::Skeleton;

use crate::Registry;

pub(crate) fn register(registry: &mut Registry) {
    registry.file_asset(gltf::load_skeleton).file_asset(gltf::load_clip);
    let library = &mut registry.category("Skeletons and poses");
    library.add_type::<Skeleton>().add_type::<Clip>().add_type::<Bone>().add_type::<Pose>();
    skeleton::register(library);
    pose::register(library);
    let library = &mut registry.category("Blending and IK");
    blending::register(library);
    ik::register(library);
    animator::register(&mut registry.category("Animator"));
    registry.each_frame::<Animator>(animator::update);
}
