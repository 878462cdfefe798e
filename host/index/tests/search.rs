//! `find`, `search` and `leads` on a small project.

use std::fs;
use std::path::Path;

use palisade_index::protocol::{Embedding, Hit, Lead, Reply, Stamp, Symbol};
use palisade_index::{Encoder, Index};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const PROJECT: &str = r#"=== docs/baskets.md
# Baskets
A basket's total adds the tax to each price. A coupon is applied to the basket's total.
=== shop/__init__.py
=== shop/basket.py
class Basket:
    def add(self, item):
        self.items.append(item)

    def total(self):
        return sum(with_tax(item.price) for item in self.items)

def parseHTTPDate(text):
    return text
=== shop/coupons.py
def redeem(code):
    """Apply a coupon."""
    if code.used:
        raise ValueError("the voucher %s has been spent already" % code)
=== shop/mail/send.py
def send_receipt(order):
    """Retry when the server is busy."""

def send_receipt_copy(order):
    pass

def send_receipt_later(order):
    pass
=== shop/orders.py
class Order:
    def total(self):
        return self.paid

    def print_receipt(self):
        pass
=== tests/test_basket.py
def total():
    pass

def test_total_adds_the_tax_to_each_price():
    assert Basket().total() == 0
=== vendor/cart/basket.py
def total(self):
    return sum(with_tax(item.price) for item in self.items)
"#;

struct Shop {
    folder: tempfile::TempDir,
    index: Index,
}

struct NoModel;

impl Encoder for NoModel {
    fn encode(&mut self, _: &Path, _: &[String]) -> Result<Vec<Vec<f32>>, String> {
        Err("there is none".to_owned())
    }
}

/// Money off is one direction, and all else another.
fn vector(text: &str) -> Vec<f32> {
    if text.contains("redeem") || text.contains("discount") { vec![1.0, 0.1] } else { vec![0.1, 1.0] }
}

impl Shop {
    fn new(project: &str) -> Self {
        let folder = tempfile::tempdir().expect("a folder");
        let mut shop = Self { index: Index::open(folder.path(), folder.path()), folder };
        shop.write(project);
        shop
    }

    fn write(&mut self, project: &str) {
        let file = |(path, text): (&str, &str)| {
            let whole = self.folder.path().join(path);
            fs::create_dir_all(whole.parent().expect("a parent"))
                .and_then(|()| fs::write(&whole, text))
                .expect("a file");
            (path.to_owned(), Stamp::of(&whole.metadata().expect("a file")))
        };
        let files = project.split("=== ").filter_map(|file| file.split_once('\n')).map(file).collect();
        self.index.update(files, &mut |_, _| ());
    }

    fn ask<T: DeserializeOwned>(&mut self, query: Value, settings: Value) -> Vec<T> {
        let settings = serde_json::from_value(settings).expect("settings");
        let answer = self.index.answer(serde_json::from_value(query).expect("a query"), &settings);
        serde_json::from_value(answer.expect("an answer")).expect("a list")
    }

    fn find(&mut self, name: &str) -> Vec<String> {
        let found: Vec<Symbol> = self.ask(json!({"find": {"name": name, "limit": 9}}), json!({}));
        found.into_iter().map(|one| format!("{} {}", one.path, one.qualified)).collect()
    }

    fn search(&mut self, query: &str, settings: Value) -> Vec<String> {
        let hits: Vec<Hit> = self.ask(json!({"search": {"query": query}}), settings);
        hits.into_iter().map(|hit| hit.symbol.qualified).collect()
    }

    fn leads(&mut self, question: &str) -> Vec<Lead> {
        self.ask(json!({"leads": {"question": question, "limit": 20}}), json!({}))
    }

    /// Gives vectors to all that lacks one, and returns how many those were.
    fn embed(&mut self, query: &str) -> usize {
        let (mut vectors, mut count) = (Vec::new(), 0);
        loop {
            let request = Embedding::Exchange { model: "m".to_owned(), vectors, most: 3 };
            let Reply::Embedded(reply) = self.index.embed(request, &mut NoModel) else { panic!("a refusal") };
            if reply.done == reply.total {
                self.index
                    .embed(Embedding::Query { text: query.to_owned(), vector: vector(query) }, &mut NoModel);
                return count;
            }
            count += reply.texts.len();
            vectors = reply.texts.iter().map(|(hash, text)| (*hash, vector(text))).collect();
        }
    }
}

#[test]
fn a_name_is_found_whole_qualified_in_any_case_by_its_start_and_by_its_parts() {
    let mut shop = Shop::new(PROJECT);
    assert_eq!(
        shop.find("total"),
        [
            "shop/basket.py Basket.total",
            "shop/orders.py Order.total",
            "vendor/cart/basket.py total",
            "tests/test_basket.py total",
            "tests/test_basket.py test_total_adds_the_tax_to_each_price"
        ]
    );
    for name in ["Order.total", "order::total", "`shop.orders.Order.total()`", "Order#tot", "order total"] {
        assert_eq!(shop.find(name), ["shop/orders.py Order.total"], "{name}");
    }
    for name in ["parse_http_date", "PARSEHTTPDATE", "parseh", "date parsing", "HttpDa"] {
        assert_eq!(shop.find(name), ["shop/basket.py parseHTTPDate"], "{name}");
    }
    for name in ["", ".", "absent", "Basket.redeem"] {
        assert_eq!(shop.find(name), [""; 0], "{name}");
    }
}

#[test]
fn each_kind_of_clue_leads_to_its_file_and_symbol_with_a_reason() {
    let mut shop = Shop::new(PROJECT);
    let trace = "It fails\nTraceback (most recent call last):\n  File \"/srv/shop/basket.py\", line 3, in add\n    x\n  \
        File \"/srv/shop/orders.py\", line 90, in total\n    y\n  File \"/usr/lib/python3/email/send.py\", line 1, in f\nKeyError";
    let diff = "--- a/shop/orders.py\n+++ b/shop/orders.py\n@@ -5,2 +5,2 @@\n x\n-y\n+Basket().add(tax)\n";
    for (question, path, symbol, reason) in [
        (
            r"Look at C:\src\shop\orders.py:3",
            "shop/orders.py",
            "Order.total",
            "the question names it, at line 3",
        ),
        (
            "https://example.com/o/r/blob/main/shop/orders.py#L6",
            "shop/orders.py",
            "Order.print_receipt",
            "the question names it, at line 6",
        ),
        (
            "shop.coupons.redeem is slow",
            "shop/coupons.py",
            "redeem",
            "the question names the module `shop.coupons`",
        ),
        ("`Order.total` is off", "shop/orders.py", "Order.total", "defines `Order.total`"),
        ("parseHTTPDate is off", "shop/basket.py", "parseHTTPDate", "defines `parseHTTPDate`"),
        (
            "Oops\n\nValueError: the voucher X1 has been spent already",
            "shop/coupons.py",
            "redeem",
            "has the message \"has been spent already\"",
        ),
        (
            "Paying\nIt said \u{201c}voucher s has been spent already\u{201d} to me",
            "shop/coupons.py",
            "redeem",
            "has the message",
        ),
        ("retries on busy servers", "shop/mail/send.py", "send_receipt", "has the words "),
        (trace, "shop/orders.py", "Order.total", "the stack trace has it, at line 90"),
        (diff, "shop/orders.py", "Order.print_receipt", "the diff changes it"),
    ] {
        let leads = shop.leads(question);
        let Lead { path: first, symbols, reasons, .. } = &leads[0];
        assert_eq!((first.as_str(), symbols[0].symbol.qualified.as_str()), (path, symbol), "{question}");
        assert!(reasons.iter().any(|own| own.starts_with(reason)), "{question}: {reasons:?}");
        assert_eq!(shop.leads(&format!("\u{feff}{}", question.replace('\n', "\r\n"))), leads, "{question}");
    }
}

#[test]
fn a_definition_that_a_question_of_one_line_names_comes_first() {
    let mut shop = Shop::new(&format!(
        "{PROJECT}=== shop/text.py\ndef shorten(words):\n    pass\n\ndef pad(text):\n    \"Pads a voucher with its code.\"\n"
    ));
    for (question, first) in [
        ("Does shorten apply a coupon whose code is used or spent?", "shorten"),
        ("shorten pads a voucher with its code", "shorten"),
        ("Why does redeem not send a receipt when the server is busy?", "redeem"),
        ("redeem calls send_receipt_copy", "send_receipt_copy"),
        // A method's name is taken for a word, and a report's title for one clue among others.
        ("coupons add up when a spent voucher is applied", "redeem"),
        ("In coupons.py:3, shorten fails", "redeem"),
        ("Does shorten apply a coupon?\nThe voucher has been spent already, and its code is used.", "redeem"),
    ] {
        assert_eq!(shop.leads(question)[0].symbols[0].symbol.qualified, first, "{question}");
    }
}

#[test]
fn the_projects_own_source_comes_before_its_tests_docs_and_vendored_copies() {
    let leads = Shop::new(PROJECT).leads("The basket's total leaves out the tax of an item's price");
    assert_eq!(leads[0].path, "shop/basket.py");
    assert_eq!(leads.len(), 8);
    assert!(leads[7].reasons[0].starts_with("fills the list") && leads[7].symbols.is_empty());
}

#[test]
fn other_languages_traces_and_module_names_reach_their_files() {
    let paths =
        "context.go java/shop/Basket.java lib/Mall/Aisle.php src/cart.rs till-core/src/cash.rs web/page.ts";
    let mut shop = Shop::new(&String::from_iter(paths.split(' ').map(|path| format!("=== {path}\n"))));
    let questions = [
        "\t/home/a/go/pkg/mod/example.com/shop@v1.2.0/context.go:7 +0x1d",
        "\tat java.base/java.util.List.get(List.java:4)\n\tat shop.Basket.total(Basket.java:7)",
        r"In App\Mall\Aisle::total",
        "In shop::cart::Basket",
        "In till_core::cash",
        "    at draw (/srv/dist/page.js:7:1)",
    ];
    for (question, path) in questions.into_iter().zip(paths.split(' ')) {
        let Lead { path: first, reasons, .. } = &shop.leads(&format!("It fails\n{question}"))[0];
        assert!(first == path && reasons[0].starts_with("the "), "{question}: {first} {reasons:?}");
    }
}

#[test]
fn a_search_has_the_count_and_the_variety_that_are_set() {
    let mut shop = Shop::new(PROJECT);
    let alike = shop.search("send receipt", json!({"results": 3, "mmr": 1}));
    assert!(alike.len() == 3 && alike.iter().all(|name| name.starts_with("send_receipt")), "{alike:?}");
    assert_eq!(
        shop.search("send receipt", json!({"results": 2, "mmr": 0.3})),
        [&alike[0], "Order.print_receipt"]
    );
    assert_eq!(shop.search("applying coupons", json!({})), ["redeem", "docs/baskets.md"]);
    assert_eq!(shop.search("zebra", json!({})), [""; 0]);
}

#[test]
fn vectors_add_what_words_miss_and_an_edit_costs_only_its_own() {
    let mut shop = Shop::new(PROJECT);
    let query = "discount receipt";
    assert!(
        !shop.search(query, json!({"meaning_weight": 1, "words_weight": 0})).contains(&"redeem".to_owned())
    );
    assert_eq!(shop.embed(query), 15);
    assert_eq!(shop.search(query, json!({"words_weight": 0.1}))[0], "redeem");
    assert!(shop.search(query, json!({}))[..3].contains(&"redeem".to_owned()));
    assert!(!shop.search(query, json!({"meaning_weight": 0})).contains(&"redeem".to_owned()));

    shop.write(&PROJECT.replace("Retry when", "Try again when"));
    assert_eq!(shop.embed(query), 1);
    shop.write(PROJECT);
    assert_eq!(shop.embed(query), 0);
}

#[test]
fn any_question_gets_every_file_once_with_a_reason_and_the_same_answer_again() {
    const PIECES: &str = "\n|\n|\r\n| |\t|`|```|\"|'|.|::|/|\\|(|)|:|é|用|İ|\u{200b}|<!--|-->|at |File \"|\", line |#0 |4294967295|7|\
        diff --git |--- |+++ |@@ -1 +|+|-|b/|shop|basket.py|a.java|Basket|total|Error|the voucher has been spent|https://|__init__.py";
    let (mut shop, mut random) = (Shop::new(PROJECT), fastrand::Rng::with_seed(7));
    let pieces = Vec::from_iter(PIECES.split('|'));
    for _ in 0..300 {
        let question =
            String::from_iter((0..random.usize(..40)).map(|_| pieces[random.usize(..pieces.len())]));
        let leads = shop.leads(&question);
        let paths = std::collections::BTreeSet::from_iter(leads.iter().map(|lead| &lead.path));
        assert!(paths.len() == 8 && leads.len() == 8, "{question:?}");
        assert!(leads.is_sorted_by(|one, next| one.score >= next.score), "{question:?}");
        assert!(leads.iter().all(|lead| !lead.reasons.is_empty()), "{question:?}");
        assert_eq!(shop.leads(&question), leads, "{question:?}");
        assert!(shop.search(&question, json!({})).len() <= 10 && shop.find(&question).len() <= 9);
    }
    assert_eq!(Shop::new("").leads("anything"), []);
}
