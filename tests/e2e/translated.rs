//! The REPL's commands in other languages.
