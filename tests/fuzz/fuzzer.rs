//! Hands libFuzzer's inputs to the target that `PALISADE_FUZZ_TARGET` names.

#![no_main]
#![allow(unsafe_code, reason = "libFuzzer's interface is C")]

use std::sync::LazyLock;

use palisade_fuzz::{TARGETS, Target};

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let wanted = std::env::var("PALISADE_FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|(name, _)| *name == wanted).expect("PALISADE_FUZZ_TARGET names a target").1
});

/// A panic cannot unwind out of this, so it aborts, and libFuzzer saves the input.
#[unsafe(export_name = "LLVMFuzzerTestOneInput")]
unsafe extern "C" fn test_one_input(data: *const u8, size: usize) -> i32 {
    // SAFETY: libFuzzer lends `size` bytes for the length of the call, and never a null pointer.
    TARGET(unsafe { std::slice::from_raw_parts(data, size) });
    0
}
