//! Reads XML as feeds are written: with HTML's entities, bare ampersands, undeclared prefixes and stray tags in a text,
//! each of which ends a conforming parser. It does not recurse, and expands no entity that a document defines.

use palisade_sdk::text::{self, Encoding};

/// Of one element's children. Those after them are not read.
const MAX_CHILDREN: usize = 2000;
const MAX_ENTITY_BYTES: usize = 10;
/// What Windows-1252 has from 0x80 on, where Latin-1 has control codes.
const WINDOWS: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";
/// HTML's names for the bytes from 0x80 on.
const NAMES: &str = "euro - sbquo fnof bdquo hellip dagger Dagger circ permil Scaron lsaquo OElig - Zcaron - - lsquo \
    rsquo ldquo rdquo bull ndash mdash tilde trade scaron rsaquo oelig - zcaron Yuml nbsp iexcl cent pound curren yen \
    brvbar sect uml copy ordf laquo not shy reg macr deg plusmn sup2 sup3 acute micro para middot cedil sup1 ordm raquo \
    frac14 frac12 frac34 iquest Agrave Aacute Acirc Atilde Auml Aring AElig Ccedil Egrave Eacute Ecirc Euml Igrave Iacute \
    Icirc Iuml ETH Ntilde Ograve Oacute Ocirc Otilde Ouml times Oslash Ugrave Uacute Ucirc Uuml Yacute THORN szlig agrave \
    aacute acirc atilde auml aring aelig ccedil egrave eacute ecirc euml igrave iacute icirc iuml eth ntilde ograve oacute \
    ocirc otilde ouml divide oslash ugrave uacute ucirc uuml yacute thorn yuml";

enum Piece<'a> {
    /// What is between its brackets.
    Tag(&'a str),
    Text(&'a str),
    Verbatim(&'a str),
    /// A comment or a declaration.
    Aside,
}

#[derive(Clone, Copy)]
pub(crate) struct Element<'a> {
    tag: &'a str,
    content: &'a str,
}

fn windows(code: u32) -> Option<char> {
    code.checked_sub(0x80).and_then(|index| WINDOWS.chars().nth(index as usize)).or(char::from_u32(code))
}

/// A byte that is not UTF-8 is taken for Windows-1252, unless the document names a third encoding.
pub(crate) fn decode(bytes: &[u8]) -> Result<String, String> {
    if Encoding::of(bytes).is_wide() {
        return Ok(text::decode(bytes));
    }
    let opening = String::from_utf8_lossy(&bytes[..bytes.len().min(200)]).to_ascii_lowercase();
    let declared = attribute(opening.split("?>").next().unwrap_or_default(), "encoding").unwrap_or("utf-8");
    let is_known = ["utf-8", "us-ascii", "iso-8859-1", "latin1", "windows-1252"].contains(&declared);
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        if !is_known && !chunk.invalid().is_empty() {
            return Err(format!("it is in {declared}, and only Unicode and Latin-1 are read"));
        }
        text += chunk.valid();
        text.extend(chunk.invalid().iter().filter_map(|&byte| windows(byte.into())));
    }
    Ok(text)
}

fn entity(name: &str) -> Option<char> {
    let code = match name.strip_prefix('#') {
        Some(number) => match number.strip_prefix(['x', 'X']) {
            Some(digits) => u32::from_str_radix(digits, 16).ok()?,
            None => number.parse().ok()?,
        },
        None => match name {
            "amp" => return Some('&'),
            "lt" => return Some('<'),
            "gt" => return Some('>'),
            "quot" => return Some('"'),
            "apos" => return Some('\''),
            "-" => return None,
            _ => (0x80..).zip(NAMES.split(' ')).find(|&(_, known)| known == name)?.0,
        },
    };
    windows(code)
}

/// What is no known entity stays as it is.
pub(crate) fn unescaped(text: &str) -> String {
    let mut parts = text.split('&');
    let mut whole = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let named = part.split_once(';').filter(|(name, _)| name.len() <= MAX_ENTITY_BYTES);
        let (character, rest) =
            named.and_then(|(name, rest)| Some((entity(name)?, rest))).unwrap_or(('&', part));
        whole.push(character);
        whole += rest;
    }
    whole
}

/// Takes it off the start of `rest`. One with no end has all that is left.
fn piece<'a>(rest: &mut &'a str) -> Option<Piece<'a>> {
    let all = Some(*rest).filter(|all| !all.is_empty())?;
    let mut until = |start: usize, end: &str| {
        let inside;
        (inside, *rest) = all[start..].split_once(end).unwrap_or((&all[start..], ""));
        inside
    };
    let opens = |at: usize| all[at + 1..].starts_with(|c: char| c.is_alphabetic() || "/!?".contains(c));
    let start = all.match_indices('<').map(|(at, _)| at).find(|&at| opens(at)).unwrap_or(all.len());
    Some(match () {
        () if start > 0 => {
            *rest = &all[start..];
            Piece::Text(&all[..start])
        }
        () if all.starts_with("<![CDATA[") => Piece::Verbatim(until(9, "]]>")),
        () if all[1..].starts_with(['!', '?']) => {
            until(2, if all.starts_with("<!--") { "-->" } else { ">" });
            Piece::Aside
        }
        () => {
            let (mut quote, mut last) = (None, '<');
            let end = all.find(|c: char| {
                match quote {
                    None if last == '=' && "\"'".contains(c) => quote = Some(c),
                    Some(open) if open == c => quote = None,
                    _ => {}
                }
                last = c;
                quote.is_none() && c == '>'
            });
            *rest = end.map_or("", |end| &all[end + 1..]);
            Piece::Tag(&all[1..end.unwrap_or(all.len())])
        }
    })
}

fn name(tag: &str) -> &str {
    tag.split(|c: char| c.is_whitespace() || c == '/').next().unwrap_or_default()
}

fn attribute<'a>(mut tag: &'a str, wanted: &str) -> Option<&'a str> {
    loop {
        let (before, after) = tag.split_once('=')?;
        let after = after.trim_start();
        let quote = after.chars().next().filter(|&c| "\"'".contains(c))?;
        let value;
        (value, tag) = after[1..].split_once(quote)?;
        if before.split_whitespace().next_back() == Some(wanted) {
            return Some(value);
        }
    }
}

/// Without its tags, and on one line.
pub(crate) fn text(mut markup: &str) -> String {
    let mut text = String::new();
    while let Some(piece) = piece(&mut markup) {
        match piece {
            Piece::Text(part) => text += &unescaped(part),
            Piece::Verbatim(part) => text += part,
            Piece::Tag(tag) if ["br", "li", "p"].contains(&name(tag)) => text.push(' '),
            Piece::Tag(_) | Piece::Aside => {}
        }
    }
    Vec::from_iter(text.split_whitespace()).join(" ")
}

impl<'a> Element<'a> {
    /// Takes the first off the start of `rest`.
    pub(crate) fn next(rest: &mut &'a str) -> Result<Option<Self>, String> {
        let tag = loop {
            match piece(rest) {
                None => return Ok(None),
                Some(Piece::Tag(tag)) if !tag.starts_with('/') => break tag,
                Some(_) => {}
            }
        };
        let (start, own, mut depth, mut length) = (*rest, name(tag), usize::from(!tag.ends_with('/')), 0);
        while depth > 0 {
            length = start.len() - rest.len();
            match piece(rest)
                .ok_or_else(|| format!("it is not a whole feed, as its <{own:.40}> has no end"))?
            {
                Piece::Tag(inner) if inner.strip_prefix('/').map(name) == Some(own) => depth -= 1,
                Piece::Tag(inner) if name(inner) == own && !inner.ends_with('/') => depth += 1,
                _ => {}
            }
        }
        Ok(Some(Self { tag, content: &start[..length] }))
    }

    /// Its prefix, which can be empty, and the rest.
    pub(crate) fn name(self) -> (&'a str, &'a str) {
        let whole = name(self.tag);
        whole.split_once(':').unwrap_or(("", whole))
    }

    pub(crate) fn attribute(self, name: &str) -> Option<String> {
        attribute(self.tag, name).map(unescaped)
    }

    pub(crate) fn text(self) -> String {
        text(self.content)
    }

    pub(crate) fn children(self) -> Result<Vec<Self>, String> {
        let mut rest = self.content;
        std::iter::from_fn(|| Self::next(&mut rest).transpose()).take(MAX_CHILDREN).collect()
    }
}
