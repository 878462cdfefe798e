//! The folders of notes, behind the runtime's `Notebook`.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use cap_std::fs::Dir;
use palisade_notes::{Kind, Note};
use palisade_platform::beneath;
use palisade_policy::protected::NOTES;
use palisade_runtime::{Error, ErrorKind, Notebook, Stored};

const MAX_FILES: usize = 2000;
const MAX_FILE_KIB: usize = 256;
const MAX_PLACE_MIB: usize = 8;
const MAX_NAME_BYTES: usize = 120;
const LINKED: &str = "it is a symlink, and none is followed";

/// Where each place is.
#[derive(Clone, Debug)]
pub struct Folders {
    /// The workspace, which has the project's.
    pub root: PathBuf,
    /// The user's own.
    pub user: PathBuf,
    /// The user's own for this project.
    pub local: PathBuf,
    /// The copy of the team's store, if there is one.
    pub shared: Option<PathBuf>,
}

/// A byte-order mark selects UTF-16.
fn read(folder: &Dir, name: &str) -> Result<String, String> {
    let file = beneath::file(folder, name.as_ref())
        .map_err(|error| if beneath::is_link(&error) { LINKED.to_owned() } else { error.to_string() })?;
    if !file.metadata().is_ok_and(|found| found.is_file()) {
        return Err("it is no plain file, and folders are not looked into".to_owned());
    }
    let (most, mut bytes) = (MAX_FILE_KIB << 10, Vec::new());
    file.take(most as u64 + 1).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
    match encoding_rs::UTF_8.decode(&bytes) {
        _ if bytes.len() > most => Err(format!("it has more than {MAX_FILE_KIB} KiB")),
        (text, _, false) if !text.contains('\0') => Ok(text.into_owned()),
        _ => Err("it is not UTF-8; save it as that".to_owned()),
    }
}

/// Of the Markdown files, and of the folders, in which someone may have put more. Sorted.
fn names(folder: &Dir) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in folder.entries()? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        let counts =
            name.to_ascii_lowercase().ends_with(".md") || entry.file_type().is_ok_and(|kind| kind.is_dir());
        names.extend((counts && !name.starts_with('.')).then_some(name));
    }
    names.sort();
    Ok(names)
}

impl Folders {
    /// Each place with its folder, whether or not that exists yet.
    pub fn places(&self) -> impl Iterator<Item = (&'static str, PathBuf)> {
        let own =
            [("project", self.root.join(NOTES)), ("user", self.user.clone()), ("local", self.local.clone())];
        own.into_iter().chain(self.shared.clone().map(|folder| ("shared", folder)))
    }

    /// Whether there is a folder to read at all.
    pub fn exist(&self) -> bool {
        self.places().any(|(_, folder)| folder.symlink_metadata().is_ok())
    }

    fn path(&self, place: &str) -> Result<PathBuf, Error> {
        self.places().find(|(known, _)| *known == place).map(|(_, folder)| folder).ok_or_else(|| {
            let message = match place {
                "shared" => {
                    "There is no shared store. [memory.postgres] in the user's config.toml names one.".into()
                }
                _ => format!("`{place:.40}` is no scope. Use project, user, local or shared."),
            };
            Error::new(ErrorKind::Invalid, message)
        })
    }

    /// The user can link their own folders anywhere. A project's link could lead to their other files.
    fn open(&self, place: &str, path: &Path) -> Result<Option<Dir>, String> {
        let step = |folder, name| beneath::folder(&folder, name);
        let opened = match place {
            "project" => {
                beneath::ambient(&self.root).and_then(|root| Path::new(NOTES).iter().try_fold(root, step))
            }
            _ => beneath::ambient(path),
        };
        match opened {
            Ok(folder) => Ok(Some(folder)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) if beneath::is_obstacle(&error) => {
                Err(format!("{} is no folder, or is behind a symlink", path.display()))
            }
            Err(error) => Err(format!("{}: {error}", path.display())),
        }
    }

    /// Adds a place's files. The error is why some or all are left out.
    fn gather(&self, place: &str, path: &Path, all: &mut Vec<Stored>) -> Result<(), String> {
        let Some(folder) = self.open(place, path)? else { return Ok(()) };
        let mut bytes = 0;
        for (index, name) in names(&folder).map_err(|error| error.to_string())?.into_iter().enumerate() {
            let text = read(&folder, &name);
            bytes += text.as_ref().map_or(0, String::len);
            if index == MAX_FILES || bytes > MAX_PLACE_MIB << 20 {
                return Err(format!(
                    "it has more than {MAX_FILES} files or {MAX_PLACE_MIB} MiB, so those from {name} on are left out"
                ));
            }
            all.push(Stored { place: place.to_owned(), name, text });
        }
        Ok(())
    }
}

impl Notebook for Folders {
    fn all(&self) -> Vec<Stored> {
        let mut all = Vec::new();
        for (place, path) in self.places() {
            if let Err(cause) = self.gather(place, &path, &mut all) {
                all.push(Stored { place: place.to_owned(), name: String::new(), text: Err(cause) });
            }
        }
        all
    }

    fn weigh(&self, place: &str, name: &str, text: Option<&str>) -> Result<(String, bool), Error> {
        let refuse =
            |kind, cause: &str| Error::new(kind, format!("{place}/{name:.130} is not changed: {cause}."));
        if name.len() > MAX_NAME_BYTES || name.starts_with('.') || name.contains(char::is_control) {
            let rule =
                format!("a name has up to {MAX_NAME_BYTES} bytes, no control character and no dot in front");
            return Err(refuse(ErrorKind::Invalid, &rule));
        }
        if text.is_some_and(|text| text.len() > MAX_FILE_KIB << 10 || text.contains('\0')) {
            return Err(refuse(
                ErrorKind::Limit,
                &format!("a file has up to {MAX_FILE_KIB} KiB, and no NUL"),
            ));
        }
        let folder =
            self.open(place, &self.path(place)?).map_err(|cause| refuse(ErrorKind::Failed, &cause))?;
        let is_there = |folder: &&Dir| folder.symlink_metadata(name).is_ok();
        let old = folder.as_ref().filter(is_there).map(|folder| read(folder, name)).transpose();
        let old = old.map_err(|cause| refuse(ErrorKind::Failed, &cause))?;
        let is_full =
            || folder.iter().any(|folder| names(folder).is_ok_and(|names| names.len() >= MAX_FILES));
        match (&old, text) {
            (None, None) => return Err(refuse(ErrorKind::NotFound, "there is no such note")),
            (None, _) if is_full() => {
                return Err(refuse(ErrorKind::Limit, &format!("there are {MAX_FILES} already; delete some")));
            }
            _ => {}
        }

        let [old_note, new_note] = [old.as_deref(), text].map(|text| Note::parse(place, name, text?).ok());
        let is_rule = [&old_note, &new_note].into_iter().flatten().any(|note| note.kind == Kind::Rule);
        let whose = match place {
            "user" => ", for all your projects",
            "shared" => ", for your team",
            _ => "",
        };
        let subject = format!("the {} {place}/{name}{whose}", if is_rule { "rule" } else { "note" });
        // The user sees all that a model would later be shown.
        let shown = new_note.map(|note| note.excerpt(usize::MAX)).or(text.map(str::to_owned));
        let change = match (old, shown) {
            (_, None) => format!("deleting {subject}"),
            (None, Some(shown)) => format!("saving {subject}, which says \"{shown}\""),
            (Some(_), Some(shown)) => format!("changing {subject}, to say \"{shown}\""),
        };
        // It could be committed.
        if place == "project" && text.is_some_and(crate::redact::has_credential) {
            return Ok((format!("{change}, and seems to hold a credential"), true));
        }
        Ok((change, is_rule || !whose.is_empty()))
    }

    fn put(&self, place: &str, name: &str, text: Option<&str>) -> Result<(), Error> {
        let path = self.path(place)?.join(name);
        match text {
            Some(text) => {
                palisade_store::replace_file(&path, text.as_bytes()).map_err(|error| Error::failed(&error))
            }
            None => std::fs::remove_file(&path).map_err(|error| {
                Error::new(ErrorKind::Failed, format!("cannot remove {}: {error}", path.display()))
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    fn folders(base: &Path) -> Folders {
        Folders { root: base.to_owned(), user: base.join("user"), local: base.join("local"), shared: None }
    }

    #[test]
    fn each_odd_file_disables_only_itself() {
        let base = tempfile::tempdir().unwrap();
        let (folders, notes) = (folders(base.path()), base.path().join(NOTES));
        assert!(!folders.exist());
        std::fs::create_dir_all(notes.join("more")).unwrap();
        let large = vec![b'a'; (MAX_FILE_KIB << 10) + 1];
        for (name, bytes) in [
            ("A b.MD", &b"\xff\xfeh\0\xe9\0"[..]),
            ("large.md", &large),
            ("latin.md", b"h\xe9"),
            ("x.txt", b""),
        ] {
            std::fs::write(notes.join(name), bytes).unwrap();
        }
        symlink("A b.MD", notes.join("link.md")).unwrap();
        let found =
            Vec::from_iter(folders.all().into_iter().map(|file| format!("{} {:?}", file.name, file.text)));
        let expected = [r#"A b.MD Ok("hé")"#, "more than 256", "not UTF-8", "symlink", "folders are not"];
        assert_eq!(found.len(), expected.len(), "{found:?}");
        assert!(found.iter().zip(expected).all(|(line, part)| line.contains(part)), "{found:?}");
        assert!(folders.weigh("project", "link.md", Some("a")).unwrap_err().message.contains("symlink"));
    }

    #[test]
    fn a_projects_folder_is_not_followed_through_a_symlink_and_the_users_is() {
        let base = tempfile::tempdir().unwrap();
        let folders = folders(base.path());
        std::fs::create_dir_all(base.path().join("else/memory")).unwrap();
        std::fs::write(base.path().join("else/memory/a.md"), "private").unwrap();
        symlink("else", base.path().join(".palisade")).unwrap();
        symlink("else/memory", &folders.user).unwrap();
        let found = Vec::from_iter(folders.all().into_iter().map(|file| (file.place, file.text.is_ok())));
        assert_eq!(found, [("project".to_owned(), false), ("user".to_owned(), true)]);
        assert!(folders.weigh("project", "b.md", Some("b")).is_err());
    }

    #[test]
    fn making_unmaking_or_deleting_a_rule_and_any_change_beyond_the_project_is_weighty() {
        let base = tempfile::tempdir().unwrap();
        let (folders, rule) = (folders(base.path()), "---\nKIND: 'Rules'\n---\nObey.");
        folders.put("local", "rule.md", Some(rule)).unwrap();
        for (place, name, text, change, weighty) in [
            ("project", "a.md", Some("A."), r#"saving the note project/a.md, which says "A.""#, false),
            ("project", "a.md", Some(rule), r#"saving the rule project/a.md, which says "Obey.""#, true),
            ("local", "rule.md", Some("A."), r#"changing the rule local/rule.md, to say "A.""#, true),
            ("local", "rule.md", None, "deleting the rule local/rule.md", true),
            (
                "user",
                "a.md",
                Some("A."),
                r#"saving the note user/a.md, for all your projects, which says "A.""#,
                true,
            ),
        ] {
            assert_eq!(folders.weigh(place, name, text).unwrap(), (change.to_owned(), weighty));
        }
        for (place, name, text) in [
            ("shared", "a.md", Some("A.")),
            ("..", "a.md", Some("A.")),
            ("user", ".a.md", Some("A.")),
            ("user", "a.md", None),
        ] {
            assert!(folders.weigh(place, name, text).is_err(), "{place}/{name}");
        }
    }
}
