//! Writing a plugin.
