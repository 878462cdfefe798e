//! The tools that use a remote: fetch, pull and push. The host makes the connection, and all else happens here,
//! so that hooks run with no login.

use palisade_sdk::git::{self, Update};
use palisade_sdk::text::given;
use palisade_sdk::{Error, ErrorKind, Result, tool};

use crate::remote::Remote;
use crate::repository::{self, Repository, Settings, adding};
use crate::secrets::{self, LISTING};
use crate::signing;
use crate::words;

/// Of a first push of a long history, the newest are searched for secret files.
const SEARCHED: &str = "--max-count=2000";

/// Fetch a remote's branches with the user's login. They are asked first.
#[tool(read, write, execute, external)]
pub(crate) fn fetch(
    /// Its name. Default: the branch's, or origin.
    remote: Option<String>,
    /// Forget the branches that it no longer has.
    prune: Option<bool>,
    /// All of its tags too.
    tags: Option<bool>,
    folder: Option<String>,
) -> Result<String> {
    let repository = Repository::at(folder)?;
    let (settings, branch) = (repository.settings()?, repository.branch().unwrap_or_default());
    let remote = Remote::choose(&settings, remote, &[&format!("branch.{branch}.remote")])?;
    let said = bring(&repository, &settings, &remote, prune, tags == Some(true))?;
    Ok(if said.is_empty() { format!("{} has nothing new.", remote.name) } else { said })
}

fn bring(
    repository: &Repository,
    settings: &Settings,
    remote: &Remote,
    prune: Option<bool>,
    tags: bool,
) -> Result<String> {
    let (name, mut wanted) = (&remote.name, remote.wanted());
    let address = repository.read(&["remote", "get-url", "--", name])?;
    let tag_option = if tags { Some("--tags") } else { settings.get(&format!("remote.{name}.tagopt")) };
    let tag_option = tag_option.filter(|option| ["--tags", "--no-tags"].contains(option));
    wanted.extend((tag_option == Some("--tags")).then(|| "refs/tags/*".to_owned()));
    let mirror = git::fetch(&repository.folder, address.trim_end_matches('\n'), &wanted)
        .map_err(|error| Error { message: words::ends(&error.message), ..error })?;

    let prune = prune.or(settings.is_on(&format!("remote.{name}.prune")));
    let mut arguments = vec!["-c", "protocol.file.allow=always", "fetch", "--no-recurse-submodules"];
    arguments.extend(
        prune.map(|prune| if prune { "--prune" } else { "--no-prune" }).into_iter().chain(tag_option),
    );
    arguments.extend(["--", &mirror].into_iter().chain(remote.refspecs.iter().map(String::as_str)));
    let named = |text: &str| text.replace(&mirror, name);
    let said =
        repository.change(&arguments).map_err(|error| Error { message: named(&error.message), ..error })?;
    Ok(named(&said))
}

/// Fetch, and then merge or rebase onto the branch's upstream. The user is asked first.
#[tool(read, write, execute, external)]
pub(crate) fn pull(
    remote: Option<String>,
    /// The remote's branch, if not the upstream.
    branch: Option<String>,
    /// Default: as git's settings say, or else a merge.
    rebase: Option<bool>,
    folder: Option<String>,
) -> Result<String> {
    let repository = Repository::at(folder)?;
    let (settings, current) = (repository.settings()?, repository.branch()?);
    let key = |name: &str| format!("branch.{current}.{name}");
    let remote = Remote::choose(&settings, remote, &[&key("remote")])?;
    let upstream = settings.get(&key("merge")).filter(|_| settings.get(&key("remote")) == Some(&remote.name));
    let theirs = match (given(branch), upstream) {
        (None, Some(upstream)) => upstream.to_owned(),
        (named, _) => format!("refs/heads/{}", words::name(named.as_ref().unwrap_or(&current))?),
    };
    let missing = || {
        Error::new(
            ErrorKind::NotFound,
            format!("{} has no {theirs} that is fetched here. Name a `branch`.", remote.name),
        )
    };
    let tracking = remote.tracking(&theirs).ok_or_else(missing)?;
    let fetched = bring(&repository, &settings, &remote, None, false)?;
    repository.id(&tracking)?.ok_or_else(missing)?;

    let (before, signs) = (repository.id("HEAD")?, signing::is_wanted(&settings));
    let mode = if settings.get(&key("rebase")).is_some() { key("rebase") } else { "pull.rebase".to_owned() };
    let only_forward = rebase.is_none() && settings.get("pull.ff") == Some("only");
    let rebases = rebase.or(settings.is_on(&mode)) == Some(true) && before.is_some() && !only_forward;
    let mut arguments = match (rebases, settings.is_on("pull.ff")) {
        (true, _) if settings.get(&mode) == Some("merges") => {
            vec!["rebase", "--fork-point", "--rebase-merges"]
        }
        (true, _) => vec!["rebase", "--fork-point"],
        _ if only_forward => vec!["merge", "--ff-only"],
        (false, Some(false)) => vec!["merge", "--no-edit", "--no-ff"],
        (false, _) => vec!["merge", "--no-edit"],
    };
    // A merge's message takes the name as it is given.
    let short = tracking.strip_prefix("refs/remotes/").filter(|short| !short.starts_with('-'));
    let short = match short {
        Some(short) if repository.id(short)? == repository.id(&tracking)? => short,
        _ => &tracking,
    };
    arguments.extend(signs.then_some("--no-gpg-sign").into_iter().chain([short]));
    let said = match repository.change(&arguments) {
        Ok(said) => said,
        Err(error) => return Err(adding(error, way_on(&repository, signs)?)),
    };
    if let Some(before) = before.filter(|_| signs) {
        signing::sign(&repository, &["--not", &before, &tracking]).map_err(|error| {
            adding(error, "[The pull is done, but the commits that it made are not signed.]")
        })?;
    }
    // A rebase counts its steps on one line.
    let said = said.lines().map(|line| line.rsplit('\r').next().unwrap_or(line).trim_start_matches("\x1b[K"));
    Ok(words::lines([&*fetched].into_iter().chain(said)))
}

/// What to do after a merge or a rebase that has stopped.
fn way_on(repository: &Repository, signs: bool) -> Result<&'static str> {
    if repository.id("MERGE_HEAD")?.is_some() {
        return Ok("[Resolve the conflicts, and then git.commit with `all`.]");
    }
    let is_rebasing = repository.id("REBASE_HEAD")?.is_some() && repository.branch().is_err();
    if is_rebasing && signs {
        repository.change(&["rebase", "--abort"])?;
        return Ok(
            "[The rebase is taken back, as `shell` could not sign the rest. Pull with `rebase` false.]",
        );
    }
    Ok(if is_rebasing {
        "[Resolve the conflicts, `git add` them, and `git rebase --continue` in `shell`.]"
    } else {
        ""
    })
}

/// Push a branch or a tag with the user's login. They are asked first. A branch with no upstream gets one.
#[tool(read, write, execute, external)]
pub(crate) fn push(
    /// Its name. Default: the branch's, or origin.
    remote: Option<String>,
    /// Default: the current one.
    branch: Option<String>,
    /// A tag to push in place of a branch.
    tag: Option<String>,
    /// Its name on the remote, if that differs.
    to: Option<String>,
    /// Overwrite the remote's branch, if it is still as it was last fetched.
    force: Option<bool>,
    set_upstream: Option<bool>,
    folder: Option<String>,
) -> Result<String> {
    let repository = Repository::at(folder)?;
    let settings = repository.settings()?;
    let (kind, name) = match (given(branch), given(tag)) {
        (None, Some(tag)) if force != Some(true) => ("tags", tag),
        (_, Some(_)) => return Err(Error::invalid("`tag` goes with neither `branch` nor `force`.")),
        (Some(branch), None) if branch != "HEAD" => ("heads", branch),
        (_, None) => ("heads", repository.branch()?),
    };
    let key = |part: &str| format!("branch.{name}.{part}");
    let remote =
        Remote::choose(&settings, remote, &[&key("pushremote"), "remote.pushdefault", &key("remote")])?;
    let to = given(to).unwrap_or(name.clone());
    let [ours, reference] =
        [words::name(&name)?, words::name(&to)?].map(|name| format!("refs/{kind}/{name}"));
    let target = repository.id(&ours)?;
    let target = target.ok_or_else(|| {
        Error::new(ErrorKind::NotFound, format!("There is no {ours}, or it has no commit yet."))
    })?;
    let tracking = remote.tracking(&reference).filter(|_| kind == "heads");
    let known = tracking.as_ref().map(|tracking| repository.id(tracking)).transpose()?.flatten();

    let sent = [
        "log",
        "--format=",
        "--diff-filter=A",
        SEARCHED,
        &target,
        "--not",
        &format!("--remotes={}", remote.name),
    ];
    let listing = repository.read(&[&sent[..], &LISTING, &["--"]].concat())?;
    let secret_files = secrets::among(&repository, &listing, false)?;
    let line = format!("{ours} {target} {reference} {}\n", known.clone().unwrap_or("0".repeat(target.len())));
    let updates = [Update { reference, target, replaces: known.filter(|_| force == Some(true)) }];
    let [Update { reference, target, .. }] = &updates;

    let mut report = Vec::new();
    for address in repository.read(&["remote", "get-url", "--push", "--all", "--", &remote.name])?.lines() {
        report.push(pre_push(&repository, &remote.name, address, &line)?);
        let said = git::push(&repository.folder, address, &updates, &secret_files).map_err(rejection)?;
        report.push(readable(&said));
    }
    let mut record = || {
        if let Some(tracking) = &tracking {
            repository.change(&["update-ref", "-m", "update by push", tracking, target])?;
        }
        if kind == "heads" && set_upstream.unwrap_or(settings.get(&key("merge")).is_none()) {
            repository.change(&["config", "--replace-all", &key("remote"), &remote.name])?;
            repository.change(&["config", "--replace-all", &key("merge"), reference])?;
            // The host takes back a line of git's config that needs quotes, as a name with a `#` does.
            report.push(match repository.settings()?.get(&key("merge")) == Some(reference) {
                true => format!("{name} now tracks {}/{to}.", remote.name),
                false => format!("{name} has no upstream, as no tool can put this name in git's config."),
            });
        }
        Ok::<_, Error>(())
    };
    if let Err(error) = record() {
        report.push(format!("[It is pushed, but that is not recorded here.]\n{}", error.message));
    }
    Ok(words::lines(report.iter().map(String::as_str)))
}

/// Runs the hook as git would. It goes first, so that the user is not asked about a push that it stops.
fn pre_push(repository: &Repository, remote: &str, address: &str, line: &str) -> Result<String> {
    let top = Repository { folder: repository.top.clone(), top: repository.top.clone() };
    let hook = top.read(&["rev-parse", "--git-path", "hooks/pre-push"])?;
    let hook = hook.trim_end_matches('\n');
    let hook = if hook.starts_with('/') { hook.to_owned() } else { format!("{}/{hook}", top.folder) };
    if repository::look(&["test", "-x", &hook], 0)?.is_err() {
        return Ok(String::new());
    }
    let script = r#"cd "$1" && printf %s "$2" | "$0" "$3" "$4""#;
    repository::act(&["sh", "-c", script, &hook, &top.folder, line, remote, address], None)
        .map_err(|error| adding(error, "[The pre-push hook has failed, so nothing is pushed.]"))
}

/// `git push --porcelain`, with a line of words for each ref.
fn readable(said: &str) -> String {
    let line = |line: &str| match Vec::from_iter(line.split('\t'))[..] {
        [_, refspec, summary] => {
            let name = refspec.rsplit(':').next().unwrap_or(refspec);
            Some(format!("{}: {summary}", name.trim_start_matches("refs/heads/")))
        }
        _ if ["Done", "remote:"].contains(&line.trim()) || line.starts_with("error: failed to push some") => {
            None
        }
        _ => Some(line.trim_end().to_owned()),
    };
    words::ends(&Vec::from_iter(said.lines().filter_map(line)).join("\n"))
}

fn rejection(error: Error) -> Error {
    let says = |text| error.message.contains(text);
    let way_on = if says("(stale info)") {
        "[The remote has changed since it was last fetched. Use git.fetch, and look at what is new.]"
    } else if says("(fetch first)") || says("(non-fast-forward)") {
        "[The remote has commits that this branch lacks. git.pull brings them in.]"
    } else {
        ""
    };
    adding(Error { message: readable(&error.message), ..error }, way_on)
}
