//! The screen, the mouse and the keyboard.
