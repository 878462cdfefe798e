//! Reads what git's `--numstat -z` prints.

use std::path::PathBuf;

/// One file in a patch.
#[derive(Debug, PartialEq)]
pub struct Counted {
    /// From the top of the repository.
    pub path: PathBuf,
    /// Its old path, if it is renamed.
    pub from: Option<PathBuf>,
    /// The lines added and removed, unless it is binary.
    pub lines: Option<(u64, u64)>,
}

fn record<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (record, after) = rest.split_at(rest.iter().position(|&byte| byte == 0)?);
    *rest = &after[1..];
    Some(record)
}

/// The files, and what follows an empty record. `None` if it is anything else.
pub(super) fn parse(mut rest: &[u8]) -> Option<(Vec<Counted>, &[u8])> {
    let path = |bytes| PathBuf::from(&*palisade_platform::path::from_bytes(bytes));
    let number = |bytes| str::from_utf8(bytes).ok()?.parse::<u64>().ok();
    let mut files = Vec::new();
    while !rest.is_empty() {
        let line = record(&mut rest)?;
        if line.is_empty() {
            break;
        }
        let mut fields = line.splitn(3, |&byte| byte == b'\t');
        let lines = number(fields.next()?).zip(number(fields.next()?));
        files.push(match fields.next()? {
            [] => Counted { from: Some(path(record(&mut rest)?)), path: path(record(&mut rest)?), lines },
            name => Counted { path: path(name), from: None, lines },
        });
    }
    Some((files, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_names_come_back_whole_and_no_cut_causes_a_panic() {
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..200 {
            let (mut text, mut files) = (Vec::new(), Vec::new());
            for _ in 0..random.usize(..5) {
                let [name, old] = [(); 2].map(|()| {
                    Vec::from_iter((0..random.usize(1..6)).map(|_| b"a\t\n\xff1-"[random.usize(..6)]))
                });
                let (lines, old) = (random.bool().then(|| (random.u64(..), 7)), random.bool().then_some(old));
                text.extend(
                    lines.map_or("-\t-\t".to_owned(), |(more, less)| format!("{more}\t{less}\t")).bytes(),
                );
                text.extend(old.iter().flat_map(|old| [&[0], &old[..], &[0]].concat()));
                text.extend(name.iter().chain(&[0]));
                let path = |bytes: Vec<u8>| PathBuf::from(&*palisade_platform::path::from_bytes(&bytes));
                files.push(Counted { path: path(name), from: old.map(path), lines });
            }
            text.extend(b"\0diff\0");
            assert_eq!(parse(&text), Some((files, &b"diff\0"[..])));
            (0..text.len()).for_each(|cut| drop(parse(&text[..cut])));
        }
    }
}
