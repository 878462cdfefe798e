//! What only an administrator can change, and who the user is.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use system::{ADMINISTRATOR, POLICY, account, is_theirs_alone};

/// The user, as the system knows them. No variable changes it.
#[derive(Debug)]
pub struct Account {
    /// On Windows, `DOMAIN\name`.
    pub name: String,
    /// The names of their groups, in the same form.
    pub groups: Vec<String>,
}
