//! The files and symbols that bear on a question.
//!
//! Every file is scored from its keys alone. The best are then read, as words that meet in one definition
//! say more than the same words spread over a file.

use palisade_syntax::Definition;
use rayon::prelude::*;

use super::bm25::{self, Files, Passage, Scorer};
use super::clues::{self, Clue, Clues};
use super::places::Role;
use super::question::Question;
use super::{keys, prior};
use crate::corpus::{FileId, Index, SymbolId};
use crate::protocol::{Hit, Lead};

/// How many files are read, unless more are asked for.
const READ_FILES: usize = 24;
/// A file that is not among so many shares a name with the question by chance.
const LIKELY_FILES: usize = 5;
const MAX_SYMBOLS: usize = 5;
/// A diff's are all wanted.
const MAX_CHANGED_SYMBOLS: usize = 50;
const MAX_CLUES_FOLLOWED: usize = 24;
const MAX_CLUES_SHOWN: usize = 3;

/// What speaks for a file, each from 0 to 1.
#[derive(Clone, Copy, Debug, Default)]
struct Signals {
    text: f32,
    name_words: f32,
    path_words: f32,
    passage: f32,
    size: f32,
    names: f32,
    members: f32,
    module: f32,
    message: f32,
    frame: f32,
    named: f32,
    changed: f32,
}

impl Signals {
    fn new(index: &Index, file: FileId, files: &Files, clues: &Clues) -> Self {
        let at = file as usize;
        let mut own = Self {
            text: files.text[at],
            name_words: files.names[at],
            path_words: files.path[at],
            ..Self::default()
        };
        // More code has more faults, and BM25 takes all of that advantage away.
        own.size = ((index.header(file).lines as f32).ln_1p() / 8.0).min(1.0);
        for &(ref clue, strength) in clues.get(&file).into_iter().flatten() {
            match clue {
                Clue::Place(place) => {
                    let signal = match place.role {
                        Role::Named => &mut own.named,
                        Role::Frame => &mut own.frame,
                        Role::Changed => &mut own.changed,
                    };
                    *signal = signal.max(strength);
                }
                Clue::Module(_) => own.module += strength,
                Clue::Name(..) => own.names += strength,
                Clue::Member(..) => own.members += strength,
                Clue::Message(_) => own.message += strength,
            }
        }
        // Each has the sum at which it is a half.
        for (sum, half) in
            [(&mut own.module, 1.0), (&mut own.names, 3.0), (&mut own.members, 1.0), (&mut own.message, 4.0)]
        {
            *sum /= *sum + half;
        }
        own
    }

    /// `docs/search.md` says how the weights were chosen.
    fn score(&self, prior: f32) -> f32 {
        let words = self.text + 0.25 * self.name_words + 0.7 * self.path_words + 0.9 * self.passage;
        let clues =
            0.4 * self.names + 0.5 * self.members + 0.7 * self.module + 3.0 * self.message + self.frame;
        // Size alone only orders the files that fill the list.
        let size = if words + clues > 0.0 { 0.4 } else { 0.001 } * self.size;
        // No prior holds against the user's word, and all the rest together is less than a diff.
        prior * (words + clues + size) + 1.5 * self.named + 12.0 * self.changed
    }
}

/// A file that has been read.
pub(super) struct Candidate {
    pub(super) file: FileId,
    pub(super) score: f32,
    /// Their scores are from 0 to 1.
    pub(super) passages: Vec<Passage>,
    signals: Signals,
}

/// A question, and what the index has for it.
pub(super) struct Ranking<'a> {
    index: &'a Index,
    scorer: Scorer<'a>,
    clues: Clues<'a>,
    /// The best first.
    pub(super) candidates: Vec<Candidate>,
}

impl<'a> Ranking<'a> {
    /// Of the best `count` files.
    pub(super) fn new(index: &'a Index, question: &'a Question, count: usize) -> Self {
        let ((scorer, files), clues) =
            rayon::join(|| Scorer::new(index, &question.terms), || clues::gather(index, question));
        let candidate = |file| {
            let signals = Signals::new(index, file, &files, &clues);
            Candidate { file, score: signals.score(1.0), passages: Vec::new(), signals }
        };
        let rank = |candidates: &mut Vec<Candidate>| {
            candidates
                .sort_by(|one, other| other.score.total_cmp(&one.score).then(one.file.cmp(&other.file)));
        };
        let score = |one: &mut Candidate| one.score = one.signals.score(prior::of(index.header(one.file)));
        let mut candidates = Vec::from_iter(index.ids().map(candidate));
        rank(&mut candidates);
        // A prior only lowers a score, so few files need theirs worked out.
        let mut floor = 0.0;
        for (at, one) in candidates.iter_mut().enumerate() {
            if at >= count && one.score < floor {
                break;
            }
            score(one);
            floor = if at == 0 {
                one.score
            } else if at < count {
                one.score.min(floor)
            } else {
                floor
            };
        }
        rank(&mut candidates);
        candidates.truncate(count);

        candidates
            .par_iter_mut()
            .with_max_len(1)
            .filter(|one| one.signals.text > 0.0)
            .for_each(|one| one.passages = scorer.passages(one.file));
        bm25::normalise(
            candidates.iter_mut().flat_map(|one| &mut one.passages).map(|passage| &mut passage.score),
        );
        for one in &mut candidates {
            one.signals.passage = one.passages.first().map_or(0.0, |best| best.score);
            score(one);
        }
        rank(&mut candidates);
        Self { index, scorer, clues, candidates }
    }

    /// Puts first the file that defines what the question is about, and returns that name. A path that is given outranks it.
    fn lift_subject(&mut self, question: &'a Question) -> Option<&'a str> {
        let best =
            self.candidates.first().filter(|best| best.signals.named + best.signals.frame == 0.0)?.score;
        let (at, name) = question.subjects.iter().find_map(|(name, is_code)| {
            let file = clues::sole_definer(self.index, name, *is_code)?;
            Some((self.candidates.iter().take(LIKELY_FILES).position(|one| one.file == file)?, name))
        })?;
        self.candidates[at].score = best;
        self.candidates[..=at].rotate_right(1);
        Some(name)
    }

    /// The strongest first, but bare names last.
    fn clues(&self, file: FileId) -> Vec<&(Clue<'a>, f32)> {
        let mut clues = Vec::from_iter(self.clues.get(&file).into_iter().flatten());
        clues.sort_by_key(|(clue, _)| matches!(clue, Clue::Name(..)));
        clues
    }

    /// A file's symbols, each with its score and reasons, the best first.
    pub(super) fn symbols(
        &self,
        Candidate { file, passages, .. }: &Candidate,
        most: usize,
    ) -> Vec<(SymbolId, f32, Vec<String>)> {
        let mut found = rustc_hash::FxHashMap::<Option<u32>, (f32, Vec<String>)>::default();
        for &(ref clue, strength) in self.clues(*file).into_iter().take(MAX_CLUES_FOLLOWED) {
            let (worth, reason) = match clue {
                Clue::Place(_) => (2.0 * strength, clue.reason()),
                Clue::Message(_) => (strength.min(1.0), clue.reason()),
                Clue::Member(..) => (1.2 * strength / (strength + 1.0), "the question names it".to_owned()),
                _ => (0.6 * strength / (strength + 1.0), "the question names it".to_owned()),
            };
            for definition in clue.definitions(self.index, *file) {
                let (score, reasons) = found.entry(Some(definition)).or_default();
                if !reasons.contains(&reason) && reasons.len() < MAX_CLUES_SHOWN {
                    *score += worth;
                    reasons.push(reason.clone());
                }
            }
        }
        let mut has_outside = false;
        for (at, Passage { definition, line, score, terms }) in passages.iter().enumerate() {
            let is_repeat = definition.is_none() && std::mem::replace(&mut has_outside, true);
            if !is_repeat && (at < most || found.contains_key(definition)) {
                let (sum, reasons) = found.entry(*definition).or_default();
                let place = if definition.is_none() { format!(", from line {line}") } else { String::new() };
                *sum += score;
                reasons.push(format!("has the words {}{place}", self.scorer.spelled(terms)));
            }
        }
        let one = |(definition, (score, reasons))| (SymbolId { file: *file, definition }, score, reasons);
        let mut symbols = Vec::from_iter(found.into_iter().map(one));
        symbols.sort_by(|one, other| other.1.total_cmp(&one.1).then(one.0.cmp(&other.0)));
        symbols.truncate(most);
        symbols
    }

    fn reasons(&self, Candidate { file, passages, .. }: &Candidate) -> Vec<String> {
        let mut clues = self.clues(*file);
        clues.retain(|(clue, strength)| *strength >= 0.2 || matches!(clue, Clue::Place(_)));
        // Of a file's frames, the innermost is enough.
        clues.dedup_by(|(one, _), (kept, _)| matches!((one, kept), (Clue::Place(one), Clue::Place(kept)) if one.role == kept.role));
        let mut reasons = Vec::new();
        for reason in clues.into_iter().map(|(clue, _)| clue.reason()) {
            if reasons.len() < MAX_CLUES_SHOWN && !reasons.contains(&reason) {
                reasons.push(reason);
            }
        }
        let (folders, name) = keys::module(&self.index.header(*file).path);
        let in_path = self.scorer.terms_in(name);
        reasons
            .extend((!in_path.is_empty()).then(|| format!("its name has {}", self.scorer.spelled(&in_path))));
        reasons.extend(
            passages.first().map(|best| format!("has the words {}", self.scorer.spelled(&best.terms))),
        );
        if reasons.is_empty() {
            reasons.push(match self.scorer.terms_in(folders).as_slice() {
                [] => "fills the list: little or nothing in the question leads here".to_owned(),
                terms => format!("its path has {}", self.scorer.spelled(terms)),
            });
        }
        reasons
    }
}

pub(crate) fn leads(index: &Index, question: &str, limit: usize) -> Vec<Lead> {
    let question = Question::new(question);
    let mut ranking = Ranking::new(index, &question, limit.max(READ_FILES));
    let subject = ranking.lift_subject(&question);
    let lead = |(rank, one): (usize, &Candidate)| {
        let most = if one.signals.changed > 0.0 { MAX_CHANGED_SYMBOLS } else { MAX_SYMBOLS };
        let subject = subject.filter(|_| rank == 0);
        let mut symbols = ranking.symbols(one, if subject.is_some() { usize::MAX } else { most });
        // Of a class, the member that has the question's words can come before it.
        let is_subject = |own: &Definition| subject == Some(own.name.as_str()) || subject == keys::owner(own);
        let is_wanted =
            |at: u32| subject.is_some() && is_subject(&index.facts(one.file).definitions[at as usize]);
        if let Some(at) = symbols.iter().position(|(id, ..)| id.definition.is_some_and(is_wanted)) {
            symbols[at].1 = symbols[0].1;
            symbols[..=at].rotate_right(1);
        }
        symbols.truncate(most);
        // Far behind the best, a symbol only shares a word or two.
        let least = symbols
            .first()
            .map_or(0.0, |best| (best.1 / 3.0).min(if one.signals.changed > 0.0 { 2.0 } else { 0.5 }));
        symbols.retain(|(id, score, _)| *score >= least && id.definition.is_some());
        let symbols =
            symbols.into_iter().map(|(id, score, reasons)| Hit { symbol: index.symbol(id), score, reasons });
        let reasons = ranking.reasons(one);
        Lead {
            path: index.header(one.file).path.clone(),
            score: one.score,
            reasons,
            symbols: symbols.collect(),
        }
    };
    ranking.candidates.par_iter().enumerate().take(limit).map(lead).collect()
}
