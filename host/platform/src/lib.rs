//! The calls on files, processes and terminals that differ between systems.
