//! Config files and source files as people save them: the clean file's result, or a message with the cause.

use serde_json::json;

use crate::harness::{Project, Ran, Server, say};

/// With a byte-order mark and CRLF.
fn windows(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}

fn utf16(text: &str) -> Vec<u8> {
    windows(text).encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn the_users_config_and_a_projects_give_the_same_request() {
    let clean = "# Réglages\nextra_prompt = '''\nRéponds.\n日本語で。'''\n";
    for path in ["../palisade/config.toml", ".palisade/config.toml"] {
        let (project, server) = (Project::new(), Server::new([say("1"), say("2")]));
        for text in [clean.to_owned(), windows(clean)] {
            project.write(path, text);
            project.done("trust");
            project.run(&server, &[]);
        }
        assert!(server.requests()[0].body.contains(r"Réponds.\n日本語で。"), "{path}");
        assert_eq!(server.body(0), server.body(1));
    }
}

#[test]
fn a_config_that_only_looks_right_is_refused_with_the_cause() {
    for (bytes, cause) in [
        (Vec::from("\u{feff}retries =\u{a0}1"), "a special space (U+00A0)"),
        ("model = “coder”".into(), "a curly quote (U+201C)"),
        ("retries\u{200b} = 1".into(), "an invisible character (U+200B)"),
        ("retries ＝ 1".into(), "a full-width character (U+FF1D)"),
        (utf16("retries = 1"), "it is not UTF-8; save it as that"),
        (b"# R\xe9glages".to_vec(), "it is not UTF-8; save it as that"),
    ] {
        let ran = Project::new().with_config(bytes).line("tool list");
        assert!(ran.status == 2 && ran.stderr.contains(cause), "{ran:?}");
    }
}

#[test]
fn a_source_file_is_read_searched_and_edited_alike_and_keeps_its_form() {
    let (before, after) = ("début = 1\n# Привет, 世界\nfin\n", "début = 2\n# Привет, 世界\n# é\nfin\n");
    let forms: [fn(&str) -> Vec<u8>; 3] = [|text| text.into(), |text| windows(text).into(), utf16];
    for form in forms {
        let project = Project::new().with("課題 é.py", form(before));
        let read = project.tool("read", json!({"path": "課題 é.py"}));
        assert_eq!(read, (0, "1\tdébut = 1\n2\t# Привет, 世界\n3\tfin".to_owned()));
        let found = project.tool("search", json!({"pattern": "^début|世界$"}));
        assert_eq!(found.1, "課題 é.py:1:début = 1\n課題 é.py:2:# Привет, 世界");
        let edit =
            json!({"path": "課題 é.py", "old": "1\n# Привет, 世界\n", "new": "2\n# Привет, 世界\n# é\n"});
        assert_eq!(project.tool("edit", edit).0, 0);
        assert_eq!(std::fs::read(project.root.join("課題 é.py")).unwrap(), form(after));
    }
}

#[test]
fn where_the_form_of_a_file_makes_a_tool_miss_the_model_is_told_why() {
    let project = Project::new().with("apart", "cafe\u{301}\n").with("old-mac", "one\rtwo\r");
    let project = project.with("joined", "th\u{e9}\n");
    for (tool, arguments, cause) in [
        ("edit", json!({"path": "apart", "old": "caf\u{e9}", "new": "x"}), "The file stores accents apart"),
        (
            "edit",
            json!({"path": "joined", "old": "the\u{301}", "new": "x"}),
            "Your text stores accents apart",
        ),
        ("search", json!({"pattern": "caf\u{e9}"}), "stores accents apart"),
        ("read", json!({"path": "old-mac"}), "carriage return"),
        ("edit", json!({"path": "old-mac", "old": "one\ntwo", "new": "x"}), "carriage return"),
    ] {
        let Ran { stdout, .. } =
            Ran::of(&mut project.command(&["tool", "call", tool, &arguments.to_string()]));
        assert!(stdout.contains(cause), "{tool}: {stdout}");
    }
    assert_eq!(project.tool("edit", json!({"path": "old-mac", "old": "one\rtwo", "new": "1\r2"})).0, 0);
    assert_eq!(project.read("old-mac"), "1\r2\r");
}

#[test]
fn what_powershell_has_written_is_read_as_piped_input_and_as_a_recording() {
    let (project, server) = (Project::new().with("log", utf16("é 日本語")), Server::new([say("Réponse.")]));
    let log = std::fs::File::open(project.root.join("log")).unwrap();
    Ran::of(project.agent(&server, &["run"]).stdin(log));
    assert_eq!(server.messages()[0]["content"], "é 日本語");
    project.write("r.json", utf16(&project.done("session export --json")));
    assert_eq!(project.done("session replay r.json"), "\n> é 日本語\nRéponse.\n");
}

#[test]
fn a_link_to_a_config_that_has_gone_is_not_taken_for_an_empty_one() {
    let project = Project::new().with_config("");
    let link = project.base.join("palisade/config.toml");
    std::fs::remove_file(&link).unwrap();
    std::os::unix::fs::symlink("/unmounted/config.toml", &link).unwrap();
    for words in ["config get", "config set retries 1"] {
        let ran = project.line(words);
        assert!(ran.status == 2 && ran.stderr.contains("a link to a file that is not there"), "{ran:?}");
    }
    assert!(link.is_symlink());
}
