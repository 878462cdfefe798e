//! A workspace with a home folder and a `PALISADE_HOME` beside it, and the binary run in it.

use std::io::{BufRead, BufReader, Lines, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use rustix::process::{Pid, Signal};
use serde_json::Value;

use super::{Server, compiled};

const CODE: &str = "palisade/cache/code";

pub(crate) struct Project {
    _folder: tempfile::TempDir,
    /// Holds `work`, `home`, `palisade` and `tmp`.
    pub(crate) base: PathBuf,
    pub(crate) root: PathBuf,
    /// Stands where local model servers are looked for, so that no test reaches a real one.
    nobody: Server,
    shares_code: bool,
}

#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

/// `PALISADE` names another one to test, such as an installed one.
fn binary() -> PathBuf {
    std::env::var_os("PALISADE").unwrap_or(env!("CARGO_BIN_EXE_palisade").into()).into()
}

impl Project {
    /// Its cache starts with the code that earlier tests have compiled.
    pub(crate) fn new() -> Self {
        let mut project = Self::cold();
        compiled::lend(&project.base.join(CODE));
        project.shares_code = true;
        project
    }

    /// With an empty `PALISADE_HOME`, for tests of compiling, of the cache or of the first run.
    pub(crate) fn cold() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let base = folder.path().canonicalize().unwrap();
        for name in ["work", "home", "palisade", "tmp"] {
            std::fs::create_dir(base.join(name)).unwrap();
        }
        Self { _folder: folder, root: base.join("work"), base, nobody: Server::new([]), shares_code: false }
    }

    pub(crate) fn with(self, path: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(path, content);
        self
    }

    pub(crate) fn with_config(self, config: impl AsRef<[u8]>) -> Self {
        self.with("../palisade/config.toml", config)
    }

    /// Puts the misbehaving plugin at `../unruly.wasm`.
    pub(crate) fn with_unruly(self) -> Self {
        let component = palisade_bundle::unpack(include_bytes!("../../plugins/built/unruly.wasm.gz"));
        self.with("../unruly.wasm", component.unwrap())
    }

    /// Puts the one that uses WASI, HTTP and secrets at `../traveller.wasm`.
    pub(crate) fn with_traveller(self) -> Self {
        let component = palisade_bundle::unpack(include_bytes!("../../plugins/built/traveller.wasm.gz"));
        self.with("../traveller.wasm", component.unwrap())
    }

    /// Puts the one that keeps state at `../keeper.wasm`.
    pub(crate) fn with_keeper(self) -> Self {
        self.with(
            "../keeper.wasm",
            palisade_bundle::unpack(include_bytes!("../../plugins/built/keeper.wasm.gz")).unwrap(),
        )
    }

    /// Runs the binary on these words.
    pub(crate) fn line(&self, words: &str) -> Ran {
        Ran::of(self.command(&[]).args(words.split(' ')))
    }

    /// The same, where it has to succeed. Returns its output.
    pub(crate) fn done(&self, words: &str) -> String {
        let ran = self.line(words);
        assert_eq!(ran.status, 0, "{words}: {ran:?}");
        ran.stdout
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub(crate) fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub(crate) fn has(&self, path: &str) -> bool {
        self.root.join(path).exists()
    }

    /// The files under Palisade's home that have a folder of this name above them, sorted.
    pub(crate) fn stored(&self, folder: &str) -> Vec<PathBuf> {
        fn walk(path: &Path) -> Vec<PathBuf> {
            path.read_dir().map_or(vec![path.to_owned()], |list| {
                list.flat_map(|entry| walk(&entry.unwrap().path())).collect()
            })
        }
        let mut files = walk(&self.base.join("palisade"));
        files.retain(|file| file.parent().unwrap().ends_with(folder));
        files.sort();
        files
    }

    /// How many `sleep`s are running in the workspace. Their ids differ inside the sandbox.
    pub(crate) fn processes(&self) -> usize {
        let is_ours = |process: &PathBuf| {
            std::fs::read(process.join("comm")).is_ok_and(|name| name == b"sleep\n")
                && process.join("cwd").read_link().is_ok_and(|folder| folder == self.root)
        };
        Path::new("/proc").read_dir().unwrap().flatten().map(|entry| entry.path()).filter(is_ours).count()
    }

    /// Runs a program in the workspace, with the real toolchains and the project's own home folder.
    pub(crate) fn surround<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.current_dir(&self.root).stdin(Stdio::null()).env_clear();
        let real = std::env::home_dir().unwrap_or_default();
        for (name, usual) in [("RUSTUP_HOME", ".rustup"), ("PYENV_ROOT", ".pyenv"), ("NVM_DIR", ".nvm")] {
            command.env(name, std::env::var_os(name).unwrap_or(real.join(usual).into()));
        }
        command.envs(
            ["PATH", "CONDA_PREFIX"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))),
        );
        command.env("HOME", self.base.join("home")).env("TMPDIR", self.base.join("tmp"))
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(binary());
        self.surround(command.args(arguments));
        command.env("PALISADE_HOME", self.base.join("palisade"));
        // Or an edit's result would depend on the language servers that are installed.
        command.env("PALISADE_LSP", "off");
        // With no locale, macOS would answer with the developer's own language.
        command.env("LANG", "C");
        // No test may find the user's own keychain.
        command.env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}/bus", self.base.display()));
        command.env("OLLAMA_HOST", &self.nobody.origin).env("LLAMA_ARG_PORT", self.nobody.port.to_string());
        command.env("MODEL_RUNNER_HOST", &self.nobody.origin);
        command.env("ANTHROPIC_BASE_URL", &self.nobody.origin).env("OPENAI_BASE_URL", &self.nobody.origin);
        command
    }

    /// The binary, where `/etc` is the project's `../etc`. No name is looked up in DNS there.
    pub(crate) fn managed(&self, arguments: &[&str]) -> Command {
        self.write("../etc/nsswitch.conf", "hosts: files\n");
        self.write("../etc/passwd", "dev:x:0:0::/:/bin/sh\n");
        self.write("../etc/group", "engineers:x:0:\n");
        let script =
            "cp -rn /etc/ssl /etc/ld.so.cache ../etc 2>/dev/null; mount --bind ../etc /etc && exec \"$@\"";
        wrapped(
            &["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"],
            &self.command(arguments),
        )
    }

    /// Runs the binary on this input.
    pub(crate) fn piping(&self, arguments: &[&str], input: &str) -> Ran {
        self.write("../input", input);
        Ran::of(self.command(arguments).stdin(std::fs::File::open(self.base.join("input")).unwrap()))
    }

    /// The binary, with the server as its model.
    pub(crate) fn agent(&self, server: &Server, arguments: &[&str]) -> Command {
        let mut command = self.command(arguments);
        command.args(["--provider", "openai-compatible", "--model", "scripted", "--base-url", &server.url()]);
        command
    }

    /// `run --json`, with more arguments.
    pub(crate) fn run(&self, server: &Server, arguments: &[&str]) -> Ran {
        Ran::of(self.agent(server, &["run", "--json", "task"]).args(arguments))
    }

    /// `tool call shell`, to add flags or variables to.
    pub(crate) fn shell(&self, script: &str) -> Command {
        self.command(&["tool", "call", "shell", &serde_json::json!({"command": script}).to_string()])
    }

    pub(crate) fn tool(&self, name: &str, arguments: Value) -> (i32, String) {
        Ran::of(&mut self.command(&["tool", "call", name, &arguments.to_string()])).result()
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        if self.shares_code {
            compiled::collect(&self.base.join(CODE));
        }
    }
}

/// The same command, as the last arguments of another.
pub(crate) fn wrapped(outer: &[&str], inner: &Command) -> Command {
    let mut command = Command::new(outer[0]);
    command.args(&outer[1..]).arg(inner.get_program()).args(inner.get_args());
    command.current_dir(inner.get_current_dir().unwrap()).stdin(Stdio::null()).env_clear();
    command.envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command
}

impl Ran {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let (stdout, stderr) =
            (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
        Self { status: output.status.code().unwrap(), stdout, stderr }
    }

    pub(crate) fn result(self) -> (i32, String) {
        (self.status, self.stdout.trim_end().to_owned())
    }

    pub(crate) fn events(&self, kind: &str) -> Vec<Value> {
        json_lines(&self.stdout).into_iter().filter(|event| event["type"] == kind).collect()
    }

    /// One field of each event of a kind.
    pub(crate) fn each(&self, kind: &str, field: &str) -> Vec<Value> {
        self.events(kind).iter().map(|event| event[field].clone()).collect()
    }

    /// Why the turn ended.
    pub(crate) fn cause(&self) -> String {
        self.each("turn_finished", "cause")[0].as_str().unwrap().to_owned()
    }
}

pub(crate) fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A `run --json` that is still going.
pub(crate) struct Running {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
    stdout: String,
}

impl Running {
    pub(crate) fn start(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        Self { lines: BufReader::new(child.stdout.take().unwrap()).lines(), child, stdout: String::new() }
    }

    pub(crate) fn until(&mut self, kind: &str) -> Value {
        loop {
            let line = self.lines.next().unwrap_or_else(|| panic!("no {kind} in {}", self.stdout)).unwrap();
            self.stdout += &format!("{line}\n");
            let event: Value = serde_json::from_str(&line).unwrap();
            if event["type"] == kind {
                return event;
            }
        }
    }

    pub(crate) fn stop(mut self, signal: Signal) -> Ran {
        rustix::process::kill_process(Pid::from_child(&self.child), signal).unwrap();
        self.stdout.extend(self.lines.by_ref().map(|line| line.unwrap() + "\n"));
        let mut stderr = String::new();
        self.child.stderr.take().unwrap().read_to_string(&mut stderr).unwrap();
        Ran {
            status: self.child.wait().unwrap().code().unwrap_or(-1),
            stdout: std::mem::take(&mut self.stdout),
            stderr,
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        drop(self.child.kill().and_then(|()| self.child.wait()));
    }
}
