//! What a world allocates, and that it gives it all back.

use crate::game::{Game, Hit};
use crate::support::{allocations, leaked_bytes};
use crate::{program, world_of};

const SCRIPT: &str = r#"
message Alarm(at: vec3)

machine Guard(post: float) {
    var hp = 100
    var route = [vec3(post, 0, 0), vec3(post, 0, 1)]
    on Alarm(at) { hp += at.x as int }

    state Patrol {
        use Look(period: 0.25)
        on update { self.position = self.position.move_toward(route[time.frame % 2], time.delta) }
        -> Alert after 0.5
    }

    state Alert {
        on enter {
            add_score(1)
            send Alarm(self.position) to self
            wait 0.25
            -> Patrol
        }
    }
}

behaviour Look(period: float) {
    var glances = 0
    every period { glances += 1 }
}

machine Bullet(speed: float) {
    on enter {
        wait 0.25
        destroy(self)
    }
    on update { self.position.x += speed }
}

machine Gun {
    on update { for shot in 0..50 { spawn Bullet(shot) } }
}

machine Hoarder(fails: bool) {
    var door = Door("door {fails}")
    on Hit(_, by) { if fails { explode([by, door.label]) } }
    on enter {
        let kept = {"a{fails}": [Item.forged("axe")]}
        spawn Health(1) on self
        ask()
        print(kept)
    }
}
"#;

fn allocations_once_warm(machine: &str, count: usize, arguments: &[(&str, versa_runtime::Value)]) -> (usize, Game) {
    let ((mut world, transcript), mut game) = (world_of(&program(SCRIPT)), Game::default());
    (0..count).for_each(|_| _ = world.spawn(machine, arguments).unwrap());
    let mut frames = || (0..8).for_each(|_| world.tick_with(&mut game, 0.25).unwrap());
    frames();
    let count = allocations(frames);
    assert_eq!(transcript.take(), "");
    (count, game)
}

#[test]
fn a_steady_frame_of_ten_thousand_guards_allocates_nothing() {
    let (count, game) = allocations_once_warm("Guard", 10_000, &[("post", 2.0.into())]);
    assert_eq!((count, game.score), (0, 50_000));
}

#[test]
fn spawning_and_destroying_allocates_nothing_once_warm() {
    assert_eq!(allocations_once_warm("Gun", 1, &[]).0, 0);

    let (mut world, _) = world_of(&program(SCRIPT));
    let arguments = [("speed", 1.0.into())];
    let mut cycle = || {
        let bullets = [(); 100].map(|()| world.spawn("Bullet", &arguments).unwrap());
        bullets.into_iter().for_each(|bullet| world.destroy(bullet));
        world.tick(0.1).unwrap();
    };
    (0..2).for_each(|_| cycle());
    assert_eq!(allocations(|| (0..10).for_each(|_| cycle())), 0);
}

#[test]
fn dropping_a_world_frees_everything_after_faults_and_cancelled_waits() {
    let play = || {
        let ((mut world, transcript), mut game) = (world_of(&program(SCRIPT)), Game::default());
        world.lend(&mut game, |world| {
            let [doomed, ..] = [false, true, false].map(|it| world.spawn("Hoarder", &[("fails", it.into())]).unwrap());
            world.broadcast(&Hit { damage: 1, by: "delivered".into() }).unwrap();
            world.tick(0.1).unwrap();
            world.destroy(doomed);
            world.broadcast(&Hit { damage: 1, by: "never delivered".into() }).unwrap();
        });
        drop(world);
        assert_eq!(transcript.take(), "fault: the host's code panicked: boom\n");
        assert!(game.questions.len() == 3 && game.questions.iter().all(|it| it.is_cancelled()));
    };
    play();
    assert_eq!(leaked_bytes(play), 0);
}

/// A world that has used up the machine's memory must still be able to go.
#[test]
fn freeing_takes_no_memory() {
    let script = "var all: [[[int]]]\nfn fill() { for i in 0..1000 { all.push([[i]]) } }\nfn empty() { all = [] }";
    let program = program(script);
    let ((mut world, _), empty) = (world_of(&program), program.function::<(), ()>("empty").unwrap());
    let mut round = || {
        world.call_named(None, "fill", &[]).unwrap();
        allocations(|| world.call(&empty, ()).unwrap())
    };
    round();
    assert_eq!(round(), 0);
}
