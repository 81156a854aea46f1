//! Writes a `.glb` file of nodes and animations.

use serde_json::{Value, json};

#[derive(Default)]
pub struct Glb {
    pub nodes: Vec<Value>,
    pub animations: Vec<Value>,
    accessors: Vec<Value>,
    views: Vec<Value>,
    bytes: Vec<u8>,
}

/// How one property of one node changes.
pub struct Channel {
    pub node: usize,
    pub path: &'static str,
    pub interpolation: &'static str,
    pub times: Vec<f64>,
    pub values: Vec<f64>,
}

impl Glb {
    /// Adds an animation, and gives it for adding more to.
    pub fn animation(&mut self, name: &str, channels: &[Channel]) -> &mut Value {
        let (mut samplers, mut targets) = (Vec::new(), Vec::new());
        for Channel { node, path, interpolation, times, values } in channels {
            let input = self.accessor(times, "SCALAR", 1);
            self.accessors[input]["min"] = json!([times[0] as f32]);
            self.accessors[input]["max"] = json!([times[times.len() - 1] as f32]);
            let (kind, width) = if *path == "rotation" { ("VEC4", 4) } else { ("VEC3", 3) };
            targets.push(json!({ "sampler": samplers.len(), "target": { "node": node, "path": path } }));
            samplers.push(
                json!({ "input": input, "output": self.accessor(values, kind, width), "interpolation": interpolation }),
            );
        }
        self.animations.push_mut(json!({ "name": name, "channels": targets, "samplers": samplers }))
    }

    fn accessor(&mut self, numbers: &[f64], kind: &str, width: usize) -> usize {
        const FLOAT: u32 = 5126;
        let index = self.accessors.len();
        self.views.push(json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": numbers.len() * 4 }));
        self.accessors
            .push(json!({ "bufferView": index, "componentType": FLOAT, "count": numbers.len() / width, "type": kind }));
        // Rounding hides the last digits, in which one platform's sine differs from another's.
        self.bytes
            .extend(numbers.iter().flat_map(|number| (((number * 1e7).round() / 1e7 + 0.0) as f32).to_le_bytes()));
        index
    }

    /// The whole file. The first node is the root, and every node is a joint.
    pub fn into_bytes(self) -> Vec<u8> {
        let document = json!({
            "asset": { "version": "2.0" },
            "scene": 0,
            "scenes": [{ "nodes": [0] }],
            "skins": [{ "joints": (0..self.nodes.len()).collect::<Vec<_>>() }],
            "nodes": self.nodes,
            "animations": self.animations,
            "accessors": self.accessors,
            "bufferViews": self.views,
            "buffers": [{ "byteLength": self.bytes.len() }],
        });
        let mut text = document.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let size = |bytes: usize| (bytes as u32).to_le_bytes();
        let header = [*b"glTF", size(2), size(28 + text.len() + self.bytes.len())].concat();
        [&header[..], &size(text.len()), b"JSON", &text, &size(self.bytes.len()), b"BIN\0", &self.bytes].concat()
    }
}
