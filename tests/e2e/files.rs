//! `read`, `write`, `edit`, `list` and `search`.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use serde_json::json;

use crate::harness::{Project, Ran, Server, call, calls, say};

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn read_numbers_lines_pages_and_says_what_it_cannot_show() {
    let project = Project::new()
        .with("a", "one\r\ntwo\r\nthree")
        .with("wide", utf16("é\r\n"))
        .with("bin", b"\x7fELF\0");
    let read = |arguments| project.tool("read", arguments);
    assert_eq!(read(json!({"path": "a"})), (0, "1\tone\n2\ttwo\n3\tthree".into()));
    let page = "2\ttwo\n[Lines 2-2 of 3. Continue with offset 3.]";
    assert_eq!(read(json!({"path": project.root.join("a"), "offset": "2", "limit": 1})), (0, page.into()));
    assert_eq!(read(json!({"path": "wide"})), (0, "1\té".into()));
    assert!(matches!(read(json!({"path": "bin"})), (1, text) if text.starts_with("bin is binary (5 bytes)")));
    project.write("utf32", b"\xff\xfe\0\0h\0\0\0");
    assert_eq!(
        project.tool("edit", json!({"path": "utf32", "old": "h", "new": "jj"})),
        (1, "utf32 is binary, not text.".into())
    );
    assert_eq!(read(json!({"path": "."})), (1, ". is a folder, not a file.".into()));
    assert!(
        matches!(read(json!({"name": "a"})), (1, text) if text.contains("unknown field `name`, expected one of `path`"))
    );

    let fifo = rustix::fs::FileType::Fifo;
    rustix::fs::mknodat(rustix::fs::CWD, project.root.join("pipe"), fifo, 0o600.into(), 0).unwrap();
    assert_eq!(read(json!({"path": "pipe"})), (1, "pipe is a pipe, socket or device, not a file.".into()));
}

#[test]
fn a_guessed_path_is_answered_with_the_files_that_can_be_seen() {
    let project = Project::new()
        .with(".palisadeignore", "private/\n")
        .with("private/cart.py", "")
        .with("shop/cart.py", "")
        .with("shop/tax/rates.py", "");
    let miss = |tool, path: &str| {
        let (status, text) = project.tool(tool, json!({"path": path}));
        let text = text.trim_end_matches("\n[What .palisadeignore names is left out.]");
        (status, text.trim_start_matches(&format!("{path} does not exist. ")).to_owned())
    };
    assert_eq!(miss("read", "src/cart.py"), (1, "These may be what you mean:\nshop/cart.py".into()));
    assert_eq!(miss("read", "shop/a/b.py"), (1, "shop has:\nshop/cart.py\nshop/tax/rates.py".into()));
    for number in 0..40 {
        project.write(&format!("shop/{number}.py"), "");
    }
    assert_eq!(miss("list", "src"), (1, "The workspace has:\n.palisadeignore\nshop/".into()));
    assert_eq!(miss("read", "shop/b.py"), (1, "List the files to find the right path.".into()));
}

#[test]
fn arguments_can_have_the_names_that_other_agents_use_unless_that_leaves_a_doubt() {
    let project = Project::new().with("f", "a a");
    let edit = json!({"file_path": "f", "oldString": "a", "new_str": "b", "replace_all": "true"});
    assert_eq!((project.tool("edit", edit).0, project.read("f")), (0, "b b".into()));
    let (status, text) = project.tool("read", json!({"path": "f", "file": "g"}));
    assert!(status == 1 && text.contains("unknown field `file`"), "{text}");
}

#[test]
fn a_huge_file_is_read_by_the_page_and_refused_for_editing() {
    let project = Project::new().with("huge", "line\n".repeat(4 << 20));
    let page = "1\tline\n[Lines 1-1 of a file of 20971520 bytes. Continue with offset 2.]";
    assert_eq!(project.tool("read", json!({"path": "huge", "limit": 1})), (0, page.into()));
    assert_eq!(project.tool("edit", json!({"path": "huge", "old": "line", "new": "x"})).0, 4);
}

#[test]
fn edit_changes_no_other_byte() {
    let project = Project::new();
    let forms: [fn(&str) -> Vec<u8>; 6] = [
        |line| format!("one\r\n\t{line}\r\nthree\r\n").into(),
        |line| format!("\u{feff}{line}\n").into(),
        |line| [b"caf\xe9\n", line.as_bytes(), b" \xff\n"].concat(),
        |line| format!("one\r\ntwo\n{line}\nfour\r\n").into(),
        |line| format!("one\n{line}").into(),
        |line| utf16(&format!("🦀\r\n{line}\r\n")),
    ];
    for form in forms {
        project.write("f", form("old line"));
        assert_eq!(project.tool("edit", json!({"path": "f", "old": "old line", "new": "a new line"})).0, 0);
        assert_eq!(fs::read(project.root.join("f")).unwrap(), form("a new line"));
    }
}

#[test]
fn edit_replaces_the_file_whole_and_keeps_its_mode_and_the_link_to_it() {
    let project = Project::new().with("bin/run", "old\n");
    let file = project.root.join("bin/run");
    fs::set_permissions(&file, Permissions::from_mode(0o751)).unwrap();
    symlink(&file, project.root.join("link")).unwrap();
    let reader = fs::File::open(&file).unwrap();

    assert_eq!(
        project.tool("edit", json!({"path": "link", "old": "old", "new": "new"})),
        (0, "Edited link at line 1.".into())
    );
    assert_eq!(std::io::read_to_string(reader).unwrap(), "old\n", "a reader never sees half of a change");
    assert_eq!((project.read("bin/run").as_str(), file.metadata().unwrap().mode() & 0o777), ("new\n", 0o751));
    assert_eq!(project.root.join("link").read_link().unwrap(), file);
    assert_eq!(project.root.join("bin").read_dir().unwrap().count(), 1);

    fs::set_permissions(&file, Permissions::from_mode(0o444)).unwrap();
    assert!(
        matches!(project.tool("write", json!({"path": "link", "content": ""})), (1, text) if text.contains("read-only"))
    );
}

#[test]
fn edit_tolerates_whitespace_only_where_the_match_is_unique_and_shows_the_closest_lines() {
    let text = "fn a() {\n\tlet total = 1;\n\tdone();\n}\nfn b() {\n\tdone();\n}\n";
    let project = Project::new().with("f", text);
    let edit = |old: &str, new: &str| project.tool("edit", json!({"path": "f", "old": old, "new": new}));

    assert!(
        matches!(edit("    done();", "    end();"), (1, text) if text.contains("in 2 places (lines 3, 6)"))
    );
    assert!(matches!(edit("let totl = 1;", "x"), (1, text) if text.contains("2\t\tlet total = 1;")));
    assert_eq!(project.read("f"), text);
    assert_eq!(edit("    let total = 1;\n    done();", "    let total = 2;\n    done();").0, 0);
    assert_eq!(project.read("f"), text.replace('1', "2"));
}

#[test]
fn the_model_can_change_only_the_version_that_it_has_read() {
    let project = Project::new().with("f", "a\n");
    let edit = |old: &str, new: &str| ("edit", json!({"path": "f", "old": old, "new": new}));
    let read = || ("read", json!({"path": "./f"}));
    let (append, write) =
        (("shell", json!({"command": "echo z >> f"})), ("write", json!({"path": "f", "content": "x"})));
    let server = Server::new([
        calls([edit("a", "b"), read(), edit("a", "b"), edit("b", "c"), append, edit("c", "d"), write]),
        say(""),
    ]);
    project.run(&server, &[]);

    let changed = "Failed: f has changed since it was read. Read it again, and then change it.";
    let unread = "Failed: f has not been read yet. Read it first, and then change it.";
    let edited = "Edited f at line 1.";
    assert_eq!(server.results(), [unread, "1\ta\n", edited, edited, "[Exit status 0]", changed, changed]);
    assert_eq!(project.read("f"), "c\nz\n");
}

#[test]
fn a_write_over_a_file_that_was_not_read_shows_what_is_gone() {
    let project = Project::new().with("f", "kept\n\n  lost\n");
    let write = |content: &str| ("write", json!({"path": "f", "content": content}));
    let server = Server::new([calls([write("kept\nnew\n"), write("other\n")]), say("")]);
    project.run(&server, &[]);
    let blind = "Replaced f (2 lines, was 3).\nYou had not read it, and these lines are gone. Put back any that should stay:\n  lost";
    assert_eq!(server.results(), [blind, "Replaced f (1 line, was 2)."]);
}

#[test]
fn a_write_is_journalled_first_and_shown_as_a_diff() {
    let project = Project::new().with("f", "before\n");
    let write = |path| call("write", json!({"path": path, "content": "after\n"}));
    let ran = project.run(&Server::new([write("f"), write("new/folder/g"), say("")]), &[]);
    assert_eq!(
        ran.each("file_changed", "diff"),
        ["@@ -1 +1 @@\n-before\n+after\n", "@@ -0,0 +1 @@\n+after\n"]
    );
    assert_eq!(fs::read_to_string(&project.stored("objects")[0]).unwrap(), "before\n");

    let journal = project.stored("journal")[0].parent().unwrap().to_owned();
    fs::remove_dir_all(&journal).unwrap();
    fs::write(journal, "in the way").unwrap();
    let (status, text) = project.tool("write", json!({"path": "f", "content": "lost\n"}));
    assert!(status == 1 && text.starts_with("Nothing is written without the journal"), "{text}");
    assert_eq!(project.read("f"), "after\n");
}

#[test]
fn list_and_search_follow_the_ignore_rules() {
    let project = Project::new()
        .with("../.gitignore", "*\n")
        .with(".git/HEAD", "needle\n")
        .with(".gitignore", "target\r\n*.log\r\n")
        .with(".hidden", "needle\n")
        .with("src/a.rs", "x\r\nneedle\r\n")
        .with("src/deep/b.py", utf16("needle\n"))
        .with("src/c.log", "needle\n")
        .with("target/d.rs", "needle\n")
        .with("image", "\0needle\n");
    let list = |arguments| project.tool("list", arguments).1;
    assert_eq!(list(json!({})), ".gitignore\n.hidden\nimage\nsrc/a.rs\nsrc/deep/b.py");
    assert_eq!(list(json!({"glob": "*.{rs,log}"})), "src/a.rs");
    assert_eq!(list(json!({"path": "src", "glob": "deep/*"})), "src/deep/b.py");
    assert_eq!(list(json!({"path": "target"})), "target/d.rs");

    let search = |arguments| project.tool("search", arguments);
    assert_eq!(
        search(json!({"pattern": "^needle$"})).1,
        ".hidden:1:needle\nsrc/a.rs:2:needle\nsrc/deep/b.py:1:needle"
    );
    assert_eq!(
        search(json!({"pattern": "(?i)NEEDLE", "path": "src", "glob": "!*.py"})).1,
        "src/a.rs:2:needle"
    );
    assert_eq!(search(json!({"pattern": "x", "path": "src/a.rs"})).1, "src/a.rs:1:x");
    assert_eq!(search(json!({"pattern": "needle", "path": "image"})).1, "image:2:needle");
    assert!(matches!(search(json!({"pattern": "call("})), (1, text) if text.contains("unclosed group")));
}

#[test]
fn a_search_with_too_many_hits_gives_the_first_and_counts_the_rest() {
    let project = Project::new().with("long", format!("{}needle{}\n", "é".repeat(9000), "é".repeat(9000)));
    (0..150).for_each(|number| project.write(&format!("many/{number:03}"), "hit\nhit\n"));
    let expected: String =
        (0..50).map(|number| format!("many/{number:03}:1:hit\nmany/{number:03}:2:hit\n")).collect();
    let note = "[The first 100 of 300 lines in 150 files. Narrow `pattern`, `path` or `glob`.]";
    assert_eq!(project.tool("search", json!({"pattern": "hit"})).1, expected + note);
    let excerpt = format!("long:1:…{}needle{}…", "é".repeat(50), "é".repeat(97));
    assert_eq!(project.tool("search", json!({"pattern": "needle"})).1, excerpt);
}

#[test]
fn tool_list_names_each_tool_and_tool_call_explains_a_wrong_command() {
    let project = Project::new();
    let listed: Vec<serde_json::Value> =
        serde_json::from_str(&Ran::of(&mut project.command(&["tool", "list", "--json"])).stdout).unwrap();
    let (others, core): (Vec<_>, Vec<_>) =
        listed.iter().map(|tool| tool["name"].as_str().unwrap()).partition(|name| name.contains('.'));
    assert_eq!(core, palisade_bundle::CORE);
    assert!(others.contains(&"tasks.list"), "{others:?}");
    for (arguments, cause) in
        [(["cat", "{}"], "The tools are: read, write"), (["read", "{path"], "must be a JSON object")]
    {
        let ran = Ran::of(project.command(&["tool", "call"]).args(arguments));
        assert!(ran.status == 2 && ran.stderr.contains(cause), "{ran:?}");
    }
}

#[test]
fn write_keeps_the_form_of_a_file_or_says_that_it_could_not() {
    let project = Project::new().with("wide", utf16("a\r\n")).with("latin", b"caf\xe9\n");
    let write = |path| project.tool("write", json!({"path": path, "content": "é\n"})).1;
    assert!(write("wide").ends_with("Its encoding and CRLF line endings were kept."));
    assert_eq!(fs::read(project.root.join("wide")).unwrap(), utf16("é\r\n"));
    assert!(write("latin").ends_with("bytes that are not UTF-8, which only edit keeps."));
}
