//! What a release says of the code in it.

mod crates;
mod licences;
mod sbom;

pub use licences::licences;
pub use sbom::sbom;
