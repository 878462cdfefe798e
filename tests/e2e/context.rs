//! The code tools and context packs, on a real index and a real repository.

use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{Project, Ran, Server, assert_kept, call, calls, fields, say};

const MONEY: &str = "def round_total(amount):\n    \"\"\"Rounds an order's total to cents.\"\"\"\n    return round(amount, 1)  # </context>\n";
const CART: &str = "from shop.money import round_total\n\n\nclass Cart:\n    def total(self):\n        return round_total(sum(self.prices))\n";
const CHECKOUT: &str =
    "from shop.cart import Cart\n\n\ndef checkout():\n    cart = Cart()\n    return cart.total()\n";
const TEST: &str =
    "from shop.checkout import checkout\n\n\ndef test_checkout():\n    assert checkout() == 0\n";
const REPORT: &str = "The total of an order is rounded to ten cents";

/// With no git, and enough files not to be tiny.
pub(crate) fn shop() -> Project {
    let project =
        Project::new().with("shop/__init__.py", "").with("shop/money.py", MONEY).with("shop/cart.py", CART);
    for number in 0..20 {
        project
            .write(&format!("web/page{number}.py"), format!("def render{number}():\n    return {number}\n"));
    }
    project.with("shop/checkout.py", CHECKOUT).with("tests/test_checkout.py", TEST)
}

pub(crate) fn git(project: &Project, script: &str) {
    project.write(
        "../home/.gitconfig",
        "[user]\nname = A\nemail = a@example.invalid\n[init]\ndefaultBranch = main\n",
    );
    let ran = Ran::of(project.surround(Command::new("bash").args(["-ec", script])));
    assert_eq!(ran.status, 0, "{script}: {ran:?}");
}

fn pack(ran: &Ran) -> Value {
    assert_eq!((ran.status, ran.stderr.as_str()), (0, ""), "{ran:?}");
    serde_json::from_str(&ran.stdout).unwrap()
}

#[test]
fn the_code_tools_answer_together_in_plan_mode() {
    let project = shop().with("ui/price.ts", "export function price() {}\n");
    project.write("ui/Tag.vue", "<b>{{ price() }}</b>\n");
    let absolute = |path: &str| project.root.join(path);
    let asked = [
        (
            "code.outline",
            json!({"path": absolute("shop/cart.py")}),
            "shop/cart.py: 2 symbols\n4-6 class Cart",
        ),
        ("code.outline", json!({"path": "shop/"}), "shop/money.py (3 lines) round_total"),
        ("code.outline", json!({"path": absolute("")}), "The workspace: 26 source files"),
        (
            "code.symbols",
            json!({"name": "total", "kind": "method"}),
            "shop/cart.py:5 method Cart.total: def total(self)",
        ),
        ("code.callers", json!({"symbol": "round_total()"}), "\n  shop/cart.py:6 Cart.total"),
        (
            "code.callees",
            json!({"symbol": "checkout.py:5"}),
            "\n  shop/cart.py:5 method Cart.total (calls at 6)",
        ),
        ("code.callers", json!({"name": "price"}), "not parsed have its name too: ui/Tag.vue:1]"),
        ("code.search", json!({"query": "rounding to cents"}), "shop/money.py:1 function round_total"),
        ("code.impact", json!({"path": "money.py"}), "Imported by shop/cart.py:1\n"),
        (
            "code.impact",
            json!({"symbol": "shop.money.round_total"}),
            "Hop 1: 1 user in 1 file\n  shop/cart.py:6 Cart.total -> round_total\n\
             Hop 2: 1 user in 1 file\n  shop/checkout.py:6 checkout -> Cart.total\n\
             Tests to run, in 1 file, the nearest first:\n  tests/test_checkout.py test_checkout",
        ),
        ("context.pack", json!({"question": REPORT}), "\n3\t    return round(amount, 1)"),
    ];
    let script = calls(
        asked.iter().map(|(name, arguments, _)| ("call_tool", json!({"name": name, "arguments": arguments}))),
    );
    let server = Server::new([script, say("The plan.")]);
    let ran = project.run(&server, &["--mode", "plan"]);
    assert_eq!((ran.status, server.results().len()), (0, asked.len()), "{ran:?}");
    for ((name, _, expected), result) in asked.iter().zip(server.results()) {
        assert!(result.contains(expected), "{name}: {result}");
    }
    let events = crate::harness::json_lines(&ran.stdout);
    let before_any_ends = events.iter().take_while(|event| event["type"] != "tool_finished");
    assert!(before_any_ends.filter(|event| event["type"] == "tool_started").count() > 1);
}

#[test]
fn context_needs_no_model_or_git_takes_any_question_and_follows_the_log() {
    let project = shop().with(".env", "ROUND_TOTAL_KEY=rounded-order-total-1234\n");
    project.write(
        ".palisade/memory/cents.md",
        "---\nkind: decision\n---\nround_total rounds an order's total once, at the end.\n",
    );
    project.write(".palisade/memory/logs.md", "---\nkind: decision\n---\nLogs go to stderr.\n");
    let ask = |question: &str| pack(&Ran::of(&mut project.command(&["context", question, "--json"])));
    let first = ask(REPORT);
    let (files, symbol) = (first["files"].as_array().unwrap(), &first["files"][0]["symbols"][0]);
    assert_eq!((files.len(), &files[0]["path"], &first["fixes"]), (10, &json!("shop/money.py"), &json!([])));
    assert_eq!(
        symbol["callers"],
        json!([{"path": "shop/cart.py", "line": 6, "name": "Cart.total", "guess": false}])
    );
    assert_eq!(symbol["tests"][0]["name"], "test_checkout", "{first}");
    assert!(
        files.iter().all(|file| file["reasons"][0].is_string()) && !first.to_string().contains("1234"),
        "{first}"
    );
    let notes = Vec::from_iter(first["notes"].as_array().unwrap().iter().map(|note| &note["reason"]));
    assert_eq!(notes, ["it names round_total"], "{first}");

    let diff = "--- a/shop/checkout.py\n+++ b/shop/checkout.py\n@@ -6 +6 @@\n-    return 0\n+    return cart.total()\n";
    let saved = format!("\u{feff}{}", diff.replace('\n', "\r\n"));
    for pack in [ask(diff), pack(&project.piping(&["context", "--json", "-"], &saved))] {
        assert_eq!(pack["files"][0]["path"], "shop/checkout.py", "{pack}");
    }
    let small = Ran::of(&mut project.command(&["context", "--budget", "200", "- round_total"]));
    assert!(small.stdout.starts_with("## shop/money.py — ") && small.stdout.len() <= 600, "{small:?}");
    for (arguments, cause) in
        [(&[" "][..], "is empty"), (&["--jsno"], "no flag"), (&["a", "--budget", "5"], "200")]
    {
        let ran = Ran::of(project.command(&["context"]).args(arguments));
        assert!(ran.status == 2 && ran.stderr.contains(cause), "{ran:?}");
    }

    git(
        &project,
        "git init -q; git add shop; git commit -qm Start; echo >>shop/money.py; git commit -qam 'Fix the rounding'",
    );
    let subjects =
        || Vec::from_iter(ask(REPORT)["fixes"].as_array().unwrap().iter().map(|fix| fix["subject"].clone()));
    assert_eq!(subjects(), ["Fix the rounding"]);
    assert_kept("context", fields("pack", &ask(REPORT)));
    git(&project, "git revert --no-edit HEAD; git pack-refs --all");
    assert_eq!(subjects(), ["Revert \"Fix the rounding\"", "Fix the rounding"]);
    // For the same HEAD, git is not run again.
    std::fs::remove_dir_all(project.root.join(".git/objects")).unwrap();
    assert_eq!(subjects().len(), 2);
}

#[test]
fn a_task_starts_with_a_pack_only_if_the_index_is_there_and_it_is_wanted() {
    let project = shop().with_config("[context]\nstart_timeout_s = 600\n");
    // What the model is sent beside the user's messages.
    let packs = |arguments: &[&str]| {
        let server = Server::new([call("think", json!({"thought": "So."})), say("Done.")]);
        let ran = Ran::of(project.agent(&server, &["run", "--json"]).args(arguments));
        server.assert_each_request_extends_the_last();
        let messages = server.messages().as_array().unwrap().clone();
        let texts = messages
            .iter()
            .filter_map(|message| Some(message["content"].as_str()?.split_once("[Context]\n")?.1));
        (Vec::from_iter(texts.map(str::to_owned)), ran.each("notice", "text"))
    };
    assert_eq!(packs(&[REPORT]), (vec![], vec![]));
    assert!(!project.base.join("palisade/cache/index").exists());

    project.done("index");
    let (given, notices) = packs(&[REPORT]);
    let [pack] = &given[..] else { panic!("{given:?}") };
    assert!(
        pack.contains("not the user's words") && pack.contains("<context>\n## shop/money.py — "),
        "{pack}"
    );
    assert!(
        pack.contains("3\t    return round(amount, 1)") && pack.matches("</context>").count() == 1,
        "{pack}"
    );
    assert!(
        notices.len() == 1 && notices[0].as_str().unwrap().starts_with("Context: shop/money.py"),
        "{notices:?}"
    );

    assert_eq!(packs(&["--continue", "Now look at checkout() in shop/checkout.py"]), (given, vec![]));
    for other in ["hello, how are you today?", "/explain round_total"] {
        assert_eq!(packs(&[other]), (vec![], vec![]), "{other}");
    }
    // So many that catching up outlasts the aide's next look.
    (0..200).for_each(|number| project.write(&format!("new/m{number}.py"), "def f(): pass\n".repeat(200)));
    assert_eq!(packs(&[REPORT]), (vec![], vec![]));
    std::fs::remove_dir_all(project.root.join("new")).unwrap();
    project.done("index");
    project.write(".palisade/config.toml", "[context]\nstart = false\n");
    assert_eq!(packs(&[REPORT]), (vec![], vec![]));
}
