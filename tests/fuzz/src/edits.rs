//! Replacements and patches, on files in any encoding.

use palisade_editing::patch::{created, sections, updated};
use palisade_editing::replace;
use palisade_sdk::text::{Encoding, decode, is_binary};

use crate::{parts, pick, text};

fn saved(text: &str, choices: &[u8]) -> Vec<u8> {
    let encoding = pick(&[Encoding::Plain, Encoding::Utf8, Encoding::Utf16Le, Encoding::Utf16Be], choices, 0);
    let mut bytes = encoding.mark().to_vec();
    encoding.encode(&text.replace('\n', pick(&["\n", "\r\n"], choices, 1)), &mut bytes);
    bytes
}

/// Without what `saved` adds.
fn plain(bytes: &[u8]) -> String {
    text(bytes).replace(['\r', '\u{feff}', '\0'], "")
}

/// An input is choices, the text before the match, `old`, `new` and the text after. An exact match changes
/// to `new`, a loose one to its words, and no byte around either changes.
pub(crate) fn replacement(input: &[u8]) {
    let [choices, head, old, new, tail] = parts(input);
    let (raw, marked) = ([head, old, tail].concat(), format!("⟦{}⟧", text(old)));
    if Encoding::of(&raw) == Encoding::Plain
        && !text(head).contains(['⟦', '⟧'])
        && let Ok(edited) =
            replace::apply(&[head, marked.as_bytes(), tail].concat(), &marked, &text(new), false)
    {
        assert!(edited.bytes.starts_with(head) && edited.bytes.ends_with(tail));
    }

    let (file, old, new) =
        (plain(&raw), plain(choices.get(3..).filter(|own| !own.is_empty()).unwrap_or(old)), plain(new));
    let all = pick(&[false, true], choices, 2);
    let Ok(edited) = replace::apply(&saved(&file, choices), &old, &new, all) else {
        return assert!(
            old.is_empty()
                || old == new
                || !file.contains(&old)
                || !all && file.find(&old) != file.rfind(&old)
                || new.contains(char::REPLACEMENT_CHARACTER)
        );
    };
    let words = |text: &str| String::from_iter(text.split_whitespace());
    let after = decode(&edited.bytes).replace('\r', "");
    if !file.contains(&old) {
        let (file, old) = (words(&file), words(&old));
        let places = file.char_indices().filter(|(at, _)| file[*at..].starts_with(&old));
        let mut outcomes =
            places.map(|(at, _)| [&file[..at], &words(&new), &file[at + old.len()..]].concat());
        assert!(outcomes.any(|outcome| outcome == words(&after)), "{after:?}");
    } else if file.contains('\n') {
        assert_eq!(edited.bytes, saved(&file.replace(&old, &new), choices));
    } else {
        // A file of one line does not show how its lines end.
        assert_eq!(after, file.replace(&old, &new));
    }
}

/// An input is choices, a file, and what it becomes. The diff between them applies, in both forms.
pub(crate) fn diff(input: &[u8]) {
    let [choices, before, after] = parts(input);
    let (before, after) = (plain(before), plain(after));
    // Only a file's lines show how new ones end, and in UTF-16 nothing tells U+FFFD from damage.
    let choices =
        if before.contains('\n') && !after.contains(char::REPLACEMENT_CHARACTER) { choices } else { &[] };
    let changes = similar::TextDiff::from_lines(&before, &after);
    let hunks = changes.unified_diff().context_radius(pick(&[3, 1, 0], choices, 2)).to_string();
    // Where counts are not trusted, a line `-- a` that becomes `++ b` can be the next file's header.
    if hunks.is_empty() || hunks.contains("\n--- ") && hunks.contains("\n+++ ") {
        return;
    }
    for patch in [
        format!("--- a/f\n+++ b/f\n{hunks}"),
        format!("*** Begin Patch\n*** Update File: f\n{hunks}*** End Patch"),
    ] {
        let patched = updated("f", &saved(&before, choices), &sections(&patch).unwrap()[0].hunks);
        let (patched, expected) = (patched.map_err(|error| error.message), saved(&after, choices));
        assert!(
            patched.as_ref() == Ok(&expected),
            "{patch}\n{before:?} became {:?}",
            patched.map(|bytes| decode(&bytes))
        );
    }
}

/// An input is a patch and a file. A line that the patch does not remove keeps its bytes and its order.
pub(crate) fn patch(input: &[u8]) {
    let [patch, file] = parts(input);
    let patch = text(patch);
    let words = |line: &str| String::from_iter(line.replace('\u{feff}', "").split_whitespace());
    let marked =
        |sign| Vec::from_iter(patch.split('\n').filter_map(|line| line.strip_prefix(sign)).map(words));
    let (removed, added) = (marked('-'), marked('+'));
    for section in sections(&patch).iter().flatten() {
        assert!(!section.path.is_empty());
        if let Ok(new) = created("f", &section.hunks) {
            assert!(text(&new).lines().map(words).all(|line| line.is_empty() || added.contains(&line)));
        }
        let Ok(patched) = updated("f", file, &section.hunks) else { continue };
        assert!(!is_binary(file) && patched.starts_with(Encoding::of(file).mark()));
        if Encoding::of(file) == Encoding::Plain {
            // The last line can gain or lose its ending.
            let lines = |bytes: &[u8]| {
                Vec::from_iter(
                    bytes
                        .split(|&byte| byte == b'\n')
                        .map(|line| line.strip_suffix(b"\r").unwrap_or(line).to_vec()),
                )
            };
            let mut after = lines(&patched).into_iter();
            let mut kept = lines(file)
                .into_iter()
                .filter(|line| !line.is_empty() && !removed.contains(&words(&text(line))));
            assert!(kept.all(|line| after.any(|other| other == line)), "{:?}", text(&patched));
        }
    }
}
