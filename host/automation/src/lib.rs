//! Schedules for automations, what a project has switched on, and the inbox that their results go to.

mod inbox;
mod options;
mod roster;
mod schedule;

pub use inbox::{Inbox, InboxError, Item, Message};
pub use options::{OptionError, Options};
pub use roster::{Entry, Roster};
pub use schedule::{Schedule, ScheduleError};
