//! Pure functions on a conversation: they repair it, measure it and make it smaller.

mod gauge;
mod sound;
mod summary;
pub mod window;

pub use gauge::{Gauge, Plan};
pub use sound::{
    SHORTENED_BYTES, additions, admit, closing, has_long_additions, is_empty, repair, shorten_additions,
    stopped_short,
};
pub use summary::Summary;
