//! Schedules for automations, and the inbox that their results go to.

mod inbox;

pub use inbox::{Inbox, InboxError, Item, Message};
