//! An IMAP4rev1 session: commands, their responses, and the server's refusals.

use std::collections::BTreeMap;

use palisade_sdk::service::{Cause, Wire, unsure};
use palisade_sdk::{Error, Result};

use crate::account::{self, Credential};
use crate::response::{self, Item};

const TITLE: &str = "The IMAP server";
const MAX_QUOTED_BYTES: usize = 1000;
const MAX_RESPONSE_BYTES: usize = 32 << 20;

/// A command's lines. Each after the first waits for the server to ask for it.
pub struct Command(Vec<Vec<u8>>);

impl Command {
    pub fn new(words: &str) -> Self {
        Self(vec![words.into()])
    }

    /// Adds words of the protocol's, never of the user's.
    pub fn words(self, words: &str) -> Self {
        self.bytes(format!(" {words}").as_bytes())
    }

    /// Adds a string, which stays one whatever is in it.
    pub fn text(self, text: impl AsRef<[u8]>) -> Self {
        match str::from_utf8(text.as_ref()) {
            Ok(text)
                if text.len() <= MAX_QUOTED_BYTES && text.bytes().all(|byte| matches!(byte, b' '..=b'~')) =>
            {
                self.words(&format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")))
            }
            _ => self.words(&format!("{{{}}}", text.as_ref().len())).then(text.as_ref()),
        }
    }

    fn then(mut self, bytes: &[u8]) -> Self {
        self.0.push(bytes.to_vec());
        self
    }

    fn bytes(mut self, bytes: &[u8]) -> Self {
        if let Some(line) = self.0.last_mut() {
            line.extend(bytes);
        }
        self
    }
}

/// A message, with the part of it that was asked for.
#[derive(Default)]
pub struct Fetched {
    pub flags: Vec<Item>,
    pub size: u32,
    pub bytes: Vec<u8>,
}

impl Fetched {
    pub fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|own| own.is(flag))
    }
}

pub struct Imap {
    wire: Wire,
    tag: u32,
}

impl Imap {
    /// Connects and signs in.
    pub fn open() -> Result<Self> {
        let (mut wire, needs_starttls) = account::connect("imap", "993")?;
        let greeting = String::from_utf8_lossy(&wire.line()?).into_owned();
        // PREAUTH is refused too: STARTTLS cannot follow it, so whoever is in between could use it to prevent TLS.
        match greeting.split_once(' ').map(|(_, rest)| status(rest)) {
            Some(("OK", _)) => {}
            Some(("BYE", said)) => return Err(refusal(said, Cause::Busy)),
            _ => return Err(wire.confused("it does not greet as an IMAP server that wants a login")),
        }
        let mut imap = Self { wire, tag: 0 };
        if needs_starttls {
            imap.run(Command::new("STARTTLS"))
                .map_err(|_| imap.wire.confused("it refuses STARTTLS, so no login was sent"))?;
            imap.wire.start_tls()?;
        }
        match account::login()? {
            (user, Credential::Password(password)) => {
                let escaped = password.replace('\\', "\\\\").replace('"', "\\\"");
                let outcome =
                    imap.exchange(Command::new("LOGIN").text(user).text(password), Cause::Credential);
                outcome.map_err(|error| account::without(&escaped, error))?
            }
            (_, Credential::Bearer(response)) => {
                let command = Command::new("AUTHENTICATE XOAUTH2").then(response.as_bytes());
                imap.exchange(command, Cause::Credential)
                    .map_err(|error| account::without(&response, error))?
            }
        };
        Ok(imap)
    }

    /// Gives the data that the server sends with its consent.
    pub fn run(&mut self, command: Command) -> Result<Vec<Vec<Item>>> {
        self.exchange(command, Cause::Other)
    }

    /// The same, for a command that changes something. Only the server's own refusals have a code, and settle its fate.
    pub fn change(&mut self, command: Command) -> Result<()> {
        self.run(command).map(drop).map_err(|error| if error.code.is_none() { unsure(error) } else { error })
    }

    /// `usual` is the cause of a refusal that names none.
    fn exchange(&mut self, command: Command, usual: Cause) -> Result<Vec<Vec<Item>>> {
        self.tag += 1;
        let (tag, mut lines, mut data) = (format!("p{}", self.tag), command.0.into_iter(), Vec::new());
        self.wire.write(&[tag.as_bytes(), b" ", &lines.next().unwrap_or_default(), b"\r\n"].concat())?;
        loop {
            let line = self.wire.line()?;
            let text = String::from_utf8_lossy(&line).into_owned();
            let (mark, rest) = text.split_once(' ').unwrap_or((text.trim_end(), ""));
            match (mark, status(rest)) {
                // XOAUTH2 asks once more when it fails, and wants an empty line.
                ("+", _) => self.wire.write(&[&lines.next().unwrap_or_default(), &b"\r\n"[..]].concat())?,
                ("*", ("BYE", said)) => return Err(refusal(said, Cause::Busy)),
                ("*", ("OK", said)) => {
                    let code = said.strip_prefix('[').and_then(|rest| rest.split_once(']'));
                    // A code is data too, under its own name. Its grammar can be any, so one that is odd is left out.
                    data.extend(code.and_then(|(code, _)| response::parse(code.as_bytes())));
                }
                ("*", ("NO" | "BAD", _)) => {}
                ("*", _) => data.push(self.data(line)?),
                (own, ("OK", _)) if own == tag => return Ok(data),
                (own, ("NO", said)) if own == tag => return Err(refusal(said, usual)),
                (own, ("BAD", said)) if own == tag => return Err(refusal(said, Cause::Invalid)),
                _ => return Err(self.wire.confused("it does not answer in IMAP")),
            }
        }
    }

    fn data(&mut self, mut line: Vec<u8>) -> Result<Vec<Item>> {
        let mut whole = line[1..].to_vec();
        while let Some(length) = response::literal_length(&line) {
            if whole.len() > MAX_RESPONSE_BYTES {
                return Err(self.wire.confused("its response has no end"));
            }
            whole.extend(self.wire.take(length)?);
            line = self.wire.line()?;
            whole.extend(&line);
        }
        response::parse(&whole).ok_or_else(|| self.wire.confused("it sends a response that is not IMAP"))
    }

    /// What follows the name in each response that has this name.
    pub fn ask(&mut self, command: Command, name: &str) -> Result<Vec<Vec<Item>>> {
        let named = |data: &Vec<Item>| data.first().is_some_and(|first| first.is(name));
        Ok(self.run(command)?.into_iter().filter(named).map(|mut data| data.split_off(1)).collect())
    }

    /// From the open folder, by UID. `section` is what follows `BODY.PEEK`, which marks nothing as read.
    pub fn fetch(&mut self, ids: &[u32], section: &str) -> Result<BTreeMap<u32, Fetched>> {
        let mut found = BTreeMap::new();
        let command = format!("UID FETCH {} (UID FLAGS RFC822.SIZE BODY.PEEK{section})", set(ids));
        for data in self.run(Command::new(&command))? {
            // The server also tells, unasked, of flags that others have changed.
            if let [_, name, fields] = &data[..]
                && name.is("FETCH")
                && let Some(id) = fields.field("UID").and_then(Item::number).filter(|id| ids.contains(id))
                && let Some(body) = fields.field("BODY[")
            {
                let flags = fields.field("FLAGS").map(Item::items).unwrap_or_default().to_vec();
                let size = fields.field("RFC822.SIZE").and_then(Item::number).unwrap_or_default();
                found.insert(id, Fetched { flags, size, bytes: body.bytes().to_vec() });
            }
        }
        Ok(found)
    }

    /// The same, where each has to be there.
    pub fn fetch_all(&mut self, ids: &[u32], section: &str) -> Result<BTreeMap<u32, Fetched>> {
        let found = self.fetch(ids, section)?;
        match ids.iter().find(|id| !found.contains_key(id)) {
            Some(id) => Err(fault(Cause::Missing, format!("the folder has no message {id}"))),
            None => Ok(found),
        }
    }

    pub fn fetch_one(&mut self, id: u32, section: &str) -> Result<Fetched> {
        Ok(self.fetch_all(&[id], section)?.remove(&id).unwrap_or_default())
    }
}

pub fn set(ids: &[u32]) -> String {
    Vec::from_iter(ids.iter().map(u32::to_string)).join(",")
}

pub fn fault(cause: Cause, said: impl Into<String>) -> Error {
    cause.saying(said).error(TITLE)
}

/// The status that a response starts with, if any, and its text.
fn status(response: &str) -> (&'static str, &str) {
    let (first, said) = response.split_once(' ').unwrap_or((response.trim_end(), ""));
    let known = ["OK", "NO", "BAD", "BYE"].into_iter().find(|known| known.eq_ignore_ascii_case(first));
    (known.unwrap_or_default(), said)
}

/// By the response codes of RFC 5530.
fn refusal(said: &str, usual: Cause) -> Error {
    let code = said.strip_prefix('[').and_then(|rest| rest.split([']', ' ']).next()).unwrap_or_default();
    let cause = match code.to_ascii_uppercase().as_str() {
        "AUTHENTICATIONFAILED" | "EXPIRED" => Cause::Credential,
        "AUTHORIZATIONFAILED" | "NOPERM" | "CONTACTADMIN" | "READ-ONLY" => Cause::Permission,
        "NONEXISTENT" | "TRYCREATE" => Cause::Missing,
        "LIMIT" | "THROTTLED" => Cause::Rate(None),
        "UNAVAILABLE" | "INUSE" => Cause::Busy,
        "BADCHARSET" | "CANNOT" | "PRIVACYREQUIRED" => Cause::Invalid,
        _ => usual,
    };
    fault(cause, said)
}
