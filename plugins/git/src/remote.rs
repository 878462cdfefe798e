//! Which remote is meant, and where its branches are kept here.

use palisade_sdk::text::given;
use palisade_sdk::{Error, Result};

use crate::repository::Settings;
use crate::words;

pub(crate) struct Remote {
    pub(crate) name: String,
    pub(crate) refspecs: Vec<String>,
}

impl Remote {
    /// The one that was asked for, else the first that one of these keys names, else the only one or origin.
    pub(crate) fn choose(settings: &Settings, asked: Option<String>, keys: &[&str]) -> Result<Self> {
        let mut names = Vec::new();
        for name in
            settings.entries().filter_map(|(key, _)| key.strip_prefix("remote.")?.strip_suffix(".url"))
        {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        let (asked, usual) = (given(asked), if let [only] = names[..] { only } else { "origin" });
        let set = keys.iter().filter_map(|key| settings.get(key)).find(|name| names.contains(name));
        let name = asked.as_deref().or(set).unwrap_or(usual);
        if !names.contains(&name) {
            let known = if names.is_empty() {
                "There is none".to_owned()
            } else {
                format!("Use one of: {}", names.join(", "))
            };
            return Err(Error::invalid(format!(
                "{name:?} is no remote. {known}. `git remote add` in `shell` adds one."
            )));
        }
        let mut refspecs =
            Vec::from_iter(settings.all(&format!("remote.{name}.fetch")).into_iter().map(str::to_owned));
        if refspecs.is_empty() {
            refspecs.push(format!("+refs/heads/*:refs/remotes/{name}/*"));
        }
        Ok(Self { name: words::name(name)?.to_owned(), refspecs })
    }

    /// Each refspec's name on the remote, in full, and its name here, which can be empty.
    fn pairs(&self) -> impl Iterator<Item = (String, &str)> {
        self.refspecs.iter().filter(|refspec| !refspec.starts_with('^')).map(|refspec| {
            let refspec = refspec.trim_start_matches('+');
            let (theirs, ours) = refspec.split_once(':').unwrap_or((refspec, ""));
            (
                if theirs.starts_with("refs/") { theirs.to_owned() } else { format!("refs/heads/{theirs}") },
                ours,
            )
        })
    }

    /// The names on the remote that a fetch takes.
    pub(crate) fn wanted(&self) -> Vec<String> {
        self.pairs().map(|(theirs, _)| theirs).collect()
    }

    /// The ref here that follows one of the remote's.
    pub(crate) fn tracking(&self, reference: &str) -> Option<String> {
        self.pairs().filter(|(_, ours)| ours.starts_with("refs/")).find_map(|(theirs, ours)| {
            match theirs.split_once('*') {
                Some((start, end)) => {
                    Some(ours.replacen('*', reference.strip_prefix(start)?.strip_suffix(end)?, 1))
                }
                None => (theirs == reference).then(|| ours.to_owned()),
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_branchs_own_remote_comes_before_origin_and_its_refspecs_say_what_follows_what() {
        let settings = Settings(
            "remote.origin.url\na\0remote.My.fork.url\nb\0remote.My.fork.fetch\n+main:refs/remotes/fork/trunk\0\
             remote.My.fork.fetch\n^refs/heads/x\0branch.b.remote\nMy.fork\0"
                .to_owned(),
        );
        let [origin, fork] = ["branch.a.remote", "branch.b.remote"]
            .map(|key| Remote::choose(&settings, None, &[key]).unwrap());
        assert_eq!(origin.tracking("refs/heads/a/b").unwrap(), "refs/remotes/origin/a/b");
        assert_eq!(fork.wanted(), ["refs/heads/main"]);
        assert_eq!(
            ["refs/heads/main", "refs/heads/x"].map(|name| fork.tracking(name)),
            [Some("refs/remotes/fork/trunk".to_owned()), None]
        );
        assert!(Remote::choose(&settings, Some("https://a.test".to_owned()), &[]).is_err());
    }
}
