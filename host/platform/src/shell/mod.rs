//! The shell that runs a command line: bash, or PowerShell on Windows.

pub(crate) mod powershell;

pub use powershell::find_powershell;

const POWERSHELL: [&str; 2] = ["powershell", "-Command"];

/// The words that run a script in this system's shell, as the policy judges them and the user sees them.
pub fn command(script: impl Into<String>) -> Vec<String> {
    let [program, flag] = if crate::WINDOWS { POWERSHELL } else { ["bash", "-c"] };
    vec![program.to_owned(), flag.to_owned(), script.into()]
}
