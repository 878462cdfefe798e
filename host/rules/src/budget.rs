//! Counts what is said twice once, and cuts the rest to fit.

use std::path::Path;

use super::{Entry, Standing};

/// Symlinks and copies of one file are common, as each agent looks for a name of its own.
pub(super) fn merge(entries: &mut [Entry]) {
    for at in 1..entries.len() {
        let (earlier, [entry, ..]) = entries.split_at_mut(at) else { continue };
        let is_twin =
            |other: &&Entry| matches!(other.standing, Standing::Holds { .. }) && other.text == entry.text;
        let covers = |other: &&Entry| {
            let (inner, outer) = (Path::new(&entry.folder), Path::new(&other.folder));
            inner.starts_with(outer)
                && inner.is_absolute() == outer.is_absolute()
                && (other.paths.is_empty() || other.paths == entry.paths)
        };
        let Some(twin) = earlier.iter().filter(is_twin).max_by_key(covers) else { continue };
        if matches!(entry.standing, Standing::Holds { whole: 1.. }) {
            entry.text = if covers(&twin) { String::new() } else { format!("The same as in {}.", twin.name) };
            entry.standing = Standing::Same(twin.name.clone());
        }
    }
}

/// Those that hold from the start share three quarters of the budget, so that a long one crowds out neither its
/// neighbours nor all that come later. Those get what is left, in their order.
pub(super) fn fit(entries: &mut [Entry], budget: usize) {
    let (late, mut early): (Vec<_>, Vec<_>) = entries.iter_mut().partition(|entry| entry.late);
    early.sort_by_key(|entry| entry.text.len());
    let (mut left, count) = (budget / 4 * 3, early.len());
    for (done, entry) in early.into_iter().enumerate() {
        left -= cut(&mut entry.text, left / (count - done));
    }
    left += budget - budget / 4 * 3;
    for entry in late {
        left -= cut(&mut entry.text, left);
    }
}

/// At the end of a line, if one is near. Returns the new length.
fn cut(text: &mut String, most: usize) -> usize {
    if text.len() > most {
        let end = text.floor_char_boundary(most);
        text.truncate(text[..end].rfind('\n').filter(|&line| line > end / 2).unwrap_or(end));
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_budget_holds_and_a_file_within_its_fair_share_is_whole() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..2000 {
            let mut entry = |_| {
                let text: String =
                    (0..random.usize(..200)).filter_map(|_| random.choice(['a', '語', '\n'])).collect();
                let (name, folder, paths) = Default::default();
                let standing = Standing::Holds { whole: text.len() };
                Entry { name, folder, paths, late: random.bool(), text, standing }
            };
            let mut entries: Vec<_> = (0..5).map(&mut entry).collect();
            let budget = random.usize(..2000);
            fit(&mut entries, budget);
            assert!(entries.iter().map(|entry| entry.text.len()).sum::<usize>() <= budget);
            let cut = entries.iter().filter(|entry| !entry.late).filter_map(Entry::cut_from);
            assert!(cut.min().is_none_or(|whole| whole > budget / 4 * 3 / 5));
        }
    }
}
