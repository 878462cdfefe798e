//! Finding a model, and reading the config.

use serde_json::json;

use crate::harness::{Answer, Project, Ran, Server, say};

pub(crate) fn models(names: &[&str]) -> Answer {
    Answer::json(200, json!({"data": Vec::from_iter(names.iter().map(|name| json!({"id": name})))}))
}

#[test]
fn with_no_model_run_says_what_to_set() {
    let ran = Ran::of(&mut Project::new().command(&["run", "task"]));
    assert!(
        ran.status == 2 && ran.stderr.contains("ANTHROPIC_API_KEY") && ran.stderr.contains("--base-url"),
        "{ran:?}"
    );
}

#[test]
fn a_key_in_the_environment_picks_its_provider_and_goes_to_no_other() {
    let project = Project::new().with_config("providers.openai.wire = 'chat'");
    let server = Server::new([say("1"), say("2")]);
    let run = |arguments: &[&str]| {
        let mut command = project.command(&["run", "task"]);
        Ran::of(
            command.args(arguments).env("OPENAI_API_KEY", "sk-key\n").env("OPENAI_BASE_URL", server.url()),
        )
        .status
    };
    assert_eq!([run(&[]), run(&["--base-url", &server.url(), "--model", "local"])], [0, 0]);
    let keyed =
        server.requests().into_iter().map(|request| request.head.contains("authorization: bearer sk-key\r"));
    assert_eq!(keyed.collect::<Vec<_>>(), [true, false]);
}

#[test]
fn a_config_works_as_people_save_it_and_flags_come_first() {
    let server = Server::new([say("1"), say("2")]);
    let config = format!(
        "\u{feff}# mine\r\nprovider = 'OpenAI-Compatible'\r\nbase_url = '{}/'\r\nmodel = 'a'\r\nprofile = 'Restricted'",
        server.url()
    );
    let project = Project::new().with_config(config);
    let started = |arguments: &[&str]| {
        let event = Ran::of(project.command(&["run", "--json", "task"]).args(arguments))
            .events("session_started")
            .remove(0);
        json!([event["model"], event["profile"]])
    };
    assert_eq!(started(&[]), json!(["openai-compatible/a", "restricted"]));
    assert_eq!(
        started(&["--model", "b", "--profile", "standard"]),
        json!(["openai-compatible/b", "standard"])
    );
}

#[test]
fn a_wrong_setting_is_status_2_with_its_cause() {
    for (config, cause) in [
        (&b"modle = 'a'"[..], "unknown field `modle`"),
        (b"[limits]\nmemory_mib = 0", "line 2"),
        (b"version = 2\nnew_key = 1", "needs a newer Palisade"),
        (b"\xff\xfem\0", "not UTF-8"),
        (b"[sandbox]\nread = ['lib']", "lib must start with / or ~/"),
        (b"provider = 'acme'", "the providers are anthropic, openai"),
        (b"provider = 'anthropic'", "set ANTHROPIC_API_KEY"),
        (b"provider = 'vertex'", "cannot use vertex: set GOOGLE_CLOUD_PROJECT"),
        (b"base_url = '${GATEWAY}/v1'", "set GATEWAY"),
        (b"model = '${env:MODEL}'", "${NAME:-default}"),
        (b"spending_limit = -1", "US dollars"),
        (b"[models.a]\ntemperature = 70", "from 0 to 2"),
        (b"[models.a]\nreasoning = 'lots'", "reasoning is one of"),
        (b"[prices.a]\ninput = 1", "missing field `output`"),
        (b"roles.sumary = 'a'", "expected `summary`"),
        (b"[providers.a]\nwire = 'grpc'", "expected one of `chat`"),
        (b"[providers.a]\nbase_url = 'http://a.test'\nheaders.'a b' = 'c'", "the header \"a b\""),
        (b"[providers.a]\nbase_url = 'http://a.test'\nclient_cert = 'me.pem'", "start with / or ~/"),
        (b"provider = 'sap'\nproviders.sap.api_key = '{}'", "with `clientid` in it"),
        (b"base_url = 'localhost:1'", "not an http:// or https:// address"),
    ] {
        let ran = Ran::of(&mut Project::new().with_config(config).command(&["run", "task"]));
        assert!(ran.status == 2 && ran.stderr.contains(cause), "{ran:?}");
    }
}

#[test]
fn a_broken_credentials_file_is_named_and_not_quoted() {
    let project = Project::new().with("../palisade/credentials.toml", "[keys]\na = sk-secret");
    let ran = project.run(&Server::new([]), &[]);
    assert!(
        ran.status == 2 && ran.stderr.contains("credentials.toml") && !ran.stderr.contains("sk-secret"),
        "{ran:?}"
    );
}

#[test]
fn without_palisade_home_files_go_where_xdg_says() {
    let project = Project::new().with("../home/.config/palisade/config.toml", "profile = 'restricted'");
    let status = |tool, arguments| {
        let mut command = project.command(&["tool", "call", tool, arguments]);
        Ran::of(command.env_remove("PALISADE_HOME").env("XDG_CACHE_HOME", project.base.join("cache"))).status
    };
    assert_eq!([status("write", r#"{"path": "f", "content": ""}"#), status("tasks.list", "{}")], [3, 0]);
    assert!(project.has("../home/.local/share/palisade/audit") && project.has("../cache/palisade/code"));
}

#[test]
fn a_providers_key_never_goes_to_an_address_that_was_not_named_for_it() {
    for (config, flags) in [
        ("base_url = 'LOCAL'\nmodel = 'local'", ["--provider", "openai"]),
        ("provider = 'openai'", ["--base-url", "LOCAL"]),
    ] {
        let (local, hosted) =
            (Server::new([models(&["local"]), say("Local.")]), Server::new([say("Hosted.")]));
        let project = Project::new()
            .with_config(config.replace("LOCAL", &local.url()) + "\nproviders.openai.wire = 'chat'");
        let mut command = project.command(&["run", "task"]);
        command.args(flags.map(|flag| flag.replace("LOCAL", &local.url())));
        let ran = Ran::of(command.env("OPENAI_API_KEY", "sk-key").env("OPENAI_BASE_URL", hosted.url()));
        assert_eq!(ran.stdout, if flags[0] == "--provider" { "Hosted.\n" } else { "Local.\n" });
        assert!(local.requests().iter().all(|request| !request.head.contains("sk-key")));
    }
}
