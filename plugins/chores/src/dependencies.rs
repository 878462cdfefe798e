//! Goes through every manifest for risky dependencies.

use palisade_sdk::Result;
use palisade_survey::manifests::{self, Manifest};
use palisade_survey::{counted, paths};

use crate::ranges::{self, Risk};
use crate::{Page, SHOWN, health};

const MAX_MANIFESTS: u32 = 2000;
const MAX_SHOWN: usize = 200;

/// Each as its name, its range and the risk.
fn risks(path: &str) -> Result<Vec<(String, String, Risk)>, String> {
    let text =
        paths::read(path).map_err(|error| error.message)?.ok_or_else(|| format!("{path} is binary."))?;
    let judge = |(name, range): (String, String)| {
        ranges::judge(path, &text, &name, &range).map(|risk| (name, range, risk))
    };
    let declared = Manifest::read(path, &text)?.packages.into_iter().filter_map(judge);
    let followed =
        ranges::followed_by_pip(path, &text).map(|name| (name.to_owned(), String::new(), Risk::Branch));
    Ok(declared.chain(followed).collect())
}

pub(crate) fn report(open_ended: bool, ignore: &[String]) -> Result<String> {
    // These two only say how a program starts.
    let names = Vec::from_iter(
        manifests::NAMES.into_iter().filter(|name| !["Dockerfile", "Procfile"].contains(name)),
    );
    let listing = health::own_files(&names).walk(MAX_MANIFESTS)?;
    let (mut found, mut unread, mut page) = (Vec::new(), listing.problems, Page::default());
    unread.extend(listing.more.then(|| format!("the manifests after the first {MAX_MANIFESTS}")));
    for entry in &listing.entries {
        for (name, range, risk) in risks(&entry.path).map_err(|cause| unread.push(cause)).unwrap_or_default()
        {
            if (open_ended || risk != Risk::OpenEnded)
                && !ignore.iter().any(|own| own.eq_ignore_ascii_case(&name))
            {
                found.push(format!(
                    "{}: {}: {}",
                    entry.path,
                    format!("{name} {range:.200}").trim_end(),
                    risk.words()
                ));
            }
        }
    }
    let place = counted(listing.entries.len(), "manifest");
    if found.is_empty() && unread.is_empty() {
        return Ok(format!("Nothing risky in {place}"));
    }
    page.list("Risky", &found, MAX_SHOWN);
    page.list("Not read", &unread, SHOWN);
    Ok(page.titled(&format!("{} in {place}", counted(found.len(), "risky range"))))
}
