//! Reflection with no script: what a property editor or a save system does with a type that it has never seen.

use versa_runtime::{Fault, Reflect, Registry, methods};

/// A light that can be carried.
#[derive(Reflect, Clone, Debug, PartialEq)]
struct Lamp {
    name: String,
    #[versa(default = 0.5, range = 0.0..=1.0)]
    brightness: f32,
    #[versa(skip)]
    gpu_slot: usize,
}

#[methods]
impl Lamp {
    /// Makes it less bright.
    pub fn dim(&mut self, #[versa(default = 0.1)] by: f32) {
        self.brightness -= by;
    }
}

fn main() -> Result<(), Fault> {
    let registry = Registry::discover();
    for field in registry.schema().host_type("Lamp").iter().flat_map(|lamp| lamp.shown_fields()) {
        println!("{}: {}", field.name, field.ty);
    }

    let mut value = registry.construct("Lamp", &[("name", "torch".into())])?;
    registry.set(&mut value, "brightness", 1.0)?;
    let lamp: Lamp = value.to()?;

    assert_eq!(registry.to_json(&lamp)?, r#"{"name":"torch","brightness":1.0}"#);
    assert_eq!(registry.from_bytes::<Lamp>(&registry.to_bytes(&lamp)?)?, lamp);
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
