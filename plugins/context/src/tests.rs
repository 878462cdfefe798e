//! What a pack holds for a question, and that it keeps to its budget.

use palisade_sdk::code::{Hit, Index, Lead, Link, Symbol, symbol};
use palisade_sdk::serde_json::{self, Value};
use palisade_sdk::testing::{Host, json};

use crate::question::Question;
use crate::{excerpt, fixes};

fn source() -> String {
    String::from_iter((1..=100).map(|line| match line {
        1 => "def round_total(cart):\r\n".to_owned(),
        60 => "    discount = \"é\\\"\"\r\n".to_owned(),
        _ => format!("    step({line})\r\n"),
    }))
}

fn total(path: &str) -> Symbol {
    Symbol { last_line: 100, ..symbol(path, 1, "round_total", "function") }
}

fn project(files: usize) -> Host {
    let (mut host, mut index) = (Host::of::<crate::Plugin>(), Index::default());
    for path in (0..files).map(|number| format!("shop/cart{number}.py")) {
        let hit = Hit { symbol: total(&path), score: 1.0, reasons: vec!["its name".into()] };
        let link = Link { symbol: total(&path), relation: "calls".into(), line: 4, guess: true };
        index.edges.push((symbol("pay.py", 3, "pay", "function"), link));
        host = host.file(&path, source());
        index.leads.push(Lead { path, score: 1.0, reasons: vec!["its words".into()], symbols: vec![hit] });
    }
    host.code(index)
}

#[test]
fn no_budget_is_exceeded_and_json_always_has_ten_files_in_order() {
    let (mut host, mut random) = (project(40), fastrand::Rng::with_seed(3));
    for budget in [200, 20_000].into_iter().chain((0..30).map(|_| random.usize(200..5000))) {
        for format in ["text", "json"] {
            let pack = host
                .call("pack", json!({"question": "discount", "budget": budget, "format": format}))
                .unwrap();
            assert!(pack.len() <= budget * 3, "{budget}: {pack}");
            if format == "json" {
                let files = serde_json::from_str::<Value>(&pack).unwrap()["files"].take();
                assert!((0..10).all(|at| files[at]["path"] == format!("shop/cart{at}.py")), "{pack}");
            } else {
                assert!(
                    budget < 400
                        || pack.contains("60\t    discount") && pack.contains("pay.py:4 pay (a guess)"),
                    "{pack}"
                );
            }
        }
    }
}

#[test]
fn an_excerpt_has_the_signature_and_the_line_that_the_question_names() {
    for (question, middle) in [
        ("discounts are wrong", 60),
        ("File \"/srv/shop/cart.py\", line 30, in round_total\ndiscount", 30),
        ("at total (shop/cart.py:80:5) and shopcart.py:9", 80),
        ("+++ b/other.py\n@@ -5 +5 @@\n+++ b/shop/cart.py\n@@ -40,6 +41,7 @@", 44),
    ] {
        let excerpt = excerpt::of(&total("shop/cart.py"), &source(), &Question::of(question), 6);
        let starts = Vec::from_iter(excerpt.lines().filter_map(|line| line.split('\t').next())).join(" ");
        let window = Vec::from_iter((middle - 2..=middle + 2).map(|line: u32| line.to_string())).join(" ");
        assert_eq!(starts, format!("1 … {window} …"), "{question}");
    }
    // The file has shrunk since it was indexed.
    assert_eq!(excerpt::of(&Symbol { first_line: 7, ..total("a") }, "x", &Question::of("x"), 6), "");
}

#[test]
fn a_long_docstring_does_not_crowd_out_the_code() {
    let examples = "    >>> discount(1)\n".repeat(20);
    let text = format!("def f(a):\n    \"\"\"A discount.\n{examples}    \"\"\"\n    b = a\n    return b\n");
    assert_eq!(
        excerpt::of(&total("a.py"), &text, &Question::of("discount"), 6),
        "1\tdef f(a):\n2\t    \"\"\"A discount.\n…\n24\t    b = a\n25\t    return b\n"
    );
}

#[test]
fn a_pack_comes_unasked_only_for_a_task_that_points_somewhere_in_a_project_of_some_size() {
    for (files, question, comes) in [
        (20, "The totals are rounded twice", true),
        (20, "why is round_total slow", true),
        (20, "what is in cart3.py?", true),
        (19, "why is round_total slow", false),
        (20, "thanks, that looks good to me", false),
        (20, "what is the total of 2 and 2", false),
        (20, "please run the tests and fix the errors", false),
    ] {
        let mut host = project(files);
        let pack = host.call("pack", json!({"question": question, "unasked": true})).unwrap();
        assert_eq!(
            (pack.matches("## ").count(), host.started().len()),
            (if comes { 5 } else { 0 }, 0),
            "{question}"
        );
    }
}

#[test]
fn fixes_are_ranked_by_the_question_and_kept_in_a_form_that_stays() {
    let printed = "\0a1\t2026-03-01\tFix a typo\n\nb.py\n\0a2\t2026-02-01\tAdd a prefix\n\na.py\n\0a3\t2026-01-03\tfix: a\tcrash\n\na.py\n\
                   \0a4\t2026-01-02\tRevert \"Cache\"\n\nb.py\nc.py\n\0a5\t2026-01-01\tFixed rounded totals\n\nb.py\n\0a6\t2025";
    let stored = "a1\t2026-03-01\tFix a typo\tb.py\na3\t2026-01-03\tfix: a crash\ta.py\n\
                  a4\t2026-01-02\tRevert \"Cache\"\tb.py\tc.py\na5\t2026-01-01\tFixed rounded totals\tb.py\n";
    assert_eq!(fixes::condensed(printed), stored);
    let related = fixes::related(stored, &["a.py", "b.py"], &Question::of("Fix the rounding of a total"));
    assert_eq!(
        Vec::from_iter(related.iter().map(|fix| format!("{} {}", fix.commit, fix.reason))),
        [
            "a5 a fix in b.py, with 2 of the question's words",
            "a4 a revert or regression in b.py",
            "a3 a fix in a.py"
        ]
    );
}

#[test]
fn no_question_is_a_fault() {
    let pieces = [
        "cart0.py",
        ":",
        "9",
        "99999999999",
        "é",
        "`",
        "_",
        "A",
        "\n",
        "+++ shop/cart0.py\n",
        "@@ -1 +",
        "4294967295",
        " ",
        "(",
    ];
    let (mut host, mut random) = (project(2), fastrand::Rng::with_seed(5));
    for _ in 0..200 {
        let question = String::from_iter((0..12).map(|_| random.choice(pieces).unwrap())) + "?";
        let pack = host.call("pack", json!({"question": question, "budget": 900})).unwrap();
        assert!(pack.starts_with("## shop/cart0.py"), "{question}");
    }
}
