//! The host's side of memory: the folders behind `palisade:notes`, and the aide that recalls notes and remembers fixes.
//! What the model can call is in `plugins/memory`.

mod aide;
mod clerk;
mod fixes;
mod folders;
mod recall;
mod redact;
mod settings;
mod signature;

pub use aide::Memory;
pub use clerk::Clerk;
pub use folders::Folders;
pub use recall::is_notes;
pub use settings::Settings;

/// In UTC, as a plugin has it.
pub fn today() -> palisade_notes::Day {
    let elapsed = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
    palisade_notes::Day::at(elapsed.as_secs().saturating_mul(1000))
}
