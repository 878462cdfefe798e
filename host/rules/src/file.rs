//! One rules file: whether it may be read, what it says, and when that holds.

use std::fs::File;
use std::path::Path;

use palisade_packages::skill::Front;
use palisade_platform::fs::{MetadataExt, Stat};
use palisade_platform::path::Canonical;
use palisade_policy::protected;
use palisade_runtime::Site;

use crate::ignores::Globs;
use crate::saved::{self, Unusable};

const IMPORTED: [&str; 4] = [".md", ".mdc", ".markdown", ".txt"];

/// What its front matter says of when it holds.
#[derive(Debug)]
pub(super) enum When {
    Always,
    /// Once the agent works on a file that these name. The text is for people.
    For(Globs, String),
    /// The model gets this description, and reads the rest if it needs to.
    Wanted(String),
    Never,
}

#[derive(Debug)]
pub(super) struct Rule {
    /// Empty if it holds nothing but imports.
    pub(super) text: String,
    pub(super) when: When,
    /// The files that its `@path` lines name.
    pub(super) imports: Vec<String>,
}

/// Opens a file that a project can have put there, and so can be a link to anything.
fn open_in(site: &Site, real: &Path) -> Result<File, Unusable> {
    let root = site.workspace.root();
    if real.starts_with(root) {
        return if site.is_secret(real) {
            Err(Unusable::Secret)
        } else {
            Ok(site.workspace.open_path(real)?)
        };
    }
    let top = palisade_sandbox::repository(root).filter(|top| real.starts_with(top));
    let file = site.workspace.beside(top.ok_or(Unusable::Outside)?)?.open_path(real)?;
    // Above the workspace, nobody has looked for secret files by their other names.
    if is_named_as_secret(real) {
        Err(Unusable::Secret)
    } else if file.status()?.nlink() > 1 {
        Err(Unusable::Other("it is outside the workspace, and has other hard links".to_owned()))
    } else {
        Ok(file)
    }
}

fn is_named_as_secret(real: &Path) -> bool {
    real.file_name().is_some_and(|name| protected::may_be_secret(&name.to_string_lossy()))
}

impl Rule {
    /// One of the user's `own` can be a link to anywhere, such as their repository of dotfiles.
    pub(super) fn read(site: &Site, path: &Path, own: bool) -> Result<Self, Unusable> {
        let real = path.canonical()?;
        if site.workspace.reserved().iter().any(|reserved| real.starts_with(reserved)) {
            return Err(Unusable::Other("it leads to Palisade's own files".to_owned()));
        }
        let file = match own {
            // A repository's config and the like are no rules.
            _ if real.iter().any(|part| part == ".git") => return Err(Unusable::Outside),
            true if is_named_as_secret(&real) => return Err(Unusable::Secret),
            true if !real.is_file() => return Err(Unusable::Special),
            true => File::open(real)?,
            false => open_in(site, &real)?,
        };
        Self::parse(&saved::text(file)?)
    }

    fn parse(text: &str) -> Result<Self, Unusable> {
        const KEYS: [&str; 6] = ["alwaysapply", "always-apply", "description", "enabled", "globs", "paths"];
        // A document can also open with a horizontal rule.
        let front = Front::of(text).ok().filter(|front| KEYS.iter().any(|key| front.raw(key).is_some()));
        let (body, when) = match &front {
            Some(front) => (front.body, When::of(front)?),
            None => (text, When::Always),
        };
        let (mut imports, mut fence, mut says_more) = (Vec::new(), None::<&str>, false);
        for line in body.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let marks = &line[..line.len() - line.trim_start_matches(['`', '~']).len()];
            fence = match fence {
                Some(open) => (marks != line || !marks.starts_with(open)).then_some(open),
                None => (marks.len() >= 3 && !line[marks.len()..].contains('`')).then_some(marks),
            };
            let is_path = |path: &&str| !path.contains(' ') && IMPORTED.iter().any(|end| path.ends_with(end));
            match line.strip_prefix('@').filter(|path| fence.is_none() && is_path(path)) {
                Some(path) => imports.push(path.to_owned()),
                None => says_more = true,
            }
        }
        Ok(Self { text: if says_more { body.trim().to_owned() } else { String::new() }, when, imports })
    }
}

impl When {
    fn of(front: &Front<'_>) -> Result<Self, Unusable> {
        let switch = |key| front.word(key).map(|word| !["false", "no", "off"].contains(&word.as_str()));
        let always = switch("alwaysapply").or(switch("always-apply"));
        let patterns = patterns(front.raw("paths").or(front.raw("globs")).unwrap_or_default());
        Ok(match always {
            _ if switch("enabled") == Some(false) => Self::Never,
            Some(true) => Self::Always,
            _ if !patterns.is_empty() => {
                let globs = Globs::of(patterns.iter().copied()).map_err(|(number, fault)| {
                    Unusable::Other(format!("number {number} of its paths {fault}"))
                })?;
                Self::For(globs, patterns.join(", "))
            }
            Some(false) => Self::Wanted(front.text("description").unwrap_or_default()),
            None => Self::Always,
        })
    }
}

/// A list of globs in any of YAML's forms, or bare, as in `*.ts, *.tsx`, which is not YAML.
fn patterns(raw: &str) -> Vec<&str> {
    let mut found = Vec::new();
    for line in raw.lines().map(|line| line.split(" #").next().unwrap_or_default().trim()) {
        let line = line.strip_prefix("- ").unwrap_or(line);
        let line = if raw.trim_start().starts_with('[') { line.trim_matches(['[', ']']) } else { line };
        let mut braces = 0_i32;
        let parts = line.split(|c| {
            braces += i32::from(c == '{') - i32::from(c == '}');
            c == ',' && braces <= 0
        });
        found.extend(parts.map(|part| part.trim().trim_matches(['"', '\'']).trim_start_matches("./")));
    }
    found.retain(|pattern| !pattern.is_empty() && *pattern != "null");
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_the_same_however_they_are_written() {
        for written in [
            "paths: src/**/*.{ts,tsx}, *.md",
            "globs: \"src/**/*.{ts,tsx}\",'*.md' # mine",
            "Paths: [\"./src/**/*.{ts,tsx}\", \"*.md\"]",
            "paths: [\n  'src/**/*.{ts,tsx}',\n  '*.md',\n]",
            "alwaysApply: false\npaths:\n  - src/**/*.{ts,tsx}\n  - \"*.md\"",
        ] {
            let Rule { text, when, .. } = Rule::parse(&format!("---\n{written}\n---\nBody\n")).unwrap();
            let When::For(globs, said) = when else { panic!("{written}") };
            assert_eq!((text.as_str(), said.as_str()), ("Body", "src/**/*.{ts,tsx}, *.md"), "{written}");
            assert!(globs.cover("src/a/b.tsx".as_ref()) && !globs.cover("b.tsx".as_ref()));
        }
    }

    #[test]
    fn text_between_horizontal_rules_is_kept_and_code_imports_nothing() {
        let text = "---\nNote: tabs\n---\n```a``` b\n@docs/a.md\n@dataclass\n````\n```\n@b.md\n```\n````";
        let rule = Rule::parse(text).unwrap();
        assert_eq!((rule.text.as_str(), rule.imports), (text, vec!["docs/a.md".to_owned()]));
    }
}
