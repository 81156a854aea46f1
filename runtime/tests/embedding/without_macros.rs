//! Registration by hand.

use versa_runtime::lang::schema::{HostField, HostKind, HostType};
use versa_runtime::lang::types::Grade;
use versa_runtime::reflect::TypeRef;
use versa_runtime::{Program, Registry, Value};

use crate::support::{compile, run_main};

#[test]
fn closures_and_data_types_are_registered_while_the_game_runs() {
    let (mut registry, bonus) = (Registry::standard(), 100);
    let mut spell = HostType::new("Spell", HostKind::Struct);
    spell.fields.push(HostField::new("cost", TypeRef::named("int")));
    registry.add_data_type(spell).unwrap();
    let mut magic = registry.category("Magic");
    magic.function("boost(power)", "", move |power: i64| power + bonus);
    magic.constant("MANA", "", 9_i64);
    magic.conversion(Grade::Lossy, "", |flags: Vec<bool>| flags.len() as i64);
    let (spell, int) = ([("self", TypeRef::named("Spell"))], TypeRef::named("int"));
    magic.dynamic("price", "", &spell, int.clone(), |_, arguments| arguments[0].get("cost"));
    magic.dynamic("lie", "", &[], int, |_, _| Ok(Value::String("no".into())));

    let script = "fn main() { print(boost(Spell(MANA).price())); print([true, false] as int); print(lie()) }";
    assert_eq!(run_main(&compile(script, &registry)), "109\n2\nfault: expected `int`, but this is `string`\n");
}

#[test]
fn scripts_reach_only_what_is_registered() {
    assert!(Program::from_text("a.vs", "fn main() { living_props() }", &Registry::standard()).is_err());
    assert!(Program::from_text("a.vs", "fn main() { print(1) }", &Registry::default()).is_err());
}
