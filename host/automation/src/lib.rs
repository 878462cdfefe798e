//! Schedules for automations, and the inbox that their results go to.
