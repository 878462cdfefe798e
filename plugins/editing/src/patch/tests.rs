//! Patches against files in memory. `tests/e2e/patch.rs` has those that need a disk.

use fastrand::Rng;
use palisade_sdk::Result;
use palisade_sdk::text::Encoding;

use super::{Action, sections, updated};

fn patched(before: impl AsRef<[u8]>, patch: &str) -> Result<Vec<u8>> {
    updated("f", before.as_ref(), &sections(patch)?[0].hunks)
}

/// The new text, or the first line of the error.
fn outcome(before: &str, hunks: &str) -> String {
    let [unified, envelope] = [
        format!("--- a/f\n+++ b/f\n{hunks}"),
        format!("*** Begin Patch\n*** Update File: f\n{hunks}*** End Patch"),
    ]
    .map(|patch| match patched(before, &patch) {
        Ok(bytes) => String::from_utf8(bytes).unwrap(),
        Err(error) => error.message.lines().next().unwrap().to_owned(),
    });
    assert_eq!(unified, envelope);
    unified
}

#[test]
fn numbers_and_anchors_choose_among_matches_and_nothing_is_guessed() {
    let two = "def a():\n    x\n\ndef b():\n    x\n\ndef c():\n    x\n";
    let middle = two.replace("b():\n    x", "b():\n    y");
    for (before, hunks, after) in [
        ("a\nb\nc\n", "@@ -70,9 +1,1 @@\n a\n-b\n+B\n\n\n", "a\nB\nc\n"),
        ("a\nb\nc\n", "@@\n-c\n+C\n@@ ... @@\n-a\n+A\n", "A\nb\nC\n"),
        ("a\n\nb\n", "@@\n a\n\n-b\n", "a\n\n"),
        ("a\nb\n", "@@ -1,0 +2 @@\n+new\n", "a\nnew\nb\n"),
        (two, "@@ -5 +5 @@\n-    x\n+    y\n", &middle),
        (two, "@@ def b():\n-    x\n+    y\n", &middle),
        (
            two,
            "@@ -4 +4 @@\n-    x\n+    y\n",
            "Hunk 1 of f matches in 3 places (lines 2, 5, 8). Add lines of context.",
        ),
        (
            two,
            "@@ def\n-    x\n+    y\n",
            "Hunk 1 of f matches in 3 places (lines 2, 5, 8). Add lines of context.",
        ),
        (
            two,
            "@@ def c():\n-def a():\n",
            "Hunk 1 of f matches only before its `@@` line, which is line 7. Read the file again.",
        ),
        ("a\n", "@@\n+b\n", "Hunk 1 of f does not say where its lines go. Add lines of context."),
        ("a\nb\n", "@@\n-a\n-b\n@@\n-b\n+c\n", "Hunks 1 and 2 of f both change line 2."),
        (
            "one\ntwo\n",
            "@@\n-one\n+1\n@@\n-twos\n",
            "Hunk 2 of f does not match the file. The closest lines are:",
        ),
        ("if a:\n\tb\n", "@@\n if a:\n-    b\n+    c\n+        d\n", "if a:\n\tc\n\t\td\n"),
        ("-- a\nb\n", "@@\n--- a\n+++ c\n b\n", "++ c\nb\n"),
    ] {
        assert_eq!(outcome(before, hunks), after, "{hunks}");
    }
}

#[test]
fn the_last_newline_changes_only_where_the_patch_says_so() {
    for (before, hunks, after) in [
        ("a\nb", "@@\n b\n+c\n", "a\nb\nc"),
        ("a\r\nb", "@@\n-b\n", "a"),
        ("a\nb", "@@\n-b\n\\ No newline at end of file\n+b\n", "a\nb\n"),
        ("a\nb\n", "@@\n-b\n+b\n\\ No newline at end of file\n", "a\nb"),
        ("", "@@\n+a\n", "a\n"),
    ] {
        assert_eq!(outcome(before, hunks), after, "{hunks}");
    }
}

#[test]
fn bytes_that_are_not_utf8_and_mixed_endings_stay() {
    let patch = "--- f\n+++ f\n@@\n-caf\u{fffd} one\n+caf\u{fffd} two\n b\n+c\n d\n";
    assert_eq!(patched(b"caf\xe9 one\r\nb\nd\n", patch).unwrap(), b"caf\xe9 two\r\nb\nc\nd\n");
}

#[test]
fn gits_headers_give_paths_and_actions() {
    let patch = "From 1\nSubject: x\n\n- a remark\n---\n f | 1 +\n\n\
        diff --git a/my file b/my file\nnew file mode 100755\nindex 0..1\n\
        diff --git \"a/caf\\303\\251\" \"b/caf\\303\\251\"\ndeleted file mode 100644\n\
        diff --git a/x b/long/y\nsimilarity index 90%\nrename from x\nrename to long/y\n--- a/x\n+++ b/long/y\n@@ -1 +1 @@\n-a\n+b\n\
        --- f.orig\t2020-01-01\n+++ f\t2020-01-02\n@@ -1 +1 @@\n-a\n+b\n-- \n2.39.5\n";
    let found = sections(patch)
        .unwrap()
        .into_iter()
        .map(|section| (section.path, section.action, section.hunks.len()));
    let expected = [
        ("my file", Action::Add { executable: true }, 0),
        ("café", Action::Delete, 0),
        ("x", Action::Move("long/y".to_owned()), 1),
        ("f", Action::Update, 1),
    ];
    assert_eq!(Vec::from_iter(found), expected.map(|(path, action, hunks)| (path.to_owned(), action, hunks)));
}

#[test]
fn what_cannot_be_applied_whole_is_refused_with_its_place() {
    for (patch, cause) in [
        ("hello", "names no file"),
        ("@@\n-a\n", "Line 1 of the patch is out of place: @@"),
        ("--- f\n+++ f\n@@\n-a\nb\n+c\n", "Line 5 of the patch, in hunk 1 of f, is out of place: b"),
        (
            "*** Begin Patch\n*** Update File: f\n@@\n-a\nb\n*** End Patch",
            "Line 5 of the patch, in hunk 1 of f,",
        ),
        ("*** Begin Patch\n*** Add File: f\n+a\n", "cut short"),
        ("*** Delete File: ", "no path"),
        ("diff --git a/f b/f\nold mode 100644\nnew mode 100755\n", "f changes its mode"),
        ("diff --git a/f b/f\nnew file mode 120000\n", "f is a symlink"),
        ("diff --git a/f b/f\nBinary files a/f and b/f differ\n", "f is binary"),
    ] {
        let message = sections(patch).unwrap_err().message;
        assert!(message.contains(cause), "{message}");
    }
}

/// A file, what it becomes, and the hunks between them. No two lines are alike, so numbers are not needed.
fn change(random: &mut Rng) -> [String; 3] {
    let [mut before, mut after, mut hunks] = [const { String::new() }; 3];
    for block in 0..random.usize(1..5) {
        hunks += &format!("@@ -{},{} +1 @@\n", random.u8(..), random.u8(1..));
        for number in 0..random.usize(2..8) {
            let line = format!(
                "{}{block}.{number}\n",
                ["", "\t", "é🦀 ", "- ", "@@ ", "*** ", "\\ "][random.usize(..7)]
            );
            let sign = [' ', '-', '+'][if number == 0 { random.usize(..2) } else { random.usize(..3) }];
            before.extend((sign != '+').then_some(line.as_str()));
            after.extend((sign != '-').then_some(line.as_str()));
            hunks += &format!("{sign}{line}");
        }
        let gap = format!("gap {block}\n");
        (before, after) = (before + &gap, after + &gap);
    }
    [before, after, hunks]
}

#[test]
fn any_change_comes_out_the_same_in_both_forms_and_however_the_file_or_the_patch_was_saved() {
    let mut random = Rng::with_seed(6);
    for _ in 0..500 {
        let [before, after, hunks] = change(&mut random);
        assert_eq!(outcome(&before, &hunks), after, "{hunks}");

        let encoding =
            [Encoding::Plain, Encoding::Utf8, Encoding::Utf16Le, Encoding::Utf16Be][random.usize(..4)];
        let ending = ["\n", "\r\n"][random.usize(..2)];
        let saved = |text: &str| {
            let mut bytes = encoding.mark().to_vec();
            encoding.encode(&text.trim_end().replace('\n', ending), &mut bytes);
            bytes
        };
        let patch = format!("\u{feff}```diff\n--- a/f\n+++ b/f\n{hunks}```\n")
            .replace('\n', ["\n", "\r\n"][random.usize(..2)]);
        assert_eq!(patched(saved(&before), &patch).unwrap(), saved(&after), "{patch}");
    }
}

#[test]
fn no_jumble_of_a_patchs_pieces_causes_a_panic() {
    let pieces = Vec::from_iter(
        "*** Begin Patch|*** End Patch|*** Update File: f|*** Add File:|*** Move to: é|*** End of File|diff --git é|\
         diff --git \"a/\\3 b|--- a/f\n+++ b/f|--- \"\\|+++ /dev/null|@@|@@ a|@@ -0,0 @@|@@ -2,0|@@ -18446744073709551615 @@|\
         \\ No|rename to|| a|  é|-a|-|+é|+|-\r|+\u{feff}|é"
            .split('|'),
    );
    let (mut random, mut applied) = (Rng::with_seed(7), 0);
    for _ in 0..20_000 {
        let opening = ["", "--- f\n+++ f\n@@\n", "*** Update File: f\n"][random.usize(..3)];
        let lines = Vec::from_iter((0..random.usize(..8)).map(|_| pieces[random.usize(..pieces.len())]));
        let file: &[u8] =
            [&b""[..], b"a", b"a\r\n\n\t\xc3\xa9\n", b"a\n\xff\r", b"\xff\xfea\0\n"][random.usize(..5)];
        applied += usize::from(patched(file, &(opening.to_owned() + &lines.join("\n"))).is_ok());
    }
    assert!(applied > 1000, "{applied}");
}
