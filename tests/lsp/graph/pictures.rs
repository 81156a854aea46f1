//! What the editor is shown: pictures, fields, faults, fitting pins and the palette.

use serde_json::{Value, json};

use super::Canvas;
use crate::client::position;
use crate::editor::{items, marked, string};

const SCRIPT: &str = "\
message Hit(damage: int)

machine Hero(speed: float = 2) {
    var hp = 100
    any -> Dead when hp <= 0 priority 1

    state Alive {
        on Hit {
            hp -= 1.5
            let health = spawn Health(hp: 5) on self
            play_sound(hp, Team.Red)
            if speed * (1 + time.delta) > 3 { -> Dead }
            for i in 0..hp { print(self.position.x + oops) }
            wait _
        }
    }

    final state Dead {}
}
";

fn canvas(address: &str) -> Canvas {
    Canvas::open(
        &format!("{SCRIPT}//- versa.toml\nregistry = \"game.json\"\n//- game.json\n{}", crate::host::registry()),
        address,
    )
}

const HANDLER: &str = "machine Hero/state Alive/on Hit";

/// One line of JSON, without sizes and what is empty, and with the text of each range.
fn brief(value: &Value, leave_out: &[&str]) -> Value {
    match value {
        Value::Array(list) => list.iter().map(|it| brief(it, leave_out)).collect(),
        Value::Object(fields) if fields.contains_key("start") => json!(marked(SCRIPT, value).lines().next()),
        Value::Object(fields) => {
            let is_empty = |field: &Value| [json!([]), json!(""), json!(false)].contains(field);
            let is_size = |key: &str| ["rect", "labelRect", "route", "y", "headRange"].contains(&key);
            let kept =
                fields.iter().filter(|(key, it)| !is_empty(it) && !is_size(key) && !leave_out.contains(&key.as_str()));
            kept.map(|(key, field)| (key.clone(), brief(field, leave_out))).collect()
        }
        _ => value.clone(),
    }
}

fn lines(list: &[Value], leave_out: &[&str]) -> String {
    list.iter().map(|it| format!("{}\n", brief(it, leave_out))).collect()
}

#[test]
fn a_file_opens_on_its_chart() {
    let mut canvas = canvas("");
    let choices = canvas.ask("choices", json!({}));
    insta::assert_snapshot!(
        [
            lines(items(&canvas.view["outline"]), &["range", "problems"]),
            lines(canvas.list("states"), &["problems"]),
            lines(canvas.list("arrows"), &[]),
            choices.to_string(),
        ]
        .join("\n")
    );
    for (asked, shown) in [
        ("Hero", "machine Hero"),
        ("machine Hero/state Gone/on exit", "machine Hero"),
        ("machine Hero/var hp", "machine Hero/var hp"),
    ] {
        canvas.show(asked);
        assert_eq!(canvas.address, shown);
    }
}

#[test]
fn a_body_has_typed_pins_with_fields_and_faults() {
    let canvas = canvas(HANDLER);
    let mut shown = format!("{}\n", canvas.view["picture"]["breadcrumbs"]);
    for node in canvas.list("nodes") {
        shown += &lines(std::slice::from_ref(node), &["id", "inputs", "outputs"]);
        let pins = items(&node["inputs"]).iter().chain(items(&node["outputs"])).filter(|pin| pin["kind"] == "data");
        shown.extend(pins.map(|pin| format!("    {}\n", brief(pin, &["range"]))));
    }
    let converting: Vec<Value> =
        canvas.list("links").iter().filter(|it| it["conversion"].is_string()).cloned().collect();
    insta::assert_snapshot!(shown + &lines(&converting, &["id", "from", "to"]));
    assert!(canvas.list("links").iter().chain(canvas.list("nodes")).all(|it| it["range"].is_object()));
}

#[test]
fn a_constant_stays_in_its_range() {
    let mut canvas = canvas(HANDLER);
    for edit in [
        json!({ "op": "setInput", "pin": "@spawn Health:i0", "value": 101 }),
        json!({ "op": "setInput", "pin": "@spawn Health:i0", "text": "-1" }),
    ] {
        assert_eq!(canvas.try_edit(edit).unwrap_err(), "this value goes from 0 to 100");
    }
    canvas.edit(json!({ "op": "setInput", "pin": "@play_sound:i1", "value": "Team.Blue" }));
    assert_eq!(canvas.editor.text, SCRIPT.replace("Team.Red", "Team.Blue"));
}

#[test]
fn the_cursor_finds_its_picture_and_node() {
    let mut canvas = canvas(HANDLER);
    let mut locate = |needle: &str| {
        let at = position(SCRIPT, canvas.editor.find(needle));
        canvas.ask("locate", json!({ "position": at }))
    };
    let places = [
        "1 +‸ time",
        "self.posi‸tion.x",
        "le‸t health",
        "on ‸Hit {",
        "state ‸Dead",
        "any ‸->",
        "hp <‸= 0",
        "int)\n‸\n",
    ]
    .map(&mut locate);
    for (place, title) in places.iter().zip(["+", "self.position.x", "spawn Health", "on Hit"]) {
        assert_eq!(*place, json!({ "address": HANDLER, "select": canvas.node(title)["id"] }), "{title}");
    }
    assert_eq!(places[4], json!({ "address": "machine Hero", "select": "machine Hero/state Dead" }));
    assert_eq!(places[5]["select"], "machine Hero/any -> Dead");
    assert_eq!((&places[6]["address"], &places[7]), (&json!("machine Hero/any -> Dead:when"), &Value::Null));
}

#[test]
fn ids_outlast_edits_around_them_and_a_formula_folds() {
    let mut canvas = canvas(HANDLER);
    let (before, count) = (canvas.node("*")["id"].clone(), canvas.list("nodes").len());
    canvas.reset(&SCRIPT.replace("hp -= 1.5", "print(1); hp = 2 * 3"), HANDLER);
    assert_eq!(canvas.node("*#2")["id"], before);
    canvas.folded.push(string(&before).into());
    canvas.reset(SCRIPT, HANDLER);
    assert_eq!(
        (&canvas.node("speed * (1 + time.delta)")["fold"], canvas.list("nodes").len()),
        (&json!("folded"), count - 3)
    );
    canvas.edit(json!({ "op": "setFormula", "node": before, "text": "speed/2" }));
    assert_eq!(canvas.node("speed / 2")["fold"], "folded");
}

#[test]
fn a_dragged_pin_is_told_what_fits_and_why_the_rest_does_not() {
    let mut canvas = canvas(HANDLER);
    let mut shown = String::new();
    for pin in ["@*:o0", "@spawn Health:o0", "@if:i0", "@print:x0"] {
        let params = canvas.resolve(json!({ "pin": pin }));
        shown += &format!("--- {pin}\n");
        for fit in items(&canvas.ask("fits", params)["fits"]) {
            let title = &canvas.list("nodes").iter().find(|node| node["id"] == fit["node"]).unwrap()["title"];
            let verdict = fit["refused"].as_str().or(fit["conversion"].as_str()).unwrap_or("fits");
            if !verdict.starts_with("both of") && !verdict.starts_with("an execution") {
                shown += &format!("{}:{}  {verdict}\n", string(title), string(&fit["pin"]));
            }
        }
    }
    insta::assert_snapshot!(shown);
    let refusal = canvas.try_edit(json!({ "op": "link", "from": "@*:o0", "to": "@if:i0" }));
    assert_eq!(refusal.unwrap_err(), "a condition must be `bool`, but this is `float`");
}

#[test]
fn the_palette_is_searched_and_filtered() {
    let mut canvas = canvas(HANDLER);
    let searches = [
        (None, "hp"),
        (None, "branch"),
        (None, "+"),
        (None, "look"),
        (None, "sqrt(hp)"),
        (None, "Hit"),
        (Some("@spawn Health:o0"), "hp"),
        (Some("@if:i0"), ">"),
        (Some("@wait:i0"), "(x^3+y+1)*2"),
        (Some("@wait:i0"), "time"),
        (Some("@print:x0"), "dead"),
        (Some("@>:o0"), ""),
    ];
    let search = |(pin, query): (Option<&str>, &str)| {
        let params = canvas.resolve(json!({ "pin": pin, "query": query }));
        let found = canvas.ask("palette", params);
        let entry = |it: &Value| {
            format!(
                "{} / {}: {} {}",
                string(&it["group"]),
                string(&it["title"]),
                string(&it["text"]),
                string(&it["conversion"])
            )
            .trim_end()
            .to_owned()
                + "\n"
        };
        format!("--- {query:?} at {pin:?}\n{}", items(&found["entries"]).iter().take(4).map(entry).collect::<String>())
    };
    insta::assert_snapshot!(searches.map(search).concat());
}

#[test]
fn the_entries_of_the_palette_can_be_added_where_they_are_offered() {
    let mut canvas = canvas(HANDLER);
    for pin in [None, Some("@for:o0"), Some("@spawn Health:o0"), Some("@wait:i0"), Some("@if:x0")] {
        let params = canvas.resolve(json!({ "pin": pin, "query": "" }));
        let found = canvas.ask("palette", params.clone());
        assert!(items(&found["entries"]).len() > 20, "{found}");
        for entry in items(&found["entries"]).iter().step_by(7) {
            let edit = json!({ "op": "addNode", "address": HANDLER, "text": entry["text"], "pin": params["pin"] });
            let answer = canvas.ask("edit", json!({ "edit": edit }));
            assert!(!items(&answer["edits"]).is_empty(), "{entry} at {pin:?}: {answer}");
        }
    }
}
