//! The report.

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Value, json as value};

use super::{json, outside, refused, rows, shop};
use crate::harness::{Project, Ran};

const PLAN: &str = "# Plan\n- [x] Change `shop/core/prices.py`\n- [ ] Document it in docs/prices.md\n## Out of scope\n- requirements.txt\n";

/// On a branch with work that is committed, unstaged and untracked, while main has moved on.
pub(super) fn branch() -> Project {
    // As `>` saves it in Windows PowerShell.
    let plan = Vec::from_iter(format!("\u{feff}{PLAN}").encode_utf16().flat_map(u16::to_le_bytes));
    let project = shop().with("../plan.md", plan);
    outside(
        &project,
        r#"git init -q; git add .; git commit -qm Start
        git switch -qc work; git switch -q main; echo 'def later(): ...' >shop/later.py; git add .; git commit -qm Later; git switch -q work
        sed -i '/^def tax/,$d; s/def total(items)/def total(items, rate)/' shop/core/prices.py
        git mv shop/db/names.py shop/db/words.py; git commit -qam Work
        sed -i "s|'/total'|'/sum'|" shop/web/app.py; sed -i 's/name: str/name: str\n    price: int/' shop/db/tables.py
        echo requests==2 >>requirements.txt; printf '\0\1' >logo.png
        printf 'from shop.web.app import show\n\ndef login():\n    return show()\n' >shop/db/auth.py"#,
    );
    project
}

/// The names of all fields, at any depth.
fn shape(value: &Value, above: &str, found: &mut Vec<String>) {
    value.as_array().into_iter().flatten().for_each(|item| shape(item, above, found));
    for (name, field) in value.as_object().into_iter().flatten() {
        found.push(format!("{above}.{name}"));
        shape(field, &format!("{above}.{name}"), found);
    }
}

#[test]
fn a_report_has_the_symbols_risk_gaps_impact_drift_and_checks_of_a_branch() {
    let project = branch().with_config("[verify]\ncommand = 'echo no >../outside; echo 1 failed; exit 1'\n");
    let report = json(&project, "report --base main --json --plan ../plan.md --check true --check");
    assert_eq!(
        rows(&report["files"], "change path added removed unread"),
        [
            "added logo.png 0 0 binary",
            "changed requirements.txt 1 0 null",
            "changed shop/core/prices.py 1 3 null",
            "added shop/db/auth.py 4 0 null",
            "changed shop/db/tables.py 1 0 null",
            "renamed shop/db/words.py 0 0 null",
            "changed shop/web/app.py 1 1 null",
        ]
    );
    assert_eq!(
        rows(&report["symbols"], "change name"),
        ["changed total", "removed tax", "added login", "added Item.price", "changed show"]
    );
    assert_eq!(rows(&report["symbols"][0]["still_used"], "name"), ["test_total"]);
    assert_eq!(
        rows(&report["symbols"][1]["still_used"], "path line"),
        ["shop/web/app.py 2", "shop/web/app.py 14"]
    );
    assert_eq!(rows(&report["test_gaps"], "name"), ["login", "show"]);

    let impact = &report["architecture"];
    assert_eq!(rows(&impact["dependencies_added"], "from to path"), ["shop/db shop/web shop/db/auth.py"]);
    assert_eq!(impact["new_cycles"], value!([["shop/db", "shop/web", "shop/core", "shop/db"]]));
    assert_eq!(
        rows(&impact["api"], "change name detail"),
        ["removed GET /api/total show", "added GET /api/sum show", "changed Item +price"]
    );
    assert_eq!(rows(&impact["packages"], "name before after"), ["requests null ==2"]);
    let plan = &report["plan"];
    assert_eq!(
        (&plan["untouched"], &plan["out_of_scope"]),
        (&value!(["docs/prices.md"]), &value!(["requirements.txt"]))
    );
    assert_eq!(plan["unplanned"].as_array().unwrap().len(), 5);
    assert_eq!(report["checks"][0]["outcome"], "passed");
    assert!(
        report["checks"][1]["output"].as_str().unwrap().contains("1 failed") && !project.has("../outside")
    );
    assert_eq!(
        rows(&report["risk"]["reasons"], "factor points"),
        [
            "checks 50",
            "removed 50",
            "api 20",
            "sensitive 15",
            "cycles 15",
            "signatures 10",
            "test_gaps 10",
            "packages 5"
        ]
    );
    assert_eq!((&report["risk"]["level"], &report["risk"]["score"]), (&value!("high"), &value!(100)));

    // Scripts read it, so no field of this version may go.
    let (mut frozen, mut present) = (Vec::new(), Vec::new());
    shape(&serde_json::from_str(include_str!("../../samples/report-1.json")).unwrap(), "", &mut frozen);
    shape(&report, "", &mut present);
    assert!(
        report["version"] == 1 && frozen.len() > 50 && frozen.iter().all(|field| present.contains(field)),
        "{report}"
    );

    let ran = project.line("report --base main --fail-on high");
    assert!(
        ran.status == 1
            && ran.stdout.starts_with("## Palisade report: high risk")
            && ran.stderr.contains("--fail-on"),
        "{ran:?}"
    );
    outside(&project, "git add .; git commit -qm All");
    assert!(project.done("report --base HEAD --fail-on medium").contains("Nothing has changed"));
    project.write("tests/test_web.py", "def test_it(client):\n    client.get('/api/sum')\n");
    assert_eq!(
        rows(&json(&project, "report --base main --json")["test_gaps"], "name guess"),
        ["login false", "show true"]
    );
    let (status, text) = project.tool("report.changes", value!({"base": "main"}));
    assert!(
        status == 0
            && text.contains("**still used** at `shop/web/app.py:2`")
            && text.contains("`api.changes`"),
        "{text}"
    );
}

#[test]
fn odd_names_stay_text_closed_files_stay_closed_and_a_moved_file_breaks_its_importers() {
    let project = shop()
        .with(".env", "KEY=first-value\n")
        .with(".palisadeignore", "hidden/\n")
        .with("hidden/a.py", "def veiled(): ...\n");
    outside(
        &project,
        "git init -q; git add .; git commit -qm Start; git switch -qc work; echo KEY=second-value >.env; echo >hidden/a.py
        git commit -qam Key; mv shop/db/tables.py shop/db/rows.py; ln -s /nowhere link.py",
    );
    let odd = "a` <img src=x> @all [b](https:x) #1\n# *é*.py";
    project.write(odd, "def odd(): ...\n");
    project.write("plan.md", "- [ ] Tell @all <b>now</b> `x` www.example.com\n");
    for level in crate::harness::LEVELS {
        let text = project.done(&format!("report --base main --plan plan.md --sandbox {level}"));
        for part in [
            "`.env` (closed)",
            "`link.py` (link)",
            "renamed: `shop/db/rows.py` from `shop/db/tables.py`",
            "`shop.db.tables` at `shop/core/prices.py:1`",
            "<img src=x>",
        ] {
            assert!(text.contains(part), "no {part} in {text}");
        }
        assert!(!text.contains("-value") && !text.contains("veiled"), "{text}");
        for event in Parser::new_ext(&text, Options::all()) {
            match event {
                Event::Text(words) => assert!(!words.contains(['@', '<', '#', '/']), "{words}"),
                Event::Html(_)
                | Event::InlineHtml(_)
                | Event::Start(Tag::Link { .. } | Tag::Image { .. }) => panic!("{text}"),
                _ => {}
            }
        }
    }
}

#[test]
fn what_is_gone_is_found_through_re_exports_paths_and_headers() {
    let project = Project::new()
        .with("rs/Cargo.toml", "[package]\nname = 'rs'\n")
        .with("rs/src/lib.rs", "mod a;\nmod b;\n")
        .with("rs/src/a.rs", "pub fn cut_path() {}\n")
        .with("rs/src/b.rs", "fn b() { crate::a::cut_path() }\n")
        .with("ts/a.ts", "export function cut_barrel() {}\nexport default function cut_main() {}\nexport function hidden() {}\n")
        .with("ts/index.ts", "export * from './a'\n")
        .with("ts/b.ts", "import { cut_barrel } from './index'\n")
        .with("ts/c.ts", "import Other from './a'\nimport { hidden } from './a'\n")
        .with("c/a.h", "int cut_body(void);\n")
        .with("c/a.c", "int cut_body(void) { return 0; }\n")
        .with("c/main.c", "#include \"a.h\"\nint main(void) { return cut_body(); }\n")
        .with("app/__init__.py", "from . import admin\n")
        .with("app/admin.py", "pass\n");
    outside(
        &project,
        "git init -q; git add .; git commit -qm Start; rm app/admin.py; sed -i '/cut_/d; s/^export //' rs/src/a.rs ts/a.ts c/a.c",
    );
    let reason = json(&project, "report --base HEAD --json")["risk"]["reasons"][0].take();
    assert_eq!(
        reason["evidence"],
        value!(["app.admin", "cut_barrel", "cut_body", "cut_main", "cut_path", "hidden"])
    );
    let ran = Ran::of(project.command(&["report", "--base", "HEAD"]).current_dir(project.root.join("ts")));
    assert!(ran.stdout.contains("Only ts/ is covered"), "{ran:?}");
}

#[test]
fn what_keeps_a_report_from_being_made_is_named() {
    let project = Project::new().with("a.py", "A = 1\n");
    refused(&project, "report --base main", 1, "not in a git repository");
    outside(&project, "git init -q");
    refused(&project, "report --base main", 1, "no commit yet");
    outside(
        &project,
        "git add .; git commit -qm 1; git branch old; git commit -qm 2 --allow-empty
        git clone -q --depth 1 --no-single-branch file://$PWD ../shallow",
    );
    refused(&project, "report --base nowhere", 1, "no commit named `nowhere`");
    refused(&project, "report --base=--output=x", 1, "one branch, tag or commit");
    refused(&project, "report --base main --plan none.md", 2, "cannot read the plan none.md");
    project.write("long.md", "\n".repeat(2 << 20));
    refused(&project, "report --base main --plan long.md", 4, "at most 256 KiB");
    refused(&project, "report --base main --check", 2, "no check is set");
    for (base, part) in [("old", "It has `origin/old`"), ("origin/old", "git fetch --unshallow")] {
        let ran =
            Ran::of(project.command(&["report", "--base", base]).current_dir(project.base.join("shallow")));
        assert!(ran.status == 1 && ran.stderr.contains(part), "{ran:?}");
    }
}
