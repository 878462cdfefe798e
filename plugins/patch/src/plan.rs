//! What a patch's files hold before and after it, and making that so: for all of them, or for none.

use palisade_editing::patch::{Action, Section, created, updated};
use palisade_sdk::files::{self, File};
use palisade_sdk::{Error, ErrorKind, Result, text};

use crate::unapplied;

const EXECUTABLE: u32 = 0o755;

#[derive(Clone, Default, PartialEq)]
struct Version {
    /// `None` where there is no file.
    content: Option<Vec<u8>>,
    /// `None` for the usual one.
    mode: Option<u32>,
}

struct Slot {
    path: String,
    before: Version,
    after: Version,
    /// Why the model may not change what is there.
    unread: Option<Error>,
}

/// Each section sees what the ones before it have done.
#[derive(Default)]
pub(crate) struct Plan(Vec<Slot>);

impl Plan {
    /// Returns what the section does, in words.
    pub(crate) fn add(&mut self, Section { path, action, hunks }: &Section<'_>) -> Result<String> {
        let at = self.slot(path)?;
        let Slot { after: now, unread, .. } = &self.0[at];
        // Models often give a new file's name on both sides.
        let from_nothing = *action == Action::Update
            && now.content.is_none()
            && matches!(&hunks[..], [hunk] if hunk.is_from_nothing());
        if from_nothing || matches!(action, Action::Add { .. }) {
            let mode = (*action == Action::Add { executable: true }).then_some(EXECUTABLE);
            self.create(at, Version { content: Some(created(path, hunks)?), mode })?;
            return Ok(format!("added {path}"));
        }

        let missing = || {
            Error::new(
                ErrorKind::NotFound,
                format!("{path} does not exist. List the files to find the right path."),
            )
        };
        let old = now.content.as_ref().ok_or_else(missing)?;
        unread.clone().map_or(Ok(()), Err)?;
        let new = if hunks.is_empty() { old.clone() } else { updated(path, old, hunks)? };
        match action {
            Action::Delete if !hunks.is_empty() && !text::decode(&new).trim().is_empty() => {
                let message =
                    format!("{path} has more lines than the patch deletes. Give them all, or no hunk.");
                Err(Error::new(ErrorKind::Conflict, message))
            }
            Action::Delete => {
                self.0[at].after = Version::default();
                Ok(format!("deleted {path}"))
            }
            Action::Move(to) if plain(to) != plain(path) => {
                let (moved, target) = (Version { content: Some(new), mode: now.mode }, self.slot(to)?);
                self.create(target, moved)?;
                self.0[at].after = Version::default();
                Ok(format!("moved {path} to {to}"))
            }
            _ if new == *old => Err(Error::invalid(format!("The patch changes nothing in {path}."))),
            _ => {
                self.0[at].after.content = Some(new);
                Ok(format!("updated {path}"))
            }
        }
    }

    fn create(&mut self, at: usize, version: Version) -> Result<()> {
        let Slot { path, after, .. } = &mut self.0[at];
        if after.content.is_some() {
            return Err(Error::new(
                ErrorKind::Conflict,
                format!("{path} exists already. Update it, or delete it first."),
            ));
        }
        *after = version;
        Ok(())
    }

    fn slot(&mut self, path: &str) -> Result<usize> {
        if let Some(at) = self.0.iter().position(|slot| plain(&slot.path) == plain(path)) {
            return Ok(at);
        }
        let (before, unread) = match File::open(path) {
            Ok(file) => {
                let content = file.read_all().map_err(|error| about(path, error))?;
                (Version { content: Some(content), mode: Some(file.mode()) }, file.check_shown().err())
            }
            Err(error) if error.kind == ErrorKind::NotFound => (Version::default(), None),
            Err(error) => return Err(about(path, error)),
        };
        self.0.push(Slot { path: path.to_owned(), after: before.clone(), before, unread });
        Ok(self.0.len() - 1)
    }

    pub(crate) fn carry_out(self) -> Result<()> {
        // Removals come last, so that what is moved is always somewhere.
        let changed = self.0.iter().filter(|slot| slot.before.content != slot.after.content);
        let (mut slots, removed): (Vec<_>, Vec<_>) = changed.partition(|slot| slot.after.content.is_some());
        slots.extend(removed);

        files::rehearse(true);
        slots.iter().try_for_each(|slot| change(&slot.path, &slot.before, &slot.after)).map_err(unapplied)?;
        files::rehearse(false);

        // Only a full disk, a folder's permissions or another writer gets this far.
        for (done, slot) in slots.iter().enumerate() {
            let Err(error) = change(&slot.path, &slot.before, &slot.after) else { continue };
            let stuck = slots[..done]
                .iter()
                .rev()
                .filter(|slot| change(&slot.path, &slot.after, &slot.before).is_err());
            return Err(match Vec::from_iter(stuck.map(|slot| slot.path.as_str())).join(", ") {
                stuck if stuck.is_empty() => unapplied(error),
                stuck => Error {
                    message: format!(
                        "{}\nThese were patched, and could not be put back: {stuck}.",
                        error.message
                    ),
                    ..error
                },
            });
        }
        Ok(())
    }
}

/// The host limits open handles, so each file is opened again, and has to be as it was.
fn change(path: &str, from: &Version, to: &Version) -> Result<()> {
    let file = File::open(path)
        .map(Some)
        .or_else(|error| if error.kind == ErrorKind::NotFound { Ok(None) } else { Err(error) });
    let changed = file.and_then(|file| {
        if file.as_ref().map(File::read_all).transpose()? != from.content {
            return Err(Error::new(
                ErrorKind::Conflict,
                "it changed meanwhile, or the patch has two names for it.",
            ));
        }
        match (file, &to.content, to.mode) {
            (_, None, _) => files::remove(path),
            (Some(file), Some(content), _) => file.replace(content),
            (None, Some(content), Some(mode)) => files::write_with_mode(path, content, mode),
            (None, Some(content), None) => files::write(path, content),
        }
    });
    changed.map_err(|error| about(path, error))
}

fn about(path: &str, error: Error) -> Error {
    if error.message.contains(path) {
        error
    } else {
        Error { message: format!("{path}: {}", error.message), ..error }
    }
}

fn plain(path: &str) -> &str {
    path.trim_start_matches("./")
}
