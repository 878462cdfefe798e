//! Fuzz targets. Each is a function of bytes that panics if a parser breaks a promise. `run` gives them
//! to libFuzzer, and `cargo test` replays `seeds/`, which has every finding too.

#![allow(clippy::unwrap_used, reason = "a target fails by panicking")]

mod calls;
mod commands;
mod edits;
mod front;
mod history;
mod manifests;
mod output;
mod replies;
mod rules;
mod streams;

/// Checks one input.
pub type Target = fn(&[u8]);

/// Each under the name of its folder of seeds.
pub const TARGETS: [(&str, Target); 14] = [
    ("calls", calls::found),
    ("commands", commands::followed_by_anything),
    ("diffs", edits::diff),
    ("edits", edits::replacement),
    ("front", front::read),
    ("git-config", rules::git_config),
    ("history", history::repaired),
    ("manifests", manifests::read),
    ("names", rules::names),
    ("output", output::kept),
    ("patches", edits::patch),
    ("replies", replies::cut),
    ("streams", streams::split),
    ("wrapping", commands::wrapped),
];

/// The parts of an input, which has `¦` between them. Those that it lacks are empty.
fn parts<const N: usize>(mut input: &[u8]) -> [&[u8]; N] {
    const MARK: &[u8] = "¦".as_bytes();
    std::array::from_fn(|_| {
        let (part, rest) =
            input.split_at(input.windows(MARK.len()).position(|at| at == MARK).unwrap_or(input.len()));
        input = rest.get(MARK.len()..).unwrap_or_default();
        part
    })
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn texts<const N: usize>(input: &[u8]) -> [String; N] {
    parts(input).map(text)
}

/// The option that the byte at this place picks. `0` picks the first, so that seeds can be typed.
fn pick<T: Copy>(options: &[T], choices: &[u8], at: usize) -> T {
    options[usize::from(choices.get(at).map_or(0, |choice| choice.wrapping_sub(b'0'))) % options.len()]
}

#[test]
fn every_seed_and_finding_passes_its_target() {
    let seeds = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds");
    assert_eq!(seeds.read_dir().unwrap().count(), TARGETS.len());
    for (name, target) in TARGETS {
        for file in seeds.join(name).read_dir().unwrap() {
            let path = file.unwrap().path();
            println!("{}", path.display());
            target(&std::fs::read(path).unwrap());
        }
    }
}
