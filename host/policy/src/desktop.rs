//! Input to the desktop, as the user is asked about it.
#![allow(missing_docs, reason = "`wit/desktop.wit` says what each is")]

use std::fmt;

use serde::{Deserialize, Serialize};

/// How much of the desktop the user has opened without being asked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unasked {
    #[default]
    Nothing,
    Look,
    Control,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gesture {
    Move((u32, u32)),
    Click { at: (u32, u32), button: String, count: u8 },
    Scroll { at: (u32, u32), right: i32, down: i32 },
    Drag { from: (u32, u32), to: (u32, u32) },
    Type(String),
    Press(String),
}

/// A gesture, and the program whose window gets it. That can be a password, so only `{:#}` shows what is typed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Input {
    pub gesture: Gesture,
    pub window: Option<String>,
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hides = |key: &str| key.trim_start_matches("shift+").chars().count() == 1;
        match &self.gesture {
            Gesture::Move(to) => write!(f, "moving the mouse to {to:?}"),
            Gesture::Click { at, button, count } => write!(f, "clicking {button} {count}× at {at:?}"),
            Gesture::Scroll { at, right, down } => {
                write!(f, "scrolling {down} down, {right} right at {at:?}")
            }
            Gesture::Drag { from, to } => write!(f, "dragging from {from:?} to {to:?}"),
            Gesture::Type(text) if f.alternate() => write!(f, "typing {text:?}"),
            Gesture::Type(text) => write!(f, "typing a text of length {}", text.chars().count()),
            Gesture::Press(keys) => {
                let keys = keys.split(' ').map(|key| if hides(key) && !f.alternate() { "•" } else { key });
                write!(f, "pressing {}", Vec::from_iter(keys).join(" "))
            }
        }?;
        self.window.iter().try_for_each(|window| write!(f, " in the window {window:?}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_typed_is_shown_whole_to_the_user_and_to_nobody_else() {
        for (gesture, recorded, shown) in [
            (
                Gesture::Type("pä\u{202e}ss\n".into()),
                "typing a text of length 6",
                r#"typing "pä\u{202e}ss\n""#,
            ),
            (
                Gesture::Press("p shift+w ctrl+s enter".into()),
                "pressing • • ctrl+s enter",
                "pressing p shift+w ctrl+s enter",
            ),
        ] {
            let need = crate::Need::Input(Input { gesture, window: None });
            assert_eq!([format!("{need}"), format!("{need:#}")], [recorded, shown]);
        }
    }
}
