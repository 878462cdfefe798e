//! Who may reach a port that Palisade listens on.
