//! Fetches feeds, and tells what is new in them.

use palisade_sdk::http::Request;
use palisade_sdk::{Error, ErrorKind, Result};
use palisade_survey::counted;

use crate::feed::{self, Entry, Feed, MAX_ENTRIES};
use crate::{Page, memory};

const TIME_MS: u32 = 20_000;
const MAX_BYTES: usize = 8 << 20;
/// More than a feed lists, so that an entry that leaves and comes back is not new.
const REMEMBERED: usize = 2 * MAX_ENTRIES;

fn fetch(address: &str) -> Result<Feed, String> {
    let request = Request::new("GET", address);
    request.header("accept", "application/rss+xml, application/atom+xml, application/xml;q=0.9, */*;q=0.5");
    request.timeout_ms(TIME_MS);
    let response = request.send().map_err(|error| error.message)?;
    if response.status() != 200 {
        return Err(format!("its server answers with the status {}", response.status()));
    }
    match response.read_all().map_err(|error| error.message)? {
        body if body.len() > MAX_BYTES => Err(format!("it has more than {} MiB", MAX_BYTES >> 20)),
        body => feed::read(&body, address),
    }
}

pub(crate) fn report(addresses: &[String], shown: usize) -> Result<String> {
    let (mut page, mut failures, mut total, mut seen_now) = (Page::default(), Vec::new(), 0, Vec::new());
    for address in addresses {
        // A private feed has its token in the query.
        let name = address.split('?').next().unwrap_or(address);
        let Ok(Feed { title, entries }) =
            fetch(address).map_err(|cause| failures.push(format!("{name}: {cause}")))
        else {
            continue;
        };
        let key = format!("news {}", memory::fingerprint([address, ""]));
        let (earlier, mut listed, mut lines) = (memory::recall(&key)?, Vec::new(), Vec::new());
        for Entry { id, title, link } in entries {
            let id = memory::fingerprint([&id, ""]);
            if !listed.contains(&id) {
                lines.extend(
                    (!earlier.contains(&id)).then(|| format!("{title}  {link}").trim_end().to_owned()),
                );
                listed.push(id);
            }
        }
        let gone = Vec::from_iter(earlier.into_iter().filter(|id| !listed.contains(id)));
        listed.extend(gone);
        listed.truncate(REMEMBERED);
        seen_now.push((key, listed));
        total += lines.len();
        page.list(if title.is_empty() { name } else { &title }, &lines, shown);
    }
    // Only now, so that a call that is stopped halfway loses no news.
    seen_now.iter().try_for_each(|(key, listed)| memory::keep(key, listed))?;
    page.list("Not read", &failures, usize::MAX);
    let (news, feeds) = (counted(total, "new item"), counted(seen_now.len(), "feed"));
    match failures.len() {
        0 if total == 0 => Ok(format!("Nothing new in {feeds}")),
        0 => Ok(page.titled(&format!("{news} in {feeds}"))),
        _ if seen_now.is_empty() => Err(Error::new(ErrorKind::Failed, page.titled("No feed can be read"))),
        count => Ok(page.titled(&format!("{news} in {feeds}, and {} not read", counted(count, "feed")))),
    }
}
