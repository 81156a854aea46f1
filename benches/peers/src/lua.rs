//! Lua 5.4, LuaJIT and Luau, through mlua.

use mlua::{Function, Lua, UserData, UserDataFields};

use crate::Outcome;
use crate::crossings::{ROUNDS, Times, time};

const CROSSINGS: &str = "
local bump, player = ...
local function call_host(n) local sum = 0 for i = 1, n do sum = bump(sum, 1) end return sum end
local function read_field(n) local sum = 0 for i = 1, n do sum = sum + player.level end return sum end
return call_host, read_field, function(a, b) return a + b end
";

struct Player {
    level: i64,
}

impl UserData for Player {
    fn add_fields<F: UserDataFields<Player>>(fields: &mut F) {
        fields.add_field_method_get("level", |_, player| Ok(player.level));
    }
}

pub fn run(path: &str, native: bool) -> Outcome<()> {
    Ok(start(native)?.load(std::fs::read_to_string(path)?).set_name(format!("@{path}")).exec()?)
}

pub fn crossings(native: bool) -> Outcome<Times> {
    let lua = start(native)?;
    let bump = lua.create_function(|_, (a, b): (i64, i64)| Ok(a + b))?;
    let (call_host, read_field, add): (Function, Function, Function) =
        lua.load(CROSSINGS).call((bump, Player { level: 1 }))?;
    Ok([
        time(|| call_host.call(ROUNDS))?,
        time(|| read_field.call(ROUNDS))?,
        time(|| (0..ROUNDS).try_fold(0, |sum, _| add.call((sum, 1))))?,
    ])
}

/// The state is never closed: tearing the heap down is no part of a benchmark.
#[cfg(feature = "luau")]
fn start(native: bool) -> mlua::Result<&'static Lua> {
    let lua = Box::leak(Box::new(Lua::new()));
    lua.set_compiler(mlua::chunk::Compiler::new().set_optimization_level(2).set_type_info_level(1));
    lua.enable_jit(native);
    // Marks the globals safeenv, which turns on imports and fast calls of the built-ins.
    lua.sandbox(true)?;
    Ok(lua)
}

#[cfg(not(feature = "luau"))]
fn start(native: bool) -> mlua::Result<&'static Lua> {
    // `Lua::new` would put Rust's allocator in place of the peer's own, and LuaJIT's is faster.
    // SAFETY: the state is checked for null and never closed, so it outlives the reference.
    let lua = unsafe {
        let state = mlua::ffi::luaL_newstate();
        assert!(!state.is_null(), "out of memory");
        mlua::ffi::luaL_openlibs(state);
        Lua::get_or_init_from_ptr(state)
    };
    if cfg!(feature = "luajit") {
        // Native gets room for branchy game code, so that its trace cache is never flushed.
        let setup = if native { "jit.opt.start('maxtrace=8000', 'maxmcode=16384')" } else { "jit.off()" };
        lua.load(setup).exec()?;
    }
    Ok(lua)
}
