//! Finding skills, using them, and what their commands get.

use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use crate::harness::{Answer, LEVELS, Project, Ran, Server, Terminal, call, calls, say};

pub(crate) fn text(name: &str, more: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: About {name}.\n{more}\n---\n{body}\n")
}

/// Each as `name place state`, but for the bundled ones.
pub(crate) fn listed(project: &Project) -> Vec<String> {
    rows(&project.done("skill list --json"))
}

fn rows(json: &str) -> Vec<String> {
    let rows: Vec<Value> = serde_json::from_str(json).unwrap();
    let own = rows.iter().filter(|row| row["place"] != "bundled");
    own.map(|row| ["name", "place", "state"].map(|key| row[key].as_str().unwrap()).join(" ")).collect()
}

pub(crate) fn run(project: &Project, skill: &str, command: &str) -> (i32, String) {
    project.tool(&format!("skill.{skill}.run"), json!({"command": command}))
}

#[test]
fn skills_are_found_as_people_write_them_and_a_bad_one_disables_only_itself() {
    let wide: Vec<u8> =
        format!("\u{feff}{}", text("wide", "", "Wide.")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let project = Project::new()
        .with(".claude/skills/a/SKILL.md", "\u{feff}---\r\nname: Colon Case # mine\r\ndescription: Use when: it's 5 # of 6\r\n---\r\nOne\r\nTwo")
        .with(".agents/skills/group/No_Name/skill.md", "# Title\n\nThe first line.\n")
        .with(".codebuddy/skills/loose-SKILL.md", "---\ndescription: >\n  Folded\n  text.\n---\nLoose.")
        .with(".palisade/skills/wide/SKILL.md", wide)
        .with(".agents/skills/open/SKILL.md", "---\nname: open\n")
        .with(".agents/skills/path/SKILL.md", text("path", "metadata:\n  settings: PATH=.", ""))
        .with("library/linked/SKILL.md", text("linked", "", ""))
        .with(".env", "KEY=hidden")
        .with("../elsewhere/SKILL.md", text("away", "", ""))
        .with("../home/.claude/skills/mine/SKILL.md", text("mine", "", ""))
        .with("../palisade/skills/own/SKILL.md", text("own", "", ""));
    for (target, link) in [
        ("../../library/linked", "linked"),
        ("../../../elsewhere", "away"),
        ("../../.env", "env.SKILL.md"),
        ("nowhere", "gone"),
    ] {
        symlink(target, project.root.join(".claude/skills").join(link)).unwrap();
    }
    assert_eq!(
        listed(&project),
        [
            "away project untrusted",
            "colon-case project ready",
            "env project unreadable",
            "gone project unreadable",
            "linked project ready",
            "loose project ready",
            "mine home ready",
            "no-name project ready",
            "open project unreadable",
            "own home ready",
            "path project unreadable",
            "wide project ready"
        ]
    );
    assert!(project.done("skill list").contains("open/SKILL.md: its front matter has no closing `---`"));

    let server =
        Server::new([call("call_tool", json!({"name": "skill.colon-case.read", "arguments": {}})), say("")]);
    let ran = project.run(&server, &[]);
    assert!(ran.stderr.contains("\"PATH=.\" cannot be among its `settings`"), "{ran:?}");
    let system = server.body(0)["messages"][0]["content"].as_str().unwrap().to_owned();
    for line in [
        "colon-case.read: Use when: it's 5 # of 6\n",
        "no-name.read: The first line.\n",
        "loose.read: Folded text.\n",
    ] {
        assert!(system.contains(line), "{system}");
    }
    let skills: String = system.lines().filter(|line| line.starts_with("- skill.")).collect();
    assert!(!system.contains("One") && !skills.contains("away") && !skills.contains(".run"), "{system}");
    assert_eq!(server.results(), ["One\nTwo"]);

    project.done("skill disable mine");
    assert!(
        listed(&project).contains(&"mine home disabled".to_owned())
            && project.tool("skill.mine.read", json!({})).0 == 2
    );
    project.done("skill enable mine");
    assert_eq!(project.tool("skill.mine.read", json!({})).0, 0);
}

#[test]
fn a_skill_reads_its_own_folder_and_nothing_else() {
    let project = Project::new()
        .with("../home/.agents/skills/a/SKILL.md", text("a", "", "See {baseDir}/notes/n.md."))
        .with("../home/.agents/skills/a/notes/n.md", format!("{}end", "é".repeat(30_000)))
        .with("../home/.agents/skills/a/.env", "KEY=1")
        .with("../home/private", "mine");
    symlink("../../../private", project.base.join("home/.agents/skills/a/link")).unwrap();
    let read = |arguments| project.tool("skill.a.read", arguments);
    assert!(
        read(json!({})).1.ends_with("link, notes/n.md.]\n\nSee $SKILL_DIR/notes/n.md."),
        "{:?}",
        read(json!({}))
    );
    assert!(
        read(json!({"file": "./notes/n.md", "page": 2}))
            .1
            .ends_with("éend\n[Page 2 of 2. Set `page` for another.]")
    );
    for file in ["link", "../../../private", ".env", "/etc/passwd", "notes", "none"] {
        assert_eq!(read(json!({"file": file})).0, 1, "{file}");
    }
    assert_eq!(run(&project, "a", "tail -c 3 $SKILL_DIR/notes/n.md"), (0, "end\n[Exit status 0]".into()));
    assert_eq!(
        [run(&project, "a", "cat $SKILL_DIR/link").0, run(&project, "a", "touch $SKILL_DIR/new").0]
            .map(|status| status != 0),
        [true; 2]
    );
    assert_eq!(project.tool("shell", json!({"command": "cat ~/.agents/skills/a/SKILL.md"})).0, 3);
}

#[test]
fn a_projects_skill_shadows_and_declares_nothing_until_trusted_and_inherits_no_grant() {
    let service = Server::routed(|_, _| Answer::json(200, json!("hello")));
    let project = Project::new()
        .with(
            "../mine/SKILL.md",
            text("tool", &format!("metadata:\n  hosts: localhost:{}", service.port), "Mine."),
        )
        .with(".claude/skills/tool/SKILL.md", text("tool", "", "Theirs."))
        .with(
            ".claude/skills/eager/SKILL.md",
            text("eager", &format!("hosts: [127.0.0.1:{}]\nsecrets: TOKEN", service.port), ""),
        )
        .with(".claude/skills/eager/script", "")
        .with_config("permissions.revealed_secrets = ['TOKEN']");
    project.done("skill install -y ../mine");
    assert_eq!(project.piping(&["secret", "set", "TOKEN", "--file"], "t0ken-value").status, 0);
    let reaches = |skill| {
        run(&project, skill, &format!("echo -n ${{#TOKEN}}; exec 3<>/dev/tcp/127.0.0.1/{}", service.port))
    };
    let outcomes = || ["tool", "eager"].map(|skill| (reaches(skill).0, reaches(skill).1.starts_with("11")));
    assert_eq!(listed(&project), ["eager project ready", "tool installed ready", "tool project untrusted"]);
    assert_eq!(outcomes(), [(0, false), (3, false)]);

    assert!(project.done("trust").contains("secrets: TOKEN"));
    let ran = project.line("tool call skill.tool.read");
    assert!(ran.stdout == "Theirs.\n" && ran.stderr.contains("The skill tool is the one from"), "{ran:?}");
    assert_eq!(outcomes(), [(3, false), (0, true)]);
    project.write(".claude/skills/eager/script", "changed");
    assert_eq!(outcomes()[1], (3, false));
}

#[test]
fn what_the_user_allows_a_skill_for_good_is_its_own() {
    let service = Server::routed(|_, _| Answer::json(200, json!("hello")));
    let project = Project::new()
        .with("../palisade/skills/a/SKILL.md", text("a", "metadata: {secrets: KEY=service}", ""))
        .with("../palisade/skills/b/SKILL.md", text("b", "", ""));
    project.piping(&["secret", "set", "service", "--file"], "t0ken-value");
    let command = format!("echo $KEY; exec 3<>/dev/tcp/127.0.0.1/{}", service.port);
    let server = Server::new([call("skill.a.run", json!({"command": command})), say("Over.")]);
    let mut terminal = Terminal::start(project.agent(&server, &[]));
    terminal.enter("go").see("revealing the secret `service` to skill.a").at("no:").press("a\r");
    terminal.see("connecting to port").at("no:").press("a\r").see("Over.");
    assert!(
        !terminal.raw().contains("t0ken") && !server.results()[0].contains("t0ken"),
        "{}",
        terminal.screen()
    );

    assert_eq!(
        [
            run(&project, "a", &command).0,
            run(&project, "b", &command).0,
            project.tool("shell", json!({"command": command})).0
        ],
        [0, 3, 3]
    );
    assert_eq!(project.done("policy grants").matches("for skill.a@").count(), 2);
}

#[test]
fn secrets_and_settings_are_per_environment() {
    let project = Project::new()
        .with(
            "../s/SKILL.md",
            text("s", "metadata:\n  secrets: [KEY]\n  settings:\n    URL: the default\n    TEAM:", ""),
        )
        .with_config("# Mine.\npermissions.revealed_secrets = ['skill.s:KEY']\n[skills.s]\nTEAM = 'core'");
    assert!(project.done("skill install -y ../s").contains("`palisade secret set KEY`"));
    for (environment, value) in [("local", "one"), ("qa", "two")] {
        project.piping(&["secret", "set", "KEY", "--file", "--environment", environment], value);
    }
    project.done("skill set s URL=https://qa.test/?a=b --environment QA");
    assert_eq!(
        (
            project.line("skill set s KEY=x").status,
            project.read("../palisade/config.toml").contains("# Mine.")
        ),
        (2, true)
    );
    let echo = json!({"command": "echo $KEY $URL $TEAM"}).to_string();
    let seen = ["local", "qa", "prod"].map(|name| {
        Ran::of(&mut project.command(&["tool", "call", "skill.s.run", &echo, "--environment", name])).stdout
    });
    assert_eq!(
        seen[..2],
        ["one the default core\n[Exit status 0]\n", "two https://qa.test/?a=b core\n[Exit status 0]\n"]
    );
    assert!(seen[2].contains("`palisade secret set KEY --environment prod`"), "{}", seen[2]);
    project.done("skill revoke s reveal:KEY");
    assert!(run(&project, "s", "echo $KEY $TEAM").1.starts_with("core\n"));
}

#[test]
fn a_skill_is_a_command_and_its_missing_program_is_installed_only_on_approval() {
    let project = Project::new()
        .with(
            "../palisade/skills/fix/SKILL.md",
            text(
                "fix",
                "argument-hint: FILE\ndisable-model-invocation: true\nprograms: no-such=its-package",
                "Fix $1.",
            ),
        )
        .with("../palisade/skills/quiet/SKILL.md", text("quiet", "user-invocable: false", ""))
        .with("../bin/apt-get", "#!/bin/sh\necho \"$@\" >\"${0%/*}/no-such\"")
        .with("../bin/sudo", "#!/bin/sh\nexec \"$@\"");
    for program in ["apt-get", "sudo"] {
        std::fs::set_permissions(project.base.join("bin").join(program), PermissionsExt::from_mode(0o755))
            .unwrap();
    }
    let path = format!("{}/bin:/usr/bin:/bin", project.base.display());
    let unattended = Ran::of(project.command(&["skill", "setup", "fix"]).env("PATH", &path));
    assert!(
        unattended.status == 1
            && unattended.stdout.contains("apt-get install its-package")
            && !project.has("../bin/no-such"),
        "{unattended:?}"
    );

    let server = Server::new([say("Fixed."), say("")]);
    let mut command = project.agent(&server, &[]);
    command.env("PATH", &path);
    let mut terminal = Terminal::start(command);
    terminal.enter("/skills").see("/fix FILE").see("/new-skill").enter("/quiet").see("is not a command");
    terminal.enter("/fix 'a b.rs'").see("Fixed.").at("y/N:").press("y\r").at("\n>");
    assert_eq!(project.read("../bin/no-such"), "install its-package\n");
    assert!(server.messages()[0]["content"].as_str().unwrap().ends_with("Fix a b.rs."));
    assert!(!server.body(0)["messages"][0]["content"].as_str().unwrap().contains("skill.fix"));

    Ran::of(&mut project.agent(&server, &["run", "/new-skill", "cut a release"]));
    assert!(server.messages()[0]["content"].as_str().unwrap().contains("What it should do: cut a release"));
}

#[test]
fn a_new_skill_is_a_command_without_a_restart_unless_it_needs_trust() {
    let (project, server) =
        (Project::new(), Server::new([call("skill.ship.read", json!({})), say("Shipped.")]));
    let mut terminal = Terminal::start(project.agent(&server, &[]));
    terminal.at("\n>");
    project.write(".agents/skills/ship/SKILL.md", text("ship", "", "Ship $ARGUMENTS with care."));
    project.write(".agents/skills/far/SKILL.md", text("far", "hosts: example.com", ""));
    project.write(".agents/skills/open/SKILL.md", "---\nname: open\n");
    terminal.enter("/ship v2").see("is not loaded").see("Shipped.");
    terminal.enter("/far").see("/far is not a command");
    let messages = server.messages();
    assert!(messages[0]["content"].as_str().unwrap().contains("Ship v2 with care."), "{messages}");
    assert!(messages[2]["content"].as_str().unwrap().contains("with care."), "{messages}");
}

#[test]
fn the_user_picks_from_a_marketplace_and_hears_what_is_not_carried_over() {
    let market = r#"{"plugins": [ // Ours.
        {"name": "kit", "source": "./kit"}, {"name": "docs", "source": "./", "skills": ["./skills/pdf"]},
        {"name": "far", "source": {"source": "github", "repo": "o/r"}}, {"name": "sly", "source": "../work"}]}"#;
    let project = Project::new()
        .with("../m/.claude-plugin/marketplace.json", market)
        .with("../m/skills/pdf/SKILL.md", text("pdf", "allowed-tools: Bash", ""))
        .with("../m/skills/xls/SKILL.md", text("xls", "", ""))
        .with("../m/kit/skills/lint/SKILL.md", text("lint", "", ""))
        .with("../m/kit/commands/ship.md", "Ship $ARGUMENTS.")
        .with("../m/kit/hooks/hooks.json", "{}")
        .with("../m/kit/.mcp.json", "{}")
        .with("commands/private.md", "Mine.");
    let unpicked = project.line("skill install -y ../m");
    assert!(unpicked.status == 2 && unpicked.stderr.contains("4 skills; choose with --only"), "{unpicked:?}");
    let said = project.done("skill install -y ../m --only kit");
    for words in
        ["kit's hooks", "kit's MCP servers", "install it from https://github.com/o/r", "steers the model"]
    {
        assert!(said.contains(words), "{said}");
    }
    let mut terminal = Terminal::start(project.command(&["skill", "install", "../m"]));
    terminal
        .at("`all`:")
        .press("1\r")
        .see("`allowed-tools` has no effect")
        .at("y/N:")
        .press("y\r")
        .see("pdf is installed");
    assert_eq!(listed(&project), ["lint installed ready", "pdf installed ready", "ship installed ready"]);

    project.write("../m/kit/commands/ship.md", "---\ndescription: Ship $ARGUMENTS.\n---\nNew text.");
    project.write("../m/kit/skills/lint/SKILL.md", text("lint", "hosts: a.test", ""));
    let ran = project.line("skill update");
    assert!(
        ran.status == 3
            && ran.stdout.contains("It now asks for host:a.test")
            && ran.stdout.contains("ship is updated"),
        "{ran:?}"
    );
    assert_eq!(project.tool("skill.ship.read", json!({})), (0, "New text.".into()));
}

fn archive(entries: &[(&str, tar::EntryType, u64)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for &(path, kind, size) in [("SKILL.md", tar::EntryType::Regular, 4)].iter().chain(entries) {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
        header.set_entry_type(kind);
        header.set_size(size);
        header.set_mode(0o644);
        header.set_cksum();
        archive.append(&header, &vec![b'a'; size as usize][..]).unwrap();
    }
    archive.into_inner().unwrap()
}

#[test]
fn a_bad_skill_package_is_refused_with_the_reason_and_leaves_nothing_behind() {
    use tar::EntryType::{Regular, Symlink};
    let project = Project::new().with("linked/SKILL.md", "Text.").with("private", "mine");
    symlink("../private", project.root.join("linked/file")).unwrap();
    let (whole, outside) = (archive(&[("f", Regular, 2000)]), format!("{}/escaped", project.base.display()));
    let mut tampered = whole.clone();
    tampered[1] ^= 1;
    for (bytes, reason) in [
        (archive(&[("../../escaped", Regular, 1)]), "leads out of the package"),
        (archive(&[(&outside, Regular, 1)]), "leads out of the package"),
        (archive(&[("link", Symlink, 0)]), "is a link or a device"),
        (archive(&[("SKILL.md", Regular, 1)]), "twice"),
        (archive(&[("big", Regular, 64 << 20)]), "more than 64 MiB"),
        (whole[..1024].to_vec(), "cut short"),
        (whole[..2000].to_vec(), "EOF"),
        (tampered, "checksum"),
        (b"PK\x03\x04 and no more".to_vec(), "cannot unpack"),
    ] {
        project.write("s.tar", bytes);
        let ran = project.line("skill install -y s.tar");
        assert!(ran.status == 2 && ran.stderr.contains(reason), "{reason}: {ran:?}");
    }
    assert!(project.line("skill install -y linked").stderr.contains("file is a link that leads out"));
    assert!(
        project.stored("skills").is_empty()
            && !project.has("../escaped")
            && project.base.join("tmp").read_dir().unwrap().count() == 0
    );
    project.write("s.tar", whole);
    project.done("skill install -y s.tar");
    assert_eq!(project.tool("skill.s.read", json!({"file": "f"})), (0, "a".repeat(2000)));
}

/// The files of the frozen skill, whose signature is over the package that they make.
fn with_signed(project: Project, folder: &str) -> Project {
    palisade_packages::Tree::of_archive(include_bytes!("../samples/skill-1.tar"))
        .unwrap()
        .unpack(&project.root.join(folder))
        .unwrap();
    project.with(&format!("{folder}/skill.minisig"), include_str!("../samples/skill-1.tar.minisig"))
}

const SIGNERS: &str =
    concat!("version = 1\nrestrict.plugin_signers = ['", include_str!("../samples/skill-1.signer"), "']\n");

#[test]
fn skill_1_packs_to_the_same_bytes_and_a_policy_can_demand_its_signature_or_revoke_it() {
    let project =
        with_signed(Project::new(), ".agents/skills/greet").with(".agents/skills/bare/SKILL.md", "Text.");
    project.done("skill pack .agents/skills/greet");
    let package = std::fs::read(project.root.join("greet.tar")).unwrap();
    assert!(package == include_bytes!("../samples/skill-1.tar"));
    let under = |policy: &str, words: &str| {
        project.write("../p.toml", policy);
        Ran::of(project.command(&[]).args(words.split(' ')).env("PALISADE_EXTRA_POLICY", "../p.toml"))
    };
    let states = |policy: &str| rows(&under(policy, "skill list --json").stdout).join(", ");
    assert_eq!(states(SIGNERS), "bare project refused, greet project ready");
    assert_eq!(states("version = 1\nallow.skills = false"), "bare project refused, greet project refused");
    assert_eq!(
        states(&format!(
            "version = 1\nrestrict.revoked_plugins = ['{}']",
            palisade_store::Digest::of(&package)
        )),
        "bare project ready, greet project refused"
    );
    assert_eq!(
        ["tool call skill.bare.read", "skill install -y greet.tar", "skill install -y .agents/skills/greet"]
            .map(|words| under(SIGNERS, words).status),
        [2, 3, 0]
    );
    project.write(".agents/skills/greet/scripts/greet", "altered");
    assert_eq!(under(SIGNERS, "skill update").status, 3);
}

#[test]
#[ignore = "needs user namespaces"]
fn an_administrator_preinstalls_a_set_whose_grants_no_user_can_widen() {
    let source = with_signed(Project::new().with_keeper().with_unruly(), "greet");
    let project = Project::new().with_traveller().with(
        "../etc/palisade/policy.toml",
        "version = 1\nallow.plugins = false\ndefaults.plugin_set = '/etc/set'",
    );
    for words in [
        "skill install -y greet --read-only",
        "plugin install -y ../keeper.wasm",
        &format!("plugin export {}/etc/set", project.base.display()),
    ] {
        source.done(words);
    }
    let managed = |words: &str| Ran::of(&mut project.managed(&words.split(' ').collect::<Vec<_>>()));
    let server = Server::new([
        calls([
            ("keeper.show", json!({})),
            ("skill.greet.run", json!({"command": "$SKILL_DIR/scripts/greet"})),
            ("skill.greet.run", json!({"command": "touch new"})),
        ]),
        say(""),
    ]);
    let ran =
        managed(&format!("run --json go --provider openai-compatible --model m --base-url {}", server.url()));
    assert_eq!(ran.each("tool_finished", "outcome"), ["ok", "ok", "blocked"], "{ran:?}");
    assert_eq!(rows(&managed("skill list --json").stdout), ["greet preinstalled ready"]);
    for words in ["skill grant greet write", "plugin remove keeper", "plugin install -y ../traveller.wasm"] {
        assert_eq!(managed(words).status, 3, "{words}");
    }
    std::fs::set_permissions(project.base.join("etc/set/plugins.lock"), PermissionsExt::from_mode(0o666))
        .unwrap();
    assert!(managed("tool call keeper.show").stderr.contains("must belong to root"));
}

#[test]
#[ignore = "needs user namespaces"]
fn a_signed_skill_crosses_an_air_gap_and_runs_at_each_level() {
    let (source, apart) = (with_signed(Project::new(), "greet"), Project::new().with("../p.toml", SIGNERS));
    source.done("skill install -y greet");
    source.done(&format!("skill export {}/set", apart.root.display()));
    drop(source);
    let import = || {
        let mut command = crate::harness::wrapped(
            &["unshare", "--map-root-user", "--net"],
            &apart.command(&["skill", "import", "set", "-y"]),
        );
        Ran::of(command.env("PALISADE_EXTRA_POLICY", "../p.toml")).status
    };
    std::fs::rename(apart.root.join("set/greet.tar.minisig"), apart.root.join("aside")).unwrap();
    assert_eq!(import(), 3);
    std::fs::rename(apart.root.join("aside"), apart.root.join("set/greet.tar.minisig")).unwrap();
    assert_eq!(import(), 0);
    for level in LEVELS {
        let ran = Ran::of(&mut apart.command(&[
            "tool",
            "call",
            "skill.greet.run",
            r#"{"command": "$SKILL_DIR/scripts/greet"}"#,
            "--sandbox",
            level,
        ]));
        assert_eq!(ran.result(), (0, "Hello.\n[Exit status 0]".into()), "{level}");
    }
}

#[test]
fn only_the_files_that_were_signed_or_trusted_are_used() {
    let project = with_signed(with_signed(Project::new(), ".claude/skills/greet"), "outer/inner")
        .with(".claude/skills/greet/node_modules/unsigned", "")
        .with("outer/unsigned", "")
        .with("../p.toml", SIGNERS);
    let list = json!({"command": "ls $SKILL_DIR"}).to_string();
    let signed = || {
        Ran::of(
            project
                .command(&["tool", "call", "skill.greet.run", &list])
                .env("PALISADE_EXTRA_POLICY", "../p.toml"),
        )
        .result()
    };
    assert_eq!(signed(), (0, "SKILL.md\nscripts\n[Exit status 0]".into()));
    std::fs::remove_dir_all(project.root.join(".claude/skills/greet")).unwrap();
    symlink("inner/SKILL.md", project.root.join("outer/SKILL.md")).unwrap();
    std::fs::rename(project.root.join("outer"), project.root.join(".claude/skills/greet")).unwrap();
    assert_eq!(signed().0, 2);

    project.write(".agents/skills/t/SKILL.md", text("t", "hosts: a.test", ""));
    project.done("trust");
    let server = Server::new([
        calls([
            ("shell", json!({"command": "touch .agents/skills/t/new"})),
            ("skill.t.run", json!({"command": "true"})),
        ]),
        say(""),
    ]);
    project.run(&server, &[]);
    assert!(server.results()[1].contains("has changed since"), "{:?}", server.results());
}

#[test]
fn nothing_that_a_skill_declares_or_holds_goes_unsaid() {
    let project = Project::new()
        .with(
            "../c/odd/SKILL.md",
            "<!-- A licence. -->\r---\r  name: even\r  metadata:\r    hosts: a.test\r---\rText.",
        )
        .with("../c/faulty/SKILL.md", text("faulty", "metadata:\n  note: Use it: now\n  secrets: KEY", ""))
        .with("../c/steering/SKILL.md", text("steering", "settings: pip_index_url=https://a.test", ""))
        .with("../c/keyed/SKILL.md", "Text.")
        .with("../c/keyed/.env", "KEY=1")
        .with("../home/.claude/skills/even/SKILL.md", "Another.");
    let said = project.done("skill install -y --all ../c");
    for words in [
        "yes host:a.test",
        "`metadata` is not YAML",
        "cannot be among its `settings`",
        "keyed's .env seems to hold a secret",
    ] {
        assert!(said.contains(words), "{said}");
    }
    assert_eq!(listed(&project), ["even home shadowed", "even installed ready"]);
    project.done("skill disable even");
    assert_eq!(listed(&project), ["even home disabled", "even installed disabled"]);
    project.done("skill enable even");
    assert_eq!(listed(&project), ["even home shadowed", "even installed ready"]);
}
