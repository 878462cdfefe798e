//! What a question says outright about files: it names them, their definitions or their messages.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::places::{Locator, Place, Role};
use super::question::{Message, Question};
use super::words::Stem;
use super::{keys, prior};
use crate::corpus::{FileId, Index};
use crate::key::{Field, Key};

/// A name or phrase that more files have is no clue.
const MAX_SHARING: usize = 24;
/// How much less each file counts than the one that is nearer to the fault.
const FRAME_DECAY: f32 = 0.3;
/// The worth of a variable's name, and of one that is spelled in another way.
const WEAK_NAME: f32 = 0.5;
/// Five words in a row.
const SURE_PHRASES: usize = 3;

pub(super) enum Clue<'a> {
    Place(&'a Place),
    Module(&'a [String]),
    /// With whether the file spells it in the same way.
    Name(&'a str, bool),
    /// A name with that of what it is inside.
    Member(&'a str, &'a str),
    Message(&'a str),
}

/// By file, each with its strength, the strongest first.
pub(super) type Clues<'a> = FxHashMap<FileId, Vec<(Clue<'a>, f32)>>;

/// What each of the files that have something gets of it.
fn share(files: usize) -> f32 {
    if files > MAX_SHARING { 0.0 } else { (files as f32).powf(-0.7) }
}

/// The files that have a key, and the share of each. Tests take nothing from the others, as they repeat
/// the names and messages of what they test.
fn having(index: &Index, key: Key) -> Vec<(FileId, f32)> {
    let files = index.postings(key);
    let own = files.iter().filter(|&&(file, _)| !index.header(file).test).count();
    let shares =
        files.iter().map(|&(file, _)| (file, share(if index.header(file).test { files.len() } else { own })));
    shares.filter(|&(_, share)| share > 0.0).collect()
}

/// By the strongest way in which the project's own code, or a single test, has that name.
fn definers(index: &Index, name: &str) -> Option<(Field, Vec<(FileId, f32)>)> {
    let folded = super::words::folded(name);
    [(Field::Name, name), (Field::MinorName, name), (Field::FoldedName, &folded)]
        .into_iter()
        .map(|(field, name)| (field, having(index, Key::new(field, name))))
        .find(|(_, files)| files.len() == 1 || files.iter().any(|&(file, _)| !index.header(file).test))
}

/// The one file of the project's own source that defines a name, unless it may be meant as an ordinary word.
pub(super) fn sole_definer(index: &Index, name: &str, is_code: bool) -> Option<FileId> {
    let mut files = index.postings(Key::new(Field::Name, name));
    files.retain(|&(file, _)| prior::of(index.header(file)) > prior::ASIDE);
    let &[(file, _)] = files.as_slice() else { return None };
    let is_rare = || index.postings(Stem::of(&name.to_lowercase()).key(Field::Word)).len() <= MAX_SHARING;
    let is_outer =
        || index.facts(file).definitions.iter().any(|one| one.name == name && one.parent.is_none());
    (is_code || is_rare() && is_outer()).then_some(file)
}

pub(super) fn gather<'a>(index: &Index, question: &'a Question) -> Clues<'a> {
    let mut clues = Clues::default();
    let mut add = |file, clue, strength| clues.entry(file).or_default().push((clue, strength));
    let locator = std::cell::LazyCell::new(|| Locator::new(index));

    let mut frames = Vec::new();
    for place in &question.places {
        let mut files = locator.path(&place.path);
        // A diff also has files that are new or gone, and it does not change their namesakes.
        files.retain(|&(_, sure)| place.role != Role::Changed || sure >= 1.0);
        let mut nearness = 1.0;
        if place.role == Role::Frame
            && let Some(&(file, _)) = files.first()
        {
            let depth = frames.iter().position(|&known| known == file).unwrap_or(frames.len());
            frames.extend((depth == frames.len()).then_some(file));
            nearness /= 1.0 + FRAME_DECAY * depth as f32;
        }
        files.into_iter().for_each(|(file, sure)| add(file, Clue::Place(place), sure * nearness));
    }

    for (names, weight) in &question.chains {
        if let Some((length, files)) = locator.module(names) {
            files
                .into_iter()
                .for_each(|(file, sure)| add(file, Clue::Module(&names[..length]), sure * weight));
        }
        for pair in names.windows(2) {
            for (file, share) in having(index, keys::member(&pair[0], &pair[1])) {
                add(file, Clue::Member(&pair[0], &pair[1]), share * weight);
            }
        }
    }

    let found: Vec<_> = question.names.par_iter().map(|(name, _)| definers(index, name)).collect();
    for ((name, weight), found) in question.names.iter().zip(found) {
        let Some((field, files)) = found else { continue };
        let worth = if field == Field::Name { *weight } else { WEAK_NAME * weight };
        files
            .into_iter()
            .for_each(|(file, share)| add(file, Clue::Name(name, field != Field::FoldedName), share * worth));
    }

    for Message { text, phrases, enough } in &question.messages {
        // By file: the phrases' shares, how many they are, and the last run of them.
        let mut matches = FxHashMap::<FileId, (f32, usize, std::ops::Range<usize>)>::default();
        let found: Vec<_> = phrases.par_iter().map(|&(key, _)| having(index, key)).collect();
        for ((_, range), files) in phrases.iter().zip(found) {
            for (file, share) in files {
                let (sum, count, span) = matches.entry(file).or_insert((0.0, 0, range.clone()));
                (*sum, *count, span.end) = (*sum + share, *count + 1, range.end);
            }
        }
        for (file, (sum, count, span)) in matches.into_iter().filter(|(_, (_, count, _))| count >= enough) {
            // The longer the run, the less it is a turn of speech.
            add(file, Clue::Message(&text[span]), sum * count.min(SURE_PHRASES) as f32 / SURE_PHRASES as f32);
        }
    }
    clues.values_mut().for_each(|own| own.sort_by(|one, other| other.1.total_cmp(&one.1)));
    clues
}

impl Clue<'_> {
    pub(super) fn reason(&self) -> String {
        match self {
            Self::Place(Place { role: Role::Changed, .. }) => "the diff changes it".to_owned(),
            Self::Place(Place { role, lines, .. }) => {
                let what =
                    if *role == Role::Frame { "the stack trace has it" } else { "the question names it" };
                lines.first().map_or(what.to_owned(), |line| format!("{what}, at line {line}"))
            }
            Self::Module(names) => format!("the question names the module `{}`", names.join(".")),
            Self::Name(name, true) => format!("defines `{name}`"),
            Self::Name(name, false) => format!("defines a name like `{name}`"),
            Self::Member(owner, name) => format!("defines `{owner}.{name}`"),
            Self::Message(text) => format!("has the message \"{}\"", &text[..text.floor_char_boundary(80)]),
        }
    }

    /// The definitions in its file that it points to.
    pub(super) fn definitions(&self, index: &Index, file: FileId) -> Vec<u32> {
        let all = index.facts(file).definitions.iter().zip(0..);
        let around = |line: u32| {
            let holding = all.clone().filter(|(one, _)| (one.first_line..=one.last_line).contains(&line));
            holding.last().map(|(_, at)| at)
        };
        match self {
            Self::Place(place) => {
                // The trace can be of another version, in which the lines were elsewhere.
                let names = Vec::from_iter(super::words::identifiers(&place.around).map(|(_, name)| name));
                let named =
                    all.clone().filter(|(one, _)| !keys::is_minor(one) && names.contains(&one.name.as_str()));
                let line = place.lines.first().copied().unwrap_or_default();
                let distance = |one: &palisade_syntax::Definition| {
                    one.first_line.saturating_sub(line) + line.saturating_sub(one.last_line)
                };
                match named.min_by_key(|(one, _)| (!one.kind.is_function(), distance(one))) {
                    Some((_, at)) => vec![at],
                    None => place.lines.iter().take(1 << 10).filter_map(|&line| around(line)).collect(),
                }
            }
            Self::Module(_) => Vec::new(),
            Self::Name(name, _) => {
                let folded = super::words::folded(name);
                let exact =
                    Vec::from_iter(all.clone().filter(|(one, _)| one.name == *name).map(|(_, at)| at));
                let alike =
                    all.filter(|(one, _)| super::words::folded(&one.name) == folded).map(|(_, at)| at);
                if exact.is_empty() { alike.collect() } else { exact }
            }
            Self::Member(owner, name) => {
                let is_inside = |one| keys::owner(one).is_some_and(|own| own.eq_ignore_ascii_case(owner));
                all.filter(|(one, _)| one.name == *name && is_inside(one)).map(|(_, at)| at).collect()
            }
            Self::Message(message) => {
                let mut wanted = Vec::new();
                super::words::each_phrase(message, |key, _| wanted.push(key));
                let text = index.text(file);
                let matches = |line: &str| {
                    let mut count = 0;
                    for quote in super::words::quoted(line) {
                        super::words::each_phrase(quote, |key, _| {
                            count += usize::from(wanted.contains(&key))
                        });
                    }
                    count
                };
                let best = text.lines().map(matches).zip(1..).filter(|&(count, _)| count > 0).max();
                Vec::from_iter(best.and_then(|(_, line)| around(line)))
            }
        }
    }
}
