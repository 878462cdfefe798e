//! Reads RSS 0.9 to 2.0, and Atom.

use crate::xml::{self, Element};

pub(crate) const MAX_ENTRIES: usize = 500;
const NO_FEED: &str = "it is neither RSS nor Atom; give the address of the site's feed, and not of a page";

#[derive(Debug, PartialEq)]
pub(crate) struct Feed {
    pub(crate) title: String,
    pub(crate) entries: Vec<Entry>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Entry {
    /// What tells it from the feed's others.
    pub(crate) id: String,
    pub(crate) title: String,
    /// Empty unless it is a web address.
    pub(crate) link: String,
}

/// Those with the parent's own prefix, which leaves out the likes of `media:title`.
struct Fields<'a>(Vec<Element<'a>>);

impl<'a> Fields<'a> {
    fn of(parent: Element<'a>) -> Result<Self, String> {
        let mut children = parent.children()?;
        children.retain(|child| child.name().0 == parent.name().0);
        Ok(Self(children))
    }

    fn named(&self, name: &'a str) -> impl Iterator<Item = Element<'a>> {
        self.0.iter().copied().filter(move |child| child.name().1 == name)
    }

    /// `None` if it is missing or empty.
    fn text(&self, name: &'a str) -> Option<String> {
        let field = self.named(name).next()?;
        let text = match (field.attribute("type").as_deref(), name) {
            (Some("html"), _) | (None, "description") => xml::text(&field.text()),
            // RSS does not say whether a title is HTML. `&#8217;` in one always is, and `Vec<T>` never.
            (None, "title") => xml::unescaped(&field.text()).replace(char::is_whitespace, " "),
            _ => field.text(),
        };
        Some(text).filter(|text| !text.is_empty())
    }
}

fn entry(element: Element<'_>, origin: &str) -> Result<Entry, String> {
    let fields = Fields::of(element)?;
    let mut links =
        fields.named("link").filter(|link| link.attribute("rel").is_none_or(|rel| rel == "alternate"));
    let link = links.find_map(|link| link.attribute("href")).or_else(|| fields.text("link"));
    let title = ["title", "description", "summary", "content"].into_iter().find_map(|name| fields.text(name));
    let title = title.unwrap_or_else(|| "(no title)".to_owned());
    let guid = fields.text("guid");
    let id = guid.clone().or_else(|| fields.text("id")).or(link.clone()).unwrap_or(title.clone());
    let mut link = link.or(guid).unwrap_or_default();
    if link.starts_with('/') && !link.starts_with("//") {
        link.insert_str(0, origin);
    }
    let is_web =
        (link.starts_with("https://") || link.starts_with("http://")) && !link.contains(char::is_whitespace);
    Ok(Entry { id, title: format!("{title:.200}"), link: if is_web { link } else { String::new() } })
}

/// The error says what is wrong with it.
pub(crate) fn read(bytes: &[u8], address: &str) -> Result<Feed, String> {
    let text = xml::decode(bytes)?;
    let root = Element::next(&mut &text[..])?.ok_or(NO_FEED)?;
    let (channel, holder) = match root.name().1 {
        "feed" => (root, root),
        kind @ ("rss" | "RDF") => {
            let channel =
                root.children()?.into_iter().find(|child| child.name().1 == "channel").ok_or(NO_FEED)?;
            (channel, if kind == "rss" { channel } else { root })
        }
        _ => return Err(NO_FEED.to_owned()),
    };
    let origin = Vec::from_iter(address.split(['/', '?']).take(3)).join("/");
    let entries = holder.children()?.into_iter().filter(|child| ["item", "entry"].contains(&child.name().1));
    Ok(Feed {
        title: format!("{:.100}", Fields::of(channel)?.text("title").unwrap_or_default()),
        entries: entries
            .take(MAX_ENTRIES)
            .map(|element| entry(element, &origin))
            .collect::<Result<_, _>>()?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const CASES: [(&str, &str); 5] = [
        (
            "\u{feff}\n<?xml version='1.0'?><!DOCTYPE rss [<!ENTITY a 'b'>]><rss><channel><image><title>no</title></image>\
             <title>R</title><!-- <item> --><item><m:title>no</m:title><title><![CDATA[a <b></title>]]> &amp;\r\n c&a;</title>\
             <link>https://a.test/1?a=1&b=2&amp;copy=3</link><guid>g</guid></item>\
             <item><description>&lt;p>d&lt;/p>&lt;p>e<br></description><link>javascript:x</link></item></channel></rss>",
            "R|g a <b></title> & c&a; https://a.test/1?a=1&b=2&copy=3|javascript:x d e ",
        ),
        (
            "<rss><channel><title>AT&T&nbsp;&mdash; caf&eacute; &euro;&Yuml;&yuml; &#146;&#x1F600;&#xd800; 1 < 2</title>\
             <item><title>It&amp;#8217;s</title><guid>https://a.test/g</guid></item></channel></rss>",
            "AT&T — café €Ÿÿ ’😀&#xd800; 1 < 2|https://a.test/g It’s https://a.test/g",
        ),
        (
            "<feed xmlns='http://www.w3.org/2005/Atom'><title>A</title><entry><id>i</id><title type='xhtml'><div>x <b>é</b></div>\
             </title><link rel='self' href='https://a.test/no'/><link title=\"a > href='b'\" href='/2'/></entry></feed>",
            "A|i x é https://own.test/2",
        ),
        (
            "<a:feed><a:entry><a:title type=\"html\"><![CDATA[<em>Vec&lt;T&gt;</em>&#8217;s]]></a:title></a:entry></a:feed>",
            "|Vec<T>’s Vec<T>’s ",
        ),
        (
            "<r:RDF xmlns:r='r' xmlns='one'><channel><title>O</title></channel><item><title>t</title></item></r:RDF>",
            "O|t t ",
        ),
    ];

    fn told(bytes: &[u8]) -> Result<String, String> {
        let Feed { title, entries } = read(bytes, "https://own.test/blog/feed?token=1")?;
        let entries = entries.iter().map(|Entry { id, title, link }| format!("|{id} {title} {link}"));
        Ok(title + &String::from_iter(entries))
    }

    #[test]
    fn each_kind_gives_its_entries() {
        for (text, expected) in CASES {
            assert_eq!(told(text.as_bytes()).unwrap(), expected);
        }
        assert_eq!(told(b"<!doctype html><html><br></html>").unwrap_err(), NO_FEED);
        assert_eq!(told(b"<rss><channel>").unwrap_err(), "it is not a whole feed, as its <rss> has no end");
    }

    #[test]
    fn an_encoding_is_read_or_named() {
        let declared = |name: &str, title: &[u8]| {
            let start = format!("<?xml version='1.0' encoding='{name}'?><feed><title>");
            told(&[start.as_bytes(), title, b"</title></feed>"].concat())
        };
        assert_eq!(declared("ISO-8859-1", b"\x93caf\xe9\x94").unwrap(), "“café”");
        assert_eq!(declared("ISO-8859-1", "café".as_bytes()).unwrap(), "café");
        assert_eq!(
            declared("KOI8-R", b"\xc4\xc1").unwrap_err(),
            "it is in koi8-r, and only Unicode and Latin-1 are read"
        );
        let wide = "\u{feff}<feed><title>é</title></feed>".encode_utf16().flat_map(u16::to_le_bytes);
        assert_eq!(told(&Vec::from_iter(wide)).unwrap(), "é");
    }

    #[test]
    fn a_damaged_one_gives_only_lines_and_web_addresses() {
        let mut random = fastrand::Rng::with_seed(5);
        for (text, _) in CASES.into_iter().cycle().take(5000) {
            let mut bytes = text.as_bytes().to_vec();
            for byte in [random.u8(..), random.choice(*b"<>&;/'=!").unwrap()] {
                let at = random.usize(..bytes.len());
                bytes[at] = byte;
            }
            for Entry { title, link, .. } in
                read(&bytes, "http://a").map(|feed| feed.entries).unwrap_or_default()
            {
                assert!(
                    !title.contains('\n') && (link.is_empty() || link.starts_with("http")),
                    "{title} {link}"
                );
            }
        }
    }
}
