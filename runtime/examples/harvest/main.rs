//! A small game with its own entity storage. `--registry` prints its registry file instead.

mod api;
mod field;

use api::{Rain, Tile};
use field::Field;
use versa_runtime::{Error, Program, Registry};

const STEP: f64 = 1.0 / 60.0;

fn registry() -> Registry {
    let mut registry = Registry::discover();
    registry.scene::<Field>();
    registry
}

/// Gives how much the farmer has picked.
fn play() -> Result<i64, Error> {
    let program = Program::from_text("harvest.vs", include_str!("harvest.vs"), &registry())?;
    let sow = program.function::<(String, Tile, bool), ()>("sow")?;
    let (mut world, mut field) = (program.world()?, Field::default());

    let farmer = world.lend(&mut field, |world| {
        for (column, plant) in (1..).zip(["beans", "plums", "pears", "figs"]) {
            world.call(&sow, (plant.into(), Tile { column: column * 2, row: 1 }, plant != "plums"))?;
        }
        world.spawn("Farmer", &[])
    })?;

    for frame in 0..300 {
        if frame == 220 {
            world.broadcast(&Rain)?;
        }
        field.step(2.0 * STEP);
        world.tick_with(&mut field, STEP)?;
    }
    Ok(world.get(farmer, "basket")?)
}

fn main() -> Result<(), Error> {
    match std::env::args().any(|argument| argument == "--registry") {
        true => print!("{}", registry().export()),
        false => println!("The harvest is {}.", play()?),
    }
    Ok(())
}

#[test]
fn the_rain_comes_before_the_figs() {
    assert_eq!(play().unwrap(), 6);
}
