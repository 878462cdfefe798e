//! How Windows reads a path, as functions of its text alone, so that they are tested on every system.

use std::fmt;

const SEPARATORS: [char; 2] = ['\\', '/'];
const VERBATIM: &str = r"\\?\";
const DEVICES: [&str; 6] = ["AUX", "CON", "CONIN$", "CONOUT$", "NUL", "PRN"];

/// Why a path would not mean the file that it seems to name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// As `NUL`, `con.txt` or `\\.\pipe\x`.
    Device,
    /// As `C:x`.
    DriveRelative,
    /// As `.env::$DATA`.
    Stream,
    /// As `.git.`, which is `.git`.
    Trailing,
    /// A character that no name has.
    Character,
    /// On a server that merely looking would log in to.
    Share,
    /// As `GIT~1`, where its long name could not be found.
    Short,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Device => "Windows takes that for a device. Use another name",
            Self::DriveRelative => "a drive letter needs a slash after it",
            Self::Stream => "on Windows, a colon names a stream of a file. Leave it out",
            Self::Trailing => "Windows drops a dot or a space at the end of a name. Leave it out",
            Self::Character => "on Windows, no name has a control character or any of < > \" | ? *",
            Self::Share => "it is on a network share that the workspace is not on",
            Self::Short => "that could be the short name of another file. Use the long name",
        })
    }
}

/// Where a path starts.
#[derive(PartialEq)]
enum Start {
    Here,
    Drive(char),
    /// Its server and its name, in upper case.
    Share(String, String),
}

/// And the rest of it.
fn split(path: &str) -> Result<(Start, &str), Fault> {
    fn share(text: &str) -> Result<(Start, &str), Fault> {
        let mut parts = text.splitn(3, SEPARATORS);
        let [server, name, rest] = [(); 3].map(|()| parts.next().unwrap_or_default());
        let start = Start::Share(server.to_uppercase(), name.to_uppercase());
        if matches!(server, "" | "." | "?") { Err(Fault::Device) } else { Ok((start, rest)) }
    }
    let verbatim = path.strip_prefix(VERBATIM);
    if let Some(rest) = verbatim.and_then(|rest| rest.strip_prefix(r"UNC\")) {
        return share(rest);
    }
    let path = verbatim.unwrap_or(path);
    match path.as_bytes() {
        [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic() => {
            Ok((Start::Drive(letter.to_ascii_uppercase().into()), &path[3..]))
        }
        [letter, b':', ..] if letter.is_ascii_alphabetic() => Err(Fault::DriveRelative),
        _ if verbatim.is_some() => Err(Fault::Device),
        [b'\\' | b'/', b'\\' | b'/', ..] => share(&path[2..]),
        _ => Ok((Start::Here, path)),
    }
}

fn parts(rest: &str) -> impl Iterator<Item = &str> {
    rest.split(SEPARATORS).filter(|part| !matches!(*part, "" | "."))
}

fn name_fault(name: &str) -> Option<Fault> {
    let stem = name.split('.').next().unwrap_or_default().trim_end_matches(' ').to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    let is_port = port.is_some_and(|number| number.chars().count() == 1 && "0123456789¹²³".contains(number));
    match name {
        ".." => None,
        _ if name.contains(':') => Some(Fault::Stream),
        _ if name.contains(|c| c < ' ' || "<>\"|?*".contains(c)) => Some(Fault::Character),
        _ if name.ends_with(['.', ' ']) => Some(Fault::Trailing),
        _ if is_port || DEVICES.contains(&stem.as_str()) => Some(Fault::Device),
        _ => None,
    }
}

/// What is wrong with a path that is given in a folder. Ask this before the file system sees the path.
pub fn fault(path: &str, folder: &str) -> Option<Fault> {
    match split(path) {
        Err(fault) => Some(fault),
        Ok((share @ Start::Share(..), _)) if !split(folder).is_ok_and(|(own, _)| own == share) => {
            Some(Fault::Share)
        }
        Ok((_, rest)) => parts(rest).find_map(name_fault),
    }
}

/// Whether any part of a path has the form of a short name, as `GIT~1` is of `.git`.
pub fn has_short_name(path: &str) -> bool {
    parts(path).any(|name| {
        let (stem, ending) = name.split_once('.').unwrap_or((name, ""));
        let number = stem.rsplit_once('~').map_or("", |(_, number)| number);
        let fits = stem.chars().count() <= 8 && ending.chars().count() <= 3 && !ending.contains('.');
        fits && !number.is_empty() && number.bytes().all(|digit| digit.is_ascii_digit())
    })
}

/// A verbatim path in the usual form, if that means the same.
pub fn plain(path: &str) -> Option<String> {
    let (start, rest) = split(path).ok().filter(|_| !path.contains('/'))?;
    let path = path.strip_prefix(VERBATIM)?;
    let same = rest.split('\\').all(|name| name != ".." && name_fault(name).is_none());
    same.then(|| if let Start::Share(..) = start { format!(r"\{}", &path[3..]) } else { path.to_owned() })
}

/// Whether a path is a folder or under it, in any letter case and either form. Neither has a `..`.
pub fn is_within(path: &str, folder: &str) -> bool {
    let (Ok((start, path)), Ok((folder_start, folder))) = (split(path), split(folder)) else { return false };
    let mut path = parts(path).map(str::to_uppercase);
    start == folder_start && parts(folder).all(|name| path.next() == Some(name.to_uppercase()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_other_way_to_name_a_file_is_a_fault_and_its_ordinary_neighbour_is_not() {
        for (odd, expected, ordinary) in [
            (r".git.\hooks\pre-commit", Fault::Trailing, r".git\hooks\pre-commit"),
            (".env ", Fault::Trailing, " my notes.txt"),
            ("a/.../b", Fault::Trailing, "./a/../b/"),
            (r"\\?\C:\w\.envrc.", Fault::Trailing, r"\\?\C:\w\.envrc"),
            (".env::$DATA", Fault::Stream, "$DATA"),
            (r"C:\w\.git:$I30:$INDEX_ALLOCATION\config", Fault::Stream, "c:/w/config"),
            ("C:.env", Fault::DriveRelative, r"C:\"),
            ("nul", Fault::Device, "null"),
            ("src/Con .tar.gz", Fault::Device, "src/console.rs"),
            (r"COM¹\a", Fault::Device, "COM12"),
            ("lpt1.txt", Fault::Device, "lpt.txt"),
            ("CONOUT$", Fault::Device, "a.con"),
            (r"\\.\pipe\x", Fault::Device, r"\pipe\x"),
            ("//?/C:/w", Fault::Device, "/w"),
            (r"\\?\GLOBALROOT\Device\x", Fault::Device, r"GLOBALROOT\x"),
            (r"\??\C\w", Fault::Character, "é/日本語.txt"),
            ("a\u{1}b", Fault::Character, "a#b[1]"),
            (r"\\other\files\w", Fault::Share, r"\\SERVER\Files\w\a"),
            (r"/\server/more", Fault::Share, "//server/files"),
            (r"\\?\UNC\other\files\w", Fault::Share, r"\\?\UNC\server\files\w"),
        ] {
            let found = [odd, ordinary].map(|path| fault(path, r"\\server\files\w"));
            assert_eq!(found, [Some(expected), None], "{odd} beside {ordinary}");
        }
        assert_eq!(fault(r"\\server\files\w", r"C:\w"), Some(Fault::Share));
    }

    #[test]
    fn short_names_are_told_from_others_with_a_tilde() {
        for path in [r"GIT~1\config", "a/palisa~12/../ENVRC~1", "MCP~1.JSO", "GI7EBA~1"] {
            assert!(has_short_name(path), "{path}");
        }
        for path in ["a.rs~", "~/a", "~$a.doc", "v1.0~1", "a-long-name~1", "a~1.json", "a~b"] {
            assert!(!has_short_name(path), "{path}");
        }
    }

    #[test]
    fn a_verbatim_path_loses_its_prefix_only_where_it_then_means_the_same() {
        assert_eq!(plain(r"\\?\C:\w\a.rs").unwrap(), r"C:\w\a.rs");
        assert_eq!(plain(r"\\?\C:\").unwrap(), r"C:\");
        assert_eq!(plain(r"\\?\UNC\server\files\w").unwrap(), r"\\server\files\w");
        for path in [
            r"\\?\C:\w.",
            r"\\?\C:\nul",
            r"\\?\C:\a\..",
            r"\\?\C:\a\.",
            r"\\?\C:\a/b",
            r"\\?\Volume{1}\a",
            "a",
        ] {
            assert_eq!(plain(path), None, "{path}");
        }
    }

    #[test]
    fn a_folder_holds_its_paths_in_any_case_and_form() {
        for path in [r"c:\W\HUSKÉ", "C:/w/./huské/pre-commit", r"\\?\C:\w\Huské\a"] {
            assert!(is_within(path, r"C:\w\huské"), "{path}");
        }
        for path in [r"C:\w", r"C:\w\huskés", r"D:\w\huské", r"\\c\w\huské", r"w\huské"] {
            assert!(!is_within(path, r"C:\w\huské"), "{path}");
        }
    }

    #[test]
    fn whatever_passes_has_only_names_that_windows_keeps_as_they_are() {
        let pieces = [r"\", "/", r"\\?\", r"UNC\", "C:", ":", ".", "..", " ", "é", "nul", ".git", "~1", "?"];
        let (mut random, mut passed) = (fastrand::Rng::with_seed(10), 0);
        for _ in 0..50_000 {
            let path: String = (0..random.usize(..7)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            if let Some(plain) = plain(&path) {
                assert!(is_within(&plain, &path) && is_within(&path, &plain), "{path}");
            }
            if fault(&path, r"C:\w").is_none() {
                let rest = path.trim_start_matches(VERBATIM).trim_start_matches("C:");
                let kept =
                    |name: &str| name == ".." || name == name.trim_end_matches(['.', ' ']) && name != "nul";
                let is_local = !path.replace('/', r"\").starts_with(r"\\") || path.starts_with(r"\\?\C:");
                assert!(is_local && !rest.contains(':') && parts(rest).all(kept), "{path}");
                passed += 1;
            }
        }
        assert!(passed > 5000);
    }
}
