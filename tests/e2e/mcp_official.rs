//! The client against the protocol's own conformance suite and reference server.

use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::json;

use super::{Background, configure};
use crate::harness::{Project, Ran, Server, call, eventually, say};

fn installed(program: &str) -> PathBuf {
    let mut places = Vec::from_iter(std::env::split_paths(&std::env::var_os("PATH").unwrap())).into_iter();
    places
        .find_map(|folder| folder.join(program).canonicalize().ok())
        .unwrap_or_else(|| panic!("{program} is not on PATH"))
}

#[test]
#[ignore = "needs `conformance`, from @modelcontextprotocol/conformance"]
fn every_client_scenario_of_the_conformance_suite_passes() {
    let project = Project::new().with("client.py", include_str!("../mcp/conformance.py"));
    let suite =
        |words: &[&str]| Ran::of(project.surround(Command::new(installed("conformance")).args(words)));
    let listed = suite(&["list", "--client"]).stdout;
    let scenarios: Vec<_> =
        listed.lines().filter_map(|line| line.strip_prefix("  - ")?.split(' ').next()).collect();
    assert!(scenarios.len() >= 26, "{listed}");
    let client = format!("python3 client.py {}", project.command(&[]).get_program().display());
    let all = suite(&["client", "--command", &client, "--suite", "all"]).stdout;
    for name in scenarios.into_iter().filter(|&name| name != "sse-retry") {
        assert!(all.contains(&format!("✓ {name}: ")), "{name}: {all}");
    }
    // This one times a delay, so it runs alone. On a busy machine it can still warn of 200 ms lost.
    let alone = suite(&["client", "--command", &client, "--scenario", "sse-retry"]).stderr;
    assert!(
        ["Passed: 3/3, 0 failed", "Passed: 2/2, 0 failed"].iter().any(|line| alone.contains(line)),
        "{alone}"
    );
}

#[test]
#[ignore = "needs `mcp-server-everything`, from @modelcontextprotocol/server-everything"]
fn the_reference_server_works_over_each_transport() {
    let (node, script) = (installed("node"), installed("mcp-server-everything"));
    let packages = script.ancestors().filter(|folder| folder.ends_with("node_modules")).last();
    for (mode, kind, path) in [
        ("stdio", None, ""),
        ("streamableHttp", Some("http"), "mcp"),
        ("sse", Some("sse"), "sse"),
        ("sse", None, "sse"),
    ] {
        let project = Project::new();
        let _server = if mode == "stdio" {
            let read = [node.parent().and_then(Path::parent), packages];
            configure(&project, json!({"s": {"command": node, "args": [script], "grants": {"read": read}}}));
            None
        } else {
            let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
            let mut command = Command::new(&node);
            project.surround(command.arg(&script).arg(mode)).env("PORT", port.to_string());
            let server = Background(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
            assert!(eventually(|| TcpStream::connect(("127.0.0.1", port)).is_ok()));
            configure(
                &project,
                json!({"s": {"type": kind, "url": format!("http://127.0.0.1:{port}/{path}")}}),
            );
            Some(server)
        };
        let steps = [
            ("list_tools", json!({}), "mcp.s.get-sum"),
            ("get-sum", json!({"a": 2, "b": "3"}), "The sum of 2 and 3 is 5."),
            ("get-tiny-image", json!({}), "bytes of image/png"),
            ("get-structured-content", json!({"location": "Chicago"}), "humidity"),
            ("trigger-long-running-operation", json!({"duration": 0.2, "steps": 2}), "completed"),
            ("list_resources", json!({}), "demo://resource/dynamic/text/{resourceId}"),
            ("read_resource", json!({"uri": "demo://resource/dynamic/text/1"}), "Resource 1"),
            ("list_prompts", json!({}), "args-prompt (city, state?)"),
            ("get_prompt", json!({"name": "args-prompt", "arguments": {"city": "Oslo"}}), "Oslo"),
        ];
        let calls =
            steps.iter().map(|(tool, arguments, _)| call(&format!("mcp.s.{tool}"), arguments.clone()));
        let model = Server::new(calls.chain([say("Done.")]));
        let ran = project.run(&model, &[]);
        assert_eq!(ran.each("tool_finished", "outcome"), ["ok"; 9], "{mode}: {:?}", model.results());
        for ((.., expected), result) in steps.iter().zip(model.results()) {
            assert!(result.contains(expected), "{mode}: {result}");
        }
        assert!(ran.each("tool_output", "text").contains(&json!("1/2\n")), "{mode}: {}", ran.stdout);
    }
}
