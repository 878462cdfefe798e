//! The language that the user reads, and that the model answers in.
