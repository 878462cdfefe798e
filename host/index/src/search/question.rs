//! Takes a question, bug report or diff apart. It looks at no file.

use std::collections::BTreeMap;

use super::places::{self, Diff, Part, Place, Role};
use super::words::{self, Stem};
use crate::key::Key;

/// Of each kind of thing that is looked up, the weightiest this many are kept.
const MAX_LOOKUPS: usize = 256;
/// The rest of a longer line is data.
const MAX_LINE_BYTES: usize = 4 << 10;
/// A longer first line is a paragraph, and its start stands for a title.
const MAX_TITLE_BYTES: usize = 240;
/// How likely a word that is not written as code is to mean a definition, with a capital and without.
const PROPER_NAME: f32 = 0.6;
const PLAIN_NAME: f32 = 0.2;

pub(super) struct Term {
    pub(super) stem: Stem,
    /// As it was first written, in lower case.
    pub(super) word: String,
    pub(super) weight: f32,
}

/// What may hold a message from the source.
pub(super) struct Message {
    pub(super) text: String,
    /// Each with where it is in the text.
    pub(super) phrases: Vec<(Key, std::ops::Range<usize>)>,
    /// How many of them a file must have, as fewer can be chance.
    pub(super) enough: usize,
}

#[derive(Default)]
pub(super) struct Question {
    pub(super) terms: Vec<Term>,
    /// What may be a definition's name, each with its weight.
    pub(super) names: Vec<(String, f32)>,
    /// In a question of one line, the same with whether each is written as code: those that are, and then the rest, in order.
    pub(super) subjects: Vec<(String, bool)>,
    /// Names with dots, `::`, `->` or `\` between them.
    pub(super) chains: Vec<(Vec<String>, f32)>,
    /// The innermost frames come before the others.
    pub(super) places: Vec<Place>,
    pub(super) messages: Vec<Message>,
}

/// Where in a question something is written.
#[derive(Clone, Copy, PartialEq)]
enum Zone {
    Title,
    Prose,
    Code,
    /// Stack traces, imports and a diff's context: written by a program, or the same in any report.
    Background,
}

impl Zone {
    fn weight(self) -> f32 {
        match self {
            Self::Title => 3.0,
            Self::Prose => 1.0,
            Self::Code => 0.6,
            Self::Background => 0.2,
        }
    }
}

/// How often something occurs outside the title, by the zones' weights, and whether it is in the title.
#[derive(Default)]
struct Tally {
    body: f32,
    title: f32,
}

impl Tally {
    fn add(&mut self, zone: Zone, share: f32) {
        match zone {
            Zone::Title => self.title = self.title.max(zone.weight() * share),
            _ => self.body += zone.weight() * share,
        }
    }

    /// Repeating a word adds less and less.
    fn weight(&self) -> f32 {
        self.title + 3.0 * self.body / (self.body + 2.0)
    }
}

#[derive(Default)]
struct Reader {
    terms: BTreeMap<Stem, (String, Tally)>,
    names: BTreeMap<String, Tally>,
    subjects: Vec<(String, bool)>,
    chains: BTreeMap<Vec<String>, Tally>,
}

impl Reader {
    fn term(&mut self, word: &str, zone: Zone) {
        self.terms
            .entry(Stem::of(word))
            .or_insert_with(|| (word.to_owned(), Tally::default()))
            .1
            .add(zone, 1.0);
    }

    fn chain(&mut self, names: Vec<&str>, zone: Zone) {
        if (2..=16).contains(&names.len()) {
            self.chains.entry(names.into_iter().map(str::to_owned).collect()).or_default().add(zone, 1.0);
        }
    }

    fn line(&mut self, line: &str, zone: Zone) {
        let (mut chain, mut end, mut in_span) = (Vec::<&str>::new(), 0, false);
        for (at, identifier) in words::identifiers(line) {
            let gap = &line[end..at];
            end = at + identifier.len();
            in_span ^= gap.split(|c| c != '`').filter(|run| !run.is_empty()).count() % 2 == 1;
            let is_compound = words::parts(identifier).nth(1).is_some();
            let is_linked =
                [".", "::", "->", "\\", "#"].contains(&gap) || gap == " import " && chain.len() > 1;
            if !is_linked {
                self.chain(std::mem::take(&mut chain), zone);
            }
            chain.push(identifier);

            let is_marked = in_span || is_linked || line[end..].starts_with('(');
            words::each_word(identifier, |word| {
                if is_marked || is_compound || !words::is_filler(word) {
                    self.term(word, zone);
                }
            });
            let is_code = is_marked || is_compound || identifier.contains('_');
            if identifier.len() > 1 && (is_code || !words::is_filler(&identifier.to_lowercase())) {
                let is_proper = identifier.starts_with(char::is_uppercase) && !gap.contains('.') && at > 0;
                let share = if is_code {
                    1.0
                } else if is_proper {
                    PROPER_NAME
                } else {
                    PLAIN_NAME
                };
                self.names.entry(identifier.to_owned()).or_default().add(zone, share);
                // `Basket.total` is about `total`.
                self.subjects.pop_if(|(outer, _)| chain.iter().rev().nth(1) == Some(&outer.as_str()));
                self.subjects.extend((zone == Zone::Title).then(|| (identifier.to_owned(), is_code)));
            }
        }
        self.chain(chain, zone);
    }
}

fn weightiest<T>(all: impl Iterator<Item = (T, Tally)>) -> Vec<(T, f32)> {
    let mut all = Vec::from_iter(all.map(|(one, tally)| (one, tally.weight())));
    all.sort_by(|one, other| other.1.total_cmp(&one.1));
    all.truncate(MAX_LOOKUPS);
    all
}

fn messages<'a>(texts: impl Iterator<Item = (&'a str, usize)>) -> Vec<Message> {
    let (mut messages, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
    for (text, enough) in texts {
        let (mut phrases, mut count) = (Vec::new(), 0);
        words::each_phrase(text, |key, range| {
            count += 1;
            phrases.extend((seen.len() < 2 * MAX_LOOKUPS && seen.insert(key)).then_some((key, range)));
        });
        // One is enough where it is nearly all that is quoted.
        let enough = if count <= 2 && enough <= 2 { 1 } else { enough };
        messages.extend((phrases.len() >= enough).then(|| Message {
            text: text.to_owned(),
            phrases,
            enough,
        }));
    }
    messages
}

/// An issue template's instructions are in comments.
fn without_comments(text: &str) -> String {
    let mut pieces = text.split("<!--");
    let first = pieces.next().unwrap_or_default();
    let kept = String::from_iter(
        [first]
            .into_iter()
            .chain(pieces.map(|piece| piece.split_once("-->").map_or(piece, |(_, after)| after))),
    );
    // In a diff they are lines like any other.
    if kept.trim().is_empty() || text.contains("\n@@ -") { text.to_owned() } else { kept }
}

/// The folders of links and absolute paths are another machine's words.
fn without_addresses(line: &str) -> String {
    let is_address = |word: &str| {
        word.contains("://") || word.matches(['/', '\\']).count() > 3 && places::paths(word).next().is_some()
    };
    let short = |word| if is_address(word) { word.rsplit(['/', '\\']).next().unwrap_or(word) } else { word };
    Vec::from_iter(line.split(' ').map(short)).join(" ")
}

fn looks_like_code(line: &str) -> bool {
    line.starts_with(['\t', '$'])
        || ["    ", ">>>", "In ["].iter().any(|start| line.starts_with(start))
        || line.ends_with([';', '{'])
}

fn tells_of_failure(line: &str) -> bool {
    ["rror", "RROR", "xception", "arning", "WARN", "anic", "atal", "ailed"]
        .iter()
        .any(|mark| line.contains(mark))
}

impl Question {
    pub(super) fn new(text: &str) -> Self {
        let text = without_comments(text.trim_start_matches('\u{feff}'));
        let lines =
            Vec::from_iter(text.lines().map(|line| &line[..line.floor_char_boundary(MAX_LINE_BYTES)]));
        let (mut question, mut reader, mut diff) = (Self::default(), Reader::default(), Diff::default());
        let (mut is_first, mut in_fence, mut in_trace) = (true, false, false);
        let (mut quotes, mut sentences) = (Vec::new(), Vec::new());
        for (number, &line) in lines.iter().enumerate() {
            let (before, trimmed) = (lines[number.saturating_sub(1)], line.trim_start());
            let part = diff.read(line, lines.get(number + 1).unwrap_or(&""));
            if trimmed.is_empty() {
                continue;
            }
            let is_title = std::mem::take(&mut is_first);
            if let Some(part) = part {
                if part != Part::Header {
                    reader.line(line, if part == Part::Change { Zone::Code } else { Zone::Background });
                }
                continue;
            }
            if trimmed.starts_with("```") && trimmed.matches("```").count() == 1 {
                in_fence = !in_fence;
                continue;
            }
            let places = places::in_line(line, before);
            // Under a frame, Python shows its source.
            in_trace = places.iter().any(|place| place.role == Role::Frame)
                || in_trace && line.starts_with([' ', '\t', '-'])
                || line.starts_with("Traceback (");
            question.places.extend(places);
            let is_import =
                ["import ", "use ", "using ", "#include"].iter().any(|start| trimmed.starts_with(start))
                    && (in_fence || trimmed.split(' ').count() < 5)
                    || trimmed.starts_with("from ") && trimmed.contains(" import ");
            let zone = match () {
                () if in_trace => Zone::Background,
                () if is_title => Zone::Title,
                () if is_import => Zone::Background,
                () if in_fence || looks_like_code(line) => Zone::Code,
                () => Zone::Prose,
            };
            let plain = without_addresses(line);
            let (start, rest) = plain.split_at(match plain.len() {
                length if zone == Zone::Title && length > MAX_TITLE_BYTES => {
                    plain[..plain.floor_char_boundary(MAX_TITLE_BYTES)].rfind(' ').unwrap_or(0)
                }
                length => length,
            });
            reader.line(start, zone);
            reader.line(rest, Zone::Prose);

            let is_whole = !in_trace && (is_title || tells_of_failure(line) || tells_of_failure(before));
            if is_whole {
                quotes.push((trimmed, 2));
            } else {
                sentences.extend((zone == Zone::Prose).then_some((trimmed, 3)));
                quotes.extend(words::quoted(line).map(|quote| (quote, 2)));
            }
        }
        question.messages = messages(quotes.into_iter().chain(sentences));
        // A few words can spell a name, as `parse date` does.
        if let several @ [_, _, ..] =
            &Vec::from_iter(words::identifiers(&text).map(|(_, word)| word).take(5))[..]
            && several.len() < 5
        {
            reader.names.entry(several.join("_")).or_default().add(Zone::Title, 1.0);
        }
        if reader.terms.is_empty() {
            // A function can be called `get`.
            words::identifiers(&text)
                .take(MAX_LOOKUPS)
                .for_each(|(_, word)| reader.line(&format!("`{word}`"), Zone::Title));
        }

        // Python alone prints the innermost frame last.
        let (python, others): (Vec<_>, Vec<_>) = question
            .places
            .into_iter()
            .partition(|place| place.role == Role::Frame && place.path.ends_with(".py"));
        let places = others.into_iter().take(MAX_LOOKUPS).chain(python.into_iter().rev().take(MAX_LOOKUPS));
        question.places = diff.places.into_iter().chain(places).collect();
        let terms = weightiest(reader.terms.into_iter().map(|(stem, (word, tally))| ((stem, word), tally)));
        question.terms =
            terms.into_iter().map(|((stem, word), weight)| Term { stem, word, weight }).collect();
        // A longer one has more to go by, and its title often names only the way in to the fault.
        if !text.trim().contains('\n') {
            question.subjects = reader.subjects;
            question.subjects.sort_by_key(|(_, is_code)| !is_code);
        }
        question.names = weightiest(reader.names.into_iter());
        question.chains = weightiest(reader.chains.into_iter());
        question
    }
}
