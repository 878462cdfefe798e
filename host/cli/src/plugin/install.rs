//! Installing and updating: fetch, check, show, ask, and only then store.

use std::collections::BTreeSet;

use anyhow::{Context, Result, anyhow};
use palisade_packages::{Installed, Kind, Permission, Source, skill};
use palisade_policy::Effect;
use palisade_runtime::Manifest;

use super::account::{account, gains, quoted};
use super::offer::{Candidate, Offer};
use super::{change_grant, fetch, held, index};
use crate::arguments::{Choice, Narrowing};
use crate::draw::print;
use crate::repl::{self, agree};
use crate::status::{refusal, usage};
use crate::wiring::Setting;

pub(super) fn parse(source: &str) -> Result<Source> {
    Source::parse(source).map_err(|cause| usage(anyhow!(cause)))
}

pub(super) async fn offer(setting: &Setting, kind: Kind, source: &Source) -> Result<Offer> {
    Offer::of(kind, fetch::fetch(setting, source).await?).map_err(usage)
}

pub(super) fn show(setting: &Setting, kind: Kind, new: &Installed) -> Result<()> {
    let gains = setting.shelf(kind).find(&new.manifest.name)?.map(|old| gains(&old, new));
    print(&format!("{}{}\n", account(kind, new)?, gains.unwrap_or_default()))
}

/// Against the admin policy, and against one that has its name and another source.
pub(super) fn check(setting: &Setting, kind: Kind, Candidate { plugin, package }: &Candidate) -> Result<()> {
    let name = &plugin.manifest.name;
    held::check_own(setting, kind, name)?;
    let elsewhere = |other: &Installed| Source::origin(&other.source) != Source::origin(&plugin.source);
    if let Some(other) = setting.shelf(kind).find(name)?.filter(elsewhere) {
        return Err(usage(anyhow!(
            "{name} is installed from {}; `palisade {kind} remove {name}` first",
            other.source
        )));
    }
    held::enforce(&setting.rulebook, kind, plugin, false, || Some(package.clone()))
}

/// One line for each that a source has, and what it has besides.
pub(super) fn menu(offer: &Offer) -> String {
    let line = |(index, manifest): (usize, &Manifest)| {
        format!("{:3} {:24} {:.70}\n", index + 1, manifest.name, quoted(&manifest.summary))
    };
    let groups = Some(offer.groups().join(", ")).filter(|groups| !groups.is_empty());
    let groups = groups
        .map(|groups| format!("Its plugins, each of which stands for its skills: {}\n", quoted(&groups)));
    offer.manifests().enumerate().map(line).chain(groups).collect()
}

/// The names of those that the user wants.
fn pick(offer: &Offer, Choice { only, all }: &Choice) -> Result<BTreeSet<String>> {
    let names: Vec<String> = offer.manifests().map(|manifest| manifest.name.clone()).collect();
    let mut words = only.clone();
    if words.is_empty() && !all && names.len() > 1 {
        print(&menu(offer))?;
        let typed = repl::answer("Which? Give names or numbers, or `all`: ")?;
        let typed = typed.ok_or_else(|| {
            usage(anyhow!("it has {} skills; choose with --only NAME, or --all", names.len()))
        })?;
        words = typed.split([' ', ',']).filter(|word| !word.is_empty()).map(str::to_owned).collect();
        if words.is_empty() {
            return Err(refusal(anyhow!("you chose none, so nothing has changed")));
        }
    }
    let meant = |word: &String| match (
        offer.named(word),
        word.parse::<usize>().ok().and_then(|number| names.get(number.checked_sub(1)?)),
    ) {
        (named, _) if !named.is_empty() => Ok(named),
        (_, Some(name)) => Ok(vec![name.clone()]),
        _ if word == "all" => Ok(names.clone()),
        _ => Err(usage(anyhow!("it has no {word}; it has {}", names.join(", ")))),
    };
    let picked = if words.is_empty() {
        names.clone()
    } else {
        words.iter().map(meant).collect::<Result<Vec<_>>>()?.concat()
    };
    Ok(picked.into_iter().collect())
}

fn narrow(plugin: &mut Installed, Narrowing { read_only, hosts, without, folder }: &Narrowing) -> Result<()> {
    if !hosts.is_empty() {
        plugin.granted.retain(|permission| !matches!(permission, Permission::Host(_) | Permission::AnyHost));
        let hosts = hosts
            .iter()
            .map(|host| format!("host:{host}").parse().map_err(|cause: String| usage(anyhow!(cause))));
        change_grant(plugin, hosts.collect::<Result<_>>()?, true)?;
    }
    plugin.granted.retain(|permission| !read_only || *permission != Permission::Effect(Effect::Write));
    plugin.folder = folder.as_deref().map(super::subfolder).transpose()?.flatten();
    change_grant(plugin, without.clone(), false)
}

pub(super) async fn install(
    setting: &Setting,
    kind: Kind,
    source: &str,
    mut choice: Choice,
    narrowing: Narrowing,
    yes: bool,
) -> Result<()> {
    let listed = index::resolve(setting, kind, source).await?;
    let offer =
        offer(setting, kind, &parse(listed.as_ref().map_or(source, |listed| &listed.source))?).await?;
    choice.only.extend(listed.iter().map(|listed| listed.name.clone()));
    let (names, mut candidates, mut left_out) =
        (pick(&offer, &choice)?, Vec::new(), offer.left_out().clone());
    for name in &names {
        let mut candidate = match offer.take(name) {
            Err(error) if names.len() > 1 => {
                left_out.insert(format!("{error:#}"));
                continue;
            }
            taken => taken.map_err(usage)?,
        };
        if listed
            .as_ref()
            .and_then(|listed| listed.digest.as_ref())
            .is_some_and(|digest| *digest != candidate.plugin.digest)
        {
            return Err(usage(anyhow!(
                "its digest is {}, which is not the one in the index",
                candidate.plugin.digest
            )));
        }
        check(setting, kind, &candidate)?;
        narrow(&mut candidate.plugin, &narrowing)?;
        candidates.push(candidate);
    }

    candidates.iter().try_for_each(|candidate| show(setting, kind, &candidate.plugin))?;
    left_out.iter().try_for_each(|line| print(&format!("Not carried over: {:.300}", quoted(line))))?;
    if candidates.is_empty() {
        return Err(usage(anyhow!("none of them can be used")));
    }
    let them = if candidates.len() == 1 { "it" } else { "all of these" };
    agree(&format!("Install {them}? To grant less, say no and see --help."), yes)?;
    for Candidate { plugin, package } in candidates {
        let manifest = plugin.manifest.clone();
        super::store(setting, kind, "installing", plugin, Some(&package))?;
        if kind == Kind::Plugin {
            print(&format!(
                "{} is installed. What its tools return counts as untrusted text.",
                manifest.name
            ))?;
        } else {
            print(&format!("{} is installed.", manifest.name))?;
            crate::skill::advise(setting, &manifest, !yes)?;
        }
    }
    Ok(())
}

/// Why a new version needs the user's agreement.
fn news(old: &Manifest, new: &Manifest, more: &BTreeSet<Permission>) -> Vec<String> {
    let mut news: Vec<_> = more
        .iter()
        .map(|permission| format!("It now asks for {}.", quoted(&permission.to_string())))
        .collect();
    // With another capability, the same permission reaches further.
    news.extend(
        new.capabilities()
            .difference(&old.capabilities())
            .map(|capability| format!("It now uses the `{}` capability.", capability.name())),
    );
    // A schema has descriptions too.
    news.extend(
        new.tools
            .iter()
            .filter(|tool| !old.tools.contains(tool))
            .map(|tool| format!("The tool {} is new or has changed.", tool.name)),
    );
    // The model reads the summary in the catalogue.
    news.extend((old.summary != new.summary).then(|| "Its description has changed.".to_owned()));
    news.extend(
        (skill::declarations(old) != skill::declarations(new))
            .then(|| "What it declares has changed.".to_owned()),
    );
    news
}

/// `offers` is the source that was fetched last, as many skills can share one.
pub(super) async fn update(
    setting: &Setting,
    kind: Kind,
    old: Installed,
    yes: bool,
    offers: &mut Option<(String, Offer)>,
) -> Result<()> {
    let name = old.manifest.name.clone();
    let (_, offer) = match offers.take().filter(|(source, _)| *source == old.source) {
        Some(same) => offers.insert(same),
        None => {
            let fresh = offer(setting, kind, &parse(&old.source)?).await;
            offers.insert((old.source.clone(), fresh.with_context(|| format!("cannot use {}", old.source))?))
        }
    };
    let candidate = offer.take(&name).map_err(usage)?;
    let new = &candidate.plugin;
    if (&new.digest, &new.signature) == (&old.digest, &old.signature)
        && setting.shelf(kind).package(&name, &old.digest).is_ok()
    {
        return print(&format!("{name} is up to date."));
    }
    check(setting, kind, &candidate)?;

    // What the user has withheld stays so.
    let more = &new.granted - &Permission::asked_by(&old.manifest)?;
    let asked = Permission::asked_by(&new.manifest)?;
    let stays = |kept: &Permission| kept.is_within(&asked) || kept.is_a_setting_of(&new.manifest);
    let granted = old.granted.into_iter().filter(stays).chain(more.clone()).collect();
    let new = Installed {
        granted,
        carried: old.carried,
        enabled: old.enabled,
        folder: old.folder,
        ..candidate.plugin
    };
    let news = news(&old.manifest, &new.manifest, &more);
    if !news.is_empty() {
        print(&format!("{}\n\n{}", account(kind, &new)?, news.join("\n")))?;
        agree("Update it?", yes)?;
    }
    let version = Some(quoted(&new.manifest.version)).filter(|version| !version.is_empty());
    let version = version.unwrap_or(format!("{:.12}", new.digest));
    super::store(setting, kind, "updating", new, Some(&candidate.package))?;
    print(&format!("{name} is updated to {version:.40}."))
}
