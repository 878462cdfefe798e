//! Requests that the host makes for a plugin or a command: where they go, the secrets in them, and
//! what their answers mean for the rest of the session.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::harness::{Answer, Project, Ran, Running, Server, Terminal, call, calls, say};

const TOKEN: &str = "dummy-4711";
const PLUGIN: [&str; 2] = ["--plugin", "../traveller.wasm"];

fn page(text: &str) -> Answer {
    Answer::http(200, &format!("Content-Length: {}", text.len()), text)
}

fn redirect(to: &str) -> Answer {
    Answer::http(302, &format!("Location: {to}"), "")
}

/// The secret `service` goes to this server, in the way that `more` says.
fn secret_for(server: &Server, more: &str) -> String {
    format!(
        "permissions.ports = [{}]\n[secrets.service]\norigin = {:?}\n{more}\n",
        server.port, server.origin
    )
}

fn travel(command: &mut Command, tool: &str, arguments: Value) -> (i32, String) {
    command.args(PLUGIN).args(["tool", "call", &format!("traveller.{tool}"), &arguments.to_string()]);
    Ran::of(command.env("SERVICE_TOKEN", TOKEN)).result()
}

#[test]
fn a_secret_comes_from_any_source_goes_to_its_one_place_and_is_never_seen_again() {
    let project = Project::new().with_traveller();
    assert_eq!(project.piping(&["secret", "set", "service"], &format!("\u{feff}{TOKEN}\r\n")).status, 0);
    for (terms, expected) in [
        ("", "authorization: bearer dummy-4711\r\n"),
        ("env = 'SERVICE_TOKEN'\nheader = 'X-Token: a {}'", "x-token: a dummy-4711\r\n"),
        ("command = ['echo', 'dummy-4711']\npath = '/bot{}'", "get /botdummy-4711/b?c http"),
        // `me:dummy-4711`, in lower case as the whole head is.
        ("basic_user = 'me'", "authorization: basic bwu6zhvtbxktndcxmq==\r\n"),
        (
            "command = ['echo', 'id:dummy-4711']\nsigv4 = 'eu-west-1/s3'",
            "/eu-west-1/s3/aws4_request, signedheaders=",
        ),
    ] {
        let server = Server::new([page(&format!("<{TOKEN}"))]);
        project.write("../palisade/config.toml", secret_for(&server, terms));
        let url = format!("{}/a/../../b?c", server.origin);
        assert_eq!(
            travel(&mut project.command(&[]), "get", json!({"url": url})),
            (0, "200 ]terces[<".into()),
            "{terms}"
        );
        assert!(server.requests()[0].head.contains(expected), "{}", server.requests()[0].head);
    }
    let audit = Ran::of(&mut project.command(&["audit", "show"])).stdout;
    assert!(audit.contains(r#""path":"/b","secrets":["service"]"#) && !audit.contains(TOKEN), "{audit}");
}

#[test]
fn a_secret_that_has_no_value_or_no_usable_terms_is_named_with_the_way_out() {
    let (project, server) = (Project::new().with_traveller(), Server::new([]));
    for (terms, status, cause) in [
        ("", 1, "`palisade secret set service` stores one"),
        ("env = 'UNSET'", 1, "UNSET is not set"),
        ("command = ['false']", 1, "run it yourself"),
        ("command = ['printf', 'a\\nb']", 1, "no header can have"),
        ("command = ['echo', 'a b']\npath = '/{}'", 1, "cannot be part of a path"),
        ("header = 'X-Token'", 2, "needs a `header` like"),
        ("path = '/{}'\nbasic_user = 'me'", 2, "only one of"),
        ("value = 'dummy-4711'", 2, "line 4 is not valid, and seems to hold a key"),
    ] {
        project.write("../palisade/config.toml", secret_for(&server, terms));
        let arguments = json!({"url": server.origin}).to_string();
        let ran = Ran::of(project.command(&["tool", "call", "traveller.get", &arguments]).args(PLUGIN));
        let said = ran.stdout + &ran.stderr;
        assert!(ran.status == status && said.contains(cause) && !said.contains(TOKEN), "{terms}: {said}");
    }
    assert_eq!(server.requests().len(), 0);
}

#[test]
fn a_secrets_program_never_comes_from_the_workspace_and_its_run_is_recorded() {
    let (project, server) = (Project::new().with_traveller(), Server::new([page("")]));
    project.write("bin/echo", "#!/bin/sh\nprintf planted");
    let planted = project.root.join("bin/echo");
    std::fs::set_permissions(&planted, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let get = |words: &str| {
        project.write("../palisade/config.toml", secret_for(&server, &format!("command = [{words}]")));
        let path = format!("{}/bin:/usr/bin:/bin", project.root.display());
        travel(project.command(&[]).env("PATH", path), "get", json!({"url": server.origin}))
    };
    assert!(get("'echo', 'dummy-4711'").0 == 0 && server.requests()[0].head.contains("bearer dummy-4711"));
    assert!(get(&format!("'sh', {planted:?}")).1.contains("is in the workspace"));
    assert!(
        Ran::of(&mut project.command(&["audit", "show"]))
            .stdout
            .contains("running the command of the secret service")
    );
}

#[test]
fn a_call_can_ask_after_one_beside_it_has_ended() {
    let other = Server::new([]);
    let (open, gate) = std::sync::mpsc::channel::<()>();
    let to = other.origin.clone();
    let service = Server::routed(move |_, _| gate.recv().map(|()| redirect(&to)).unwrap());
    let config = secret_for(&service, &format!("env = 'HOME'\n[secrets.other]\norigin = {:?}", other.origin));
    let project = Project::new().with_traveller().with_config(config);
    let get = ("traveller.get", json!({"url": service.origin}));
    let model = Server::new([calls([get, ("traveller.wasi_print", json!({}))]), say("")]);
    let mut running = Running::start(project.agent(&model, &["run", "--json", "task"]).args(PLUGIN));
    running.until("notice");
    open.send(()).unwrap();
    let first = running.until("approval_needed");
    assert_eq!(
        (&first["need"], &first["id"]),
        (&json!({"port": other.port}), &running.until("tool_finished")["id"])
    );
}

#[test]
fn each_redirect_is_judged_anew_and_carries_no_secret() {
    let stranger = Server::new([]);
    let other = Server::new([redirect(&stranger.origin)]);
    let service = Server::new([redirect("/moved"), redirect(&other.origin)]);
    let config = secret_for(
        &service,
        &format!("env = 'SERVICE_TOKEN'\n[secrets.other]\norigin = {:?}\nenv = 'HOME'", other.origin),
    );
    let config = config.replacen('[', &format!("[{}, {}, ", other.port, stranger.port), 1);
    let project = Project::new().with_traveller().with_config(config);
    assert_eq!(
        travel(&mut project.command(&[]), "get", json!({"url": service.origin})),
        (3, format!("this plugin has not been granted the host 127.0.0.1:{}", stranger.port))
    );
    let requests = [service.requests(), other.requests(), stranger.requests()].concat();
    let carried: Vec<_> = requests
        .iter()
        .map(|sent| ["authorization", "cookie"].map(|name| sent.head.contains(name)))
        .collect();
    assert_eq!(carried, [[true, true], [false, true], [false, false]]);
}

#[test]
fn a_tool_that_only_reads_gets_only_get_head_and_its_listed_posts() {
    let server = Server::routed(|_, _| page(""));
    let project = Project::new().with_traveller().with_config(secret_for(&server, "env = 'SERVICE_TOKEN'"));
    let status = |flags: &[&str], tool, method, path| {
        travel(
            &mut project.command(flags),
            tool,
            json!({"url": format!("{}{path}", server.origin), "method": method}),
        )
        .0
    };
    let read =
        [("head", "/"), ("POST", "/search"), ("POST", "/search/../a"), ("DELETE", "/search"), ("TRACE", "/")];
    assert_eq!(read.map(|(method, path)| status(&[], "get", method, path)), [0, 0, 3, 3, 1]);
    assert_eq!(
        [&[][..], &["--profile", "restricted"]].map(|flags| status(flags, "send", "DELETE", "/")),
        [0, 3]
    );
    assert_eq!(server.requests().len(), 3);
}

#[test]
fn an_address_and_a_response_have_limits_of_size() {
    let server = Server::new([Answer::http(200, "X: Y", "").then_repeat("x".repeat(8 << 20))]);
    let project = Project::new().with_traveller().with_config(secret_for(&server, "env = 'SERVICE_TOKEN'"));
    assert_eq!(
        travel(&mut project.command(&[]), "get", json!({"url": server.origin})),
        (4, "A body has at most 32 MiB.".into())
    );
    let url = format!("{}/{}", server.origin, "a".repeat(17_000));
    assert_eq!(
        travel(&mut project.command(&[]), "get", json!({"url": url})),
        (4, "An address has at most 16384 bytes.".into())
    );
}

#[test]
fn a_value_is_revealed_to_a_plugin_only_with_consent_and_to_the_model_never() {
    let project = Project::new()
        .with_traveller()
        .with_config("secrets.database.env = 'SERVICE_TOKEN'\nsecrets.service.env = 'HOME'");
    let reveal = |name| call("traveller.reveal", json!({"name": name}));
    let server = Server::new([reveal("service"), reveal("database"), say("Done.")]);
    let mut command = project.agent(&server, &PLUGIN);
    command.env("SERVICE_TOKEN", TOKEN);
    let mut terminal = Terminal::start(command);
    terminal.enter(&format!("log in with {TOKEN}"));
    terminal.see("Allow revealing the secret `database` to traveller?").at("no:").press("y\r").see("Done.");
    assert_eq!(
        server.results(),
        ["Denied by policy: this plugin has not been granted the secret `service` for that", "[secret] 10"]
    );
    assert_eq!(server.messages()[0]["content"], "log in with [secret]");
    assert!(project.stored("sessions").len() == 1 && project.stored("audit").len() == 1);
    let found = Command::new("grep").args(["-r", TOKEN]).arg(project.base.join("palisade")).output().unwrap();
    assert_eq!(found.status.code(), Some(1), "{found:?}");
}

#[test]
fn a_third_party_plugins_text_marks_the_session_and_the_mark_outlasts_a_resume() {
    let service = Server::routed(|_, _| page(""));
    let project =
        Project::new().with_traveller().with_config(secret_for(&service, "command = ['echo', 'dummy-4711']"));
    let send = || call("traveller.send", json!({"url": format!("{}/a?b", service.origin), "method": "PUT"}));
    let run = |first: Answer, flags: &[&str]| {
        project.run(&Server::new([first, send(), say("")]), &[&PLUGIN, flags].concat())
    };
    let list = || call("list", json!({}));
    let need = json!({"change": {"host": format!("127.0.0.1:{}", service.port), "request": "PUT /a"}});

    assert_eq!(run(list(), &[]).status, 0);
    let marked = run(call("traveller.wasi_print", json!({})), &[]);
    assert_eq!((marked.status, marked.each("approval_needed", "need")), (3, vec![need]));
    assert!(marked.each("notice", "text")[0].as_str().unwrap().contains("text from the plugin traveller"));
    assert_eq!(
        [run(list(), &["--continue"]).status, run(list(), &["--continue", "--profile", "trusted"]).status],
        [3, 0]
    );

    let config = project.read("../palisade/config.toml");
    project.write(
        "../palisade/config.toml",
        format!("permissions.change_hosts = ['127.0.0.1:{}']\n{config}", service.port),
    );
    assert_eq!((run(list(), &["--continue"]).status, service.requests().len()), (0, 3));
}

/// Every name here leads to the stand-in for a company's proxy, or to loopback.
#[test]
#[ignore = "needs user namespaces"]
fn a_plugin_reaches_its_granted_names_and_a_nearer_address_needs_a_grant_of_its_own() {
    let (project, proxy) = (Project::new().with_traveller(), Server::routed(|_, _| page("aba")));
    project.write("../etc/hosts", "127.0.0.1 local.granted.test\n10.9.9.9 private.granted.test\n");
    let through = |host: &str| {
        [("get", json!({"url": format!("http://{host}")})), ("wasi_get", json!({"host": host}))].map(
            |(tool, arguments)| {
                travel(project.managed(&[]).env("HTTP_PROXY", &proxy.origin), tool, arguments)
            },
        )
    };
    assert_eq!(through("a.granted.test"), [(0, "200 aba".into()), (0, "200 aba".into())]);
    for (host, cause) in [
        ("other.test", "not been granted the host other.test:80"),
        ("a.granted.test:8080", "not been granted the host"),
        ("local.granted.test", "port 80 on this machine needs approval"),
        ("private.granted.test", "on a private network needs approval"),
    ] {
        assert!(
            through(host).iter().all(|(status, text)| *status == 3 && text.contains(cause)),
            "{:?}",
            through(host)
        );
    }
    assert_eq!(proxy.requests().len(), 2);
    project.write("../palisade/config.toml", "permissions.private_hosts = ['private.granted.test']");
    assert_eq!(through("private.granted.test").map(|(status, _)| status), [0, 0]);

    // With no proxy, and by a spelling that resolves elsewhere: it goes to the address that was judged.
    project.write("../etc/hosts", "127.0.0.1 local.granted.test\n127.0.0.3 local.granted.test.\n");
    let origin = format!("http://local.granted.test:{}", proxy.port);
    project.write(
        "../palisade/config.toml",
        format!(
            "permissions.ports = [{}]\nsecrets.service = {{ origin = {origin:?}, env = 'SERVICE_TOKEN' }}",
            proxy.port
        ),
    );
    assert_eq!(
        travel(&mut project.managed(&[]), "get", json!({"url": origin.replace(".test", ".test.")})),
        (0, "200 aba".into())
    );
}

#[test]
#[ignore = "needs user namespaces and curl"]
fn a_page_marks_the_session_and_a_package_registry_does_not() {
    let (project, proxy) = (Project::new().with_traveller(), Server::routed(|_, _| page("")));
    project.write("../palisade/config.toml", "permissions.hosts = ['@registries', 'page.test']");
    let curl = |host| call("shell", json!({"command": format!("curl -sSf http://{host}")}));
    let get = |host| call("traveller.get", json!({"url": format!("http://{host}")}));
    let needs = |script: Vec<Answer>| {
        let model = Server::new(script.into_iter().chain([say("")]));
        let mut command =
            project.managed(&["run", "--json", "task", "--model", "m", "--base-url", &model.url()]);
        command
            .args(PLUGIN)
            .env("HTTP_PROXY", &proxy.origin)
            .env("PIP_INDEX_URL", "http://mirror.test/simple");
        Ran::of(&mut command).each("approval_needed", "need")
    };
    let new = |host| vec![json!({"new_host": host})];
    assert_eq!(needs(vec![curl("page.test"), get("a.granted.test")]), new("a.granted.test:80"));
    assert_eq!(
        needs(vec![
            curl("mirror.test"),
            get("a.granted.test"),
            get("a.granted.test"),
            get("b.granted.test"),
            curl("page.test")
        ]),
        new("b.granted.test:80")
    );
    assert_eq!(proxy.requests().len(), 5);
}

#[test]
#[ignore = "needs curl"]
fn a_command_uses_a_secret_through_the_credential_proxy_within_its_limits() {
    let service = Server::routed(|_, _| page(TOKEN));
    let terms = "env = 'SERVICE_TOKEN'\nvariable = 'SERVICE_URL'\nper_minute = 2";
    let project = Project::new().with_unruly().with_config(secret_for(&service, terms));
    let script = r#"code() { curl -so /dev/null -w '%{http_code} ' "$@"; }
        curl -s -d body "$SERVICE_URL/a?b" | rev; echo "$SERVICE_TOKEN"
        code "${SERVICE_URL%/*/*}/wrong/service"; code "${SERVICE_URL}x"
        code -H 'Content-Length: 40000000' -d x $SERVICE_URL; code $SERVICE_URL; code $SERVICE_URL"#;
    let (_, text) = Ran::of(project.shell(script).env("SERVICE_TOKEN", TOKEN)).result();
    assert!(
        text.starts_with("]terces[\n403 403 413 200 429 \n") && text.contains("2 times a minute"),
        "{text}"
    );
    let first = &service.requests()[0];
    assert!(
        first.head.starts_with("post /a?b")
            && first.head.contains("bearer dummy-4711")
            && first.body == "body"
    );
    assert!(
        Ran::of(&mut project.command(&["audit", "show"]))
            .stdout
            .contains(r#"allowed shell {"proxied":{"method":"POST""#)
    );

    project.write("../p.toml", "version = 1\nallow.credential_proxy = false");
    let unset = r#"echo "<$SERVICE_URL>" >&2"#;
    assert!(Ran::of(project.shell(unset).env("PALISADE_EXTRA_POLICY", "../p.toml")).stdout.starts_with("<>"));
    let peek =
        ["--plugin", "../unruly.wasm", "tool", "call", "unruly.peek", &json!({"command": unset}).to_string()];
    assert_eq!(Ran::of(&mut project.command(&peek)).stdout, "<>\n");
}

#[test]
#[ignore = "needs openssl"]
fn a_companys_own_ca_is_trusted_once_it_is_named() {
    let project = Project::new().with_traveller().with("page", "HTTP/1.0 200 OK\r\n\r\naba");
    let script = "new='openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes'
        $new -subj /CN=ca -keyout ca.k -out ca.crt &&
        $new -subj /CN=server -keyout server.k -out server.crt -CA ca.crt -CAkey ca.k \
            -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE &&
        exec timeout 90 openssl s_server -accept 127.0.0.1:0 -naccept 2 -HTTP -key server.k -cert server.crt";
    let mut server = project
        .surround(Command::new("sh").args(["-c", script]))
        .stderr(Stdio::null())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines().map_while(Result::ok);
    let port = lines.find_map(|line| Some(line.strip_prefix("ACCEPT 127.0.0.1:")?.to_owned())).unwrap();
    let origin = format!("https://127.0.0.1:{port}");
    project.write(
        "../palisade/config.toml",
        format!(
            "permissions.ports = [{port}]\nsecrets.service = {{ origin = {origin:?}, env = 'SERVICE_TOKEN' }}"
        ),
    );
    let get = |cas| {
        travel(
            project.command(&[]).env("PALISADE_EXTRA_CAS", cas),
            "get",
            json!({"url": format!("{origin}/page")}),
        )
    };
    assert!(get("page").1.contains("holds no PEM certificate"));
    assert!(get("").1.contains("UnknownIssuer"), "{:?}", get(""));
    assert_eq!(get("ca.crt"), (0, "200 aba".into()));
    server.wait().unwrap();
}

#[test]
#[ignore = "needs dbus-daemon and gnome-keyring"]
fn a_value_goes_to_the_keychain_where_there_is_one_and_else_to_a_private_file() {
    let service = Server::routed(|_, _| page(""));
    let project = Project::new().with_traveller().with_config(secret_for(&service, ""));
    let source = || {
        let listed: Value =
            serde_json::from_str(&Ran::of(&mut project.command(&["secret", "list", "--json"])).stdout)
                .unwrap();
        (
            listed[0]["source"].as_str().unwrap().to_owned(),
            project.read("../palisade/credentials.toml").contains("dummy"),
        )
    };
    assert!(
        project
            .piping(&["secret", "set", "service"], "dummy-in-file")
            .stdout
            .contains("there is no keychain here")
    );
    assert_eq!(source(), ("file".into(), true));

    // A bus with no services to start, and a keyring that ends with it.
    let bus = format!("unix:path={}/bus", project.base.display());
    let policy = r#"<policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>"#;
    project.write("../bus.conf", format!("<busconfig><listen>{bus}</listen>{policy}</busconfig>"));
    let script = "dbus-daemon --config-file ../bus.conf & trap \"kill $!\" EXIT; until test -e ../bus; do sleep 0.02; done
        printf password | gnome-keyring-daemon --foreground --unlock --components secrets & read -r _";
    let mut desktop = Command::new("sh");
    project
        .surround(desktop.args(["-c", script]))
        .env("DBUS_SESSION_BUS_ADDRESS", bus)
        .env("XDG_RUNTIME_DIR", project.base.join("tmp"));
    let mut desktop =
        desktop.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    assert!(crate::harness::eventually(
        || project.piping(&["secret", "set", "service"], TOKEN).stdout == "It is in the keychain.\n"
    ));
    assert_eq!(source(), ("keychain".into(), false));
    assert_eq!(travel(&mut project.command(&[]), "get", json!({"url": service.origin})).0, 0);
    assert!(service.requests()[0].head.contains("bearer dummy-4711"));
    assert_eq!(Ran::of(&mut project.command(&["secret", "remove", "service"])).status, 0);
    assert_eq!(source(), ("unset".into(), false));
    desktop.wait().unwrap();
}
