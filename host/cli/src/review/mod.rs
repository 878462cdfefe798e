//! Starts a session with the folders that it may write in, and with whoever sees its changes first.

pub(crate) mod folders;
pub(crate) mod hunks;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, anyhow, ensure};
use palisade_agent::{Command, Handle, Parts, Session};
use palisade_model::Image;
use palisade_policy::{Policy, Profile, Review};
use palisade_runtime::WAITING_LIST;
use palisade_store::{Project, SessionId};

use crate::input;
use crate::status::usage;
use crate::wiring::{self, Setting};
use crate::workflow::{Staff, course};

pub(crate) const MAX_IMAGES: usize = 8;

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Flags {
    /// off, each (ask before every change to a file) or set (let changes wait, and ask about them together)
    #[arg(long, global = true, value_name = "MODE")]
    pub(crate) review: Option<Review>,
    /// Work in this folder too. Repeat it for more
    // With this id, it gives way to a subcommand's own `--folder`.
    #[arg(id = "folder", long = "folder", global = true, value_name = "PATH")]
    pub(crate) folders: Vec<PathBuf>,
    /// Send a PNG, JPEG, GIF or WebP with the first message. Repeat it for more
    #[arg(long = "image", global = true, value_name = "FILE")]
    pub(crate) images: Vec<PathBuf>,
}

/// What the user has chosen since the start.
#[derive(Default)]
pub(crate) struct Chosen(Mutex<Choices>);

#[derive(Default)]
pub(crate) struct Choices {
    /// It outlasts a session.
    pub(crate) mode: Option<Review>,
    /// Those of the current session.
    pub(crate) folders: Vec<PathBuf>,
}

impl Chosen {
    pub(crate) fn get(&self) -> MutexGuard<'_, Choices> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn requires_review(policy: &Policy) -> Option<&'static str> {
    policy.restrict.review.then_some("restrict.review")
}

/// Fails if the admin policy wants a review that `what` would go without.
pub(crate) fn go_without(setting: &Setting, what: &str) -> Result<()> {
    setting.rulebook.enforce(what, requires_review)
}

/// The mode in force.
pub(crate) fn mode(setting: &Setting) -> Review {
    let chosen = setting.chosen.get().mode.or(setting.options.review.review).or(setting.config.review);
    let required =
        || setting.rulebook.rules().is_ok_and(|rules| rules.objections(requires_review)[0].is_some());
    match chosen.unwrap_or_default() {
        Review::Off if required() => Review::Set,
        chosen => chosen,
    }
}

/// Starts the first session, which the flags are for.
pub(crate) fn begin(
    setting: &Setting,
    parts: &Arc<Parts>,
    session: Session,
    profile: Profile,
) -> Result<Handle> {
    let Flags { review, folders: named, images } = &setting.options.review;
    if *review == Some(Review::Off) {
        go_without(setting, "--review off")?;
    }
    if images.len() > MAX_IMAGES {
        return Err(usage(anyhow!("a message can have {MAX_IMAGES} images")));
    }
    let images = images.iter().map(|path| image(path)).collect::<Result<Vec<_>>>().map_err(usage)?;
    let mut folders = folders::regain(setting, &parts.surroundings, session.folders());
    named
        .iter()
        .try_for_each(|path| folders::add(setting, &parts.surroundings, &mut folders, path).map(drop))?;
    let agent = start_with(setting, parts, session, profile, folders);
    if let Some(goal) = &setting.options.course.until {
        agent.send(Command::Tell(course::task(goal)));
    }
    images.into_iter().for_each(|image| agent.send(Command::Attach(image)));
    Ok(agent)
}

/// Starts a later one, which has only the folders that it had before.
pub(crate) fn start(setting: &Setting, parts: &Arc<Parts>, session: Session, profile: Profile) -> Handle {
    let folders = folders::regain(setting, &parts.surroundings, session.folders());
    start_with(setting, parts, session, profile, folders)
}

fn start_with(
    setting: &Setting,
    parts: &Arc<Parts>,
    session: Session,
    profile: Profile,
    folders: Vec<PathBuf>,
) -> Handle {
    let sessions = parts.surroundings.project.waiting_path().read_dir().into_iter().flatten().flatten();
    wiring::tell(sessions.filter(|entry| entry.path().join(WAITING_LIST).exists()).map(|entry| {
        match entry.file_name().to_string_lossy() {
            id if id != session.id().to_string() => {
                format!("Changes wait for review in another session: /resume {id}, and then /review.")
            }
            _ if parts.attended => "Changes from before wait for review: /review shows them.".to_owned(),
            _ => "Changes from before wait for review, which takes the REPL.".to_owned(),
        }
    }));
    let kept = course::enter(setting, &session);
    let watch = crate::telemetry::watch(setting, parts, &session);
    let aides = Staff::of(setting, &parts.surroundings, watch.clone()).lead();
    let start = |aides| palisade_agent::start(Arc::clone(parts), session, profile, aides);
    let agent = crate::telemetry::tap(watch, aides, start);
    // First, or the commands after it would record the mode that an agent starts in.
    agent.send(Command::SetMode(kept));
    agent.send(Command::SetReview(mode(setting)));
    agent.send(Command::SetFolders(folders.clone()));
    setting.chosen.get().folders = folders;
    agent
}

/// Whether a session has changes that are not on disk yet.
pub(crate) fn waits(project: &Project, session: &SessionId) -> bool {
    project.waiting_path().join(session.to_string()).join(WAITING_LIST).exists()
}

/// Whether this, after `/review`, is meant for the mode. `on` is no mode, but it is no code to review either.
pub(crate) fn is_mode_word(word: &str) -> bool {
    ["mode", "on", "off", "each", "set"].iter().any(|known| word.trim().eq_ignore_ascii_case(known))
}

/// Says so if a session that has ended leaves changes that are not on disk.
pub(crate) fn remind(project: &Project, session: &SessionId) {
    let text = || {
        format!(
            "Changes still wait for review, off the disk: `palisade --resume {session}`, and then /review."
        )
    };
    wiring::tell(waits(project, session).then(text));
}

/// A picture that the user attaches.
pub(crate) fn image(path: &Path) -> Result<Image> {
    let read = || {
        // A pipe would never end.
        ensure!(path.metadata()?.is_file(), "it is not a file");
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let size = path.metadata()?.len();
        ensure!(
            size <= Image::MAX_BYTES as u64,
            "it has {size} bytes, and the limit is {}",
            Image::MAX_BYTES
        );
        Image::checked(&name, &input::file(path, Image::MAX_BYTES)?).map_err(anyhow::Error::msg)
    };
    read().with_context(|| format!("cannot send {}", path.display()))
}
