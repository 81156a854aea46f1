//! Reading glTF: each way in which it stores keys, and each way in which a file can be damaged.

use std::collections::HashMap;

use base64::Engine;
use serde_json::{Value, json};
use versa_runtime::animation::{Bone, Clip};
use versa_runtime::glam::{DQuat, DVec3};
use versa_runtime::{Asset, Registry};

fn floats(numbers: &[f32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

/// One node with one channel. Buffer 0 has its times, and buffer 1 its values.
fn document(path: &str, interpolation: &str, times: &[f32], values: &[u8]) -> Value {
    let (kind, width) = if path == "rotation" { ("VEC4", 4) } else { ("VEC3", 3) };
    let buffer = |bytes: &[u8]| {
        let encoded = base64::engine::general_purpose::STANDARD.encode(bytes);
        json!({ "uri": format!("data:application/octet-stream;base64,{encoded}"), "byteLength": bytes.len() })
    };
    json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "translation": [7, 8, 9] }],
        "buffers": [buffer(&floats(times)), buffer(values)],
        "bufferViews": [{ "buffer": 0, "byteLength": times.len() * 4 }, { "buffer": 1, "byteLength": values.len() }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": times.len(), "type": "SCALAR" },
            { "bufferView": 1, "componentType": 5126, "count": values.len() / 4 / width, "type": kind },
        ],
        "animations": [{
            "name": "Walk",
            "channels": [{ "sampler": 0, "target": { "node": 0, "path": path } }],
            "samplers": [{ "input": 0, "output": 1, "interpolation": interpolation }],
        }],
    })
}

fn slide() -> Value {
    document("translation", "LINEAR", &[0.0, 1.0], &floats(&[0.0, 0.0, 0.0, 4.0, 0.0, 0.0]))
}

fn load(bytes: Vec<u8>, path: &str) -> Result<Asset<Clip>, String> {
    let mut registry = Registry::standard();
    let keys = floats(&[0.0, 0.0, 0.0, 8.0, 0.0, 0.0]);
    registry.files(HashMap::from([("in/a.gltf".into(), bytes), ("the keys/é.bin".into(), keys)]));
    registry.asset(path).map_err(|fault| fault.to_string())
}

fn sample(document: &Value, time: f64) -> Bone {
    let clip = load(document.to_string().into(), "in/a.gltf").unwrap();
    let mut bones = clip.skeleton.rest().to_vec();
    clip.sample(time, &mut bones);
    bones[bones.len() - 1]
}

#[track_caller]
fn assert_xs(document: &Value, expected: &[(f64, f64)]) {
    for &(time, x) in expected {
        let got = sample(document, time).position;
        assert!(got.abs_diff_eq(DVec3::X * x, 1e-6), "{got} at {time}");
    }
}

fn along_x(xs: &[f32]) -> Vec<u8> {
    floats(&xs.iter().flat_map(|&x| [x, 0.0, 0.0]).collect::<Vec<_>>())
}

#[test]
fn keys_follow_the_specification() {
    let (times, values) = ([0.1, 0.3, 2.3], along_x(&[1.0, 3.0, -1.0]));
    assert_xs(
        &document("translation", "STEP", &times, &values),
        &[(0.0, 1.0), (0.299, 1.0), (0.3, 3.0), (2.2, 3.0), (2.3, -1.0)],
    );
    assert_xs(
        &document("translation", "LINEAR", &times, &values),
        &[(-1.0, 1.0), (0.15, 1.5), (1.8, 0.0), (9.0, -1.0)],
    );
    assert_xs(&document("translation", "LINEAR", &[5.0], &along_x(&[2.0])), &[(0.0, 2.0), (9.0, 2.0)]);
    // These slopes make the curve t³ from 1 to 3. The first and last are never used.
    let cubic = document("translation", "CUBICSPLINE", &[1.0, 3.0], &along_x(&[99.0, 1.0, 3.0, 27.0, 27.0, 99.0]));
    assert_xs(&cubic, &[(0.0, 1.0), (1.5, 3.375), (2.0, 8.0), (3.0, 27.0)]);
    let bump = document("translation", "CUBICSPLINE", &[0.0, 1.0], &along_x(&[0.0, 0.0, 4.0, -4.0, 0.0, 0.0]));
    assert_xs(&bump, &[(0.5, 1.0)]);
}

#[test]
fn rotations_go_the_short_way_in_every_type_of_number() {
    let shorts = |numbers: [i32; 8]| numbers.iter().flat_map(|&it| (it as u16).to_le_bytes()).collect::<Vec<_>>();
    for (component, values) in [
        (5126, floats(&[0.0, 0.0, 0.0, 1.0, 0.0, -0.5_f32.sqrt(), 0.0, -0.5_f32.sqrt()])),
        (5120, [0, 0, 0, -128, 0, 90, 0, 90].map(|it: i8| it as u8).to_vec()),
        (5121, vec![0, 0, 0, 255, 0, 180, 0, 180]),
        (5122, shorts([0, 0, 0, 32767, 0, -23170, 0, -23170])),
        (5123, shorts([0, 0, 0, 65535, 0, 46340, 0, 46340])),
    ] {
        let mut file = document("rotation", "LINEAR", &[0.0, 1.0], &values);
        file["accessors"][1] = json!({ "bufferView": 1, "componentType": component, "normalized": component != 5126, "count": 2, "type": "VEC4" });
        let bone = sample(&file, 1.0 / 3.0);
        assert!(
            (bone.rotation * DVec3::Z).abs_diff_eq(DQuat::from_rotation_y(30_f64.to_radians()) * DVec3::Z, 1e-6),
            "{component}"
        );
        assert_eq!(bone.position, DVec3::new(7.0, 8.0, 9.0));
    }
}

#[test]
fn accessors_may_be_strided_sparse_or_in_another_file() {
    let mut strided = document("translation", "LINEAR", &[0.0, 1.0], &along_x(&[9.0, 1.0, 9.0, 2.0]));
    strided["bufferViews"][1]["byteStride"] = json!(24);
    (strided["accessors"][1]["byteOffset"], strided["accessors"][1]["count"]) = (json!(12), json!(2));
    assert_xs(&strided, &[(0.5, 1.5)]);

    // The buffer ends with one value and its index.
    let values = [along_x(&[1.0, 2.0, 3.0, 8.0]), vec![1, 0, 0, 0]].concat();
    for index_type in [5121, 5123, 5125] {
        let mut sparse = document("translation", "LINEAR", &[0.0, 1.0, 2.0], &values);
        sparse["accessors"][1]["count"] = json!(3);
        sparse["accessors"][1]["sparse"] = json!({
            "count": 1,
            "indices": { "bufferView": 1, "byteOffset": 48, "componentType": index_type },
            "values": { "bufferView": 1, "byteOffset": 36 },
        });
        assert_xs(&sparse, &[(0.0, 1.0), (1.0, 8.0), (2.0, 3.0)]);
        sparse["accessors"][1].as_object_mut().unwrap().remove("bufferView");
        assert_xs(&sparse, &[(0.0, 0.0), (1.5, 4.0)]);
    }

    let mut outside = slide();
    outside["buffers"][1]["uri"] = json!("../the%20keys/%C3%A9.bin");
    assert_xs(&outside, &[(0.5, 4.0)]);
}

#[test]
fn channels_with_different_times_keep_their_own_keys() {
    let mut file = document("translation", "LINEAR", &[0.0, 2.0, 1.0, 3.0], &along_x(&[0.0, 4.0]));
    file["accessors"][0]["count"] = json!(2);
    let later = json!({ "bufferView": 0, "byteOffset": 8, "componentType": 5126, "count": 2, "type": "SCALAR" });
    file["accessors"].as_array_mut().unwrap().push(later);
    let animation = &mut file["animations"][0];
    animation["samplers"].as_array_mut().unwrap().push(json!({ "input": 2, "output": 1 }));
    animation["channels"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "sampler": 1, "target": { "node": 0, "path": "scale" } }));
    let xs = [0.5, 1.5, 2.5].map(|time| sample(&file, time)).map(|bone| (bone.position.x, bone.scale.x));
    assert_eq!(xs, [(1.0, 0.0), (3.0, 1.0), (4.0, 3.0)]);
}

#[test]
fn what_is_not_a_bone_is_passed_over() {
    let mut file = slide();
    let matrix = [0, 2, 0, 0, -2, 0, 0, 0, 0, 0, 2, 0, 5, 0, 0, 1];
    file["nodes"] =
        json!([{ "extras": "any text" }, { "name": "Lamp" }, { "name": "Top", "matrix": matrix, "children": [0] }]);
    file["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    let others = [json!({ "node": 1, "path": "weights" }), json!({ "path": "pointer" })];
    file["animations"][0]["channels"]
        .as_array_mut()
        .unwrap()
        .extend(others.map(|it| json!({ "sampler": 0, "target": it })));
    let clip = load(format!("\u{FEFF}{file:#}").replace('\n', "\r\n").into(), "in/a.gltf#0").unwrap();
    assert_eq!((clip.skeleton.names(), clip.skeleton.nodes()), (&["Top".to_owned(), "node0".into()][..], &[2, 0][..]));
    assert!(clip.skeleton.rest()[0].affine().transform_point3(DVec3::X).abs_diff_eq(DVec3::new(5.0, 2.0, 0.0), 1e-9));
}

#[test]
fn damage_is_named() {
    let changed = [
        ("/asset/version", json!("1.0")),
        ("/nodes/0", json!({ "children": [0] })),
        ("/nodes/0", json!({ "children": [4] })),
        ("/buffers/1/uri", json!("../../outside.bin")),
        ("/buffers/1/uri", json!("..%2F..%2Foutside.bin")),
        ("/buffers/1/uri", json!("/outside.bin")),
        ("/buffers/1/uri", json!("file:///outside.bin")),
        ("/buffers/1/uri", json!("missing.bin")),
        ("/buffers/1/uri", json!("data:;base64,!")),
        ("/buffers/1/byteLength", json!(25)),
        ("/bufferViews/1/byteLength", json!(23)),
        ("/accessors/1/count", json!(1)),
        ("/accessors/1/count", json!(u64::MAX)),
        ("/accessors/1/type", json!("VEC2")),
        ("/accessors/1/componentType", json!(5121)),
        ("/animations/0/samplers/0/input", json!(7)),
        ("/animations/0/samplers/0/interpolation", json!("SMOOTH")),
        ("/animations/0/channels/0/target/node", json!(3)),
    ]
    .map(|(pointer, value)| {
        let mut file = slide();
        *file.pointer_mut(pointer).unwrap() = value;
        file
    });
    let bad_keys = [[1.0, 0.0], [0.0, f32::NAN]].map(|times| document("scale", "STEP", &times, &along_x(&[0.0, 1.0])));
    let raw: [&[u8]; 5] = [
        b"",
        b"[]",
        b"glTF\x02\0\0\0\x03\0\0\0",
        b"glTF\x01\0\0\0\x0C\0\0\0",
        b"version https://git-lfs.github.com/spec/v1\n",
    ];
    let files = changed.iter().chain(&bad_keys).map(|file| file.to_string().into_bytes()).chain(raw.map(Vec::from));
    let parts = ["in/a.gltf#walk", "in/a.gltf#1"].map(|path| load(slide().to_string().into(), path));
    let errors = files.map(|bytes| load(bytes, "in/a.gltf")).chain(parts).map(|loaded| loaded.err().unwrap() + "\n");
    insta::assert_snapshot!(errors.collect::<String>());
}

#[test]
fn no_change_to_a_file_makes_it_panic() {
    let (mut random, sound) = (fastrand::Rng::with_seed(1), crate::animation::files().remove("arm.glb").unwrap());
    let digits: Vec<usize> = (0..sound.len()).filter(|&at| sound[at].is_ascii_digit()).collect();
    let (mut registry, mut loaded) = (Registry::standard(), 0);
    for round in 0..400 {
        let mut bytes = sound.clone();
        match round % 6 {
            0 => bytes.truncate(random.usize(..sound.len())),
            1 => bytes[random.usize(..sound.len())] = random.u8(..),
            _ => bytes[digits[random.usize(..digits.len())]] = random.u8(b'0'..=b'9'),
        }
        registry.files(HashMap::from([("a.glb".into(), bytes)]));
        if let Ok(clip) = registry.asset::<Clip>(&format!("a.glb#{}", random.usize(..3))) {
            clip.sample(random.f64(), &mut clip.skeleton.rest().to_vec());
            loaded += 1;
        }
    }
    assert!((20..300).contains(&loaded), "{loaded}");
}
