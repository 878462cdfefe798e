//! What stands for terminals and limits on Windows.

pub use tokio::process::{ChildStdin as Sender, ChildStdout as Receiver};

/// Always `None`, as programs get no terminal.
pub fn foreground_folder(_terminal: &Sender) -> Option<std::path::PathBuf> {
    None
}

/// Windows has none.
pub fn has_address_limit() -> bool {
    false
}
