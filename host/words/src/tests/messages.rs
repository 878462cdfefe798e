//! How messages come out.

use crate::{Language, decimal, retold, t};

fn each<T>(words: impl Fn() -> T) -> Vec<T> {
    ["en", "fr", "de", "ja", "yo"].map(|tag| Language::from_tag(tag).unwrap().speak(&words)).into()
}

#[test]
fn plurals_and_decimals_follow_the_language() {
    assert_eq!(
        each(|| [0, 1, 2].map(|count| t!("draw-lines", count)).join("|"))[1..],
        ["0 ligne|1 ligne|2 lignes", "0 Zeilen|1 Zeile|2 Zeilen", "0 行|1 行|2 行", "ìlà 0|ìlà 1|ìlà 2"]
    );
    assert_eq!(each(|| decimal(1234.5, 2)), ["1234.50", "1234,50", "1234,50", "1234.50", "1234.50"]);
    for count in [f64::NAN, f64::INFINITY, u64::MAX as f64, 1e-30, -1.0] {
        assert!(each(|| t!("draw-lines", count))[2].contains("Zeile"), "{count}");
    }
}

#[test]
fn an_argument_stays_text_and_gets_no_marks_around_it() {
    let path = "{ $path } 007";
    assert_eq!(each(|| t!("setup-saved", path))[2], "Gespeichert in { $path } 007.");
}

#[test]
fn a_message_that_cannot_be_given_shows_as_its_id() {
    assert_eq!(each(|| t!("draw-none")), ["draw-none"; 5]);
    assert_eq!(each(|| t!("draw-lines")), ["draw-lines"; 5]);
}

#[test]
fn a_known_sentence_is_retold_with_its_causes_and_any_other_stays_as_it_is() {
    let german = |english: &str| Language::from_tag("de").unwrap().speak(|| retold(english));
    assert_eq!(
        german("Nothing is summarised: the model gave an empty reply."),
        "Es wird nichts zusammengefasst: das Modell hat eine leere Antwort gegeben."
    );
    assert_eq!(german("Nothing is summarised: no power."), "Es wird nichts zusammengefasst: no power.");
    assert_eq!(german("Rules: a.md (changed), b.md"), "Regeln: a.md (geändert), b.md");
    assert_eq!(
        german("connecting to a.example:443 needs approval; the REPL can ask for it"),
        "Verbindung zu a.example:443 braucht eine Freigabe; die REPL kann danach fragen"
    );
    let marked = "This session has read text from the screen, so new hosts, and changes made by plugins or with secrets, now need approval.";
    assert_eq!(german(marked).split('.').next(), Some("Diese Sitzung hat Text vom Bildschirm gelesen"));
    for unknown in ["", "the MCP server db has gone", "connecting to x failed", "deleting it failed"] {
        assert_eq!(german(unknown), unknown);
    }
}

#[test]
fn retelling_loses_no_part_of_a_text_however_its_sentences_are_nested() {
    let pieces = [
        "№",
        "№",
        "deleting ",
        "the note ",
        "saving ",
        ", which says \"",
        "\"",
        ", for your team",
        "Nothing is summarised: ",
        ".",
        "Rules: ",
        ", ",
        " (gone)",
    ];
    let (mut random, mut changed) = (fastrand::Rng::with_seed(11), 0);
    for _ in 0..1500 {
        let text = String::from_iter((0..random.usize(..7)).map(|_| pieces[random.usize(..pieces.len())]));
        for said in each(|| retold(&text)) {
            assert_eq!(said.matches('№').count(), text.matches('№').count(), "{text:?} became {said:?}");
            changed += usize::from(said != text);
        }
    }
    assert!(changed > 100, "{changed}");
}
