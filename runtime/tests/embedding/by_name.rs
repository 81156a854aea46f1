//! Reflection at run time, as an editor or a save system uses it.

use versa_runtime::glam::Vec2;
use versa_runtime::lang::schema::Schema;
use versa_runtime::lang::source::FileId;
use versa_runtime::{Shared, Value};

use crate::game::{Bag, Door, Item, Rarity, Weapon};
use crate::{program, registry, world_of};

fn bag() -> Bag {
    let item = Item { name: "é\"".into(), weight: 0.25, rarity: Rarity::Rare, id: 3, secret: String::new() };
    let (counts, equipped) = ([("arrow".into(), 3)].into(), Some(Weapon { item: item.clone(), damage: -2 }));
    Bag { items: vec![item], counts, equipped, place: Vec2::new(1.0, f32::INFINITY) }
}

#[test]
fn a_type_lists_its_fields_and_methods() {
    let registry = registry();
    insta::assert_snapshot!(serde_json::to_string_pretty(registry.schema().host_type("Item").unwrap()).unwrap());
    let methods: Vec<&str> = registry.schema().methods_of("Weapon").iter().map(|it| &*it.name).collect();
    assert_eq!(methods, ["origin", "rename"]);
}

#[test]
fn a_value_is_constructed_changed_and_called_by_name() {
    let (registry, (mut world, _)) = (registry(), world_of(&program("")));
    let mut sword = registry.construct("Weapon", &[("name", "sword".into()), ("damage", 4.into())]).unwrap();
    registry.set(&mut sword, "weight", 2).unwrap();
    assert!(registry.set(&mut sword, "id", 2).is_err() && registry.set(&mut sword, "name", 2).is_err());
    let mut arguments = [sword, "blade".into()];
    world.call_registered("rename", &mut arguments).unwrap();
    let Weapon { item, damage } = arguments[0].to().unwrap();
    assert_eq!((item.name.as_str(), item.weight, item.id, damage), ("blade", 2.0, 7, 4));

    let bag = Value::of(&bag()).unwrap();
    assert_eq!(bag.get("items").unwrap().at(0).unwrap().get("id").unwrap(), Value::Int(3));
    assert_eq!(bag.get("counts").unwrap().at("arrow").unwrap(), &Value::Int(3));
}

#[test]
fn an_object_is_duplicated_and_cast_by_name() {
    let (registry, (mut world, _)) = (registry(), world_of(&program("")));
    let door = registry.construct("Door", &[("label", "gate".into())]).unwrap();
    let mut copy = registry.duplicate(&door).unwrap();
    registry.set(&mut copy, "label", "hatch").unwrap();
    assert_eq!(world.call_registered("shout", &mut [copy]).unwrap(), "HATCH".into());
    assert_eq!(world.call_registered("activate", &mut [door.clone()]).unwrap(), "gate is open: true".into());
    assert!(door.to::<Shared<Door>>().unwrap().borrow().unwrap().open);
}

#[test]
fn values_survive_json_and_binary() {
    let registry = registry();
    let (json, bytes) = (registry.to_json(&bag()).unwrap(), registry.to_bytes(&bag()).unwrap());
    insta::assert_snapshot!(json);
    assert_eq!(registry.from_json::<Bag>(&json).unwrap(), bag());
    assert_eq!(registry.from_bytes::<Bag>(&bytes).unwrap(), bag());
    assert!((0..bytes.len()).all(|length| registry.from_bytes::<Bag>(&bytes[..length]).is_err()));
    assert_eq!(registry.from_json::<Item>(r#"{"name": "a"}"#).unwrap().weight, 1.5);
}

#[test]
fn bad_json_names_the_cause() {
    let bad = [r#"{}"#, r#"{"name": 1}"#, r#"{"name": "a", "wieght": 1}"#, r#"{"name": "a", "rarity": "Odd"}"#];
    insta::assert_snapshot!(bad.map(|json| registry().from_json::<Item>(json).unwrap_err().to_string()).join("\n"));
}

#[test]
fn the_exported_registry_checks_the_games_scripts() {
    let schema = Schema::from_json(&registry().export(), FileId::HOST).unwrap();
    assert_eq!(schema.to_json(), registry().export());
    for text in [include_str!("scripts/objects.vs"), include_str!("scripts/nodes.vs")] {
        let (_, diagnostics) =
            versa_lang::check::check(&versa_lang::project::Project::from_text("a.vs", text), &schema);
        assert!(!diagnostics.iter().any(|it| it.is_error()), "{diagnostics:?}");
    }
}
