//! What the agent tells the model and the front end, and how it makes room in the model's window.
//! Nothing here makes a call or decides what one may do.

mod command;
mod compaction;
mod event;
mod mode;
pub mod prompt;
pub mod record;
mod results;
mod tally;
mod thread;
mod transcript;

pub use command::Command;
pub use compaction::{Ledger, Room};
pub use event::{Emitter, Ending, Event, Kind, subject};
pub use mode::Mode;
pub use results::{recorded_result, result_text, take_images};
pub use tally::{Halt, NEAR_LIMIT, NEXT_NEED, Next, Tally, spending_warning};
pub use thread::{Thread, damage};
pub use transcript::Transcript;
