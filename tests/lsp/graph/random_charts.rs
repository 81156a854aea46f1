//! Random chart edits through the server, each also made on a plain model of the outline before it.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value, json};

use super::{Canvas, seeds, untidy};
use crate::client::offset;
use crate::editor::{items, string};
use crate::support;

/// For each address, the declaration's `form`, with its `parent`, its comment and a state's stored `position`.
type Model = BTreeMap<String, Value>;

fn model(canvas: &Canvas) -> Model {
    let (mut model, mut pending) =
        (Model::new(), Vec::from_iter(items(&canvas.view["outline"]).iter().map(|it| (&Value::Null, it))));
    while let Some((parent, declaration)) = pending.pop() {
        let mut form = declaration["form"].clone();
        (form["parent"], form["comment"]) = (parent.clone(), declaration["comment"].clone());
        // These may name a state, which is then written anew.
        form.as_object_mut().unwrap().retain(|key, _| !["when", "value"].contains(&key.as_str()));
        model.insert(string(&declaration["address"]).into(), form);
        pending.extend(items(&declaration["members"]).iter().map(|it| (&declaration["address"], it)));
    }
    for state in canvas.list("states").iter().filter(|state| state["placed"] == true) {
        let parent = canvas.list("states").iter().find(|it| it["id"] == state["parent"]).unwrap();
        let position = ["x", "y"]
            .map(|it| (state["rect"][it].as_f64().unwrap() - parent["rect"][it].as_f64().unwrap()).round() as i64);
        model.get_mut(string(&state["id"])).unwrap()["position"] = json!(position);
    }
    model
}

/// Makes an edit on the model, where what it adds is at the address `new`, and gives it as a request.
fn edit(model: &mut Model, machine: &str, random: &mut Rng) -> Option<Value> {
    let is_in = |address: &str, outer: &str| address == outer || address.starts_with(&format!("{outer}/"));
    let mut any = |kind: &str| {
        random.choice(
            model
                .iter()
                .filter(|(at, it)| it["kind"] == kind && is_in(at, machine))
                .map(|it| it.0.clone())
                .collect::<Vec<_>>(),
        )
    };
    let (state, other, transition) = (any("state"), any("state"), any("transition"));
    let parent = other.clone().filter(|_| random.u8(..4) > 0).unwrap_or(machine.into());
    let name = format!("S{}", random.u32(..));
    Some(match random.u8(..10) {
        0 | 1 => {
            let form = json!({ "kind": "state", "name": name, "stateKind": "plain", "parent": parent, "comment": "" });
            model.insert("new".into(), form.clone());
            json!({ "op": "add", "parent": parent, "form": form })
        }
        2 => {
            let form = json!({ "kind": "transition", "any": false, "target": state.clone()?, "history": "none", "on": "", "after": "", "priority": "", "action": false, "parent": parent, "comment": "" });
            model.insert("new".into(), form);
            json!({ "op": "connect", "from": parent, "to": state })
        }
        3 => {
            let gone = if random.bool() { state? } else { transition? };
            model.retain(|at, it| !is_in(at, &gone) && !is_in(string(&it["target"]), &gone));
            json!({ "op": "remove", "addresses": [gone] })
        }
        4 | 5 => {
            let moved = model.get_mut(state.as_ref().filter(|state| !is_in(&parent, state))?)?;
            if std::mem::replace(&mut moved["parent"], json!(parent)) != parent {
                moved.as_object_mut()?.remove("position");
            }
            json!({ "op": "reparent", "address": state, "parent": parent })
        }
        6 => {
            let (changed, kind) = (model.get_mut(state.as_ref()?)?, *random.choice(&["plain", "parallel", "final"])?);
            (changed["name"], changed["stateKind"]) = (json!(name), json!(kind));
            json!({ "op": "change", "address": state, "form": { "kind": "state", "name": name, "stateKind": kind } })
        }
        7 => {
            let changed = model.get_mut(transition.as_ref()?)?;
            (changed["parent"], changed["any"], changed["target"]) =
                (json!(parent), json!(false), json!(state.clone()?));
            json!({ "op": "reconnect", "arrow": transition, "from": parent, "to": state })
        }
        8 => {
            let changed = model.get_mut(transition.as_ref()?)?;
            (changed["after"], changed["priority"]) = (json!("2"), json!("-1"));
            json!({ "op": "change", "address": transition, "form": { "kind": "transition", "after": "2", "priority": "-1" } })
        }
        _ => {
            let (x, y) = (random.i64(12..400), random.i64(200..400));
            model.get_mut(state.as_ref()?)?["position"] = json!([x, y]);
            json!({ "op": "placeStates", "states": [{ "address": state, "to": { "x": x, "y": y } }] })
        }
    })
}

/// The text of the file's other declarations.
fn others(canvas: &Canvas) -> Vec<String> {
    let text = |it: &Value| {
        canvas.editor.text
            [offset(&canvas.editor.text, &it["range"]["start"])..offset(&canvas.editor.text, &it["range"]["end"])]
            .to_owned()
    };
    let all = items(&canvas.view["outline"]).iter().filter(|it| it["address"] != canvas.address).map(text);
    all.filter(|text| !text.contains("in_state")).collect()
}

#[test]
fn the_text_holds_the_chart_that_was_asked_for() {
    let paths = [support::files_in("examples", "vs"), support::files_in("tests/conformance", "vs")].concat();
    let mut scripts: Vec<String> =
        paths.iter().map(|path| std::fs::read_to_string(path).unwrap().replace(['\r', '\u{FEFF}'], "")).collect();
    scripts.retain(|text| text.contains("\nmachine ") && text.contains(" state "));
    let mut canvas = Canvas::open("//- main.vs\n", "");
    for mut random in seeds(10) {
        canvas.reset(&untidy(random.choice(&scripts).unwrap(), &mut random), "");
        for _ in 0..14 {
            let (before, mut asked, untouched) = (canvas.editor.text.clone(), model(&canvas), others(&canvas));
            let Some(edit) = edit(&mut asked, &canvas.address, &mut random) else { continue };
            let answer = match canvas.try_edit(edit.clone()) {
                Err(reason) if reason.starts_with("a nearer state") || reason.starts_with("that state already") => {
                    continue;
                }
                answer => answer.unwrap_or_else(|reason| panic!("{edit} was refused: {reason}\n{before}")),
            };
            let context = format!("{edit} in\n{before}\ngave\n{}", canvas.editor.text);
            let now = |address: &str| {
                if address == "new" { &answer["created"][0] } else { &answer["renamed"][address] }
                    .as_str()
                    .unwrap_or(address)
                    .to_owned()
            };
            let follow = |(address, mut form): (String, Value)| {
                let addresses = form
                    .as_object_mut()
                    .unwrap()
                    .iter_mut()
                    .filter(|(key, it)| ["parent", "target"].contains(&key.as_str()) && it.is_string());
                addresses.for_each(|(_, address)| *address = json!(now(string(address))));
                (now(&address), form)
            };
            let (asked, found): (Model, Model) = (asked.into_iter().map(follow).collect(), model(&canvas));
            let differs = asked.keys().chain(found.keys()).find(|&address| asked.get(address) != found.get(address));
            assert!(differs.is_none(), "{:?}\n{context}", differs.map(|it| (it, asked.get(it), found.get(it))));
            assert_eq!(others(&canvas), untouched, "{context}");
            assert!(!before.contains('\r') || !canvas.editor.text.replace("\r\n", "").contains('\n'), "{context}");
        }
    }
}
