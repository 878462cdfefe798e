//! Edits on bytes, compared whole.

use palisade_sdk::text::Encoding;

use super::apply;

#[track_caller]
fn check(file: &[u8], old: &str, new: &str, expected: &[u8]) {
    let edited = apply(file, old, new, false).expect("the edit applies").bytes;
    assert_eq!(edited.escape_ascii().to_string(), expected.escape_ascii().to_string());
}

#[track_caller]
fn refusal(file: &[u8], old: &str, new: &str) -> String {
    apply(file, old, new, false).expect_err("the edit is refused").message
}

#[test]
fn new_lines_end_like_the_line_that_they_are_put_in() {
    check(b"a\r\nb\r\n", "a\nb", "a\nx\nb", b"a\r\nx\r\nb\r\n");
    check(b"a\nb\r\nc\n", "b", "b1\nb2", b"a\nb1\r\nb2\r\nc\n");
    check(b"a\r\nb", "b", "b\nc", b"a\r\nb\r\nc");
    check(b"a\nb\n", "a\r\nb", "x\r\ny", b"x\ny\n");
}

#[test]
fn mixed_endings_inside_the_match_are_kept() {
    check(b"a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "A\nB\nC\nD", b"A\r\nB\nC\r\nD\n");
    check(b"a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "A\nA\nb\nc\nD", b"A\r\nA\r\nb\nc\r\nD\n");
}

#[test]
fn bytes_that_are_not_utf8_are_kept_or_the_edit_is_refused() {
    check(b"caf\xe9 = 1\n", "caf\u{fffd} = 1", "caf\u{fffd} = 2", b"caf\xe9 = 2\n");
    assert!(refusal(b"a\xe9b\n", "a\u{fffd}b", "x\u{fffd}y").contains("would destroy them"));
}

#[test]
fn an_exact_match_wins_over_loose_ones() {
    check(b"a  = 1\na = 1\n", "a = 1", "a = 2", b"a  = 1\na = 2\n");
}

#[test]
fn a_loose_match_keeps_the_indentation_of_the_file() {
    let file = b"fn f() {\n\tif a {\n\t\tb();  \n\t}\n}\n";
    let (old, new) = (
        "    if a {\n        b();\n    }",
        "    if a {\n        b();\n        if c {\n            d();\n        }\n    }",
    );
    check(file, old, new, b"fn f() {\n\tif a {\n\t\tb();  \n\t\tif c {\n\t\t\td();\n\t\t}\n\t}\n}\n");

    let file = b"class A:\n    def f():\n        return 1\n";
    let expected = b"class A:\n    def f():\n        if x:\n            return 2\n";
    check(file, "def f():\n    return 1\n", "def f():\n    if x:\n        return 2\n", expected);
    check(file, "def f():\n  return 1", "def f():\n  if x:\n    return 2", expected);
}

#[test]
fn a_loose_match_handles_deletion_and_a_missing_last_newline() {
    check(b"a\n\tb = 1\nc\n", "  b = 1\n", "", b"a\nc\n");
    check(b"a\n\tb = 1", "\n  b = 1\n", "\n  b = 2\n", b"a\n\tb = 2");
}

#[test]
fn an_ambiguous_match_is_refused_with_its_lines() {
    assert_eq!(
        refusal(b"x\ny\nx\n", "x", "z"),
        "`old` occurs in 2 places (lines 1, 3). Add surrounding lines to pick one, or set `all` to true."
    );
    assert!(refusal(b"x\nx\nx\n", "x\nx\n", "z").contains("2 places (lines 1, 2)"));
    let loose = apply(b"\ta = 1\n  a  = 1\n", "a =  1", "b", true).expect_err("not unique");
    assert!(loose.message.contains("apart from whitespace, in 2 places (lines 1, 2)"));
}

#[test]
fn a_miss_shows_the_closest_lines() {
    let file = b"import os\n\ndef total(items):\n    return sum(items) - 1\n\nprint('done')\n";
    assert_eq!(
        refusal(file, "return sum(item) + 1", "return 0"),
        "`old` is not in the file, so nothing was changed. The closest lines are:\n3\tdef total(items):\n4\t    return sum(items) - 1\n5\t\n"
    );
    assert!(refusal(file, "1\timport os", "import re").contains("Leave out the line numbers"));
    assert!(refusal(file, "import sys", "import os").contains("`new` is there already"));
}

#[test]
fn any_exact_edit_changes_the_text_as_asked_and_no_byte_outside_the_match() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut text = |most: usize| -> String {
        let pieces = ["a", "b", " ", "\t", "\n", "\n", "\r\n", "é", "🦀"];
        (0..random.usize(..most)).map(|_| pieces[random.usize(..pieces.len())]).collect()
    };
    for encoding in [Encoding::Plain, Encoding::Utf8, Encoding::Utf16Le, Encoding::Utf16Be] {
        let encode = |mark: &[u8], text: &str| {
            let mut bytes = mark.to_vec();
            encoding.encode(text, &mut bytes);
            bytes
        };
        for _ in 0..1000 {
            let (head, old, new, tail) = (text(9), format!("<{}>", text(12)), text(12), text(9));
            let file = encode(encoding.mark(), &format!("{head}{old}{tail}"));
            let edited = apply(&file, &old, &new, false).expect("the match is unique").bytes;

            assert!(edited.starts_with(&encode(encoding.mark(), &head)), "{file:?} {new:?}");
            assert!(edited.ends_with(&encode(b"", &tail)), "{file:?} {new:?}");
            assert_eq!(
                palisade_sdk::text::decode(&edited).replace("\r\n", "\n"),
                format!("{head}{new}{tail}").replace("\r\n", "\n")
            );
        }
    }
}

#[test]
fn no_input_panics_and_a_loose_edit_writes_the_words_asked_for() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut text = |most: usize| -> String {
        let pieces = ["a", "é", " ", "  ", "\t", "\n", "\n", "\u{a0}"];
        (0..random.usize(..most)).map(|_| pieces[random.usize(..pieces.len())]).collect()
    };
    let words = |text: &str| text.split_whitespace().collect::<String>();
    let mut loose = 0;
    for _ in 0..20_000 {
        let (file, old, new) = (text(14), text(6), text(8));
        if let Ok(edited) = apply(file.as_bytes(), &old, &new, false) {
            let after = words(&String::from_utf8_lossy(&edited.bytes));
            assert!(after.contains(&words(&new)), "{file:?} {old:?} {new:?}");
            assert_eq!(after.len() + words(&old).len(), words(&file).len() + words(&new).len());
            loose += usize::from(edited.summary.contains("whitespace"));
        }
    }
    assert!(loose > 100, "only {loose} cases were loose");
}
