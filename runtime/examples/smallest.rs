use versa_runtime::{Error, Program, Registry, State, function};

const SCRIPT: &str = r#"
message Touch

machine Coin(worth: int) {
    state Lying { -> Taken on Touch { add_score(worth) } }
    final state Taken {}
}
"#;

struct Game {
    score: i64,
}

/// Adds points to the player's score.
#[function]
fn add_score(mut game: State<Game>, points: i64) {
    game.score += points;
}

fn main() -> Result<(), Error> {
    let program = Program::from_text("coin.vs", SCRIPT, &Registry::discover())?;
    let (mut world, mut game) = (program.world()?, Game { score: 0 });

    let coin = world.spawn("Coin", &[("worth", 5.into())])?;
    world.send_named(coin, "Touch", &[])?;
    world.tick_with(&mut game, 1.0 / 60.0)?;

    println!("score {}, coin {:?}", game.score, world.states(coin));
    Ok(())
}
