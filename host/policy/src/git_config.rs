//! Which changes to a git config are harmless. Many keys name a program, so only a listed few pass,
//! and only in the plain form that git itself writes.

const HARMLESS: [(&str, &[&str]); 9] = [
    ("branch", &["description", "merge", "pushremote", "rebase", "remote", "vscode-merge-base"]),
    (
        "core",
        &[
            "autocrlf",
            "bare",
            "filemode",
            "ignorecase",
            "logallrefupdates",
            "precomposeunicode",
            "repositoryformatversion",
            "sparsecheckout",
            "sparsecheckoutcone",
            "symlinks",
        ],
    ),
    ("extensions", &["objectformat", "refstorage", "worktreeconfig"]),
    ("index", &["sparse"]),
    ("pull", &["ff", "rebase"]),
    ("push", &["autosetupremote", "default"]),
    ("remote", &["fetch", "partialclonefilter", "promisor", "pushurl", "tagopt", "url"]),
    ("submodule", &["active", "url"]),
    ("user", &["email", "name"]),
];
const SCHEMES: [&str; 5] = ["file", "git", "http", "https", "ssh"];

/// One line, with the header that it is under. A header is under itself.
type Entry<'a> = (&'a str, &'a str);

fn entries(text: &str) -> Vec<Entry<'_>> {
    let (mut header, mut entries, mut rest) = ("", Vec::new(), text);
    while !rest.is_empty() {
        // A backslash continues a line.
        let end = rest
            .match_indices('\n')
            .find(|&(at, _)| !rest[..at].ends_with('\\'))
            .map_or(rest.len(), |(at, _)| at + 1);
        let (line, after) = rest.split_at(end);
        let line = line.trim_end_matches('\n');
        if line.trim_start().starts_with('[') {
            header = line;
        }
        entries.push((header, line));
        rest = after;
    }
    entries
}

fn is_plain(text: &str) -> bool {
    !text.contains(|c: char| c.is_control() || "\"\\#;[]".contains(c))
}

/// The name in a header that has nothing else on its line.
fn section(header: &str) -> Option<String> {
    let inner = header.trim().strip_prefix('[')?.strip_suffix(']')?;
    let (name, subsection) = inner
        .split_once(" \"")
        .map_or(Some((inner, "")), |(name, rest)| Some((name, rest.strip_suffix('"')?)))?;
    (name.chars().all(|c| c.is_ascii_alphabetic()) && is_plain(subsection)).then(|| name.to_ascii_lowercase())
}

fn key_and_value(line: &str) -> Option<(String, &str)> {
    line.split_once('=').map(|(key, value)| (key.trim().to_ascii_lowercase(), value.trim()))
}

fn is_harmless((header, line): Entry<'_>) -> bool {
    let Some(section) = section(header) else { return false };
    let Some((_, keys)) = HARMLESS.iter().find(|(name, _)| *name == section) else { return false };
    // `ext::` and unknown schemes start a helper program, and a leading dash is an option to ssh.
    let is_inert = |value: &str| {
        !value.contains("::")
            && value
                .split_once("://")
                .is_none_or(|(scheme, rest)| SCHEMES.contains(&scheme) && !rest.starts_with('-'))
    };
    line == header
        || key_and_value(line).is_some_and(|(key, value)| {
            keys.contains(&key.as_str())
                && is_plain(value)
                && is_inert(value)
                && (key == "tagopt" || !value.starts_with('-'))
        })
}

/// `new` without what it adds that is not harmless. It is `old` if `new` has lost such a line.
pub fn harmless_part(old: &str, new: &str) -> String {
    let (before, after) = (entries(old), entries(new));
    if before
        .iter()
        .any(|&entry| !is_harmless(entry) && !entry.1.trim().is_empty() && !after.contains(&entry))
    {
        return old.to_owned();
    }
    let kept = after.into_iter().filter(|&entry| before.contains(&entry) || is_harmless(entry));
    kept.flat_map(|(_, line)| [line, "\n"]).collect()
}

/// The folder of hooks that a config names, relative to the working tree, and the files that it
/// includes, relative to itself.
pub fn references(config: &[u8]) -> (Option<String>, Vec<String>) {
    let (text, _) = encoding_rs::UTF_8.decode_with_bom_removal(config);
    let entries = entries(&text);
    let values = |prefix: &'static str, wanted: &'static str| {
        let is_inside = move |entry: &&Entry<'_>| entry.0.trim().to_ascii_lowercase().starts_with(prefix);
        entries.iter().filter(is_inside).filter_map(move |&(header, line)| {
            // A key can follow its header on one line, and a comment its value.
            let line = if line == header { line.split_once(']')?.1 } else { line };
            let (_, value) = key_and_value(line).filter(|(key, _)| key == wanted)?;
            match value.strip_prefix('"') {
                Some(quoted) => quoted.split('"').next().map(str::to_owned),
                None => value.split(['#', ';']).next().map(|value| value.trim_end().to_owned()),
            }
        })
    };
    (values("[core]", "hookspath").next_back(), values("[include", "path").collect())
}

/// The logins in a config's addresses and extra headers.
pub fn credentials(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| match key_and_value(line) {
        Some((key, value)) if key == "extraheader" => value.trim_matches('"').rsplit(' ').next(),
        _ => {
            let login = line.split_once("://")?.1.split('/').next()?.rsplit_once('@')?.0;
            // With no password, a long user name is a token.
            login
                .split_once(':')
                .map(|(_, password)| password)
                .or(Some(login).filter(|name| name.len() >= 30))
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const OLD: &str = "# mine\n[core]\n\tbare = false\n[alias]\n\tx = !a \\\n b\n";

    #[test]
    fn tracking_and_remotes_pass_and_whatever_names_a_program_does_not() {
        let harmless = "[remote \"origin\"]\n\turl = git@host:a/b.git\n[branch \"a/b\"]\n\tremote = origin\n";
        assert_eq!(harmless_part(OLD, &format!("{OLD}{harmless}")), format!("{OLD}{harmless}"));
        assert_eq!(harmless_part(&format!("{OLD}{harmless}"), OLD), OLD);
        for added in [
            "[core]\n\tfsmonitor = x",
            "[CORE] sshCommand = x",
            "[core]\nbare = false\rpager = x",
            "[include]\n\tpath = x",
            "[remote \"o\"]\n\turl = ext::sh x",
            "[remote \"o\"]\n\turl = ssh://-oProxyCommand=x",
            "[remote \"o\"]\n\tuploadpack = x",
            "[remote \"o\"]\n\turl = a\\\n[core]\n\tpager = x",
            "[core.x]\n\tbare = x",
        ] {
            let kept = harmless_part(OLD, &format!("{OLD}{added}\n"));
            assert!(!kept.strip_prefix(OLD).unwrap().contains('x'), "{kept}");
        }
        assert_eq!(harmless_part(OLD, "[core]\n\tbare = false\n"), OLD);
    }

    #[test]
    fn logins_are_found_in_addresses_and_headers() {
        let text = "[url \"https://me:one@a.test/\"]\n\turl = ssh://somebody@a.test/b@c\n\textraHeader = \"Authorization: Bearer two\"\n";
        assert_eq!(Vec::from_iter(credentials(text)), ["one", "two"]);
    }

    #[test]
    fn moved_hooks_are_found_however_the_config_was_saved() {
        for text in [
            "\u{feff}[core]\r\n\thooksPath = .husky\r\n",
            "[core]\n\thooksPath = .husky # the team's",
            "[Core] hookspath = \".husky\" ; the team's\n",
        ] {
            assert_eq!(references(text.as_bytes()), (Some(".husky".into()), vec![]), "{text:?}");
        }
    }

    #[test]
    fn a_config_can_move_its_hooks_and_include_other_files() {
        let text = "[core]\n\thooksPath = .husky\n[includeIf \"gitdir:x\"]\n\tpath = \"../team\"\n";
        assert_eq!(references(text.as_bytes()), (Some(".husky".into()), vec!["../team".into()]));
    }
}
