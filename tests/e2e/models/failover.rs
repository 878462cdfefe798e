//! Going down the failover list, and the cooldowns that it leaves.

use serde_json::{Value, json};

use super::{listed, notices, provider, refusal, run};
use crate::harness::{Answer, Project, Ran, Server, Terminal, call, chunk, say};

fn pair(first: &Server, second: &Server, settings: &str) -> Project {
    Project::new().with_config(format!(
        "provider = 'a'\n{settings}\n{}{}",
        provider("a", first),
        provider("b", second)
    ))
}

fn health(project: &Project, fields: &[&str]) -> Value {
    listed(&project.line("models --json"), fields)
}

#[test]
fn each_failure_goes_to_the_next_model_and_leaves_its_cooldown() {
    for (answer, cause, seconds) in [
        (refusal(401, "Who?"), "status 401", 600),
        (refusal(402, "Pay"), "status 402", 1800),
        (refusal(404, "No such model"), "status 404", 3600),
        (Answer::http(429, "Retry-After: 900", "Slow"), "status 429", 900),
        (refusal(503, "Busy"), "status 503", 120),
        (Answer::events([chunk(json!({"content": "void"}), None)]), "a broken reply", 120),
    ] {
        let (first, second) = (Server::new([answer]), Server::new([call("list", json!({})), say("Done.")]));
        let project = pair(&first, &second, "failover = ['b']");
        let ran = run(&project, &[], &[]);
        assert_eq!(
            (ran.status, ran.each("failover", "to"), first.requests().len()),
            (0, vec![json!("b/m")], 1)
        );
        assert_eq!(ran.each("reply", "text"), ["", "Done."]);
        assert_eq!(
            health(&project, &["name", "used_as", "health", "cause"]),
            json!([["a/m", ["main"], "cooling", cause], ["b/m", ["failover"], "ready", null]])
        );
        let stored: Value = serde_json::from_str(&project.read("../palisade/cache/health.json")).unwrap();
        let time = |field| stored["cooldowns"][format!("a/m at {}", first.url())][field].as_u64().unwrap();
        assert_eq!(time("until") - time("since"), seconds);
    }
}

#[test]
fn a_stored_cooldown_holds_until_its_probe_or_a_reset_and_a_good_probe_ends_it() {
    let (first, second) = (Server::routed(|_, _| say("First.")), Server::routed(|_, _| say("Second.")));
    let project = pair(&first, &second, "failover = ['b']");
    let sample =
        include_str!("../../samples/health-1.json").replace("http://localhost:8080/v1", &first.url());
    let reply = || run(&project, &[], &[]).each("reply", "text");

    project.write("../palisade/cache/health.json", &sample);
    let ran = run(&project, &[], &[]);
    assert!(ran.each("reply", "text") == ["Second."] && notices(&ran).contains("a/m cools down"), "{ran:?}");
    project.done("models --reset");
    assert_eq!(reply(), ["First."]);

    project.write("../palisade/cache/health.json", sample.replace("4102444770", "1"));
    assert_eq!(health(&project, &["health"])[0], json!(["probing"]));
    assert_eq!(reply(), ["First."]);
    assert_eq!(health(&project, &["health"])[0], json!(["ready"]));

    project.write("../palisade/cache/health.json", "{");
    assert_eq!(reply(), ["First."]);
}

#[test]
fn a_fault_of_the_request_stays_and_a_silence_moves_on_and_the_last_model_is_retried() {
    let first = Server::new([refusal(400, "Bad field"), Answer::silence()]);
    let second = Server::new([Answer::http(503, "Retry-After: 0", "Busy"), say("Done.")]);
    let project = pair(&first, &second, "models.'a/m'.timeout_s = 1");
    let ran = run(&project, &["--failover", "b/m"], &[]);
    assert_eq!((ran.status, second.requests().len()), (1, 0));
    let ran = run(&project, &["--failover", "gemini,b/m"], &[]);
    assert_eq!((ran.status, ran.events("failover").len(), ran.events("retry").len()), (0, 1, 1));
    assert!(
        ran.stderr.contains("gemini is left out of the failover list: cannot use gemini: set GEMINI_API_KEY")
    );
}

#[test]
fn a_list_is_offered_from_what_is_at_hand_and_nothing_goes_there_unasked() {
    let (first, second) = (Server::routed(|_, _| refusal(402, "Pay")), Server::routed(|_, _| say("Second.")));
    let project = pair(&first, &second, "");
    assert!(project.done("models").contains(r#"palisade config set failover '["b/m"]'"#));
    let mut terminal = Terminal::start(project.command(&[]));
    terminal.enter("one").see("`--failover b/m`").enter("/model").see("cooling after status 402");
    assert!(second.requests().is_empty());
    terminal.enter("/model failover").at("send this session to b/m? y/N:").press("y\r");
    terminal.enter("two").see("Second.");
}

#[test]
fn the_policy_covers_the_list_the_roles_and_a_switch() {
    let (first, second) = (Server::routed(|_, _| refusal(402, "Pay")), Server::routed(|_, _| say("Second.")));
    let project = pair(&first, &second, "failover = ['b']\nroles.summary = 'b'");
    project.write("../p.toml", format!("version = 1\nrestrict.endpoints = ['127.0.0.1:{}']", first.port));
    let policy = [("PALISADE_EXTRA_POLICY", "../p.toml")];
    let ran = run(&project, &[], &policy);
    assert_eq!((ran.status, ran.stderr.matches("restrict.endpoints").count()), (1, 2), "{ran:?}");
    assert_eq!(
        listed(&Ran::of(project.command(&["models", "--json"]).envs(policy)), &["name"]),
        json!([["a/m"]])
    );

    project.write(
        "../palisade/config.toml",
        format!("provider = 'a'\n{}{}", provider("a", &first), provider("b", &second)),
    );
    let mut command = project.command(&[]);
    command.envs(policy);
    Terminal::start(command).enter("/model b").see("restrict.endpoints").enter("one").see("Pay");
    assert!(second.requests().is_empty());
}

#[test]
fn offline_a_hosted_model_is_left_out_of_the_list() {
    let (first, second) = (Server::new([]), Server::new([]));
    let project = pair(&first, &second, "failover = ['groq', 'b']");
    // The list asks no hosted provider anything.
    let names = |more: &[&str]| {
        listed(
            &Ran::of(project.command(&["models", "--json"]).args(more).env("GROQ_API_KEY", "dummy")),
            &["provider"],
        )
    };
    assert_eq!(names(&[]), json!([["a"], ["groq"], ["b"], ["groq"]]));
    assert_eq!(names(&["--offline"]), json!([["a"], ["b"]]));
}

#[test]
fn when_the_spares_fail_too_the_main_model_gets_its_retries() {
    for status in [400, 401] {
        let busy = || Answer::http(503, "Retry-After: 0", "Busy");
        let first = Server::new([busy(), busy(), say("One."), say("Two.")]);
        let second = Server::routed(move |_, _| refusal(status, "No"));
        let project = pair(&first, &second, "failover = ['b']");
        assert_eq!([0, 1].map(|_| run(&project, &[], &[]).each("reply", "text")), [["One."], ["Two."]]);
        assert_eq!(second.requests().len(), 1);
    }
}

#[test]
fn a_summary_that_its_model_refuses_is_written_by_the_main_one() {
    let (first, second) = (Server::routed(|_, _| say("Read.")), Server::routed(|_, _| refusal(400, "No")));
    let (project, long) =
        (pair(&first, &second, "context_tokens = 4000\nroles.summary = 'b'"), "Words. ".repeat(700));
    for more in [&[][..], &["--continue"], &["--continue"], &["--continue"]] {
        assert_eq!(run(&project, &[&[&*long], more].concat(), &[]).status, 0);
    }
    assert!(!second.requests().is_empty() && first.requests().len() > 4);
}
