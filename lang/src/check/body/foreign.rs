//! What to tell someone who writes the name that GDScript, Unity or Blueprints have for something of ours.

use crate::diagnostic::Diagnostic;
use crate::script::{Ident, Name};

/// Each of our names, and the others for it.
type Table = &'static [(&'static str, &'static [&'static str])];

pub(super) const MEMBERS: Table = &[
    ("add_tag", &["add_to_group"]),
    ("all", &["values"]),
    ("angle_between", &["angle_to"]),
    ("approx_eq", &["is_equal_approx"]),
    ("children", &["get_children"]),
    ("clamp_length_max", &["limit_length", "clamp_magnitude"]),
    ("delta", &["dt", "delta_time"]),
    ("distance", &["distance_to"]),
    ("distance_squared", &["distance_squared_to"]),
    ("extend", &["append_array", "add_range"]),
    ("find", &["index_of", "get_node", "find_child"]),
    ("first", &["front"]),
    ("has_tag", &["is_in_group", "compare_tag"]),
    ("index_of", &["find"]),
    ("is_empty", &["empty"]),
    ("last", &["back"]),
    ("last_index_of", &["rfind"]),
    ("len", &["length", "lenght", "size", "count"]),
    ("length", &["magnitude"]),
    ("lower", &["to_lower", "to_lowercase"]),
    ("normalize", &["normalized"]),
    ("pad_end", &["rpad", "pad_right"]),
    ("pad_start", &["lpad", "pad_left", "pad_zeros"]),
    ("pop", &["pop_back"]),
    ("position", &["pos"]),
    ("push", &["append", "add", "push_back"]),
    ("reflect", &["bounce"]),
    ("reject_from", &["slide"]),
    ("remove", &["erase", "delete", "remove_at", "pop_at"]),
    ("slice", &["substring", "substr"]),
    ("sort_by", &["sort_custom"]),
    ("starts_with", &["begins_with"]),
    ("to_angle", &["angle"]),
    ("trim", &["strip_edges", "strip"]),
    ("upper", &["to_upper", "to_uppercase"]),
];

pub(super) const FUNCTIONS: Table = &[
    ("approx_eq", &["is_equal_approx"]),
    ("degrees", &["rad_to_deg"]),
    ("destroy", &["queue_free", "despawn"]),
    ("error", &["push_error"]),
    ("is_some", &["is_instance_valid", "is_valid"]),
    ("ping_pong", &["pingpong"]),
    ("radians", &["deg_to_rad"]),
    ("random", &["randf", "rand"]),
    ("random_int", &["randi_range", "randi", "randint"]),
    ("random_normal", &["randfn"]),
    ("random_range", &["randf_range"]),
    ("snap", &["snapped"]),
    ("type_name", &["typeof"]),
    ("vec2", &["Vector2"]),
    ("vec3", &["Vector3"]),
    ("warn", &["push_warning"]),
];

/// What is no member or function here, and how it is written.
const IDIOMS: Table = &[
    ("use the operator `in`, as in `part in whole`", &["contains", "has", "includes", "contains_key"]),
    ("assigning a value copies it", &["duplicate", "clone", "copy"]),
    ("write `pick(list)`", &["pick_random"]),
    ("write a `for` loop: functions aren't values", &["filter", "map", "reduce", "any", "for_each"]),
    ("write `destroy(entity)`", &["queue_free", "free", "destroy"]),
    ("call `world_position()` or `set_world_position(…)`", &["global_position"]),
    ("add to `position`; `forward()` is the way that the entity faces", &["translate"]),
    ("set the child's `parent`", &["add_child"]),
    ("put it in a string's hole, as in `\"{value}\"`", &["str", "to_string", "tostring", "format"]),
    ("use the operator `%`, whose result has the divisor's sign", &["fmod", "posmod", "fposmod", "mod"]),
];

fn ours(table: Table, theirs: &str) -> impl Iterator<Item = &'static str> {
    table.iter().filter(move |row| row.1.contains(&theirs)).map(|row| row.0)
}

impl Diagnostic {
    /// As [`Diagnostic::suggest`], but it first looks for the name in [`MEMBERS`] or [`FUNCTIONS`].
    pub(super) fn translate(self, table: Table, written: &Ident, known: &[Name], otherwise: String) -> Diagnostic {
        let name = ours(table, &written.name).find(|name| known.iter().any(|it| it == name));
        match (name, ours(IDIOMS, &written.name).next()) {
            (Some(name), _) => self.correct(written.span, name),
            (None, Some(idiom)) => self.help(idiom),
            (None, None) => self.suggest(written, known, otherwise),
        }
    }
}
