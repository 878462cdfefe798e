//! A language server: inline completion and code actions.
