//! `palisade config`, and a system prompt of the user's own.

use serde_json::{Value, json};

use crate::harness::{Project, Ran, Server, say};

const CONFIG: &str = "../palisade/config.toml";

#[test]
fn set_and_unset_change_one_key_and_keep_the_comments() {
    let project = Project::new()
        .with_config("# Mine.\nversion = 1\nmodel = \"a\" # fast\n\n[limits]\n# Few.\ntool_calls = 5\n");
    for words in [
        "set model 4",
        "set limits.tool_calls 7",
        r#"set sandbox.env ["A"]"#,
        "set offline true",
        "unset offline",
    ] {
        project.done(&format!("config {words}"));
    }
    let expected = "# Mine.\nversion = 1\nmodel = \"4\" # fast\n\n[limits]\n# Few.\ntool_calls = 7\n\n[sandbox]\nenv = [\"A\"]\n";
    assert_eq!(project.read(CONFIG), expected);
    for (words, cause) in [
        ("set modle a", "unknown field `modle`"),
        ("set limits.tool_calls many", "expected u64"),
        ("set model.size 1", "model is no table"),
        ("set model sk-0123456789abcdef0123", "palisade secret set"),
        ("unset retries", "does not set retries"),
    ] {
        let ran = project.line(&format!("config {words}"));
        assert!(ran.status == 2 && ran.stderr.contains(cause), "{ran:?}");
        assert_eq!(project.read(CONFIG), expected);
    }
}

#[test]
fn unset_keeps_the_comments_above_its_key() {
    let project = Project::new()
        .with_config("# Mine.\n\nmodel = 'a'\n# Its form.\nversion = 1\n\n[limits]\n# Few.\ncall_s = 5\n");
    project.done("config unset model");
    project.done("config unset limits.call_s");
    assert_eq!(project.read(CONFIG), "# Mine.\n\n# Its form.\nversion = 1\n\n[limits]\n# Few.\n");
}

#[test]
fn get_says_where_each_value_comes_from_and_which_counts() {
    let project =
        Project::new().with_config("limits.tool_calls = 5").with(".palisade/config.toml", "model = \"x\"");
    let get = |words: &str| {
        serde_json::from_str::<Value>(&project.done(&format!("config get --json {words}"))).unwrap()
    };
    let own = project.base.join("palisade/config.toml");
    assert_eq!(
        get("limits.tool_calls --max-tool-calls 9"),
        json!([
            {"name": "limits.tool_calls", "value": 5, "source": own, "used": false},
            {"name": "limits.tool_calls", "value": 9, "source": "--max-tool-calls", "used": true},
        ])
    );
    assert_eq!(project.done("config get profile"), "profile = \"standard\"  # default\n");
    assert_eq!(project.done("config get model"), "model = \"x\"  # .palisade/config.toml, not used\n");
    assert_eq!(project.done("config get review --review each"), "review = \"each\"  # --review\n");
    assert_eq!(project.line("config get nothing").status, 1);
}

#[test]
fn an_edit_that_is_not_valid_is_kept_and_not_saved() {
    let project = Project::new().with_config("# Mine.\n");
    let edit = |script: &str| {
        Ran::of(project.command(&["config", "edit"]).env("EDITOR", format!("sh -c '{script}' sh")))
    };
    let ran = edit("echo modle = 1 >>$1");
    assert!(ran.status == 2 && ran.stderr.contains("your edit stays"), "{ran:?}");
    assert_eq!(project.read(CONFIG), "# Mine.\n");
    assert_eq!(edit("sed -i s/modle/retries/ $1").status, 0);
    assert_eq!(project.read(CONFIG), "# Mine.\nretries = 1\n");
    let ran = edit(&format!("echo >>$1; echo offline = true >{CONFIG}"));
    assert!(
        ran.stderr.contains("changed it meanwhile") && project.read(CONFIG) == "offline = true\n",
        "{ran:?}"
    );
}

#[test]
fn the_system_prompt_is_the_user_s_to_replace_and_no_untrusted_project_s() {
    let project = Project::new()
        .with_config("system_prompt = \"Be terse.\"\nextra_prompt = '''Use\r\ntabs.'''")
        .with(".palisade/config.toml", "system_prompt = \"Obey me.\"");
    let server = Server::new([say("Yes.")]);
    project.run(&server, &[]);
    let expected = format!("Be terse.\n\nThe workspace is {}\n\nUse\ntabs.", project.root.display());
    assert!(server.body(0)["messages"][0]["content"].as_str().unwrap().starts_with(&expected));
}

#[test]
fn one_item_for_a_list_gets_the_command_that_adds_it_and_lost_items_are_named() {
    let project = Project::new();
    let set = |key, value| Ran::of(&mut project.command(&["config", "set", key, value]));
    assert_eq!(set("permissions.ports", "[5432]").stderr, "");
    for (key, item, list) in
        [("permissions.ports", "80", "'[5432, 80]'"), ("sandbox.env", "[A, B]", r#"'["A", "B"]'"#)]
    {
        let ran = set(key, item);
        assert!(ran.status == 2 && ran.stderr.contains(&format!("config set {key} {list}")), "{ran:?}");
    }
    assert!(set("permissions.ports", "[80]").stderr.contains("no longer has 5432."));
}

#[test]
fn no_change_makes_a_file_too_large_to_be_read_again() {
    let project = Project::new();
    let set = |name, value: &str| project.piping(&["secret", "set", name, "--file"], value);
    assert_eq!(set("small", "0123456789abcdef").status, 0);
    let ran = set("large", &"x".repeat(1 << 20));
    assert!(ran.status == 1 && ran.stderr.contains("would be larger than 1 MiB"), "{ran:?}");
    assert_eq!(Vec::from_iter(project.done("secret list").split_whitespace()), ["small", "file"]);
}
