//! A skill in a session: what the model reads of it, and what its commands get.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use palisade_platform::WINDOWS;
use palisade_platform::path::slashed;
use palisade_platform::program::{self, PATH_SEPARATOR};
use palisade_policy::Grant;
use palisade_policy::protected::may_be_secret;
use palisade_runtime::{Code, Manifest, Outfit, Plugin, Provided, causes};
use palisade_store::Digest;

use super::entry::text_of;
use super::front::Front;
use super::{Entry, pairs};
use crate::tree::LITTER;
use crate::{Shelf, Tree};

const MAX_NAMED: usize = 30;
const MAX_WALKED: usize = 1000;
const MAX_ASSET_MIB: u64 = 16;
/// The pip of the Python that scripts get. pyenv's own would fail, as it then writes in pyenv's folder.
const PIP: &str = "#!/bin/sh\nexec python3 -c 'import runpy, sys; sys.path = [p for p in sys.path if p]; \
    runpy.run_module(\"pip\", run_name=\"__main__\", alter_sys=True)' \"$@\"\n";

/// Where a skill's files are.
pub enum Files {
    /// In the binary. This is all of its text.
    Bundled(&'static str),
    /// Where they were found, so that a change shows at the next use, unless they are pinned.
    Found {
        /// As it was found.
        entry: Entry,
        /// Where its text really is.
        file: PathBuf,
        /// Where the rest is, if it is not a loose file.
        folder: Option<PathBuf>,
        /// No link in its package may lead out of this.
        bounds: PathBuf,
        /// The digest that has been trusted or checked. A copy of that package is then all that is used.
        pinned: OnceLock<Digest>,
    },
    /// In an installed package.
    Installed(Shelf, Digest),
}

/// One skill that can be used.
pub struct Skill {
    /// What it says of itself.
    pub manifest: Manifest,
    /// Where it is from, which is part of its identity.
    pub source: String,
    /// Where its files are.
    pub files: Files,
    /// What its commands have with no question, and the secrets that they can ask for.
    pub grant: Grant,
    /// The user's values for its settings.
    pub settings: BTreeMap<String, String>,
    /// Whether it has been read or run.
    pub used: AtomicBool,
    /// Its package, which is opened when it is first used.
    pub opened: OnceLock<Result<Tree, String>>,
}

fn explain(error: io::Error) -> String {
    causes(&error)
}

/// Whether this machine has a program.
pub fn is_on_path(program: &str) -> bool {
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
        .any(|folder| program::at(folder.join(program)).is_some())
}

impl Skill {
    /// Its tools, which the stock component serves.
    pub fn plugin(self: &Arc<Self>, (stock, code): &(Manifest, Arc<Code>)) -> Plugin {
        let Manifest { name, version, summary, attributes, .. } = &self.manifest;
        let mut manifest = Manifest::new(format!("skill.{name}"), version.clone(), summary.clone());
        for mut tool in stock.tools.iter().cloned() {
            if tool.name == "read" {
                tool.description.clone_from(summary);
            }
            if tool.name != "read" || attributes.contains_key("command-only") {
                tool.attributes.insert("unlisted".to_owned(), String::new());
            }
            manifest.tools.push(tool);
        }
        let plugin = Plugin::new(manifest, Arc::clone(code)).bundled().from_source(&self.source);
        plugin.granted(self.grant.clone()).outfitted(Arc::clone(self) as _)
    }

    /// Its package and its signature, if it was found in a folder. This pins it.
    pub fn pack(&self) -> Option<io::Result<(Vec<u8>, Option<String>)>> {
        let Files::Found { entry, bounds, pinned, .. } = &self.files else { return None };
        Some(entry.pack(bounds).and_then(|(package, signature)| {
            let digest = Digest::of(&package);
            let same = *pinned.get_or_init(|| digest.clone()) == digest;
            same.then_some((package, signature))
                .ok_or_else(|| io::Error::other("the skill has changed since Palisade started"))
        }))
    }

    /// `None` if its files are used where they are.
    fn tree(&self) -> Result<Option<&Tree>, String> {
        if matches!(&self.files, Files::Bundled(_))
            || matches!(&self.files, Files::Found { pinned, .. } if pinned.get().is_none())
        {
            return Ok(None);
        }
        let package = || match &self.files {
            Files::Installed(shelf, digest) => shelf.package(&self.manifest.name, digest),
            _ => self.pack().transpose().map(|packed| packed.unwrap_or_default().0),
        };
        let open = || package().and_then(|bytes| Tree::of_archive(&bytes)).map_err(explain);
        self.opened.get_or_init(open).as_ref().map(Some).map_err(Clone::clone)
    }

    /// Its folder, if that is used where it is.
    fn live_folder(&self) -> Option<&PathBuf> {
        match &self.files {
            Files::Found { folder, pinned, .. } => folder.as_ref().filter(|_| pinned.get().is_none()),
            Files::Bundled(_) | Files::Installed(..) => None,
        }
    }

    /// The programs that it declares and that are not on `PATH`, each with its package.
    pub fn missing_programs(manifest: &Manifest) -> Vec<(&str, &str)> {
        pairs(manifest, "programs").filter(|(program, _)| !is_on_path(program)).collect()
    }

    /// Its text for the model, with how to use its files here. `arguments` are those of its `/command`.
    pub fn instructions(&self, arguments: Option<&str>) -> Result<String, String> {
        self.used.store(true, Ordering::Relaxed);
        let text = match (&self.files, self.tree()?) {
            (Files::Bundled(text), _) => (*text).to_owned(),
            (Files::Found { file, .. }, None) => Entry(file.clone()).text().map_err(explain)?,
            (_, tree) => text_of(
                &tree.and_then(|tree| tree.files.get("SKILL.md")).ok_or("its package has no SKILL.md")?.0,
            ),
        };
        let mut text = Front::of(&text)?.body.trim().replace("{baseDir}", "$SKILL_DIR");
        if let Some(arguments) = arguments {
            text = filled(&text, arguments, self.manifest.attributes.contains_key("argument-hint"));
        }
        let (name, mut files) = (&self.manifest.name, self.assets()?);
        files.retain(|file| !file.eq_ignore_ascii_case("SKILL.md"));
        if files.is_empty() && super::declarations(&self.manifest).is_empty() && !text.contains(" install ") {
            return Ok(text);
        }
        let mut notes = format!(
            "[Run this skill's commands with call_tool, name skill.{name}.run, arguments {{\"command\": \"...\"}}, and not \
             with shell. They start in the workspace. `pip install` and `npm install -g` work there."
        );
        if !files.is_empty() {
            if files.len() > MAX_NAMED {
                files.splice(MAX_NAMED.., ["and more".to_owned()]);
            }
            notes += &format!(
                " Its files are under $SKILL_DIR/, and skill.{name}.read {{\"file\": \"...\"}} shows one: {}.",
                files.join(", ")
            );
        }
        for (program, _) in Self::missing_programs(&self.manifest) {
            notes += &format!(" {program} is not installed; the user can run `palisade skill setup {name}`.");
        }
        for (variable, _) in self.variables().filter(|(_, value)| value.is_empty()) {
            notes += &format!(
                " ${variable} is not set; the user can run `palisade skill set {name} {variable}=VALUE`."
            );
        }
        Ok(format!("{notes}]\n\n{text}"))
    }

    fn variables(&self) -> impl Iterator<Item = (&str, &str)> {
        pairs(&self.manifest, "settings")
            .map(|(name, usual)| (name, self.settings.get(name).map_or(usual, String::as_str)))
    }

    /// Fills `scratch` the first time. Returns the canonical folder that commands read its files in.
    fn lay_out(&self, scratch: &Path, modules: &Path) -> Result<Option<PathBuf>, String> {
        let (mut own, link) = (Tree::default(), scratch.join("node_modules"));
        let installed = self.tree()?.map(|tree| (tree, scratch.join("skill").join(&self.manifest.name)));
        let mut fill = || {
            ["bin/pip", "bin/pip3"]
                .iter()
                .try_for_each(|name| own.add(name.as_ref(), 0o755, PIP.as_bytes()))?;
            own.unpack(scratch)?;
            installed.iter().try_for_each(|(tree, folder)| tree.unpack(folder))?;
            // For Node's `import`, which looks above the script and knows no NODE_PATH. On Windows, most users
            // may make no symlink.
            if WINDOWS { std::fs::create_dir(&link) } else { palisade_platform::fs::symlink(modules, &link) }
        };
        if !(link.is_symlink() || WINDOWS && link.is_dir()) {
            fill().map_err(explain)?;
        }
        Ok(installed.map(|(_, folder)| folder).or(self.live_folder().cloned()))
    }
}

/// One of the files of a skill that is used where it is.
fn read_beneath(folder: &Path, path: &str) -> io::Result<Vec<u8>> {
    let folder = cap_std::fs::Dir::open_ambient_dir(folder, cap_std::ambient_authority())?;
    let (real, mut bytes) = (folder.canonicalize(path)?, Vec::new());
    if may_be_secret(&real.file_name().unwrap_or_default().to_string_lossy()) {
        return Err(io::Error::other("it may be a secret file"));
    } else if !folder.is_file(&real) {
        return Err(io::ErrorKind::NotFound.into());
    }
    let most = MAX_ASSET_MIB << 20;
    if folder.open(real)?.take(most + 1).read_to_end(&mut bytes)? as u64 > most {
        let cause = format!("it has more than {MAX_ASSET_MIB} MiB; a command can read it under $SKILL_DIR");
        return Err(io::Error::other(cause));
    }
    Ok(bytes)
}

/// One pass, so that nothing in the arguments is taken for a placeholder.
fn filled(text: &str, arguments: &str, numbered: bool) -> String {
    let words = shell_words::split(arguments)
        .unwrap_or_else(|_| arguments.split_whitespace().map(str::to_owned).collect());
    // Commands count from 1, and newer skills from 0.
    let (first, mut used) = (usize::from(!text.contains("$0")), false);
    let mut pieces = text.split('$');
    let mut whole = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let word = |index: usize| words.get(index).map_or("", String::as_str);
        let indexed = piece.strip_prefix("ARGUMENTS[").and_then(|rest| rest.split_once(']'));
        let indexed = indexed.and_then(|(index, rest)| Some((word(index.parse().ok()?), rest)));
        let digit = piece
            .split_at_checked(1)
            .filter(|(_, rest)| numbered && !rest.starts_with(|c: char| c.is_ascii_digit()));
        let digit = digit
            .and_then(|(digit, rest)| Some((word(digit.parse::<usize>().ok()?.checked_sub(first)?), rest)));
        let found = indexed.or(piece.strip_prefix("ARGUMENTS").map(|rest| (arguments, rest))).or(digit);
        used |= found.is_some();
        whole.extend(<[&str; 2]>::from(found.unwrap_or(("$", piece))));
    }
    if used || arguments.is_empty() { whole } else { format!("{whole}\n\nThe user's request: {arguments}") }
}

impl Outfit for Skill {
    fn provide(&self, private: &Path, scratch: &Path) -> Result<Provided, String> {
        self.used.store(true, Ordering::Relaxed);
        let (python, node, modules) =
            (private.join("python"), private.join("node"), private.join("node/lib/node_modules"));
        let folder = self.lay_out(scratch, &modules)?;
        // Those last, so that nothing installed there stands in for one of the system's programs.
        let mut path = scratch.join("bin").into_os_string();
        path.extend([PATH_SEPARATOR.into(), std::env::var_os("PATH").unwrap_or_default()]);
        for folder in [&python, &node] {
            path.extend([PATH_SEPARATOR.into(), folder.join("bin").into_os_string()]);
        }
        let mut variables = vec![
            ("PATH", path),
            ("PIP_TARGET", python.clone().into()),
            ("PIP_ROOT_USER_ACTION", "ignore".into()),
            ("PIP_DISABLE_PIP_VERSION_CHECK", "1".into()),
            ("npm_config_update_notifier", "false".into()),
            ("PYTHONPATH", python.into()),
            ("PYTHONDONTWRITEBYTECODE", "1".into()),
            ("npm_config_prefix", node.into()),
            ("NODE_PATH", modules.into()),
        ];
        variables.extend(
            folder
                .iter()
                .flat_map(|folder| ["SKILL_DIR", "CLAUDE_SKILL_DIR"].map(|name| (name, folder.into()))),
        );
        variables.extend(
            self.variables().filter(|(_, value)| !value.is_empty()).map(|(name, value)| (name, value.into())),
        );
        let secrets =
            pairs(&self.manifest, "secrets").map(|(variable, name)| (variable.to_owned(), name.to_owned()));
        Ok(Provided {
            folder: None,
            apart: false,
            readable: folder.into_iter().chain([scratch.to_owned()]).collect(),
            variables: variables.into_iter().map(|(name, value)| (name.to_owned(), value)).collect(),
            secrets: secrets.filter(|(_, name)| self.grant.disclosable.contains(name)).collect(),
        })
    }

    fn assets(&self) -> Result<Vec<String>, String> {
        let Some(folder) = self.live_folder() else {
            return Ok(self.tree()?.into_iter().flat_map(|tree| tree.files.keys().cloned()).collect());
        };
        let walk = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
        let walk = walk.filter_entry(|entry| !LITTER.iter().any(|name| entry.file_name() == *name));
        let files = walk.flatten().take(MAX_WALKED).filter(|entry| !entry.file_type().is_dir());
        Ok(files
            .filter_map(|entry| {
                Some(slashed(entry.path().strip_prefix(folder).ok()?.to_str()?.as_ref()).into_owned())
            })
            .collect())
    }

    fn asset(&self, path: &str) -> Result<Option<Vec<u8>>, String> {
        if path.eq_ignore_ascii_case("SKILL.md") {
            return self.instructions(None).map(|text| Some(text.into_bytes()));
        }
        let Some(folder) = self.live_folder() else {
            return Ok(self
                .tree()?
                .and_then(|tree| tree.files.get(path))
                .map(|(content, _)| content.clone()));
        };
        match read_beneath(folder, path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            read => read.map(Some).map_err(|error| format!("{path:.200} cannot be read: {error}")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_fill_their_places_once_and_are_never_lost() {
        for (text, numbered, expected) in [
            ("Fix $ARGUMENTS, $ARGUMENTS[1], $1.", false, "Fix 'a b' $1, $1, $1."),
            ("$1 and $2 cost $10", true, "a b and $1 cost $10"),
            ("$0 then $1$2", true, "a b then $1"),
            ("Cost $5", false, "Cost $5\n\nThe user's request: 'a b' $1"),
        ] {
            assert_eq!(filled(text, "'a b' $1", numbered), expected);
        }
    }

    #[test]
    fn a_file_that_is_too_large_is_refused_and_not_cut() {
        let folder = tempfile::tempdir().unwrap();
        let size = |bytes| {
            std::fs::File::create(folder.path().join("a")).unwrap().set_len(bytes).unwrap();
            read_beneath(folder.path(), "a").map(|read| read.len()).map_err(|error| error.to_string())
        };
        assert_eq!(size(16 << 20), Ok(16 << 20));
        assert!(size((16 << 20) + 1).unwrap_err().starts_with("it has more than 16 MiB"));
    }
}
