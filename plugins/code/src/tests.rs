//! Finding symbols and following their links, in an index that is made up.

use palisade_sdk::code::{Index, Link, Source, Symbol, symbol};
use palisade_sdk::serde_json::Value;
use palisade_sdk::testing::{Host, json};

fn host(symbols: &[Symbol], edges: &[(usize, &str, usize, bool)]) -> Host {
    let source = |one: &Symbol| Source {
        path: one.path.clone(),
        language: "python".into(),
        lines: 9,
        test: one.test,
        flaw: None,
    };
    let mut sources = Vec::from_iter(symbols.iter().map(source));
    sources.dedup();
    let edge = |&(from, relation, to, guess): &(usize, &str, usize, bool)| {
        let line = symbols[from].line + 1;
        (symbols[from].clone(), Link { symbol: symbols[to].clone(), relation: relation.into(), line, guess })
    };
    let edges = edges.iter().map(edge).collect();
    Host::of::<crate::Plugin>().code(Index { sources, symbols: symbols.to_vec(), edges, ..Index::default() })
}

fn said(host: &mut Host, tool: &str, arguments: Value) -> String {
    host.call(tool, arguments).unwrap_or_else(|error| error.message)
}

#[test]
fn a_symbol_is_found_however_it_is_written_and_a_doubt_is_put_to_the_model() {
    let mut symbols = vec![
        Symbol { last_line: 9, ..symbol("shop/cart.py", 1, "Cart", "class") },
        Symbol { last_line: 5, ..symbol("shop/cart.py", 3, "Cart.total", "method") },
    ];
    symbols.extend(["web/a.py", "web/b.py", "web/c.py"].map(|path| symbol(path, 2, "total", "function")));
    let mut host = host(&symbols, &[]);
    let spellings = [
        "Cart.total",
        "`Cart::total()`",
        "def Cart#total(self)",
        "(*Cart).total",
        "shop.cart.Cart.total",
        "cart.total",
        "shop/cart.py:4",
        "./shop/cart.py::Cart::total",
        "cart.py:total",
        "shop/cart.py:3 method Cart.total",
        "Cart->TOTAL",
    ];
    let by_path = ["shop", "shop/", "/ci/app/shop/cart.py", "cart.py:3"]
        .map(|path| json!({"symbol": "total", "path": path}));
    for arguments in spellings.map(|symbol| json!({"symbol": symbol})).into_iter().chain(by_path) {
        let text = said(&mut host, "callers", arguments.clone());
        assert!(
            text.starts_with("Users of shop/cart.py:3 method Cart.total: none\n["),
            "{arguments}: {text}"
        );
    }
    for (arguments, expected) in [
        (
            json!({"symbol": "total"}),
            "4 symbols are named total. Give one as PATH:LINE, or add a `path`:\nshop/cart.py:3 ",
        ),
        (
            json!({"symbol": "total", "path": "web"}),
            "none\nUsers of web/b.py:2 function total: none\nUsers of web/c.py:2",
        ),
        (json!({"name": "tota"}), "No symbol is named tota. The nearest:\nshop/cart.py:3 method Cart.total"),
        (json!({"symbol": "x", "path": "lib/cart.py"}), "With its name: shop/cart.py"),
        (json!({"symbol": "cart.py:50"}), "No symbol has line 50 of shop/cart.py."),
        (json!({"symbol": " "}), "Give a `symbol`"),
    ] {
        let text = said(&mut host, "callers", arguments);
        assert!(text.contains(expected), "{text}");
    }
}

#[test]
fn impact_ends_at_four_hops_survives_a_cycle_and_carries_a_guess_once() {
    let mut symbols =
        Vec::from_iter((0..9).map(|n| symbol(&format!("m{n}.py"), 1, &format!("f{n}"), "function")));
    symbols.push(Symbol { test: true, ..symbol("test_m.py", 1, "test_f", "function") });
    let sure = [(1, 0), (2, 1), (3, 2), (4, 3), (5, 4), (0, 2), (7, 6), (9, 1)]
        .map(|(from, to)| (from, "calls", to, false));
    let mut host = host(&symbols, &[&[(6, "mentions", 0, true), (8, "calls", 6, true)], &sure[..]].concat());
    assert_eq!(
        said(&mut host, "impact", json!({"symbol": "f0"})),
        "Impact of m0.py:1 function f0\n\
         Hop 1: 2 users in 2 files\n  m1.py:2 f1 -> f0\n  ? m6.py:2 f6 (mentions) -> f0\n\
         Hop 2: 2 users in 2 files\n  m2.py:2 f2 -> f1\n  ? m7.py:2 f7 -> f6\n\
         Hop 3: 1 user in 1 file\n  m3.py:2 f3 -> f2\n\
         Hop 4: 1 user in 1 file\n  m4.py:2 f4 -> f3\n\
         [It may go further, from 1 symbol.]\n\
         Tests to run, in 1 file, the nearest first:\n  test_m.py test_f\n\
         [? is a guess, from the name alone. Read the line before you rely on it.]"
    );
    assert!(
        said(&mut host, "impact", json!({"symbol": "m0.py"}))
            .starts_with("Impact of m0.py, with 1 symbol\nHop 1: 2")
    );
}

#[test]
fn a_symbol_with_thousands_of_users_gives_a_short_answer_that_says_so() {
    let symbols =
        Vec::from_iter((0..2500).map(|n| symbol(&format!("m{n}.py"), 1, &format!("f{n}"), "function")));
    let mut host = host(&symbols, &Vec::from_iter((1..2500).map(|from| (from, "calls", 0, false))));
    for (tool, expected) in
        [("callers", "f0: at least 2000\n"), ("callers", "[1950 more"), ("impact", "is wider than this")]
    {
        let text = said(&mut host, tool, json!({"symbol": "f0"}));
        assert!(text.contains(expected) && text.len() < 2000, "{text}");
    }
}
