//! Text and names of keys, as the strokes that give them on any layout.

use xkeysym::{Keysym, key};

use crate::error::{Error, Result};

const MAX_CHARACTERS: usize = 2000;
const MAX_STROKES: usize = 32;
const MAX_KEYS_BYTES: usize = 2048;
/// Added to a code point, it is that character's symbol.
pub(crate) const UNICODE: u32 = 0x0100_0000;

/// In the order that they are pressed and spelled. The first name is the one that is shown.
const MODIFIERS: [(&[&str], u32); 4] = [
    (&["ctrl", "control"], key::Control_L),
    (&["alt", "option"], key::Alt_L),
    (&["shift"], key::Shift_L),
    (&["super", "win", "cmd", "command", "meta"], key::Super_L),
];

const NAMED: [(&[&str], u32); 18] = [
    (&["enter", "return"], key::Return),
    (&["tab"], key::Tab),
    (&["escape", "esc"], key::Escape),
    (&["space"], key::space),
    (&["backspace"], key::BackSpace),
    (&["delete", "del"], key::Delete),
    (&["insert", "ins"], key::Insert),
    (&["home"], key::Home),
    (&["end"], key::End),
    (&["pageup", "pgup", "prior"], key::Prior),
    (&["pagedown", "pgdn", "next"], key::Next),
    (&["up", "arrowup"], key::Up),
    (&["down", "arrowdown"], key::Down),
    (&["left", "arrowleft"], key::Left),
    (&["right", "arrowright"], key::Right),
    (&["menu"], key::Menu),
    (&["print", "printscreen"], key::Print),
    (&["pause"], key::Pause),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Key {
    Character(char),
    Symbol(u32),
}

/// A key, with the symbols of the modifiers that are held for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Stroke {
    pub(crate) modifiers: Vec<u32>,
    pub(crate) key: Key,
}

impl Key {
    pub(crate) fn symbol(self) -> u32 {
        match self {
            Self::Character(latin @ ..='\u{ff}') => latin.into(),
            Self::Character(other) => UNICODE + u32::from(other),
            Self::Symbol(symbol) => symbol,
        }
    }

    /// Many characters have an older symbol too, and layouts use either.
    pub(crate) fn is(self, symbol: u32) -> bool {
        symbol == self.symbol()
            || matches!(self, Self::Character(character) if !Keysym::new(symbol).is_keypad_key()
                && Keysym::new(symbol).key_char() == Some(character))
    }
}

pub(crate) fn of_text(text: &str) -> Result<Vec<Stroke>> {
    if text.is_empty() || text.chars().nth(MAX_CHARACTERS).is_some() {
        return Err(Error::Invalid(format!(
            "Give 1 to {MAX_CHARACTERS} characters, and a longer text in parts."
        )));
    }
    let key = |character: char| match character {
        '\n' => Ok(Key::Symbol(key::Return)),
        '\t' => Ok(Key::Symbol(key::Tab)),
        _ if character.is_control() => Err(Error::Invalid(format!(
            "The text has the control character U+{:04X}. Press such keys by name.",
            u32::from(character)
        ))),
        _ => Ok(Key::Character(character)),
    };
    text.chars().map(|character| Ok(Stroke { modifiers: Vec::new(), key: key(character)? })).collect()
}

fn among(table: &[(&[&str], u32)], word: &str) -> Option<u32> {
    let word = word.to_ascii_lowercase().replace('_', "");
    table.iter().find(|(names, _)| names.contains(&word.as_str())).map(|&(_, symbol)| symbol)
}

fn key_named(word: &str, is_modified: bool) -> Option<Key> {
    let function = word.strip_prefix(['f', 'F']).and_then(|number| number.parse::<u32>().ok());
    let function = function.filter(|number| (1..=24).contains(number)).map(|number| key::F1 + number - 1);
    match Vec::from_iter(word.chars())[..] {
        // People write ctrl+S, and mean no shift by it.
        [one] if !one.is_control() => {
            Some(Key::Character(if is_modified { one.to_ascii_lowercase() } else { one }))
        }
        _ if word.eq_ignore_ascii_case("plus") => Some(Key::Character('+')),
        _ if word.eq_ignore_ascii_case("minus") => Some(Key::Character('-')),
        _ => function.or(among(&NAMED, word)).or(among(&MODIFIERS, word)).map(Key::Symbol),
    }
}

fn stroke(chord: &str) -> Result<Stroke> {
    // The key itself can be a plus.
    let split = chord.strip_suffix('+').unwrap_or(chord).rfind('+');
    let (held, word) = split.map_or((None, chord), |at| (Some(&chord[..at]), &chord[at + 1..]));
    let held = held.into_iter().flat_map(|held| held.split('+')).map(|name| among(&MODIFIERS, name));
    let held = held.collect::<Option<Vec<_>>>().ok_or_else(|| {
        Error::Invalid(
            "Only ctrl, alt, shift and super go before a `+`. Put a space between keys.".to_owned(),
        )
    })?;
    let key = key_named(word, !held.is_empty()).ok_or_else(|| {
        let names = Vec::from_iter(NAMED.map(|(names, _)| names[0])).join(", ");
        Error::Invalid(format!(
            "There is no key `{word:.40}`. Give one character, f1 to f24, or one of: {names}."
        ))
    })?;
    let modifiers = MODIFIERS.iter().map(|&(_, symbol)| symbol).filter(|symbol| held.contains(symbol));
    Ok(Stroke { modifiers: modifiers.collect(), key })
}

pub(crate) fn parse(keys: &str) -> Result<Vec<Stroke>> {
    let limit = || Error::Invalid(format!("Give 1 to {MAX_STROKES} keys, such as `ctrl+a delete`."));
    if keys.len() > MAX_KEYS_BYTES {
        return Err(limit());
    }
    let keys = keys.replace(" + ", "+");
    let chords = Vec::from_iter(keys.split_whitespace());
    if (1..=MAX_STROKES).contains(&chords.len()) {
        chords.into_iter().map(stroke).collect()
    } else {
        Err(limit())
    }
}

/// In the one spelling that the user is shown, which `parse` reads back.
pub(crate) fn spelled(strokes: &[Stroke]) -> String {
    let name = |key: Key| match key {
        Key::Character('+') => "plus".to_owned(),
        Key::Character(character) => character.to_string(),
        Key::Symbol(symbol) => match MODIFIERS.iter().chain(&NAMED).find(|(_, own)| *own == symbol) {
            Some((names, _)) => names[0].to_owned(),
            None => format!("f{}", symbol - key::F1 + 1),
        },
    };
    let chord = |Stroke { modifiers, key }: &Stroke| {
        Vec::from_iter(modifiers.iter().copied().map(Key::Symbol).chain([*key]).map(name)).join("+")
    };
    Vec::from_iter(strokes.iter().map(chord)).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_read_as_people_write_them() {
        for (written, shown) in [
            ("Shift+Control+T", "ctrl+shift+t"),
            ("ctrl + s", "ctrl+s"),
            ("ctrl++ + ctrl+-", "?"),
            ("ctrl++ ctrl+minus", "ctrl+plus ctrl+-"),
            ("+", "plus"),
            (" Page_Down  Return\tF12 A é ", "pagedown enter f12 A é"),
            ("cmd", "super"),
            ("ctrl+", "?"),
            ("a+b", "?"),
            ("f25", "?"),
            ("hello", "?"),
            ("", "?"),
        ] {
            assert_eq!(
                parse(written).map_or("?".to_owned(), |strokes| spelled(&strokes)),
                shown,
                "{written}"
            );
        }
    }

    #[test]
    fn what_the_user_is_shown_is_what_is_pressed() {
        let pieces = [
            "ctrl", "Alt", "shift", "+", "+", "+", " ", " ", "a", "Z", "é", "中", "f", "7", "tab", "\0",
            "\u{a0}",
        ];
        let (mut random, mut read) = (fastrand::Rng::with_seed(10), 0);
        for _ in 0..20_000 {
            let written =
                String::from_iter((0..random.usize(1..8)).map(|_| pieces[random.usize(..pieces.len())]));
            if let Ok(strokes) = parse(&written) {
                assert_eq!(parse(&spelled(&strokes)).unwrap(), strokes, "{written:?}");
                read += 1;
            }
        }
        assert!(read > 1000, "{read}");
    }
}
