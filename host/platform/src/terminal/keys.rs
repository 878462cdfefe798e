//! Spells the key events of a Windows console as the bytes that a Unix terminal sends.
//!
//! The console can do that itself, but in that mode the line editor would not know its arrows.

const SHIFT: u32 = 0x10;
const CONTROL: u32 = 0x04 | 0x08;
const ALT: u32 = 0x01 | 0x02;
/// The virtual key whose release delivers a character that was typed as a number.
const ALT_KEY: u16 = 0x12;

#[derive(Clone, Copy)]
pub(super) struct Press {
    pub(super) is_down: bool,
    /// A virtual-key code.
    pub(super) key: u16,
    /// Of UTF-16, or 0.
    pub(super) unit: u16,
    pub(super) modifiers: u32,
}

impl Press {
    fn sequence(self) -> Option<&'static str> {
        let holds = |modifier| self.modifiers & modifier != 0;
        Some(match self.key {
            0x09 if holds(SHIFT) => "\x1b[Z",
            0x0d if holds(SHIFT | ALT) => "\x1b\r",
            0x08 if holds(CONTROL | ALT) => "\x1b\x7f",
            0x23 => "\x1b[F",
            0x24 => "\x1b[H",
            0x25 if holds(CONTROL | ALT) => "\x1b[1;5D",
            0x25 => "\x1b[D",
            0x26 => "\x1b[A",
            0x27 if holds(CONTROL | ALT) => "\x1b[1;5C",
            0x27 => "\x1b[C",
            0x28 => "\x1b[B",
            0x2e => "\x1b[3~",
            _ => return None,
        })
    }

    /// A key's release, or Shift alone, types nothing.
    pub(super) fn types(self) -> bool {
        match self.is_down {
            true => self.unit != 0 || self.sequence().is_some(),
            false => self.unit != 0 && self.key == ALT_KEY,
        }
    }
}

pub(super) struct Speller {
    /// The first half of a character that comes as two events.
    half: Option<u16>,
}

impl Speller {
    pub(super) const fn new() -> Self {
        Self { half: None }
    }

    pub(super) fn spell(&mut self, press: Press) -> String {
        if !press.types() {
            return String::new();
        } else if let Some(sequence) = press.sequence() {
            return sequence.to_owned();
        } else if (0xd800..0xdc00).contains(&press.unit) {
            self.half = Some(press.unit);
            return String::new();
        }
        // AltGr is Alt with Control, and only picks the character.
        let is_meta = press.is_down && press.modifiers & ALT != 0 && press.modifiers & CONTROL == 0;
        let characters = char::decode_utf16(self.half.take().into_iter().chain([press.unit])).flatten();
        is_meta.then_some('\x1b').into_iter().chain(characters).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelled(presses: &[(bool, u16, u16, u32)]) -> String {
        let mut speller = Speller::new();
        let spell = |&(is_down, key, unit, modifiers)| speller.spell(Press { is_down, key, unit, modifiers });
        presses.iter().map(spell).collect()
    }

    #[test]
    fn keys_become_a_terminals_bytes() {
        let shifted = [(true, 0x10, 0, SHIFT), (true, 0x41, 0x41, SHIFT), (false, 0x41, 0x41, SHIFT)];
        assert_eq!(spelled(&shifted), "A");
        let moves = [(true, 0x26, 0, 0), (false, 0x26, 0, 0), (true, 0x25, 0, 0x08), (true, 0x09, 9, SHIFT)];
        assert_eq!(spelled(&moves), "\x1b[A\x1b[1;5D\x1b[Z");
        assert_eq!(spelled(&[(true, 0x0d, 13, 0), (true, 0x0d, 13, 0x02)]), "\r\x1b\r");
    }

    #[test]
    fn alt_is_meta_unless_it_picks_the_character() {
        assert_eq!(spelled(&[(true, 0x42, 0x62, 0x02)]), "\x1bb");
        assert_eq!(spelled(&[(true, 0x51, 0x40, 0x01 | 0x08)]), "@");
        assert_eq!(spelled(&[(true, ALT_KEY, 0, 0x02), (false, ALT_KEY, 0xe9, 0)]), "é");
    }

    #[test]
    fn the_halves_of_a_character_are_joined_and_a_stray_one_is_dropped() {
        let halves = [(true, 0, 0xd842, 0), (false, 0, 0xd842, 0), (true, 0, 0xdfb7, 0)];
        assert_eq!(spelled(&halves), "𠮷");
        assert_eq!(spelled(&[(true, 0, 0xd842, 0), (true, 0x41, 0x61, 0), (true, 0, 0xdfb7, 0)]), "a");
    }
}
