//! The desktop's tools.
