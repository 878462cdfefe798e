//! Placing findings in a change, and the report that they make.

use palisade_sdk::testing::{Host, json};

use crate::anchor::Anchor;
use crate::change::{Reviewed, hunks};

const CART: &str = "def total(items):\n    if not items:\n        return 0\n\n    return sum(items) / 0\n\n\n\n\n\n\n\n\n\n\n\ndef other():\n    return 0\n";
const DIFF: &str = "--- a\n+++ b\n@@ -2 +1,0 @@\n-    check(items)\n@@ -6 +5 @@ def total\n-    return sum(items)\n+    return sum(items) / 0\n";

#[test]
fn a_quote_is_found_where_it_is_and_placed_in_the_change() {
    let file = Reviewed { text: CART.to_owned(), hunks: Some(hunks(DIFF)) };
    for (quote, line, expected) in [
        ("return sum(items)/0", 5, "5"),
        ("+    return sum(items) / 0", 90, "5"),
        ("5\t    return sum(items) / 0", 4, "5"),
        ("return 0\n\nreturn sum", 3, "3"),
        ("if not items", 2, "2"),
        ("return 0", 17, "18 (not in this change)"),
        ("-    check(items)", 2, "1 (removed here)"),
        ("return 0", 11, "That code is not there, but at lines 18, 3. Say which."),
        ("return len(items)", 3, "The file has no such code. That line is: return 0"),
        ("return len(items)", 0, "The file has no such code, and ends at line 18."),
        (" +\n", 3, "It quotes no code."),
    ] {
        let found =
            Anchor::of(quote, line, &file).map(|anchor| format!("{}{}", anchor.first, anchor.standing));
        assert_eq!(found.unwrap_or_else(|cause| cause), expected, "{quote}");
    }
}

#[test]
fn the_report_has_the_worst_first_with_the_files_own_lines_however_it_was_saved() {
    let finding = |line, quote, severity| json!({"path": "./cart.py", "line": line, "quote": quote, "severity": severity, "problem": "Bad.\nVery.", "fix": "Mend."});
    let findings = [finding(1, "def total", "Nit"), finding(7, "/ 0", "high"), finding(5, "/ 0", "high")];
    for saved in [CART.to_owned(), format!("\u{feff}{}", CART.replace('\n', "\r\n"))] {
        let mut host = Host::of::<crate::Plugin>().file("cart.py", saved);
        assert_eq!(
            host.call("findings", json!({"findings": findings})).unwrap(),
            "2 findings, each checked against its lines.\n\n\
             1. **high** `cart.py:5`: Bad. Very.\n\n            return sum(items) / 0\n\n    Fix: Mend.\n\n\
             2. **low** `cart.py:1`: Bad. Very.\n\n        def total(items):\n\n    Fix: Mend.\n\n\
             [1 line number corrected.]"
        );
        let wrong = host.call("findings", json!({"findings": [finding(5, "/ 0", "dire")]})).unwrap_err();
        assert!(
            wrong.message.contains("\n- 1, cart.py:5: The severity is high, medium or low."),
            "{wrong:?}"
        );
        let option = host.call("findings", json!({"findings": [], "revision": "--output=x"})).unwrap_err();
        assert!(option.message.contains("is no commit") && host.started().is_empty(), "{option:?}");
    }
}
