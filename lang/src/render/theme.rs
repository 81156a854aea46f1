//! The colours. A picture brings its own dark ground, so it reads the same on any page.

use crate::layout::{Category, TypeFamily, TypeView};

pub const FONTS: &str = "ui-monospace, 'SF Mono', Menlo, Consolas, 'DejaVu Sans Mono', monospace";

pub const SHEET: &str = "#12151c";
pub const GROUND: &str = "#1a1e27";
pub const GRID: &str = "#2a303d";
pub const NODE: &str = "#2a3040";
pub const BORDER: &str = "#465068";
pub const CHIP: &str = "#161a22";
pub const TEXT: &str = "#eef1f7";
pub const DIM_TEXT: &str = "#a3adc2";
pub const NOTE: &str = "#a9c496";
pub const EXECUTION: &str = "#e4e9f2";
pub const MISSING: &str = "#ff6b6b";
pub const UNTYPED: &str = "#8b95a9";

/// The fills of states, from the machine inward, in turn.
pub const STATES: [&str; 3] = ["#1e2330", "#2a3246", "#364059"];
pub const STATE_BORDER: &str = "#64749a";
pub const FINAL_BORDER: &str = "#e8b661";
pub const MEMBER: &str = "#8ec5ff";
pub const ARROW: &str = "#b4c0da";
pub const LABEL: &str = "#f3d9a4";

pub fn header(category: Category) -> &'static str {
    match category {
        Category::Event => "#b04352",
        Category::Flow => "#566180",
        Category::Variable => "#2b7a78",
        Category::Call => "#3569b8",
        Category::Time => "#a56a22",
        Category::Message => "#7b4fb8",
        Category::Value => "#3d7a4f",
    }
}

pub fn family(family: TypeFamily) -> &'static str {
    match family {
        TypeFamily::Bool => "#ff7b72",
        TypeFamily::Int => "#3fd8e8",
        TypeFamily::Float => "#9be564",
        TypeFamily::String => "#f78fe0",
        TypeFamily::Geometry => "#ffd152",
        TypeFamily::Collection => "#ff9f52",
        TypeFamily::Struct => "#b79bff",
        TypeFamily::Enum => "#45c99a",
        TypeFamily::Handle => "#69a7ff",
        TypeFamily::Any => "#d7dce6",
    }
}

pub fn of_type(ty: Option<&TypeView>) -> &'static str {
    ty.map_or(UNTYPED, |ty| family(ty.family))
}
