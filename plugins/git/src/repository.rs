//! Runs git, and reads its settings.

use palisade_sdk::process::{Access, Channel, Child, Command, Exit};
use palisade_sdk::text::given;
use palisade_sdk::{Error, ErrorKind, Result, report};

use crate::words;

const READ_MS: u64 = 120_000;
/// A hook can run a whole test suite.
const CHANGE_MS: u64 = 1_800_000;
const MAX_OUTPUT_BYTES: usize = 16 << 20;
/// The user watches this much of a hook's output.
const LIVE_BYTES: u64 = 256 << 10;
const READ_ONLY: &str =
    "git's folder is read-only, as the session is, or as it was started below the top of the repository";
/// Whatever the user's settings say, the output is plain.
const READING: [&str; 9] = [
    "--no-optional-locks",
    "-c",
    "core.quotePath=false",
    "-c",
    "color.ui=false",
    "-c",
    "log.showSignature=false",
    "-c",
    // Or listing the changed files would open them, and a secret one is closed.
    "diff.autoRefreshIndex=false",
];

/// The folder that git runs in.
pub(crate) struct Repository {
    pub(crate) folder: String,
    /// The top of the working tree.
    pub(crate) top: String,
}

/// What a program that only reads has printed.
pub(crate) struct Printed {
    pub(crate) bytes: Vec<u8>,
    /// Whether that is all of it.
    pub(crate) whole: bool,
}

fn command(words: &[&str]) -> Command {
    Command::new(words[0], &Vec::from_iter(words[1..].iter().map(|&word| word.to_owned())))
}

/// Reads until the program ends. Past `most` bytes a `live` one, which the user watches, loses some of its
/// output. Any other is stopped, and there is then no exit.
fn follow(child: &Child, most: usize, timeout_ms: u64, live: bool) -> Result<(Printed, Option<Exit>)> {
    let (mut printed, mut cursor) = (Printed { bytes: Vec::new(), whole: true }, 0);
    loop {
        let left = timeout_ms.saturating_sub(child.elapsed_ms());
        let chunk = child.read(Channel::Stdout, cursor, u32::try_from(left).unwrap_or(u32::MAX));
        if live && cursor < LIVE_BYTES {
            report::progress(&String::from_utf8_lossy(&chunk.data));
        }
        if !live && (chunk.skipped > 0 || printed.bytes.len() > most) {
            child.kill();
            return Ok((Printed { whole: false, ..printed }, None));
        }
        printed.bytes.extend(chunk.data);
        if live && printed.bytes.len() > most {
            printed.bytes.drain(most / 4..most / 2);
        }
        cursor = chunk.next;
        if chunk.exit.is_some() {
            return Ok((printed, chunk.exit));
        }
        if left == 0 {
            child.kill();
            let said =
                if live { words::ends(&String::from_utf8_lossy(&printed.bytes)) } else { String::new() };
            let note = format!("[Timed out after {} s and stopped.]", timeout_ms / 1000);
            return Err(Error::new(ErrorKind::TimedOut, words::lines([&*said, &note])));
        }
    }
}

/// Runs a program that can change nothing. The inner error is what it said against it.
pub(crate) fn look(words: &[&str], most: usize) -> Result<Result<Printed, String>> {
    let command = command(words);
    command.read_only();
    let child = command.spawn()?;
    Ok(match follow(&child, most, READ_MS, false)? {
        (printed, None | Some(Exit::Code(0))) => Ok(printed),
        _ => Err(words::ends(&String::from_utf8_lossy(&child.read(Channel::Stderr, 0, 0).data))),
    })
}

/// Runs a program that can change the repository, on this input. Returns all that it and its hooks have said.
pub(crate) fn act(words: &[&str], input: Option<&[u8]>) -> Result<String> {
    let command = command(words);
    command.merge_output();
    if input.is_some() {
        command.open_input();
    }
    let child = command.spawn()?;
    input.map(|input| child.write(input)).transpose()?;
    let (printed, exit) = follow(&child, MAX_OUTPUT_BYTES, CHANGE_MS, input.is_none())?;
    let said = words::ends(&String::from_utf8_lossy(&printed.bytes));
    let mut causes = child.refusals();
    let locked = said.split('\'').find(|path| path.ends_with(".lock"));
    causes.extend(locked.filter(|path| child.access(path) != Access::Write).map(|_| READ_ONLY.to_owned()));
    match causes.join("; ") {
        _ if exit == Some(Exit::Code(0)) => Ok(said),
        causes if causes.is_empty() => Err(Error::new(ErrorKind::Failed, said)),
        causes => {
            let message = format!("{said}\n[Blocked by the sandbox: {causes}.]");
            Err(Error::new(ErrorKind::Denied, message).with_code("sandbox"))
        }
    }
}

/// An error with more said after it.
pub(crate) fn adding(error: Error, more: &str) -> Error {
    Error { message: words::lines([&*error.message, more]), ..error }
}

impl Repository {
    /// Fails outside a repository, where some of git's commands would print their usage.
    pub(crate) fn at(folder: Option<String>) -> Result<Self> {
        let unplaced = Self { folder: given(folder).unwrap_or(".".to_owned()), top: String::new() };
        let top = unplaced.read(&["rev-parse", "--show-toplevel"])?.trim_end_matches('\n').to_owned();
        Ok(Self { top, ..unplaced })
    }

    fn words<'a>(&'a self, options: &[&'a str], arguments: &[&'a str]) -> Vec<&'a str> {
        let place: &[&str] = if self.folder == "." { &[] } else { &["-C", &self.folder] };
        [&["git"], place, options, arguments].concat()
    }

    /// The start of what git prints, up to somewhat more than `most` bytes.
    pub(crate) fn skim(&self, arguments: &[&str], most: usize) -> Result<Printed> {
        look(&self.words(&READING, arguments), most)?
            .map_err(|said| Error::new(ErrorKind::Failed, said.replace("^{commit}", "")))
    }

    /// All that git prints.
    pub(crate) fn bytes(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let Printed { bytes, whole } = self.skim(arguments, MAX_OUTPUT_BYTES)?;
        let message = || format!("`git {}` prints too much to be read. Name fewer paths.", arguments[0]);
        whole.then_some(bytes).ok_or_else(|| Error::new(ErrorKind::Limit, message()))
    }

    pub(crate) fn read(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(arguments)?).into_owned())
    }

    /// The one line that git prints, unless it fails.
    pub(crate) fn probe(&self, arguments: &[&str]) -> Result<Option<String>> {
        let printed = look(&self.words(&READING, arguments), MAX_OUTPUT_BYTES)?.ok();
        Ok(printed.map(|printed| String::from_utf8_lossy(&printed.bytes).trim_end_matches('\n').to_owned()))
    }

    pub(crate) fn change(&self, arguments: &[&str]) -> Result<String> {
        act(&self.words(&[], arguments), None)
    }

    /// The object that a name stands for, if there is one.
    pub(crate) fn id(&self, name: &str) -> Result<Option<String>> {
        self.probe(&["rev-parse", "--quiet", "--verify", name])
    }

    /// The branch that is checked out.
    pub(crate) fn branch(&self) -> Result<String> {
        let full = self.probe(&["symbolic-ref", "--quiet", "HEAD"])?;
        let name = full.as_ref().and_then(|full| full.strip_prefix("refs/heads/")).map(str::to_owned);
        name.ok_or_else(|| {
            Error::invalid("No branch is checked out. git.branch switches to one, or makes one.")
        })
    }

    pub(crate) fn settings(&self) -> Result<Settings> {
        Ok(Settings(self.read(&["config", "--list", "--null"])?))
    }
}

/// As `git config --list --null` prints them.
pub(crate) struct Settings(pub(crate) String);

impl Settings {
    /// Keys are in lower case, but for their middle part.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.split_terminator('\0').map(|entry| entry.split_once('\n').unwrap_or((entry, "true")))
    }

    pub(crate) fn all(&self, key: &str) -> Vec<&str> {
        self.entries().filter(|(name, _)| *name == key).map(|(_, value)| value).collect()
    }

    pub(crate) fn get(&self, key: &str) -> Option<&str> {
        self.all(key).pop()
    }

    /// Whether it is set, to anything that git does not read as false.
    pub(crate) fn is_on(&self, key: &str) -> Option<bool> {
        self.get(key)
            .map(|value| !["", "0", "false", "no", "off"].iter().any(|no| value.eq_ignore_ascii_case(no)))
    }
}
