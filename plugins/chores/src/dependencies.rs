//! Goes through every manifest for risky dependencies.

use palisade_sdk::Result;
use palisade_survey::manifests::{self, Manifest};
use palisade_survey::{counted, distinct, paths};

use crate::ranges::{self, Risk};
use crate::{Page, SHOWN, health};

const MAX_MANIFESTS: u32 = 2000;
/// Lines, for each risk.
const MAX_SHOWN: usize = 50;
const PER_LINE: usize = 4;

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
        let mut own = risks(&entry.path).map_err(|cause| unread.push(cause)).unwrap_or_default();
        own.retain(|(name, ..)| !ignore.iter().any(|ignored| ignored.eq_ignore_ascii_case(name)));
        found.push((&entry.path, own));
    }
    let mut count = 0;
    for (risk, heading) in Risk::ALL.into_iter().filter(|&(risk, _)| open_ended || risk != Risk::OpenEnded) {
        let mut lines = Vec::new();
        for (path, own) in &found {
            let own = own.iter().filter(|(.., found)| *found == risk);
            // A package can be in several of a manifest's groups.
            let own = distinct(
                own.map(|(name, range, _)| format!("{name} {range:.80}").trim_end().to_owned()).collect(),
            );
            count += own.len();
            lines.extend(own.chunks(PER_LINE).map(|some| format!("{path}: {}", some.join("; "))));
        }
        page.list(heading, &lines, MAX_SHOWN);
    }
    let place = counted(listing.entries.len(), "manifest");
    if count == 0 && unread.is_empty() {
        return Ok(format!("Nothing risky in {place}"));
    }
    page.list("Not read", &unread, SHOWN);
    Ok(page.titled(&format!("{} in {place}", counted(count, "risky range"))))
}
