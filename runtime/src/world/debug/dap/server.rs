//! Lets an editor attach to a game.

use std::any::Any;
use std::io;
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde::Deserialize;

use super::{Adapter, Connection, Request};
use crate::debug::Debugger;
use crate::{Fault, World};

/// How long a client may keep silent before it has shown the token, and how long an editor may leave messages unread.
const PATIENCE: Duration = Duration::from_secs(5);
const SHORTEST_TOKEN: usize = 16;

/// Listens on the loopback address for one editor at a time, which has to know the token.
///
/// An attached editor can run any script code, and so call all that the game has registered.
pub struct DebugServer {
    port: u16,
    token: Arc<str>,
    admitted: Receiver<(Connection, Editor)>,
    attached: Option<(Debugger, Editor)>,
    is_dropped: Arc<AtomicBool>,
}

/// Hangs up when it is dropped.
struct Editor(TcpStream);

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.0.shutdown(Shutdown::Both);
    }
}

#[derive(Deserialize)]
struct Credentials {
    token: String,
}

fn admit(token: &str, opening: &Request) -> Result<(), String> {
    if opening.command != "attach" {
        return Err("a game can only be attached to".into());
    }
    let given = opening.arguments::<Credentials>()?.token;
    // The time that this takes doesn't tell how much of a guess was right.
    let difference = given.bytes().zip(token.bytes()).fold(0, |sum, (a, b)| std::hint::black_box(sum | (a ^ b)));
    (difference == 0 && given.len() == token.len()).then_some(()).ok_or_else(|| "the token is wrong".into())
}

fn greet(stream: TcpStream, token: &str) -> io::Result<Option<(Connection, Editor)>> {
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    let admit = |opening: &Request| {
        admit(token, opening).and_then(|()| stream.set_read_timeout(None).map_err(|error| error.to_string()))
    };
    let connection = Connection::open_if(stream.try_clone()?, stream.try_clone()?, admit)?;
    Ok(connection.map(|connection| (connection, Editor(stream))))
}

impl DebugServer {
    /// Port 0 takes any free one. Without a token it makes a random one; one that is given needs 16 bytes or more.
    pub fn listen(port: u16, token: Option<&str>) -> io::Result<DebugServer> {
        let random = || getrandom::u64().map_err(|error| io::Error::other(error.to_string()));
        let token: Arc<str> = match token {
            Some(token) if token.len() >= SHORTEST_TOKEN => token.into(),
            Some(_) => return Err(io::Error::new(io::ErrorKind::InvalidInput, "a token needs at least 16 bytes")),
            None => format!("{:016x}{:016x}", random()?, random()?).into(),
        };
        let (listener, (queue, admitted)) = (TcpListener::bind((Ipv4Addr::LOCALHOST, port))?, mpsc::channel());
        let port = listener.local_addr()?.port();
        let server = DebugServer { port, token: token.clone(), admitted, attached: None, is_dropped: Arc::default() };
        let is_dropped = server.is_dropped.clone();
        std::thread::Builder::new().name("versa-dap-listener".into()).spawn(move || {
            for stream in listener.incoming().take_while(|_| !is_dropped.load(Ordering::SeqCst)) {
                match stream {
                    Ok(stream) => greet(stream, &token).into_iter().flatten().for_each(|it| _ = queue.send(it)),
                    // Such as when the process has run out of files, which trying again at once wouldn't mend.
                    Err(_) => std::thread::sleep(Duration::from_millis(100)),
                }
            }
        })?;
        Ok(server)
    }

    /// For the editor's `port`.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// For the editor's `token`.
    pub fn token(&self) -> &str {
        &self.token
    }

    /// Attaches an editor that has come, and detaches one that has left. Run the frame through what it gives.
    pub fn debugger(&mut self, world: &mut World) -> Option<&mut Debugger> {
        if let Some((debugger, _editor)) = self.attached.take_if(|(debugger, _)| !debugger.is_attached()) {
            // If it can't be reloaded, the world keeps probes that nobody hears.
            _ = debugger.detach(world);
        }
        while let Ok((connection, editor)) = self.admitted.try_recv() {
            if self.attached.is_some() {
                connection.sender.respond(&connection.opening, Err("another editor is attached to this game".into()));
                continue;
            }
            let sender = connection.sender.clone();
            match Debugger::attach(world, Adapter::new(connection)) {
                Ok(debugger) => self.attached = Some((debugger, editor)),
                Err(error) => sender.output("stderr", &format!("can't attach: {error}\n")),
            }
        }
        self.attached.as_mut().map(|(debugger, _)| debugger)
    }

    /// [`Debugger::tick`] while an editor is attached, and else [`World::tick`].
    pub fn tick(&mut self, world: &mut World, seconds: f64) -> Result<bool, Fault> {
        match self.debugger(world) {
            Some(debugger) => debugger.tick(world, seconds),
            None => world.tick(seconds).map(|()| true),
        }
    }

    /// [`Debugger::tick_with`] while an editor is attached, and else [`World::tick_with`].
    pub fn tick_with<S: Any + Clone>(&mut self, world: &mut World, state: &mut S, seconds: f64) -> Result<bool, Fault> {
        match self.debugger(world) {
            Some(debugger) => debugger.tick_with(world, state, seconds),
            None => world.tick_with(state, seconds).map(|()| true),
        }
    }
}

impl Drop for DebugServer {
    fn drop(&mut self) {
        self.is_dropped.store(true, Ordering::SeqCst);
        // The listener looks at the flag when someone calls.
        _ = TcpStream::connect_timeout(&(Ipv4Addr::LOCALHOST, self.port).into(), PATIENCE);
    }
}
