//! The debugger inside a game.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;
use versa_runtime::debug::dap::DebugServer;
use versa_runtime::debug::{Breakpoint, CallId, Command, Debugger, Frontend, HistoryLimits, Inspector, Profiler};
use versa_runtime::{Program, Registry, State, World};

use crate::client::Client;
use crate::support::folder;

const MINER: &str = "machine Miner {\n var digs = 0\n on update {\n digs += 1\n earn(digs)\n }\n}\n";

#[derive(Clone, Default)]
struct Game {
    gold: i64,
}

fn registry() -> Registry {
    let mut registry = Registry::standard();
    registry.category("Game").function("earn(gold)", "", |mut game: State<Game>, gold: i64| game.gold += gold);
    registry
}

fn mine() -> World {
    let mut world = Program::from_text("miner.vs", MINER, &registry()).unwrap().world().unwrap();
    world.spawn("Miner", &[]).unwrap();
    world
}

/// Gives the commands that the test has queued, and notes `digs` at each stop.
#[derive(Clone, Default)]
struct Scripted(Rc<RefCell<(VecDeque<Command>, Vec<String>)>>);

impl Frontend for Scripted {
    fn serve(&mut self, inspector: &mut Inspector) -> Option<Command> {
        self.0.borrow_mut().0.pop_front().or(inspector.is_inside_frame().then_some(Command::Continue))
    }

    fn stopped(&mut self, inspector: &mut Inspector) {
        let digs = inspector.evaluate(Some(CallId(inspector.focus(), 0)), "digs").unwrap().value;
        self.output(&format!("{:?} {digs}", inspector.stop().unwrap()));
    }

    fn output(&mut self, line: &str) {
        self.0.borrow_mut().1.push(line.into());
    }
}

#[test]
fn going_back_restores_the_games_own_state() {
    let (mut world, mut game, frontend) = (mine(), Game::default(), Scripted::default());
    let mut debugger = Debugger::attach(&mut world, frontend.clone()).unwrap();
    (0..5).for_each(|_| assert!(debugger.tick_with(&mut world, &mut game, 0.1).unwrap()));
    assert_eq!(game.gold, 15);
    frontend.0.borrow_mut().0.push_back(Command::GoTo(2));
    (0..2).for_each(|_| assert!(!debugger.tick_with(&mut world, &mut game, 0.1).unwrap()));
    assert_eq!((world.frame(), game.gold), (2, 3));

    let breakpoint = Breakpoint { line: 5, condition: Some("digs == 2".into()), ..Breakpoint::default() };
    debugger.inspect(&mut world, |inspector| inspector.set_breakpoints("miner.vs", &[breakpoint]));
    frontend.0.borrow_mut().0.push_back(Command::ReverseContinue);
    debugger.tick_with(&mut world, &mut game, 0.1).unwrap();
    assert_eq!(frontend.0.borrow().1, ["Frame 2", "Breakpoint(1) 2"]);

    debugger.detach(&mut world).unwrap();
    world.tick_with(&mut game, 0.1).unwrap();
    assert_eq!((world.frame(), game.gold, world.fault_count()), (3, 6, 0));
}

#[test]
fn a_game_that_offers_no_copy_of_its_state_is_never_rewound() {
    let (mut world, mut game, frontend) = (mine(), Game::default(), Scripted::default());
    let mut debugger = Debugger::attach(&mut world, frontend.clone()).unwrap();
    for command in [Command::Continue, Command::Continue, Command::StepBackFrame] {
        frontend.0.borrow_mut().0.push_back(command);
        world.lend(&mut game, |world| debugger.tick(world, 0.1)).unwrap();
    }
    assert_eq!(frontend.0.borrow().1, ["can't go back: the game offers no copy of its state", "Frame 2"]);
    assert_eq!(game.gold, 3);
}

#[test]
fn the_history_keeps_within_its_limits() {
    for (bytes, frames) in [(4000, 1000), (1 << 20, 7)] {
        let (mut world, mut game) = (mine(), Game::default());
        let mut debugger = Debugger::attach(&mut world, Scripted::default()).unwrap();
        debugger.limit_history(HistoryLimits { bytes, frames });
        (0..200).for_each(|_| _ = debugger.tick_with(&mut world, &mut game, 0.1));
        let (used, kept) = debugger.inspect(&mut world, |it| (it.history_bytes(), it.recorded_frames()));
        assert!(used <= bytes && (3..=frames as u64).contains(&(kept.end() - kept.start())), "{used} {kept:?}");
        assert_eq!(*kept.end(), 200);
    }
}

#[test]
fn a_profile_counts_calls_across_a_reload() {
    let (mut world, mut game) = (mine(), Game::default());
    let mut profiler = Profiler::attach(&mut world).unwrap();
    for _ in 0..3 {
        profiler.measure(&mut world, |world| world.tick_with(&mut game, 0.1)).unwrap();
        world.reload(Program::from_text("miner.vs", MINER, &registry()).unwrap()).unwrap();
    }
    let functions = profiler.profile().functions;
    assert_eq!(functions.iter().map(|it| (it.name.as_str(), it.calls)).collect::<Vec<_>>(), [("Miner: on update", 3)]);
}

#[test]
fn an_editor_attaches_to_a_game_with_its_token_alone() {
    struct Ending<'a>(&'a AtomicBool);

    impl Drop for Ending<'_> {
        fn drop(&mut self) {
            self.0.store(true, Ordering::Relaxed);
        }
    }

    let folder = folder(&[("miner.vs", MINER)]);
    let (script, is_over) = (folder.path().join("miner.vs"), AtomicBool::new(false));
    let (tell, told) = std::sync::mpsc::channel();
    let game = || -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
        let (mut world, mut game) = (Program::load(&script, &registry()).unwrap().world().unwrap(), Game::default());
        world.spawn("Miner", &[]).unwrap();
        let mut server = DebugServer::listen(0, None)?;
        tell.send((server.port(), server.token().to_owned()))?;
        while !is_over.load(Ordering::Relaxed) {
            server.tick_with(&mut world, &mut game, 1.0 / 60.0)?;
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let (_ending, _game) = (Ending(&is_over), scope.spawn(game));
        let (port, token) = told.recv().unwrap();
        let attach = |token: &str| {
            let mut client = Client::start(script.clone());
            client.try_ask("attach", json!({ "port": port, "token": token })).map(|_| client)
        };
        for wrong in ["", &token[1..], &"0".repeat(token.len())] {
            assert_eq!(attach(wrong).err().unwrap(), "the token is wrong");
        }
        let mut client = attach(&token).unwrap();
        assert_eq!(attach(&token).err().unwrap(), "another editor is attached to this game");
        client.set_breakpoints(json!([{ "line": 5, "condition": "digs < 0" }]));
        std::fs::write(&script, MINER.replace("+= 1", "= -4")).unwrap();
        client.ask("versa/reload", json!({}));
        assert!(client.stop().ends_with("Miner: on update 5:2"));
        assert_eq!(client.evaluate(0, "digs"), "-4");
        client.ask("disconnect", json!({}));
        client.event("terminated");
        attach(&token).expect("the game has gone on, and is free again");
    });
    assert!(DebugServer::listen(0, Some("short")).is_err());
}
