//! What the game's scripts can use.

use versa_runtime::glam::DVec3;
use versa_runtime::{Behaviour, Context, Fault, Pending, Reflect, Waiting, function};

use crate::field::Field;

/// A square of the field.
#[derive(Reflect, Clone, Copy)]
pub struct Tile {
    pub column: i32,
    pub row: i32,
}

/// The middle of a tile.
#[function(conversion = "safe")]
fn middle(tile: Tile) -> DVec3 {
    DVec3::new(tile.column.into(), 0.0, tile.row.into())
}

/// The tile under a point.
#[function(conversion = "lossy")]
fn tile_under(point: DVec3) -> Tile {
    Tile { column: point.x.round() as i32, row: point.z.round() as i32 }
}

/// Something that grows.
#[derive(Reflect, Clone)]
#[versa(component)]
pub struct Crop {
    #[versa(read_only)]
    pub plant: String,
    /// How much there is to pick.
    #[versa(default = 1, range = 0..=10, label = "Fruit", category = "Growth")]
    pub fruit: u32,
}

#[derive(Reflect)]
enum Picking {
    Picked,
    Unripe,
}

/// Takes all of a crop's fruit.
#[function(node, results(amount))]
fn pick(crop: &mut Crop) -> (Picking, u32) {
    match std::mem::take(&mut crop.fruit) {
        0 => (Picking::Unripe, 0),
        amount => (Picking::Picked, amount),
    }
}

/// Walks to a tile, and waits until it is there.
#[function]
fn walk_to(mut context: Context, tile: Tile) -> Result<Waiting<Pending<()>>, Fault> {
    let walker = context.entity().and_then(|entity| context.key(entity))?;
    let (wait, finisher) = Waiting::pending();
    context.state::<Field>()?.things[walker as usize].walk = Some((middle(tile), finisher));
    Ok(wait)
}

/// It has started to rain.
#[derive(Reflect)]
#[versa(message)]
pub struct Rain;

/// Runs down while its state is active, and is then done.
#[derive(Reflect)]
#[versa(behaviour)]
struct Stamina {
    seconds: f64,
}

impl Behaviour for Stamina {
    fn update(&mut self, mut context: Context<'_>) -> Result<(), Fault> {
        self.seconds -= context.delta();
        Ok(())
    }

    fn is_done(&self) -> bool {
        self.seconds <= 0.0
    }
}
