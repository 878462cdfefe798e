//! Finding one tool among hundreds.
