//! `peer-X [--interpret|--native] FILE.lua`: runs a script on one peer, set up for its best speed.
//! The default is native code where the peer has it.

use std::process::ExitCode;

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    let (native, path) = match args[..] {
        ["--interpret", path] => (false, path),
        ["--native", path] if !cfg!(feature = "lua54") => (true, path),
        [path] if !path.starts_with('-') => (!cfg!(feature = "lua54"), path),
        _ => {
            eprintln!("usage: peer-X [--interpret|--native] FILE.lua (Lua 5.4 has no --native)");
            return ExitCode::from(2);
        }
    };
    let result =
        std::fs::read_to_string(path).map_err(mlua::Error::external).and_then(|source| run(path, &source, native));
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{path}: {error}");
            ExitCode::FAILURE
        }
    }
}

#[cfg(feature = "luau")]
fn run(path: &str, source: &str, native: bool) -> mlua::Result<()> {
    let lua = mlua::Lua::new();
    lua.set_compiler(mlua::chunk::Compiler::new().set_optimization_level(2).set_type_info_level(1));
    lua.enable_jit(native);
    // Marks the globals safeenv, which turns on imports and fast calls of the built-ins.
    lua.sandbox(true)?;
    let result = lua.load(source).set_name(format!("@{path}")).exec();
    // Tearing the heap down is no part of a workload.
    std::mem::forget(lua);
    result
}

#[cfg(not(feature = "luau"))]
fn run(path: &str, source: &str, native: bool) -> mlua::Result<()> {
    // `Lua::new` would put Rust's allocator in place of the peer's own, and LuaJIT's is faster.
    // SAFETY: the state is checked for null and never closed, so it outlives the reference.
    let lua = unsafe {
        let state = mlua::ffi::luaL_newstate();
        assert!(!state.is_null(), "out of memory");
        mlua::ffi::luaL_openlibs(state);
        mlua::Lua::get_or_init_from_ptr(state)
    };
    if cfg!(feature = "luajit") {
        // Native gets room for branchy game code, so that its trace cache is never flushed.
        let setup = if native { "jit.opt.start('maxtrace=8000', 'maxmcode=16384')" } else { "jit.off()" };
        lua.load(setup).exec()?;
    }
    lua.load(source).set_name(format!("@{path}")).exec()
}
