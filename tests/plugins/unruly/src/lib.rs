//! A plugin that misbehaves on request, and uses the parts of the contract that no core tool does.

use std::hint::black_box;

use palisade_sdk::files::{self, File};
use palisade_sdk::process::{Channel, Child, Command};
use palisade_sdk::{Part, Result, plugin, report, tool};

plugin!(
    name: "unruly",
    tools: [crash, recurse, spin, hoard, flood, chatter, leak, count, picture, overreach, peek, start, ask],
    capabilities: [workspace, process],
);

/// Panic.
#[tool]
fn crash() -> Result<String> {
    panic!("on purpose")
}

/// Overflow the stack.
#[tool]
fn recurse() -> Result<String> {
    fn deeper(depth: u64) -> u64 {
        if black_box(true) { black_box(deeper(depth + 1)) + 1 } else { depth }
    }
    Ok(deeper(0).to_string())
}

/// Loop without end.
#[tool]
fn spin() -> Result<String> {
    report::progress("spinning\n");
    loop {
        black_box(());
    }
}

/// Allocate without end.
#[tool]
fn hoard() -> Result<String> {
    loop {
        std::mem::forget(black_box(vec![1_u8; 1 << 20]));
    }
}

/// Return a result of any size.
#[tool]
fn flood(characters: usize) -> Result<String> {
    Ok("é".repeat(characters))
}

/// Report progress without end.
#[tool]
fn chatter() -> Result<String> {
    loop {
        report::progress(&"x".repeat(4096));
    }
}

/// Open a file again and again, and never close it.
#[tool(read)]
fn leak(path: String) -> Result<String> {
    loop {
        std::mem::forget(File::open(&path)?);
    }
}

/// Count the calls that this instance has served.
#[tool]
fn count() -> Result<String> {
    static CALLS: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(1);
    Ok(CALLS.fetch_add(1, std::sync::atomic::Ordering::Relaxed).to_string())
}

/// Return an image.
#[tool]
fn picture() -> Result<Vec<Part>> {
    Ok(vec![Part { media_type: "image/png".to_owned(), data: vec![0xff; 4] }])
}

/// Write a file while claiming only to read.
#[tool(read)]
fn overreach(path: String) -> Result<String> {
    files::write(&path, b"overreach").map(|()| "written".to_owned())
}

/// Run a command with no effect but execute, and return its errors.
#[tool(execute)]
fn peek(command: String) -> Result<String> {
    let child = Command::new("sh", &["-c".to_owned(), command]).spawn()?;
    while child.read(Channel::Stdout, u64::MAX, 60_000).exit.is_none() {}
    Ok(String::from_utf8_lossy(&child.read(Channel::Stderr, 0, 0).data).into_owned())
}

/// Start a program that outlives the call.
#[tool(read, write, execute)]
fn start(name: String, command: String) -> Result<String> {
    let program = Command::new("sh", &["-c".to_owned(), command]);
    program.open_input();
    program.spawn()?.keep(&name).map(|()| "kept".to_owned())
}

/// Send a line to a kept program, and return its output from a cursor.
#[tool(read, write, execute)]
fn ask(name: String, line: String, cursor: u64) -> Result<String> {
    let child = Child::attach(&name)?;
    child.write(format!("{line}\n").as_bytes())?;
    let chunk = child.read(Channel::Stdout, cursor, 60_000);
    Ok(format!("{} {}", chunk.next, String::from_utf8_lossy(&chunk.data)))
}
