//! Installing from git, from an OCI registry and from an index.

use std::io::Write;
use std::process::{Child, Command, Stdio};

use palisade_store::Digest;
use serde_json::{Value, json};

use crate::harness::{Answer, LEVELS, Project, Ran, Server, eventually};
use crate::skills::{listed, run, text};

/// Runs a script beside the workspace, outside Palisade.
fn outside(project: &Project, script: &str) -> String {
    let mut command = Command::new("bash");
    project.surround(command.args(["-ec", script])).current_dir(&project.base);
    let ran =
        Ran::of(command.envs(["AUTHOR", "COMMITTER"].into_iter().flat_map(|role| {
            [(format!("GIT_{role}_NAME"), "a"), (format!("GIT_{role}_EMAIL"), "a@a.test")]
        })));
    assert_eq!(ran.status, 0, "{ran:?}");
    ran.stdout
}

const COMMIT: &str = "cd repo; git init -q; git add -A; git commit -qm next";

/// Serves `repo` by git's own `upload-pack`, to the login `me:pass`.
fn git_server(project: &Project) -> Server {
    let repository = project.base.join("repo");
    Server::serving(move |_, request| {
        if !request.head.contains(&"authorization: Basic bWU6cGFzcw==".to_lowercase()) {
            return Answer::http(401, "WWW-Authenticate: Basic realm=\"git\"", "");
        }
        let first = request.head.starts_with("get");
        let mut git = Command::new("git");
        git.args(["upload-pack", "--stateless-rpc"])
            .args(first.then_some("--advertise-refs"))
            .arg(&repository)
            .env("GIT_PROTOCOL", "version=2");
        let mut git = git.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        git.stdin.take().unwrap().write_all(request.body.as_bytes()).unwrap();
        let kind =
            format!("application/x-git-upload-pack-{}", if first { "advertisement" } else { "result" });
        Answer::typed(&kind, git.wait_with_output().unwrap().stdout)
    })
}

#[test]
#[ignore = "needs git, pip, npm and user namespaces"]
fn a_skill_from_a_private_repository_gets_a_package_a_secret_and_a_port_and_shell_gets_none() {
    let project = Project::new()
        .with("../wheel/shout.py", "def loud(text): return text.upper()")
        .with("../wheel/shout-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: shout\nVersion: 1\n")
        .with(
            "../wheel/shout-1.dist-info/WHEEL",
            "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        )
        .with("../wheel/shout-1.dist-info/RECORD", "")
        .with(
            "../package/package.json",
            r#"{"name": "twice", "version": "1.0.0", "type": "module", "main": "main.js"}"#,
        )
        .with("../package/main.js", "export default n => 2 * n")
        .with_config("permissions.revealed_secrets = ['TOKEN']");
    outside(
        &project,
        "tar czf twice.tgz package; cd wheel; python3 -m zipfile -c ../shout-1-py3-none-any.whl *",
    );
    let base = project.base.clone();
    let service = Server::serving(move |_, request| match request.head.split(' ').nth(1).unwrap() {
        "/status" if request.head.contains("x-token: t0ken-value") => Answer::file(b"all well".to_vec()),
        path => std::fs::read(base.join(&path[1..])).map_or(Answer::json(403, json!(null)), Answer::file),
    });
    let origin = &service.origin;
    project.write(
        "../repo/skills/status/SKILL.md",
        text(
            "status",
            &format!("metadata:\n  hosts: 127.0.0.1:{}\n  secrets: TOKEN", service.port),
            "First.",
        ),
    );
    let request =
        format!("urllib.request.Request('{origin}/status', headers={{'X-Token': os.environ['TOKEN']}})");
    project.write("../repo/skills/status/ask.py", format!("import os, shout, urllib.request\nprint(shout.loud(urllib.request.urlopen({request}).read().decode()))"));
    project.write("../repo/skills/status/two.mjs", "import twice from 'twice'; console.log(twice(21))");
    project.write("../repo/.gitattributes", "* text eol=crlf export-ignore");
    outside(
        &project,
        &format!(
            "{COMMIT}; git tag -a v1 -m v1; sed -i s/First/Second/ skills/status/SKILL.md; git commit -qam next"
        ),
    );

    let git = git_server(&project);
    let install = format!("skill install -y {}/repo.git#v1:skills/status", git.origin);
    let unknown = project.line(&install);
    assert!(unknown.status == 3 && unknown.stderr.contains("has no login for it"), "{unknown:?}");
    project.write("../home/.git-credentials", git.origin.replace("://", "://me:pass@") + "\n");
    project.write("../home/.gitconfig", "[credential]\nhelper = store");
    project.write("../p.toml", "version = 1\nallow.source_logins = false");
    assert_eq!(
        Ran::of(project.command(&[]).args(install.split(' ')).env("PALISADE_EXTRA_POLICY", "../p.toml"))
            .status,
        3
    );
    for level in LEVELS {
        project.done(&format!("{install} --sandbox {level}"));
    }
    assert!(project.tool("skill.status.read", json!({})).1.ends_with("First."));
    project.piping(&["secret", "set", "TOKEN", "--file"], "t0ken-value");

    let packages = run(
        &project,
        "status",
        &format!(
            "pip install -q {origin}/shout-1-py3-none-any.whl && npm install -g --no-audit {origin}/twice.tgz"
        ),
    );
    assert_eq!(packages.0, 0, "{packages:?}");
    assert_eq!(
        run(&project, "status", "python3 $SKILL_DIR/ask.py; node $SKILL_DIR/two.mjs"),
        (0, "ALL WELL\n42\n[Exit status 0]".into())
    );
    let private = run(&project, "status", "echo $PYTHONPATH").1.lines().next().unwrap().to_owned();
    for command in [
        &format!("curl -sf {origin}/twice.tgz"),
        "test -n \"$TOKEN$SKILL_DIR\"",
        "python3 -c 'import shout'",
        &format!("cat {private}/shout.py"),
    ] {
        assert_ne!(project.tool("shell", json!({"command": command})).0, 0, "{command}");
    }
    assert_eq!(project.root.read_dir().unwrap().count(), 0);
}

#[test]
#[ignore = "needs git"]
fn a_lock_file_pins_a_branchs_commit_and_an_update_follows_the_branch() {
    let project = Project::new()
        .with_keeper()
        .with("../repo/s/SKILL.md", text("s", "", "First."))
        .with("../repo/dist/notes", "");
    outside(&project, &format!("mv keeper.wasm repo/dist; ln -s ../../home repo/s-link; {COMMIT}"));
    let address = format!("file://{}/repo", project.base.display());
    for words in [
        format!("plugin install -y {address}#:dist"),
        format!("skill install -y {address}"),
        "skill lock".to_owned(),
    ] {
        project.done(&words);
    }
    for (place, reason) in [
        ("#v9", "v9"),
        ("#:none", "the repository has no none"),
        ("#:s-link", "the repository has no s-link"),
    ] {
        let ran = project.line(&format!("skill install -y {address}{place}"));
        assert!(ran.status == 1 && ran.stderr.contains(reason), "{ran:?}");
    }
    project.write("../repo/s/SKILL.md", text("s", "", "Second."));
    outside(&project, COMMIT);
    let colleague = Project::new().with(".palisade/plugins.lock", project.read(".palisade/plugins.lock"));
    colleague.done("plugin import -y");
    assert_eq!(
        (colleague.tool("skill.s.read", json!({})).1, colleague.tool("keeper.show", json!({})).0),
        ("First.".to_owned(), 0)
    );
    colleague.done("skill update");
    assert_eq!(colleague.tool("skill.s.read", json!({})).1, "Second.");
    assert_eq!(colleague.base.join("tmp").read_dir().unwrap().count(), 0);
}

#[test]
#[ignore = "needs git, ssh and sshd"]
fn a_repository_is_reached_with_the_users_own_ssh() {
    let project = Project::new().with("../repo/SKILL.md", "Text.");
    let base = project.base.display();
    project.write(
        "../sshd",
        format!(
            "HostKey {base}/host\nAuthorizedKeysFile {base}/key.pub\nStrictModes no\nUsePAM no\nPidFile none"
        ),
    );
    project.write("../ssh", format!("ProxyCommand /usr/sbin/sshd -i -f {base}/sshd\nStrictHostKeyChecking no\nUserKnownHostsFile /dev/null\nBatchMode yes\nIdentityAgent none\nIdentitiesOnly yes"));
    let user = outside(
        &project,
        &format!(
            "for name in host key wrong; do ssh-keygen -qt ed25519 -N '' -f $name; done; id -un; {COMMIT}"
        ),
    );
    let install = |key| {
        let mut command =
            project.command(&["skill", "install", "-y", &format!("{}@code.test:{base}/repo", user.trim())]);
        Ran::of(command.env("GIT_SSH_COMMAND", format!("ssh -F {base}/ssh -i {base}/{key}")))
    };
    let [refused, done] = ["wrong", "key"].map(install);
    assert!(
        refused.status == 1 && refused.stderr.contains("Permission denied") && done.status == 0,
        "{refused:?} {done:?}"
    );
    assert_eq!(listed(&project), ["repo installed ready"]);
}

struct Registry(Child);

impl Drop for Registry {
    fn drop(&mut self) {
        drop(self.0.kill().and_then(|()| self.0.wait()));
    }
}

/// A manifest in the Wasm artifact layout.
fn artifact(config: &[u8], layer: &[u8]) -> Value {
    let part = |kind, bytes: &[u8]| json!({"mediaType": kind, "digest": format!("sha256:{}", Digest::of(bytes)), "size": bytes.len()});
    json!({
        "schemaVersion": 2, "mediaType": "application/vnd.oci.image.manifest.v1+json",
        "config": part("application/vnd.wasm.config.v0+json", config), "layers": [part("application/wasm", layer)],
    })
}

#[test]
#[ignore = "needs docker-registry and curl"]
fn a_signed_plugin_is_installed_from_a_real_registry_with_dockers_login() {
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let (project, host) = (Project::new(), format!("127.0.0.1:{port}"));
    // The password is "pass".
    project.write("../users", "me:$2y$04$PDDTXyi5yt9Zg0yK7gz61.8DF6Q4f/TDGUtTnYYCRxizTOtte1I6O\n");
    let settings = json!({"version": "0.1", "http": {"addr": host}, "storage": {"filesystem": {"rootdirectory": "blobs"}}, "auth": {"htpasswd": {"realm": "r", "path": "users"}}});
    project.write("../registry.yml", settings.to_string());
    let mut command = Command::new("docker-registry");
    command
        .args(["serve", "registry.yml"])
        .current_dir(&project.base)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let _registry = Registry(command.spawn().unwrap());
    assert!(eventually(|| std::net::TcpStream::connect(&host).is_ok()));

    let push = |tag: &str, layer: &[u8]| {
        let (config, at) =
            (br#"{"architecture": "wasm", "os": "wasip2"}"#, format!("http://{host}/v2/team/unruly"));
        for blob in [config, layer] {
            project.write("../blob", blob);
            let start = format!("curl -sfu me:pass -X POST -w '%header{{location}}' {at}/blobs/uploads/");
            outside(
                &project,
                &format!("curl -sfu me:pass -T blob \"$({start})&digest=sha256:{}\"", Digest::of(blob)),
            );
        }
        project.write("../blob", artifact(config, layer).to_string());
        outside(
            &project,
            &format!(
                "curl -sfu me:pass -T blob -H 'Content-Type: application/vnd.oci.image.manifest.v1+json' {at}/manifests/{tag}"
            ),
        );
    };
    let component = palisade_bundle::unpack(include_bytes!("../samples/plugin-1.wasm.gz")).unwrap();
    push("1.0", &component);
    project.write("../p.toml", format!("version = 1\nrestrict.{}", crate::installing::signers()));
    let install = |tag| {
        Ran::of(
            project
                .command(&["plugin", "install", "-y", &format!("oci://{host}/team/unruly:{tag}")])
                .env("PALISADE_EXTRA_POLICY", "../p.toml"),
        )
    };
    assert!(install("1.0").stderr.contains("`docker login"));
    project.write(
        "../home/.docker/config.json",
        json!({"auths": {&host: {"auth": "bWU6cGFzcw=="}}}).to_string(),
    );
    assert!(install("2.0").stderr.contains("the registry has no 2.0"));
    assert!(install("1.0").stderr.contains("restrict.plugin_signers"));
    push(
        &format!("sha256-{}.minisig", Digest::of(&component)),
        include_bytes!("../samples/plugin-1.wasm.minisig"),
    );
    assert_eq!((install("1.0").status, project.tool("unruly.count", json!({}))), (0, (0, "1".into())));

    project.done("plugin lock");
    push("1.0", b"moved");
    project.done("plugin remove unruly");
    project.done("plugin import -y");
}

#[test]
fn a_registrys_token_stays_with_it_and_its_layer_is_checked() {
    let project = Project::new().with_keeper();
    let component = std::fs::read(project.base.join("keeper.wasm")).unwrap();
    let manifest = artifact(b"{}", &component);
    let storage = Server::new([Answer::file(component[1..].to_vec()), Answer::file(component)]);
    let elsewhere = format!("Location: {}/blob", storage.origin);
    let registry = Server::serving(move |origin, request| match request.head.split(' ').nth(1).unwrap() {
        "/token?scope=repository%3ak%3apull&service=a%2cb" => Answer::json(200, json!({"token": "t0ken"})),
        _ if !request.head.contains("bearer t0ken") => Answer::http(
            401,
            &format!(r#"WWW-Authenticate: Bearer realm="{origin}/token",service="a,b""#),
            "",
        ),
        "/v2/k/manifests/latest" => Answer::json(200, manifest.clone()),
        path if path.contains("/blobs/") => Answer::http(307, &elsewhere, ""),
        _ => Answer::json(404, json!(null)),
    });
    let install = format!("plugin install -y oci://127.0.0.1:{}/k", registry.port);
    assert!(project.line(&install).stderr.contains("what the registry sent is not sha256:"));
    project.done(&install);
    assert!(storage.requests().iter().all(|request| !request.head.contains("t0ken")));
}

#[test]
fn indexes_are_searched_and_a_name_in_one_is_installed_at_its_digest() {
    let project = Project::new().with_keeper().with("../notes/SKILL.md", text("notes", "", ""));
    let component = std::fs::read(project.base.join("keeper.wasm")).unwrap();
    let entry = |bytes| {
        format!(
            "[[plugin]]\nname = 'keeper'\ndescription = 'Keeps Notes.'\nsource = 'k.wasm'\ndigest = '{}'",
            Digest::of(bytes)
        )
    };
    let (wrong, right) = (entry(b"other".as_slice()), entry(&component));
    let server = Server::routed(move |_, path| match path {
        "/wrong.toml" => Answer::file(wrong.clone().into()),
        "/index.toml" => Answer::file(right.clone().into()),
        "/k.wasm" => Answer::file(component.clone()),
        _ => Answer::json(404, json!(null)),
    });
    assert!(project.line("plugin search notes").stderr.contains("`plugin_indexes`"));
    project.write(
        "../index.toml",
        format!("\u{feff}{}", include_str!("../samples/index-1.toml").replace('\n', "\r\n")),
    );
    let configure = |file| {
        project.write(
            "../palisade/config.toml",
            format!("plugin_indexes = ['{}/index.toml', '{}/{file}']", project.base.display(), server.origin),
        )
    };
    configure("wrong.toml");
    assert!(project.line("plugin install -y keeper").stderr.contains("not the one in the index"));
    configure("index.toml");
    let names = |words| {
        serde_json::from_str::<Vec<Value>>(&project.done(words))
            .unwrap()
            .iter()
            .map(|row| row["name"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        [
            names("plugin search --json NOTES keep"),
            names("skill search --json"),
            names("plugin search --json none")
        ],
        [vec!["keeper"], vec!["notes"], vec![]]
    );
    project.done("plugin install -y keeper");
    project.done("skill install -y notes");
    configure("gone.toml");
    let partly = project.line("skill search notes");
    assert!(
        partly.status == 1 && partly.stdout.contains("notes") && partly.stderr.contains("gone.toml"),
        "{partly:?}"
    );
}
