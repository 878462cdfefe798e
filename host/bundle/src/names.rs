//! The core plugins, which the build script has to know too.

/// The plugins whose tools the model always sees. It finds the others in the catalogue.
pub const CORE: [&str; 8] = ["read", "write", "edit", "list", "search", "shell", "patch", "think"];
