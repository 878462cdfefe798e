//! The fake host, as an author's tests use it.

use palisade_sdk::files::{self, File};
use palisade_sdk::process::{Channel, Child, Command};
use palisade_sdk::state::{self, Span};
use palisade_sdk::testing::{Host, Reply, Sent, json};
use palisade_sdk::tree::Selection;
use palisade_sdk::{ErrorKind, Result, http, plugin, report, secrets, text, tool};

plugin!(name: "all", tools: [show, append, sneak, list, grep, fetch, post, login, run, peek, note], capabilities: [
    workspace,
    process,
    state,
    http(hosts = "api.test *.cdn.test:8443", read_routes = "/search/*"),
    secrets(names = "tracker", reveal = "db"),
]);

/// Shows a file.
#[tool(read)]
fn show(path: String) -> Result<String> {
    let file = File::open(&path)?;
    file.mark_shown();
    report::progress("reading");
    report::log(&path);
    Ok(text::decode(&file.read_all()?))
}

/// Adds to a file.
#[tool(read, write)]
fn append(path: String) -> Result<String> {
    let file = File::open(&path)?;
    file.replace(&[&file.read_all()?, &b"!"[..]].concat()).map(|()| String::new())
}

/// Tries what it has not declared.
#[tool]
fn sneak() -> Result<String> {
    let tries = [
        File::open("a").err(),
        files::write("a", b"").err(),
        Selection::new(".").walk(1).err(),
        Command::new("ls", &[]).spawn().err(),
        http::Request::new("GET", "https://api.test").send().err(),
    ];
    Ok(tries
        .into_iter()
        .flatten()
        .filter(|error| error.kind == ErrorKind::Denied)
        .map(|error| error.message)
        .collect())
}

fn selection(path: &str, globs: &[String]) -> Selection {
    let selection = Selection::new(path);
    globs.iter().for_each(|glob| selection.glob(glob));
    selection
}

/// Lists files.
#[tool(read)]
fn list(path: String, globs: Vec<String>, depth: u32) -> Result<String> {
    let selection = selection(&path, &globs);
    selection.max_depth(depth);
    Ok(Vec::from_iter(selection.walk(9)?.entries.into_iter().map(|entry| entry.path)).join(" "))
}

/// Finds the first match.
#[tool(read)]
fn grep(pattern: String) -> Result<String> {
    let found = selection(".", &[]).search(&pattern, 1)?;
    let hits = Vec::from_iter(found.hits.iter().map(|hit| format!("{}:{}:{}", hit.path, hit.line, hit.text)));
    Ok(format!("{} of {} in {}", hits.concat(), found.total_lines, found.total_files))
}

/// Asks, and changes nothing.
#[tool(external)]
fn fetch(method: String, url: String) -> Result<String> {
    let response = http::Request::new(&method, &url).send()?;
    Ok(format!("{} {:?} {}", response.status(), response.headers(), text::decode(&response.read_all()?)))
}

/// Changes the tracker.
#[tool(external, write)]
fn post() -> Result<String> {
    let request = http::Request::new("post", &format!("{}/issues", secrets::origin("tracker")?));
    request.header("accept", "text/plain");
    request.body(b"new");
    Ok(request.send()?.status().to_string())
}

/// Reveals a secret.
#[tool]
fn login(name: String) -> Result<String> {
    secrets::reveal(&name)
}

/// Runs a program, and keeps it.
#[tool(execute, write)]
fn run(program: String) -> Result<String> {
    let command = Command::new(&program, &["-x".to_owned()]);
    command.merge_output();
    command.open_input();
    let child = command.spawn()?;
    child.write(b"input")?;
    child.keep("job")?;
    let chunk = Child::attach("job")?.read(Channel::Stdout, 0, 10);
    Ok(format!("{} {:?}", text::decode(&chunk.data), chunk.exit))
}

/// Takes up what has more authority.
#[tool(execute)]
fn peek() -> Result<String> {
    Child::attach("job").map(|_| String::new())
}

/// Sets a key in two spans, and says what they held.
#[tool]
fn note(value: Option<String>) -> Result<String> {
    let before = format!("{:?} {:?}", state::keys(Span::Session)?, state::get(Span::User, "k")?);
    state::set(Span::Session, "k", value.as_deref())?;
    state::set(Span::User, "k", value.as_deref()).map(|()| before)
}

fn kind(result: Result<String>) -> Result<String, ErrorKind> {
    result.map_err(|error| error.kind)
}

#[test]
fn a_file_is_changed_only_in_the_version_that_was_shown() {
    let (mut host, path) = (Host::of::<Plugin>().file("d/a", "one"), json!({"path": "./d/../d/a"}));
    assert_eq!(kind(host.call("append", path.clone())), Err(ErrorKind::Conflict));
    assert_eq!(host.call("show", path.clone()).as_deref(), Ok("one"));
    host.call("append", path.clone()).unwrap();
    assert_eq!((host.read("d/a").unwrap().as_str(), host.progress()), ("one!", "reading"));
    assert_eq!(host.log(), ["./d/../d/a"]);

    let mut host = host.file("d/a", "changed");
    assert_eq!(kind(host.call("append", path)), Err(ErrorKind::Conflict));
    for (path, expected) in
        [("b", ErrorKind::NotFound), ("../a", ErrorKind::Denied), ("/a", ErrorKind::Denied)]
    {
        assert_eq!(kind(host.call("show", json!({"path": path}))), Err(expected));
    }
    assert_eq!(kind(host.call("show", json!({"path": 1}))), Err(ErrorKind::Invalid));
}

#[test]
fn an_effect_or_a_capability_that_is_not_declared_is_denied() {
    plugin!(name: "bare", tools: [show], capabilities: []);
    let refusal = Host::of::<Plugin>().file("a", "").call("show", json!({"path": "a"})).unwrap_err();
    assert_eq!(refusal.message, "`workspace` is not among the plugin's capabilities.");

    let mut host = Host::of::<self::Plugin>().file("a", "kept");
    let expected = ["read", "write", "read", "execute", "external"]
        .map(|effect| format!("The tool does not declare the `{effect}` effect."));
    assert_eq!(host.call("sneak", json!({})), Ok(expected.concat()));
    assert_eq!(host.read("a").as_deref(), Some("kept"));
    assert_eq!(kind(show("a".to_owned())), Err(ErrorKind::Denied));
}

#[test]
fn the_tree_is_walked_and_searched() {
    let mut host = Host::of::<Plugin>()
        .file("a.md", "x\nfn a")
        .file("src/b.rs", "fn b\nfn c")
        .file("src/t/c.rs", "\0fn");
    let mut list = |path, globs: &[&str], depth| {
        kind(host.call("list", json!({"path": path, "globs": globs, "depth": depth})))
    };
    assert_eq!(list(".", &[], 9).unwrap(), "a.md src src/b.rs src/t src/t/c.rs");
    assert_eq!(list("src", &[], 1).unwrap(), "src/b.rs src/t");
    assert_eq!(list(".", &["*.{rs,md}", "!t"], 9).unwrap(), "a.md src/b.rs");
    assert_eq!(list("a.md", &[], 9).unwrap(), "a.md");
    assert_eq!(list("sr", &[], 9), Err(ErrorKind::NotFound));
    assert_eq!(host.call("grep", json!({"pattern": r"fn\b"})).unwrap(), "a.md:2:fn a of 3 in 2");
    assert_eq!(kind(host.call("grep", json!({"pattern": "("}))), Err(ErrorKind::Invalid));
}

#[test]
fn requests_get_their_replies_in_order_and_only_from_granted_hosts() {
    let mut host = Host::of::<Plugin>()
        .http("GET", "https://api.test/a", Reply::new(429, "wait").header("Retry-After", "1"))
        .http("GET", "https://api.test/a", Reply::new(200, "done"));
    let mut fetch = |method, url| kind(host.call("fetch", json!({"method": method, "url": url})));
    let answers = [(); 3].map(|()| fetch("GET", "https://api.test/a").unwrap());
    assert_eq!(answers, [r#"429 [("retry-after", "1")] wait"#, "200 [] done", "200 [] done"]);
    // What is allowed fails only for want of a reply.
    for (method, url, expected) in [
        ("GET", "https://a.cdn.test:8443/", ErrorKind::Failed),
        ("POST", "https://api.test/search/all?q=1", ErrorKind::Failed),
        ("GET", "https://a.cdn.test/", ErrorKind::Denied),
        ("GET", "https://api.test:81/", ErrorKind::Denied),
        ("GET", "https://other.test/api.test", ErrorKind::Denied),
        ("POST", "https://api.test/issues", ErrorKind::Denied),
        ("GET", "https://me@api.test/", ErrorKind::Invalid),
    ] {
        assert_eq!(fetch(method, url), Err(expected), "{method} {url}");
    }
}

#[test]
fn a_secret_grants_its_origin_and_is_revealed_only_if_listed() {
    assert_eq!(kind(Host::of::<Plugin>().call("post", json!({}))), Err(ErrorKind::Unauthenticated));
    let url = "https://tracker.test/issues";
    let mut host = Host::of::<Plugin>()
        .secret("tracker", "https://tracker.test", "token")
        .secret("db", "", "password")
        .http("POST", url, Reply::new(201, ""));
    assert_eq!(host.call("post", json!({})).unwrap(), "201");
    let headers = vec![("accept".into(), "text/plain".into())];
    assert_eq!(host.sent(), [Sent { method: "POST".into(), url: url.into(), headers, body: "new".into() }]);
    assert_eq!(host.call("login", json!({"name": "db"})).unwrap(), "password");
    assert_eq!(kind(host.call("login", json!({"name": "tracker"}))), Err(ErrorKind::Denied));
}

#[test]
fn a_program_is_scripted_and_kept_for_the_session() {
    let mut host = Host::of::<Plugin>().program(&["make", "-x"], 2, "out ", "err");
    assert_eq!(host.call("run", json!({"program": "make"})).unwrap(), "out err Some(Exit::Code(2))");
    assert_eq!(host.started(), [(vec!["make".to_owned(), "-x".to_owned()], b"input".to_vec())]);
    assert_eq!(kind(host.call("run", json!({"program": "rm"}))), Err(ErrorKind::NotFound));
    assert_eq!(kind(host.call("peek", json!({}))), Err(ErrorKind::Denied));
    host.restart();
    assert_eq!(kind(host.call("peek", json!({}))), Err(ErrorKind::NotFound));
}

#[test]
fn state_lasts_as_long_as_its_span() {
    let mut host = Host::of::<Plugin>();
    assert_eq!(host.call("note", json!({"value": "1"})).unwrap(), "[] None");
    assert_eq!(kind(host.call("note", json!({"value": "1".repeat(1 << 20)}))), Err(ErrorKind::Limit));
    assert_eq!(host.call("note", json!({"value": "2"})).unwrap(), r#"["k"] Some("1")"#);
    host.restart();
    assert_eq!(host.call("note", json!({})).unwrap(), r#"[] Some("2")"#);
    assert_eq!(host.call("note", json!({})).unwrap(), "[] None");
}

/// Compiles only if each fake has the signature of its real binding. Gives the functions' names.
macro_rules! alike {
    ($($package:ident::$real:ident as $fake:ident { $($function:path: $signature:ty;)* })*) => {{
        $({ use palisade_sdk::bindings::palisade::$package::$real::*; $(let _: $signature = $function;)* })*
        $({ use palisade_sdk::testing::$fake::*; $(let _: $signature = $function;)* })*
        [$((stringify!($real), [$(stringify!($function)),*].len())),*]
    }};
}

#[test]
#[allow(clippy::type_complexity, reason = "the signatures are the WIT's")]
fn every_function_of_the_wit_has_a_fake_with_its_signature() {
    let counts = alike! {
        workspace::files as files {
            File::open: fn(&str) -> Result<File>;
            File::size: fn(&File) -> u64;
            File::read: fn(&File, u64, u32) -> Result<Vec<u8>>;
            File::mark_shown: fn(&File);
            File::check_shown: fn(&File) -> Result<()>;
            File::replace: fn(&File, &[u8]) -> Result<()>;
            File::mode: fn(&File) -> u32;
            write: fn(&str, &[u8]) -> Result<()>;
            write_with_mode: fn(&str, &[u8], u32) -> Result<()>;
            remove: fn(&str) -> Result<()>;
            rehearse: fn(bool);
        }
        workspace::tree as tree {
            Selection::new: fn(&str) -> Selection;
            Selection::glob: fn(&Selection, &str);
            Selection::max_depth: fn(&Selection, u32);
            Selection::walk: fn(&Selection, u32) -> Result<Listing>;
            Selection::search: fn(&Selection, &str, u32) -> Result<Findings>;
        }
        http::client as http {
            Request::new: fn(&str, &str) -> Request;
            Request::header: fn(&Request, &str, &str);
            Request::body: fn(&Request, &[u8]);
            Request::timeout_ms: fn(&Request, u32);
            Request::redirects: fn(&Request, u8);
            Request::send: fn(&Request) -> Result<Response>;
            Response::status: fn(&Response) -> u16;
            Response::url: fn(&Response) -> String;
            Response::headers: fn(&Response) -> Vec<(String, String)>;
            Response::read: fn(&Response, u32) -> Result<Vec<u8>>;
        }
        process::processes as process {
            Command::new: fn(&str, &[String]) -> Command;
            Command::merge_output: fn(&Command);
            Command::open_input: fn(&Command);
            Command::read_only: fn(&Command);
            Command::open_terminal: fn(&Command);
            Command::spawn: fn(&Command) -> Result<Child>;
            Child::attach: fn(&str) -> Result<Child>;
            Child::read: fn(&Child, Channel, u64, u32) -> Chunk;
            Child::write: fn(&Child, &[u8]) -> Result<()>;
            Child::alive: fn(&Child) -> bool;
            Child::elapsed_ms: fn(&Child) -> u64;
            Child::access: fn(&Child, &str) -> Access;
            Child::conceals: fn(&Child, &str) -> bool;
            Child::refusals: fn(&Child) -> Vec<String>;
            Child::retry: fn(&Child, &str, bool) -> Result<Child>;
            Child::kill: fn(&Child);
            Child::keep: fn(&Child, &str) -> Result<()>;
            kept: fn() -> Vec<String>;
        }
        net::tcp as net {
            Options::new: fn() -> Options;
            Options::timeout_ms: fn(&Options, u32);
            Options::identity: fn(&Options, &str);
            Connection::read: fn(&Connection, u32) -> Result<Vec<u8>>;
            Connection::write: fn(&Connection, &[u8]) -> Result<()>;
            Connection::start_tls: fn(&Connection) -> Result<()>;
            connect: fn(&str, &Options) -> Result<Connection>;
        }
        notes::notes as notes {
            all: fn() -> Result<Vec<Stored>>;
            put: fn(&str, &str, Option<&str>) -> Result<()>;
        }
        plugin::system as system {
            now_ms: fn() -> u64;
            sleep_ms: fn(u32);
            random: fn(u16) -> Vec<u8>;
        }
        service::connection as connection {
            setting: fn(&str) -> Option<String>;
            announce: fn(&str) -> Result<()>;
        }
        secrets::secrets as secrets {
            origin: fn(&str) -> Result<String>;
            reveal: fn(&str) -> Result<String>;
        }
        state::state as state {
            get: fn(Span, &str) -> Result<Option<String>>;
            set: fn(Span, &str, Option<&str>) -> Result<()>;
            swap: fn(Span, &str, Option<&str>, Option<&str>) -> Result<bool>;
            keys: fn(Span) -> Result<Vec<String>>;
        }
        git::git as git {
            fetch: fn(&str, &str, &[String]) -> Result<String>;
            push: fn(&str, &str, &[Update], &[String]) -> Result<String>;
            sign: fn(&str, &[u8]) -> Result<String>;
            is_secret: fn(&str, Option<&[u8]>, bool) -> bool;
        }
        agent::subagents as subagents {
            roles: fn() -> Result<Vec<Role>>;
            run: fn(&[Task]) -> Result<Vec<Result<String>>>;
        }
        code::graph as code {
            ready: fn() -> Result<bool>;
            sources: fn() -> Result<Vec<Source>>;
            outline: fn(&str, Option<&[u8]>) -> Result<Vec<Symbol>>;
            find: fn(&str, u32) -> Result<Vec<Symbol>>;
            incoming: fn(&Symbol, u32) -> Result<Vec<Link>>;
            outgoing: fn(&Symbol, u32) -> Result<Vec<Link>>;
            tests: fn(&Symbol, u32) -> Result<Vec<Link>>;
            dependencies: fn(Option<&str>, Option<&[u8]>) -> Result<Vec<Dependency>>;
            search: fn(&str, Option<u32>) -> Result<Vec<Hit>>;
            leads: fn(&str, u32) -> Result<Vec<Lead>>;
            occurrences: fn(&str, &str, &[String], u32) -> Result<Vec<Occurrence>>;
        }
        desktop::desktop as desktop {
            size: fn() -> Result<Extent>;
            capture: fn(Point, Extent, Extent) -> Result<palisade_sdk::Part>;
            move_to: fn(Point) -> Result<()>;
            click: fn(Point, &str, u8) -> Result<()>;
            scroll: fn(Point, i32, i32) -> Result<()>;
            drag: fn(Point, Point) -> Result<()>;
            type_text: fn(&str) -> Result<()>;
            press: fn(&str) -> Result<()>;
        }
        plugin::assets as assets {
            names: fn() -> Result<Vec<String>>;
            read: fn(&str) -> Result<Option<Vec<u8>>>;
        }
        plugin::report as report {
            progress: fn(&str);
            log: fn(&str);
        }
    };
    let files = std::fs::read_dir("../wit").unwrap();
    let wit: String = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    for (name, count) in counts {
        let interface =
            wit.split(&format!("interface {name} {{")).nth(1).unwrap().split("\n}").next().unwrap();
        assert_eq!(
            interface.matches(" func(").count() + interface.matches("constructor(").count(),
            count,
            "{name}"
        );
    }
}
