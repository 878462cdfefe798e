//! What the user reads, in each language.
