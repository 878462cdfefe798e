//! Machines that are locked down, or have no sandbox at all.

use serde_json::json;

use crate::harness::{Project, Ran, Server, Terminal, call, say, wrapped};

const SCRIPT: &str = "cp /bin/echo $TMPDIR/echo && $TMPDIR/echo ran";

#[test]
fn a_limit_on_address_space_leaves_room_for_tools_and_the_log_says_why_they_are_compiled() {
    let project = Project::new();
    let ran = Ran::of(&mut wrapped(
        &["sh", "-c", "ulimit -v 2000000 && exec \"$@\"", "sh"],
        project.shell(SCRIPT).arg("-v"),
    ));
    assert!(ran.stderr.contains("is refused: ") && ran.stderr.contains("memory reservation"), "{ran:?}");
    assert_eq!(ran.result(), (0, "ran\n[Exit status 0]".into()));
}

#[test]
#[ignore = "needs user namespaces"]
fn a_read_only_home_and_a_noexec_temp_folder_are_each_worked_around() {
    let project = Project::new();
    let (home, temp) = ("mount -t tmpfs -o ro none ../home", "mount -t tmpfs -o noexec none ../tmp");
    for mounts in [home, temp, &format!("{home} && {temp}")] {
        let said = if mounts == temp { "" } else { "is read-only, so sessions and the audit log go to" };
        let script = format!(
            "{mounts} && export XDG_RUNTIME_DIR=$PALISADE_HOME && unset PALISADE_HOME && exec \"$@\""
        );
        let ran = Ran::of(&mut wrapped(
            &["unshare", "--map-root-user", "--mount", "sh", "-c", &script, "sh"],
            &project.shell(SCRIPT),
        ));
        assert!(ran.stderr.contains(said), "{ran:?}");
        assert_eq!(ran.result(), (0, "ran\n[Exit status 0]".into()));
    }
}

/// A process can have only one supervisor, and a command has its keeper.
#[test]
fn where_a_supervisor_is_refused_commands_run_confined_with_no_network() {
    let (project, service) = (Project::new().with("../outside", "private"), Server::new([]));
    let binary = project.command(&[]).get_program().to_owned();
    project.write(
        "../palisade/config.toml",
        format!("sandbox.read = [{binary:?}, {:?}]", project.base.join("outside")),
    );
    project.write(
        "call",
        json!({"command": format!("cat ../outside; : <>/dev/tcp/127.0.0.1/{}", service.port)}).to_string(),
    );
    let script = format!(
        "cat ../outside; export PALISADE_HOME=$TMPDIR/own; {binary:?} doctor --provider none; {binary:?} tool call shell - <call"
    );
    let (_, text) = project.tool("shell", json!({"command": script}));
    assert!(
        text.contains("Commands have no network, not even localhost")
            && text.contains("Network is unreachable"),
        "{text}"
    );
    assert!(text.starts_with("private") && text.contains("outside: Permission denied"), "{text}");
}

#[test]
fn with_no_sandbox_every_command_needs_approval_and_a_policy_can_refuse_them_all() {
    let project = Project::new().with("../p.toml", "version = 1\nrestrict.sandbox = 'basic'");
    let touch = |name| call("shell", json!({"command": format!("touch {name}")}));
    let server = Server::new([touch("a"), touch("b"), say("Done.")]);
    let mut command = project.agent(&server, &[]);
    command.env("PALISADE_LANDLOCK_ABI", "0");
    let mut terminal = Terminal::start(command);
    terminal
        .enter("go")
        .see("There is no sandbox")
        .see("Allow running `touch a` outside the sandbox?")
        .at("no:")
        .press("y\r");
    terminal.see("Allow running `touch b` outside the sandbox?").at("no:").press("n\r").see("Done.");

    for (profile, policy, cause) in [
        ("standard", "", "needs approval"),
        ("trusted", "", "asks for none"),
        ("standard", "../p.toml", "restrict.sandbox"),
    ] {
        let mut command = project.shell("touch b");
        command
            .args(["--profile", profile])
            .env("PALISADE_LANDLOCK_ABI", "0")
            .env("PALISADE_EXTRA_POLICY", policy);
        let ran = Ran::of(&mut command);
        let (status, text) = (ran.status, ran.stdout + &ran.stderr);
        assert!(status == 3 && text.contains(cause), "{text}");
    }
    assert_eq!([project.has("a"), project.has("b")], [true, false]);
}

#[test]
fn a_plugin_needs_a_signature_from_a_signer_that_the_policy_names() {
    let component = palisade_bundle::unpack(include_bytes!("../samples/plugin-1.wasm.gz")).unwrap();
    let project = Project::new()
        .with("p.wasm", &component)
        .with("changed.wasm", [&component, &b"\0\x02\x01x"[..]].concat());
    let status = |signer: &str, file| {
        project.write("../p.toml", format!("version = 1\nrestrict.plugin_signers = [{signer}]"));
        Ran::of(
            project.command(&["tool", "list", "--plugin", file]).env("PALISADE_EXTRA_POLICY", "../p.toml"),
        )
        .status
    };
    let signer = "'RWSj0IeKMaPY0l6uGa+Xi6O1VvNRg6XLmDpOgcJkmQSomd8IEsF8357K'";
    assert_eq!(status(signer, "p.wasm"), 3);
    for name in ["p.wasm.minisig", "changed.wasm.minisig"] {
        project.write(name, include_str!("../samples/plugin-1.wasm.minisig").replace('\n', "\r\n"));
    }
    assert_eq!(
        [
            status(signer, "p.wasm"),
            status(signer, "changed.wasm"),
            status("", "p.wasm"),
            status("'x'", "p.wasm")
        ],
        [0, 3, 3, 2]
    );
}

#[test]
fn doctor_finds_a_key_that_is_left_in_the_config_and_does_not_show_it() {
    for config in [
        "# was sk-dummy-0123456789",
        "base_url = 'http://me:dummy@localhost:0/v1'\nprovider = 'x'",
        "api_key = 'dummy'",
    ] {
        let ran = Ran::of(&mut Project::new().with_config(config).command(&["doctor"]));
        assert!(ran.stdout.contains("seems to hold a key") && !ran.stdout.contains("dummy"), "{ran:?}");
    }
}
