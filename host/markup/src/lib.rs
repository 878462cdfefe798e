//! Markdown and Mermaid for the web console, so that a model's text is parsed in the browser's sandbox.
//!
//! The module imports nothing. The page calls [`reserve`], writes UTF-8 there, calls [`markdown`] or [`diagram`], and
//! reads as many bytes of JSON as that returns from [`result`].
#![allow(unsafe_code, reason = "exports need unmangled names; there is no unsafe block")]

mod drawing;
mod tree;

use std::cell::RefCell;

use serde_json::{Value, json};

thread_local! {
    /// Holds the text, and then the result.
    static EXCHANGE: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

fn convert(conversion: impl FnOnce(&str) -> Value) -> usize {
    EXCHANGE.with_borrow_mut(|bytes| {
        *bytes = conversion(&String::from_utf8_lossy(bytes)).to_string().into_bytes();
        bytes.len()
    })
}

/// Where to write a text of this many bytes.
#[unsafe(no_mangle)]
pub extern "C" fn reserve(length: usize) -> *mut u8 {
    EXCHANGE.with_borrow_mut(|bytes| {
        *bytes = vec![0; length];
        bytes.as_mut_ptr()
    })
}

/// Where the last result is.
#[unsafe(no_mangle)]
pub extern "C" fn result() -> *const u8 {
    EXCHANGE.with_borrow(|bytes| bytes.as_ptr())
}

/// Gives the text's blocks, as a list of trees.
#[unsafe(no_mangle)]
pub extern "C" fn markdown() -> usize {
    convert(tree::blocks)
}

/// Gives `{"svg": ...}` or `{"fault": ...}`.
#[unsafe(no_mangle)]
pub extern "C" fn diagram(is_dark: u32) -> usize {
    convert(|source| match drawing::svg(source, is_dark != 0) {
        Ok(svg) => json!({"svg": svg}),
        Err(fault) => json!({"fault": fault}),
    })
}
