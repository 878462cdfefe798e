//! Writing a plugin: `plugin new`, `build` and `test`, and the tutorial in docs/plugins.md.

use std::collections::BTreeSet;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{Answer, Project, Ran, Server, wrapped};

const MANUAL: &str = include_str!("../../docs/plugins.md");

fn plugin(project: &Project, arguments: &[&str]) -> Ran {
    Ran::of(project.command(&["plugin"]).args(arguments))
}

#[track_caller]
fn done(ran: Ran) -> Ran {
    assert_eq!(ran.status, 0, "{}{}", ran.stdout, ran.stderr);
    ran
}

#[track_caller]
fn fails(ran: Ran, status: i32, cause: &str) {
    assert!(ran.status == status && ran.stderr.contains(cause), "{ran:?} should say {cause}");
}

fn scaffolded(language: &str) -> Project {
    let project = Project::new();
    done(plugin(&project, &["new", "notes", "--lang", language]));
    project
}

/// Puts a shell script where the plugin's own copy of a tool would be.
fn stand_in(project: &Project, path: &str, script: &str) {
    project.write(path, format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(project.root.join(path), PermissionsExt::from_mode(0o755)).unwrap();
}

#[test]
fn a_scaffold_takes_a_usable_name_and_never_replaces_a_folder() {
    let project = Project::new().with("mine/file", "kept");
    for (arguments, cause) in [
        (&["mine"][..], "mine is there already"),
        (&["../up"], "is no name"),
        (&["Notes"], "is no name"),
        (&["1st"], "is no name"),
        (&[&"a".repeat(49)], "is no name"),
        (&["shell"], "a bundled plugin is named shell"),
        (&["a", "--lang", "go"], "rust, python, js"),
        (&["a", "--vendor", "mine"], "it has no crates"),
        (&["a", "--vendor", "mine", "--lang", "js"], "only for Rust"),
    ] {
        fails(Ran::of(project.command(&["plugin", "new"]).args(arguments)), 2, cause);
    }
    assert_eq!((project.root.read_dir().unwrap().count(), project.read("mine/file")), (1, "kept".into()));
    fails(plugin(&project, &["build", "mine"]), 2, "`palisade plugin new` makes");
}

#[test]
fn a_missing_tool_or_target_is_named_with_the_command_that_installs_it() {
    let build = |project: &Project, more: &[&str]| {
        Ran::of(
            project.command(&["plugin", "build", "notes"]).args(more).env("PATH", project.base.join("bin")),
        )
    };
    fails(build(&scaffolded("python"), &[]), 2, "run `pip install 'componentize-py");
    fails(build(&scaffolded("js"), &[]), 2, "run `npm install --save-dev @bytecodealliance/jco`");
    let project = scaffolded("rust");
    fails(build(&project, &[]), 2, "rustc is not installed; run `rustup");
    stand_in(&project, "../bin/rustc", "echo /no/such/library");
    fails(build(&project, &[]), 2, "run `rustup target add wasm32-unknown-unknown`");
    fails(build(&project, &["--wasip2"]), 2, "run `rustup target add wasm32-wasip2`");
}

#[test]
fn a_script_imports_only_what_it_declares_and_a_failed_build_keeps_the_last() {
    let project = scaffolded("python").with_unruly();
    let tool = "notes/.venv/bin/componentize-py";
    stand_in(&project, tool, r#"cp "$2/world.wit" ..; for last; do :; done; cp ../../unruly.wasm "$last""#);
    let declared = project.read("notes/plugin.toml").replace("# state", "state");
    project.write("notes/plugin.toml", format!("\u{feff}{}", declared.replace('\n', "\r\n")));
    let built = done(plugin(&project, &["build", "notes"]));
    assert!(built.stdout.starts_with("Built notes/unruly.wasm, with unruly.crash, "), "{built:?}");
    let assert_imports = |packages: [&str; 3]| {
        let world = project.read("world.wit");
        let imported =
            world.lines().filter_map(|line| line.trim().strip_prefix("import palisade:")?.split('/').next());
        assert_eq!(BTreeSet::from_iter(imported), packages.into());
    };
    assert_imports(["plugin", "state", "workspace"]);
    project.write("notes/plugin.toml", include_str!("../samples/plugin-1.toml"));
    done(plugin(&project, &["build", "notes"]));
    assert_imports(["http", "plugin", "secrets"]);

    stand_in(&project, tool, "echo SyntaxError >&2; exit 1");
    fails(plugin(&project, &["build", "notes"]), 1, "SyntaxError");
    project.write("notes/plugin.toml", declared.replace("workspace", "files"));
    fails(plugin(&project, &["build", "notes"]), 2, "there is no capability named `files`");
    done(plugin(&project, &["install", "notes", "--yes"]));
}

#[test]
fn a_failing_case_says_what_differed_and_no_cases_are_no_pass() {
    let project = Project::new().with_unruly().with("plugin.py", "");
    let test = |cases: &str| {
        project.write("cases.toml", cases);
        plugin(&project, &["test", "--no-build"])
    };
    let case =
        |more: &str| format!("[[case]]\nname = 'c'\ntool = 'flood'\narguments.characters = 2\n{more}\n");
    fails(test(&case("text = 'éé'")), 2, "run `palisade plugin build`");
    std::fs::rename(project.base.join("unruly.wasm"), project.root.join("unruly.wasm")).unwrap();

    let good = case("text = 'éé'\nfiles.'d/a' = '1'\nfiles_after.'d/a' = '1'");
    assert_eq!(
        test(&format!("\u{feff}{}", good.replace('\n', "\r\n"))).result(),
        (0, "ok     c\n1 of 1 passed.".into())
    );
    assert_eq!(
        test(include_str!("../samples/cases-1.toml")).result(),
        (0, "ok     it has every key\n1 of 1 passed.".into())
    );
    let wrong = [
        good,
        case("text = 'é'\ncontains = 'x'\nfiles_after.'d/a' = '2'"),
        case("outcome = 'denied'"),
        case("outcome = 'failed'").replace("flood", "flod"),
    ];
    let (status, report) = test(&wrong.concat()).result();
    let expected = r#"ok     c
FAILED c
       expected text "é"
          found text "éé"
       expected text that contains "x"
          found text "éé"
       expected d/a "2"
          found d/a "1"
FAILED c
       expected outcome "denied"
          found outcome "ok", with "éé"
FAILED c
       unruly has no tool named "flod"; it has ["crash", "#;
    assert!(status == 1 && report.starts_with(expected) && report.ends_with("\n1 of 4 passed."), "{report}");
    assert!(!project.has("d") && project.base.join("tmp").read_dir().unwrap().next().is_none());

    for (cases, cause) in [
        (String::new(), "there are no cases"),
        (case(""), "expects nothing"),
        ("format = 2\n[[later]]".to_owned(), "format 2, which needs a newer Palisade"),
        (case("txet = ''"), "unknown field `txet`"),
        (case("text = ''\nfiles.'../a' = ''"), "not inside the workspace"),
        ("#".repeat(1 << 20) + "\n", "larger than 1 MiB"),
    ] {
        fails(test(&cases), 2, cause);
    }

    project.write("test_own.py", "");
    stand_in(&project, ".venv/bin/pytest", "exit 1");
    fails(test(&case("text = 'éé'")), 1, "the unit tests did not pass");
}

/// The manual's fenced blocks under a heading, each with the words after its fence.
fn blocks(heading: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let section = MANUAL.split_once(&format!("\n## {heading}\n")).unwrap().1.split("\n## ").next().unwrap();
    section.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// A shell with no network, and with cargo's cache as building this left it.
fn unplugged(project: &Project, folder: &str, line: &str) -> Command {
    let script = format!("palisade() {{ \"$0\" \"$@\"; }}; cd {folder} && {line}");
    let mut shell = wrapped(&["unshare", "-rn", "bash", "-c", &script], &project.command(&[]));
    let cache = std::env::var_os("CARGO_HOME").unwrap_or(std::env::home_dir().unwrap().join(".cargo").into());
    shell
        .envs(std::env::vars_os().filter(|(name, _)| name == "PALISADE_WASM_TOOLCHAIN"))
        .env("CARGO_HOME", cache);
    shell
}

fn locked(lock: &str) -> BTreeSet<String> {
    let lock: toml::Table = lock.parse().unwrap();
    lock["package"].as_array().unwrap().iter().map(|it| format!("{} {}", it["name"], it["version"])).collect()
}

#[test]
#[ignore = "needs user namespaces and Rust's wasm32-unknown-unknown"]
fn the_tutorial_works_to_the_letter_with_no_network() {
    let (project, mut folder) = (Project::new(), ".");
    for (fence, text) in blocks("Tutorial") {
        let path = format!("{folder}/{}", fence.split(' ').next_back().unwrap());
        match Vec::from_iter(fence.split(' '))[..] {
            ["console"] => {
                for step in text.strip_prefix("$ ").unwrap().trim_end().split("\n$ ") {
                    let (line, expected) = step.split_once('\n').unwrap_or((step, ""));
                    let ran = Ran::of(&mut unplugged(&project, folder, line));
                    let (start, end) = expected.split_once("\n...\n").unwrap_or((expected, expected));
                    let said = ran.stdout.trim_end();
                    assert!(
                        said == expected || start != end && said.starts_with(start) && said.ends_with(end),
                        "{line}: {ran:?}"
                    );
                    assert_eq!(ran.status, i32::from(expected.contains("FAILED")), "{line}: {ran:?}");
                    folder = line.strip_prefix("cd ").unwrap_or(folder);
                }
            }
            ["diff", _] => {
                let side = |sign| -> String {
                    text.split_inclusive('\n').filter_map(|line| line.strip_prefix(sign)).collect()
                };
                assert!(project.read(&path).contains(&side('-')), "{text}");
                project.write(&path, project.read(&path).replace(&side('-'), &side('+')));
            }
            [_, "append", _] => project.write(&path, format!("{}\n{text}", project.read(&path))),
            [_, "create", _] => project.write(&path, text),
            [_, "excerpt", _] => assert!(project.read(&path).contains(text), "{text}"),
            _ => panic!("the tutorial has a block that is not followed: {fence}"),
        }
    }
    assert_eq!(project.read("notes/list.md"), "TODO: water the plants\n");
    let own = &locked(&project.read("notes/Cargo.lock")) - &locked(include_str!("../../Cargo.lock"));
    assert_eq!(own, [r#""notes-plugin" "0.1.0""#.to_owned()].into());

    project.write("notes/src/lib.rs", project.read("notes/src/lib.rs").replace("[workspace]", "[]"));
    fails(
        Ran::of(&mut unplugged(&project, "notes", "palisade plugin build")),
        1,
        "add that package to its `capabilities`",
    );
}

#[test]
#[ignore = "needs user namespaces and Rust's wasm32-unknown-unknown"]
fn a_rust_plugin_builds_from_a_vendor_folder_with_no_network_and_no_cache() {
    let project = scaffolded("rust");
    done(Ran::of(&mut unplugged(&project, "notes", "cargo vendor --offline --versioned-dirs ../vendor")));
    let line = "palisade plugin new far --vendor vendor && palisade plugin build far";
    done(Ran::of(unplugged(&project, ".", line).env("CARGO_HOME", project.base.join("empty"))));
    let call = ["--plugin", "far", "tool", "call", "far.todos", r#"{"path": "a"}"#];
    assert_eq!(Ran::of(&mut project.with("a", "TODO").command(&call)).result(), (0, "1: TODO".into()));
}

/// For the manual's `remember`, and the tools in sdk/tests. Each has the tool, its arguments, and what is expected.
const MORE_CASES: [(&str, &str, &str); 15] = [
    ("remember", "note = 'a'", "text = 'The last note was: none'"),
    ("remember", "note = 'b'", "text = 'The last note was: a'"),
    (
        "survey",
        "paths = ['a.md', 'b.txt'], glob = '*.md'",
        "files = {'a.md' = \"\\uFEFFx\\né\", 'b.txt' = ''}\ntext = 'copy/a.md 2'\nfiles_after.'copy/a.md' = \"x\\né\"",
    ),
    ("survey", "paths = [1]", "outcome = 'failed'\ncontains = 'Wrong arguments for survey: `paths'"),
    ("keep", "span = 'user', value = 'v'", "text = 'null'"),
    ("keep", "span = 'user'", "text = 'v k'"),
    ("keep", "span = 'ever'", "outcome = 'failed'\ncontains = 'session'"),
    ("keep", "", "outcome = 'failed'\ncontains = 'missing field `span`'"),
    ("keep", "span = 'user', other = 1", "outcome = 'failed'\ncontains = 'unknown field `other`'"),
    ("script", "text = 'printf a; printf b >&2; exit 3'", "text = '3 ab'"),
    ("send", "", "text = '201 yes made'"),
    ("fail", "how = 0", "outcome = 'failed'\ncontains = 'a bug'"),
    ("fail", "how = 1", "outcome = 'limit'\ntext = 'Too many.'"),
    ("fail", "how = 2", "outcome = 'denied'\ncontains = 'write'"),
    ("fail", "how = 3", "outcome = 'denied'\ncontains = 'service'"),
];

/// One build has the scaffold's tool, the manual's and those that use the rest of the SDK, as each
/// build of these large components costs two long compiles.
fn from_scaffold_to_call(language: &str, source: &str, more: (&str, &str), import: &str) {
    let server = Server::new([Answer::http(201, "X-Answer: yes", "made")]);
    let (port, origin) = (server.port, &server.origin);
    let config = format!(
        "permissions.ports = [{port}]\nsecrets.service = {{origin = {origin:?}, command = ['echo', 'dummy-4711']}}"
    );
    let project = scaffolded(language).with_config(config).with(&format!("notes/{}", more.0), more.1);
    let append = |name: &str, text: &str| {
        let path = format!("notes/{name}");
        project.write(&path, format!("{}\n{text}\n", project.read(&path)));
    };
    append(source, blocks("Python and JavaScript").find(|&(fence, _)| fence == language).unwrap().1);
    append(source, import);
    append("plugin.toml", "state = {}\nprocess = {}\nhttp = {}\nsecrets = { names = ['service'] }");
    for (tool, arguments, expected) in MORE_CASES {
        append(
            "cases.toml",
            &format!("[[case]]\nname = '{tool}'\ntool = '{tool}'\narguments = {{{arguments}}}\n{expected}"),
        );
    }

    assert_eq!(done(plugin(&project, &["build", "notes"])).stderr, "");
    let tested = done(plugin(&project, &["test", "notes", "--no-build"]));
    assert!(tested.stdout.ends_with("18 of 18 passed.\n"), "{tested:?}");
    assert!(["Ran 1 test", "1 passed", "pass 1"].iter().any(|own| tested.stderr.contains(own)), "{tested:?}");
    let request = &server.requests()[0];
    assert!(request.head.contains("x-own: 1") && request.head.contains("dummy-4711") && request.body == "é");
    assert!(!project.base.join("palisade/data/state").exists(), "the cases' state is not the user's");

    done(plugin(&project, &["install", "notes", "--yes"]));
    let listed: Value =
        serde_json::from_str(&plugin(&project, &["inspect", "notes", "--json"]).stdout).unwrap();
    let todos =
        listed["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == "notes.todos").unwrap();
    let text = |description| json!({"type": "string", "description": description});
    let properties = json!({"path": text("Relative to the workspace."), "marker": text("What marks a line. Default: TODO.")});
    assert_eq!(todos["schema"], json!({"type": "object", "properties": properties, "required": ["path"]}));
    project.write(
        "wide.txt",
        Vec::from_iter("\u{feff}a\r\nTODO é\r\n".encode_utf16().flat_map(u16::to_le_bytes)),
    );
    assert_eq!(
        project.tool("notes.todos", json!({"path": "wide.txt", "marker": null})),
        (0, "2: TODO é".into())
    );
}

#[test]
#[ignore = "needs python3 and componentize-py"]
fn a_python_plugin_is_scaffolded_built_tested_installed_and_called() {
    from_scaffold_to_call(
        "python",
        "plugin.py",
        ("more.py", include_str!("../../sdk/tests/more.py")),
        "import more",
    );
}

#[test]
#[ignore = "needs node and jco"]
fn a_javascript_plugin_is_scaffolded_built_tested_installed_and_called() {
    let more = ("more.js", include_str!("../../sdk/tests/more.js"));
    from_scaffold_to_call("js", "plugin.js", more, "export * from './more.js';");
}
