//! Decoding a recording, and transcribing it with a local Whisper model.
