//! Which nodes are bones: the joints of the skins and the nodes that a clip moves, with all above and below them. In a
//! file with neither, every node is.

use glam::{DMat4, DQuat, DVec3, Mat4, Vec3, Vec4};
use gltf::json::Node;

use super::{Document, Outcome, at};
use crate::animation::clip::unit;
use crate::animation::skeleton::Rig;
use crate::animation::{Bone, Skeleton};

/// The skeleton, and each node's bone.
pub(super) fn skeleton(document: &Document) -> Outcome<(Skeleton, Vec<Option<usize>>)> {
    let nodes = &document.nodes;
    let children = |node: usize| nodes[node].children.iter().flatten().map(|child| child.value());
    let mut parents = vec![None; nodes.len()];
    for (parent, child) in (0..nodes.len()).flat_map(|node| children(node).map(move |child| (node, child))) {
        at(nodes, child, "node")?;
        if parents[child].replace(parent).is_some() {
            return Err(format!("node {child} has two parents"));
        }
    }
    let mut pending: Vec<usize> = (0..nodes.len()).rev().filter(|&node| parents[node].is_none()).collect();
    let mut order = Vec::new();
    while let Some(node) = pending.pop() {
        order.push(node);
        pending.extend(children(node).rev());
    }
    match order.len() {
        count if count < nodes.len() => return Err("a node is its own ancestor".into()),
        0 => return Err("the file has no nodes".into()),
        _ => {}
    }

    let mut is_bone = vec![false; nodes.len()];
    let joints = document.skins.iter().flat_map(|skin| &skin.joints).map(|joint| joint.value());
    for node in joints.chain(document.animations.iter().flat_map(|animation| animation.moved_nodes())) {
        at(nodes, node, "node")?;
        is_bone[node] = true;
    }
    let has_none = !is_bone.contains(&true);
    order.iter().for_each(|&node| is_bone[node] |= has_none || parents[node].is_some_and(|parent| is_bone[parent]));
    for &node in order.iter().rev() {
        parents[node].into_iter().for_each(|parent| is_bone[parent] |= is_bone[node]);
    }

    let (mut rig, mut bone_of_node) = (Rig::default(), vec![None; nodes.len()]);
    for node in order.into_iter().filter(|&node| is_bone[node]) {
        bone_of_node[node] = Some(rig.nodes.len());
        rig.nodes.push(node);
        rig.names
            .push(nodes[node].name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| format!("node{node}")));
        rig.parents.push(parents[node].and_then(|parent| bone_of_node[parent]));
        rig.rest.push(rest(&nodes[node]).ok_or_else(|| format!("node {node} has a number that is too large"))?);
    }
    let names = document.animations.iter().map(|animation| animation.name.clone().filter(|name| !name.is_empty()));
    rig.clip_names = names.enumerate().map(|(index, name)| name.unwrap_or_else(|| index.to_string())).collect();
    Ok((Skeleton::new(rig), bone_of_node))
}

fn rest(node: &Node) -> Option<Bone> {
    let vector = |parts: Option<[f32; 3]>, default| parts.map_or(default, |parts| Vec3::from(parts).as_dvec3());
    let bone = match node.matrix {
        Some(columns) => decomposed(Mat4::from_cols_array(&columns).as_dmat4()),
        None => Bone {
            position: vector(node.translation, DVec3::ZERO),
            rotation: node.rotation.map_or(DQuat::IDENTITY, |rotation| unit(Vec4::from(rotation.0).as_dvec4())),
            scale: vector(node.scale, DVec3::ONE),
        },
    };
    (bone.position.is_finite() && bone.scale.is_finite()).then_some(bone)
}

/// A matrix that scales an axis to nothing has no rotation to find.
fn decomposed(matrix: DMat4) -> Bone {
    let (scale, rotation, position) = matrix.to_scale_rotation_translation();
    Bone { position, rotation: unit(rotation.into()), scale }
}
