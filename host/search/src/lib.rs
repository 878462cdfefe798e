//! Ranks short texts by how well they meet a need. A need is seldom worded as its answer is, so words
//! count by their meaning as well as their spelling. No model runs: the meanings are a table.

mod meaning;

use std::collections::{BTreeMap, BTreeSet};

use meaning::Meaning;
use rust_stemmers::{Algorithm, Stemmer};

/// Descriptions seldom have these, so they would pass for rare and telling words.
const FILLERS: &str = "a about an and any are as at be by can do does for from have how i in is it me my need of on or \
    our please s some that the there these this to us want we what when which with you your";
/// BM25's scores are some fifty times a nearness.
const SPELLING: f32 = 0.02;
/// Unrelated words are this near by chance.
const CHANCE: f32 = 0.3;

/// In lower case. `camelCase` counts whole and in parts.
fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for word in text.split(|c: char| !c.is_alphanumeric()) {
        let letters: Vec<char> = word.chars().collect();
        let parts: Vec<_> =
            letters.chunk_by(|one, next| !(one.is_lowercase() && next.is_uppercase())).collect();
        words.extend((parts.len() > 1).then(|| word.to_lowercase()));
        words.extend(parts.into_iter().map(|part| String::from_iter(part).to_lowercase()));
    }
    words.retain(|word| !FILLERS.split_whitespace().any(|filler| filler == word));
    words
}

struct Word {
    stem: String,
    meaning: Meaning,
    /// How many texts have it.
    texts: f32,
}

impl Word {
    fn new(word: &str) -> Self {
        Self {
            stem: Stemmer::create(Algorithm::English).stem(word).into_owned(),
            meaning: Meaning::of(word),
            texts: 0.0,
        }
    }
}

/// The indexes of the texts that have to do with a need, the best first. Each is a name and a description.
pub fn rank(texts: &[[String; 2]], need: &str) -> Vec<usize> {
    let (mut known, mut indexes) = (Vec::new(), BTreeMap::new());
    let mut index = |word: String| {
        *indexes.entry(word).or_insert_with_key(|word| {
            known.push(Word::new(word));
            known.len() - 1
        })
    };
    // A name counts twice.
    let texts: Vec<Vec<usize>> = texts
        .iter()
        .map(|[name, about]| words(&format!("{name} {name} {about}")).into_iter().map(&mut index).collect())
        .collect();
    let wanted: BTreeSet<usize> = words(need).into_iter().map(index).collect();
    if wanted.is_empty() {
        return (0..texts.len()).collect();
    }
    texts.iter().flat_map(BTreeSet::from_iter).for_each(|&word| known[word].texts += 1.0);

    let count = texts.len() as f32;
    let rarity = |having: f32| (1.0 + count / (having + 1.0)).ln();
    let usual_length = texts.iter().map(Vec::len).sum::<usize>() as f32 / count;
    // For each text: how near it comes to each word, BM25, and whether anything in it is more than chance.
    let (mut scores, mut weights) = (vec![(0.0, 0.0, false); texts.len()], Vec::new());
    for word in wanted.iter().map(|&word| &known[word]) {
        let near = Vec::from_iter(known.iter().map(|other| word.meaning.nearness(&other.meaning)));
        let nearest =
            Vec::from_iter(texts.iter().map(|text| text.iter().map(|&own| near[own]).fold(0.0, f32::max)));
        let hits = Vec::from_iter(
            texts.iter().map(|text| text.iter().filter(|&&own| known[own].stem == word.stem).count() as f32),
        );
        let weight = rarity(nearest.iter().map(|nearness| nearness.powi(4)).sum());
        let spelt = rarity(hits.iter().filter(|&&hits| hits > 0.0).count() as f32);
        for (index, (nearness, bm25, related)) in scores.iter_mut().enumerate() {
            *nearness += weight * nearest[index];
            *bm25 +=
                spelt * hits[index] / (hits[index] + 0.6 * (1.0 + texts[index].len() as f32 / usual_length));
            *related |= hits[index] > 0.0 || nearest[index] > CHANCE;
        }
        weights.push(weight);
    }

    let gist = Meaning::of_all(wanted.iter().map(|&word| &known[word].meaning).zip(weights.iter().copied()));
    let score = |index: usize| {
        let own = Meaning::of_all(
            texts[index].iter().map(|&word| (&known[word].meaning, rarity(known[word].texts))),
        );
        scores[index].0 / weights.iter().sum::<f32>() + gist.nearness(&own) + SPELLING * scores[index].1
    };
    let mut found =
        Vec::from_iter((0..texts.len()).filter(|&index| scores[index].2).map(|index| (score(index), index)));
    found.sort_by(|(one, _), (other, _)| other.total_cmp(one));
    found.into_iter().map(|(_, index)| index).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_need_finds_its_text_by_meaning_or_in_any_script_and_nothing_unrelated() {
        let texts = [["crop", "Scale images."], ["query", "Run SQL."], ["übersetzen", "Перевести текст."]]
            .map(|text| text.map(str::to_owned));
        assert_eq!(
            ["shrink my photos", "текст", "giraffe", "the"].map(|need| rank(&texts, need)),
            [vec![0], vec![2], vec![], vec![0, 1, 2]]
        );
    }
}
