//! What the sandbox needs of Linux besides confinement itself.

pub mod descriptors;
pub mod tree;
