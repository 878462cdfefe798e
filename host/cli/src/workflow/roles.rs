//! Finds the subagents' roles: in the bundle, then the user's folder, then the project's.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use palisade_packages::skill::{Entry, Front};
use palisade_platform::path::Canonical;
use palisade_policy::{Effect, Pattern};
use palisade_subagents::Role;
use palisade_words::{retold, t};
use serde_json::Value;

use crate::wiring::{self, Setting};

const MAX_FILES: usize = 64;
const MAX_BYTES: usize = 32 << 10;
const IN_PROJECT: &str = ".palisade/roles";

/// Where the roles' files are.
#[derive(Clone)]
pub(crate) struct Roles {
    user: PathBuf,
    project: Option<PathBuf>,
}

impl Roles {
    pub(crate) fn of(setting: &Setting) -> Self {
        let project = wiring::root().ok().map(|root| root.join(IN_PROJECT));
        Self { user: setting.home.config.with_file_name("roles"), project }
    }

    /// Sorted by name, and then why any is left out.
    pub(crate) fn read(&self) -> (Vec<Role>, Vec<String>) {
        let (mut roles, mut problems) = (BTreeMap::new(), Vec::new());
        let mut add = |source: &Path, role: Result<Role>, replaces: bool| match role {
            Ok(role) if replaces || !roles.contains_key(&role.name) => {
                drop(roles.insert(role.name.clone(), role))
            }
            left_out => {
                let cause = left_out.err().unwrap_or_else(|| anyhow!("its name is taken; give it another"));
                problems.push(format!("The role in {} is left out: {cause:#}.", source.display()));
            }
        };
        for (name, text) in palisade_bundle::ROLES {
            add(name.as_ref(), parse(text, name), true);
        }
        for (folder, is_own) in [(&self.user, true)].into_iter().chain(self.project.iter().zip([false])) {
            let mut files = markdown_in(folder).into_iter();
            files.by_ref().take(MAX_FILES).for_each(|file| add(&file, load(&file, is_own), is_own));
            if let Some(next) = files.next() {
                add(&next, Err(anyhow!("a folder can have {MAX_FILES}, so those after it are too")), false);
            }
        }
        (roles.into_values().collect(), problems)
    }

    /// For `/agents`.
    pub(crate) fn listing(&self) -> String {
        let (roles, problems) = self.read();
        let line = |mut role: Role| {
            role.description = super::bundled::translated(&role.description).unwrap_or(role.description);
            format!("{}: {}", role.name, role.summary())
        };
        let (lines, problems) = (roles.into_iter().map(line), problems.iter().map(|problem| retold(problem)));
        let more = t!("listing-roles-more", user = self.user.display(), project = IN_PROJECT);
        Vec::from_iter(lines.chain(problems).chain([more])).join("\n")
    }
}

fn markdown_in(folder: &Path) -> Vec<PathBuf> {
    let files = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files = Vec::from_iter(
        files.filter(|file| file.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("md"))),
    );
    files.sort();
    files
}

fn load(file: &Path, is_own: bool) -> Result<Role> {
    // A project's link could lead to a file that no tool may read.
    ensure!(is_own || file.canonical()? == file, "it is reached through a link; copy it there");
    parse(&Entry(file.to_owned()).text()?, &file.file_stem().unwrap_or_default().to_string_lossy())
}

fn parse(text: &str, file_name: &str) -> Result<Role> {
    ensure!(text.len() <= MAX_BYTES, "it is larger than {} KiB", MAX_BYTES >> 10);
    let front = Front::of(text).map_err(anyhow::Error::msg)?;
    let name = front.word("name").unwrap_or(file_name.to_lowercase()).replace([' ', '_'], "-");
    ensure!(
        name.chars().count() <= 48 && name.chars().all(|c| c.is_alphanumeric() || c == '-'),
        "a name has up to 48 letters, digits and hyphens"
    );
    ensure!(!front.body.trim().is_empty(), "it has no instructions");
    let effect = |word: String| {
        serde_json::from_value::<Effect>(word.as_str().into())
            .map_err(|_| anyhow!("{word:?} is no effect; they are read, write, execute and external"))
    };
    Ok(Role {
        name,
        description: format!(
            "{:.300}",
            front.text("description").context("it needs a `description` in its front matter")?
        ),
        effects: words(&front, "effects")?
            .into_iter()
            .map(effect)
            .chain([Ok(Effect::Read)])
            .collect::<Result<_>>()?,
        tools: words(&front, "tools")?.into_iter().map(Pattern).collect(),
        instructions: front.body.to_owned(),
    })
}

/// A YAML list, or words with commas or spaces between them.
fn words(front: &Front<'_>, key: &str) -> Result<Vec<String>> {
    let items = match front.value(key).map_err(anyhow::Error::msg)? {
        Value::Null => Vec::new(),
        Value::Array(items) => items,
        one => vec![one],
    };
    let texts =
        items.iter().map(|item| item.as_str().with_context(|| format!("`{key}` must be a list of words")));
    let text = texts.collect::<Result<Vec<_>>>()?.join(" ").to_lowercase().replace(',', " ");
    Ok(text.split_whitespace().map(str::to_owned).collect())
}

#[test]
fn a_role_is_the_same_however_its_lists_are_written() {
    let role = |front: &str| {
        parse(&format!("---\ndescription: Checks: all\n{front}\n---\nLook."), "My Role").unwrap()
    };
    let plain = role("effects: read, execute\ntools: read, git.*");
    assert_eq!((plain.name.as_str(), plain.summary()), ("my-role", "Checks: all (read, execute)".to_owned()));
    for front in [
        "effects: [Execute]\ntools: [read, 'git.*']",
        "Effects: execute read # no writing\nTools:\n  - Read\n  - git.*",
        "name: my_role\neffects: \"execute\"\ntools: read git.*\nmodel: other",
    ] {
        assert_eq!(role(front), plain, "{front}");
    }
}
