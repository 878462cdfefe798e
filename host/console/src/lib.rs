//! The web console's files, embedded as they are in `web/`, and those that are made for a language.

mod messages;
mod page;
#[cfg(test)]
mod uses;

pub use messages::messages;
pub use page::{language_for, manifest, page};
pub use palisade_words::Language;

/// One file to serve.
#[derive(Debug)]
pub struct File {
    /// The path of its URL, such as `/main.js`.
    pub path: &'static str,
    /// Its `Content-Type`.
    pub media_type: &'static str,
    /// What it holds.
    pub bytes: &'static [u8],
}

/// Every file that is the same in all languages.
pub static FILES: &[File] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// The `Content-Security-Policy` to serve each file with. The page runs its own scripts alone, reaches its own origin
/// alone, and cannot turn a string into markup.
pub const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; \
    img-src 'self' data:; connect-src 'self'; worker-src 'self'; manifest-src 'self'; base-uri 'none'; \
    form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types worker";
