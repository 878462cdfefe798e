//! The map, and its diagrams.

use serde_json::json as value;

use super::{json, outside, refused, rows, shop};
use crate::harness::{Project, assert_kept, fields};

const APPS: [(&str, &str); 7] = [
    ("actix", include_str!("../../apps/actix.txt")),
    ("django", include_str!("../../apps/django.txt")),
    ("express", include_str!("../../apps/express.txt")),
    ("flask", include_str!("../../apps/flask.txt")),
    ("gin", include_str!("../../apps/gin.txt")),
    ("nest", include_str!("../../apps/nest.txt")),
    ("spring", include_str!("../../apps/spring.txt")),
];

#[test]
fn the_map_has_modules_cycles_packages_entry_points_and_with_git_hot_spots() {
    let project = shop()
        .with("shop/db/back.py", "import os\nfrom shop.web.app import show\n")
        .with("package.json", "{")
        .with("dev-Requirements.txt", "a\0\n\0");
    let map = json(&project, "map --json");
    assert_kept("map", fields("map", &map));
    assert_eq!(rows(&map["modules"], "name files"), ["shop/core 1", "shop/db 3", "shop/web 1"]);
    assert_eq!(
        rows(&map["dependencies"], "from to"),
        ["shop/core shop/db", "shop/db shop/web", "shop/web shop/core"]
    );
    assert_eq!(map["cycles"], value!([["shop/core", "shop/db", "shop/web", "shop/core"]]));
    assert_eq!(rows(&map["imported_packages"], "name"), ["flask", "pydantic"]);
    assert_eq!(
        rows(&map["frameworks"], "name path"),
        ["Flask requirements.txt", "Pydantic shop/db/tables.py"]
    );
    assert_eq!(rows(&map["entry_points"], "path line"), ["shop/web/app.py 4"]);
    assert_eq!(
        rows(&map["endpoints"], "method route handler line"),
        ["GET /api/tax show_tax 13", "GET /api/total show 9"]
    );
    assert_eq!(rows(&map["models"], "name bases"), ["Book [\"Item\"]", "Item []"]);
    let notes = map["notes"].to_string();
    assert!(notes.contains("dev-Requirements.txt was not read: it is binary"), "{notes}");
    assert!(
        notes.contains("package.json was not read") && notes.contains("not in a git repository"),
        "{notes}"
    );

    outside(
        &project,
        "git init -q; git add .; git commit -qm 1; echo '# 2' >>shop/db/names.py; git commit -qam 2",
    );
    let text = project.done("map shop/db");
    for part in [
        "shop/db/names.py  2 commits, 1 author, 6 lines",
        "shop/core -> shop/db/tables.py (1)",
        "No HTTP endpoints",
        "sequel: Item",
    ] {
        assert!(text.contains(part), "no {part} in {text}");
    }
    refused(&project, "map nowhere", 1, "no source file under `nowhere`");
}

#[test]
fn each_kind_of_diagram_is_drawn_from_the_code() {
    let project = shop();
    assert_eq!(
        project.done("map --diagram calls --symbol show --format ASCII"),
        "show (app.py:9)\n`--> total (prices.py:3)\n     `--> net (prices.py:6)\n"
    );
    assert_eq!(
        project.done("map --diagram modules --format ascii"),
        "shop/web\n`--> shop/core [1]\n     `--> shop/db [1]\n"
    );
    assert!(project.done("map --diagram classes --format plantuml").contains("  n1 --|> n0\n"));
    assert!(project.done("map --diagram models").contains("  n0 --> n1 : sequel\n"));
    assert!(project.done("map --diagram endpoints").contains("  n0 -->|\"GET\"| n1\n"));
    refused(
        &project,
        "map --diagram calls --symbol tota",
        1,
        "These are near: total (shop/core/prices.py:3)",
    );
    refused(&project, "map --diagram calls", 2, "--symbol");
}

/// The plugin's own tests have the details. This is that the files which they need are found.
#[test]
fn the_endpoints_and_models_of_every_framework_are_found_in_one_repository() {
    let (project, mut expected) = (Project::new(), [Vec::new(), Vec::new()]);
    for (name, app) in APPS {
        for file in app.split("\n--- ").skip(1) {
            let (path, text) = file.split_once('\n').unwrap_or((file, ""));
            match ["endpoints", "models"].iter().position(|list| *list == path) {
                Some(at) => expected[at]
                    .extend(text.lines().map(|row| Vec::from_iter(row.split(' ').take(2)).join(" "))),
                None => project.write(&format!("{name}/{path}"), text),
            }
        }
    }
    let map = json(&project, "map --json");
    let mut found = [rows(&map["endpoints"], "method route"), rows(&map["models"], "name library")];
    found.iter_mut().chain(&mut expected).for_each(|rows| rows.sort());
    assert!(found[0].len() > 40);
    assert_eq!(found, expected);
}
