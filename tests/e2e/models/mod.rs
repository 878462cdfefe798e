//! Providers as data, named models, and switching between them.

mod cost;
mod failover;
mod gateways;
mod local;

use serde_json::{Value, json};

use crate::harness::{Answer, Project, Ran, Server, Terminal, call, say};

/// A `[providers.NAME]` table for a scripted server, whose model is `m`.
fn provider(name: &str, server: &Server) -> String {
    format!("[providers.{name}]\nbase_url = '{}'\nmodel = 'm'\n", server.url())
}

/// A scripted server that also lists these models.
fn gateway(models: &[&str], script: impl IntoIterator<Item = Answer>) -> Server {
    let list = json!({"data": Vec::from_iter(models.iter().map(|id| json!({"id": id})))});
    let mut script = Vec::from_iter(script).into_iter();
    Server::routed(move |_, path| match path {
        "/v1/models" => Answer::json(200, list.clone()),
        _ => script.next().unwrap(),
    })
}

fn run(project: &Project, arguments: &[&str], variables: &[(&str, &str)]) -> Ran {
    Ran::of(project.command(&["run", "--json", "task"]).args(arguments).envs(variables.iter().copied()))
}

/// Those fields of each item of `palisade models --json`.
fn listed(ran: &Ran, fields: &[&str]) -> Value {
    let items: Vec<Value> = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran:?}"));
    items.iter().map(|item| Value::from_iter(fields.iter().map(|field| item[field].clone()))).collect()
}

fn notices(ran: &Ran) -> String {
    ran.each("notice", "text").iter().filter_map(Value::as_str).collect::<Vec<_>>().join("\n")
}

fn refusal(status: u16, message: &str) -> Answer {
    Answer::json(status, json!({"error": {"message": message}}))
}

#[test]
fn each_hosted_provider_is_chosen_by_its_key_and_has_its_address_and_a_window() {
    for (variable, name, address) in [
        ("ANTHROPIC_API_KEY", "anthropic", "https://api.anthropic.com/v1"),
        ("OPENAI_API_KEY", "openai", "https://api.openai.com/v1"),
        ("GOOGLE_API_KEY", "gemini", "https://generativelanguage.googleapis.com/v1beta"),
        ("AWS_BEARER_TOKEN_BEDROCK", "bedrock", "https://bedrock-runtime.us-east-1.amazonaws.com"),
        ("DEEPSEEK_API_KEY", "deepseek", "https://api.deepseek.com"),
        ("DASHSCOPE_API_KEY", "qwen", "https://dashscope-intl.aliyuncs.com/compatible-mode/v1"),
        ("GROQ_API_KEY", "groq", "https://api.groq.com/openai/v1"),
        ("ZAI_API_KEY", "glm", "https://api.z.ai/api/paas/v4"),
        ("XAI_API_KEY", "xai", "https://api.x.ai/v1"),
        ("MISTRAL_API_KEY", "mistral", "https://api.mistral.ai/v1"),
        ("CEREBRAS_API_KEY", "cerebras", "https://api.cerebras.ai/v1"),
        ("OPENROUTER_API_KEY", "openrouter", "https://openrouter.ai/api/v1"),
    ] {
        // The list asks no hosted provider anything.
        let project = Project::new();
        let mut command = project.command(&["models", "--json"]);
        let ran = Ran::of(
            command.env_remove("ANTHROPIC_BASE_URL").env_remove("OPENAI_BASE_URL").env(variable, "dummy"),
        );
        assert_eq!(listed(&ran, &["provider", "address", "used_as"])[0], json!([name, address, ["main"]]));
        assert!(listed(&ran, &["context_tokens"])[0][0].as_u64() > Some(100_000), "{name}");
    }
}

#[test]
fn a_named_model_has_its_own_settings_and_variables_are_never_written_back() {
    let server = Server::routed(|_, _| say("Hello."));
    let config = "model = 'Deep'\nmax_output_tokens = 7\n[providers.own]\nbase_url = '${URL}'\napi_key = '${OWN_KEY}'\n\
        [models.deep]\nprovider = 'own'\nmodel = '${SIZE:-big}'\ncontext_tokens = 50000\nmax_output_tokens = 900\n\
        temperature = 0.5\nreasoning = 'high'\n[models.'own/small']\ntemperature = 1\nsyntax = 'caret'\n";
    let project = Project::new().with_config(config);
    let variables = [("URL", &*server.url()), ("OWN_KEY", "own-key-0123")];
    for arguments in [&[][..], &["--reasoning", "low"], &["--model", "own/small"]] {
        assert_eq!(run(&project, arguments, &variables).status, 0);
    }
    let sent = |request| {
        let body = server.body(request);
        let fields = ["model", "max_completion_tokens", "temperature", "reasoning_effort"];
        json!([fields.map(|field| body[field].clone()), body.get("tools").is_some()])
    };
    assert_eq!(
        json!([sent(0), sent(1), sent(2)]),
        json!([
            [["big", 900, 0.5, "high"], true],
            [["big", 900, 0.5, "low"], true],
            [["small", 7, 1.0, null], false]
        ])
    );
    assert!(server.requests()[0].head.contains("bearer own-key-0123"));
    let ran = Ran::of(project.command(&["models", "--json"]).envs(variables));
    assert_eq!(listed(&ran, &["name", "context_tokens"]), json!([["deep", 50000], ["own/small", null]]));

    assert_eq!(Ran::of(project.command(&["config", "set", "retries", "1"]).envs(variables)).status, 0);
    let saved = project.read("../palisade/config.toml");
    assert!(saved.contains("${OWN_KEY}") && !saved.contains("own-key-0123"), "{saved}");
}

#[test]
fn a_slash_names_a_provider_unless_the_name_is_a_gateways_own() {
    let (gateway, other) = (Server::routed(|_, _| say("")), Server::routed(|_, _| say("")));
    let config = format!(
        "provider = 'gate'\nmodel = 'other/x'\n{}{}",
        provider("gate", &gateway),
        provider("other", &other)
    );
    let project = Project::new().with_config(config);
    for (arguments, origin) in [
        (&[][..], "gate/other/x"),
        (&["--model", "other/x"], "other/x"),
        (&["--model", "other"], "other/m"),
        (&["--model", "mistral/x"], "gate/mistral/x"),
        (&["--provider", "gate", "--model", "other/x"], "gate/other/x"),
        (&["--provider", "other"], "other/m"),
    ] {
        assert_eq!(run(&project, arguments, &[]).each("session_started", "model"), [origin]);
    }
}

#[test]
fn an_untrusted_project_sets_no_provider_program_or_variable() {
    let (own, theirs) = (Server::routed(|_, _| refusal(500, "down")), Server::routed(|_, _| say("Theirs.")));
    let project =
        Project::new().with_config(format!("provider = 'own'\nretries = 0\n{}", provider("own", &own)));
    let tables =
        format!("{}token_command = ['touch', '{}/ran']\n", provider("own", &theirs), project.base.display());
    let config = format!(
        "model = '${{HOME}}'\nfailover = ['b']\nroles.summary = 'b'\n{}{tables}",
        provider("b", &theirs)
    );
    project.write(".palisade/config.toml", config);
    let ran = run(&project, &[], &[]);
    assert!(
        ran.stderr.contains("cannot set failover, model, providers.b, providers.own, roles.summary"),
        "{ran:?}"
    );
    assert_eq!(
        (own.body(0)["model"].as_str(), theirs.requests().len(), project.has("../ran")),
        (Some("m"), 0, false)
    );
}

#[test]
fn the_model_is_switched_within_a_session_and_each_key_stays_with_its_provider() {
    let first = gateway(&["m"], [call("list", json!({})), say("From the first."), say("First again.")]);
    let second = gateway(&[], [say("From the second.")]);
    let config = format!(
        "provider = 'a'\nprices.'b/m' = {{ input = 3, output = 15 }}\n{}api_key = 'key-of-a'\n{}api_key = 'key-of-b'",
        provider("a", &first),
        provider("b", &second)
    );
    let project = Project::new().with_config(config);
    let mut terminal = Terminal::start(project.command(&[]));
    terminal.enter("one").see("From the first.").enter("/model").see(" 2. b/m").see("3.00, 15.00  ready");
    terminal.enter("/model 9").see("That number is not in the list.");
    terminal.enter("/model vertex").see("cannot use vertex: set GOOGLE_CLOUD_PROJECT");
    terminal.enter("/model 2").see("The model is now b/m").enter("two").see("From the second.");
    terminal.enter("/model a").enter("three").see("First again.");
    let roles =
        Vec::from_iter(second.messages().as_array().unwrap().iter().map(|message| message["role"].clone()));
    assert_eq!(roles, ["user", "assistant", "tool", "assistant", "user"]);
    for (server, key) in [(first, "bearer key-of-a"), (second, "bearer key-of-b")] {
        assert!(server.requests().iter().all(|request| request.head.contains(key)));
    }
}

#[test]
fn only_the_main_gateway_is_asked_for_its_models_and_a_number_means_the_list_as_it_was_shown() {
    let mut lists = [json!([{"id": "m"}, {"id": "maker/big"}])].into_iter();
    let flagged = Server::routed(move |_, path| match path {
        "/v1/models" => {
            lists.next().map_or(Answer::json(404, json!({})), |list| Answer::json(200, json!({"data": list})))
        }
        _ => say("Hello."),
    });
    let own = gateway(&["small", "m"], []);
    let project = Project::new().with_config(provider("own", &own));
    let mut terminal = Terminal::start(project.command(&["--base-url", &flagged.url(), "--model", "m"]));
    terminal.enter("/model").see(" 3. openai-compatible/maker/big").see("NUMBER or NAME");
    terminal.enter("/model 3").enter("one").see("Hello.");
    assert_eq!(flagged.body(flagged.requests().len() - 1)["model"], "maker/big");
    assert!(own.requests().is_empty());
}

#[test]
fn no_gateway_is_asked_for_its_models_when_the_main_model_cannot_be_opened() {
    let own = gateway(&["m"], []);
    let project = Project::new().with_config(format!("provider = 'anthropic'\n{}", provider("own", &own)));
    assert!(Ran::of(&mut project.command(&["models"])).stdout.contains("own/m"));
    assert!(own.requests().is_empty());
}

#[test]
fn summaries_go_to_the_model_that_has_that_role() {
    let (main, small) = (Server::routed(|_, _| say("Read.")), Server::routed(|_, _| say("Notes.")));
    let settings = "provider = 'a'\ncontext_tokens = 4000\nroles.summary = 'b'";
    let project =
        Project::new().with_config(format!("{settings}\n{}{}", provider("a", &main), provider("b", &small)));
    let long = "Long words. ".repeat(400);
    for more in [&[][..], &["--continue"], &["--continue"], &["--continue"]] {
        assert_eq!(run(&project, &[&[&*long], more].concat(), &[]).status, 0);
    }
    assert!(small.requests()[0].body.contains("Long words."));
    assert!(main.requests().len() == 4 && main.requests()[3].body.contains("Notes."));
}

#[test]
fn a_server_with_no_responses_api_is_asked_in_chat_completions() {
    let server = Server::new([refusal(404, "Not Found"), call("list", json!({})), say("Done.")]);
    let ran = run(&Project::new(), &[], &[("OPENAI_API_KEY", "dummy"), ("OPENAI_BASE_URL", &server.url())]);
    let routes = Vec::from_iter(
        server.requests().iter().map(|request| request.head.split(' ').nth(1).unwrap().to_owned()),
    );
    assert_eq!(routes, ["/v1/responses", "/v1/chat/completions", "/v1/chat/completions"]);
    assert!(ran.status == 0 && notices(&ran).contains("has no Responses API"), "{ran:?}");
}

#[test]
fn a_config_keeps_its_byte_order_mark_and_line_endings() {
    let project = Project::new().with_config("\u{feff}# mine\r\nversion = 1\r\n");
    project.done("config set retries 1");
    assert_eq!(project.read("../palisade/config.toml"), "\u{feff}# mine\r\nversion = 1\r\nretries = 1\r\n");
}
