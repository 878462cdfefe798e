//! Reads RSS 0.9 to 2.0, and Atom.

use palisade_sdk::text;
use roxmltree::{Document, Node, ParsingOptions};

const MAX_NODES: u32 = 200_000;
pub(crate) const MAX_ENTRIES: usize = 500;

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

/// Those in the parent's own namespace, which leaves out the likes of `media:title`.
fn children<'a>(parent: Node<'a, 'a>, name: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    let space = parent.tag_name().namespace();
    parent
        .children()
        .filter(move |child| (child.tag_name().namespace(), child.tag_name().name()) == (space, name))
}

/// On one line.
fn field(parent: Node<'_, '_>, name: &str) -> String {
    let nodes = children(parent, name).take(1).flat_map(|child| child.descendants());
    let text = String::from_iter(nodes.filter(Node::is_text).filter_map(|node| node.text()));
    Vec::from_iter(text.split_whitespace()).join(" ")
}

fn entry(node: Node<'_, '_>) -> Entry {
    let mut links =
        children(node, "link").filter(|link| link.attribute("rel").is_none_or(|rel| rel == "alternate"));
    let link =
        links.find_map(|link| link.attribute("href")).map_or_else(|| field(node, "link"), str::to_owned);
    let title = [field(node, "title"), field(node, "description")].into_iter().find(|text| !text.is_empty());
    let title = title.unwrap_or_else(|| "(no title)".to_owned());
    let id = [field(node, "guid"), field(node, "id"), link.clone()].into_iter().find(|id| !id.is_empty());
    let is_web =
        (link.starts_with("https://") || link.starts_with("http://")) && !link.contains(char::is_whitespace);
    Entry {
        id: id.unwrap_or(title.clone()),
        title: format!("{title:.200}"),
        link: if is_web { link } else { String::new() },
    }
}

/// The error says what is wrong with it.
pub(crate) fn read(bytes: &[u8]) -> Result<Feed, String> {
    let opening = String::from_utf8_lossy(&bytes[..bytes.len().min(100)]).to_ascii_lowercase();
    let text = match opening.contains("8859-1") || opening.contains("windows-1252") {
        true => bytes.iter().map(|&byte| char::from(byte)).collect(),
        false => text::decode(bytes),
    };
    let options = ParsingOptions { allow_dtd: true, nodes_limit: MAX_NODES, ..Default::default() };
    // Old feeds name a document type. Entities of its own could make a small feed a huge one.
    if text.contains("<!ENTITY") {
        return Err("it defines entities, which no feed needs".to_owned());
    }
    let document = Document::parse_with_options(text.trim_start(), options)
        .map_err(|error| format!("it is not XML: {error}"))?;
    let root = document.root_element();
    let channel = match root.tag_name().name() {
        "feed" => Some(root),
        "rss" | "RDF" => root.children().find(|child| child.tag_name().name() == "channel"),
        _ => None,
    };
    let channel = channel.ok_or("it is neither RSS nor Atom")?;
    let entries = root.descendants().filter(|node| {
        ["item", "entry"].contains(&node.tag_name().name())
            && node.parent().is_some_and(|up| up == channel || up == root)
    });
    Ok(Feed {
        title: format!("{:.100}", field(channel, "title")),
        entries: entries.take(MAX_ENTRIES).map(entry).collect(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const CASES: [(&str, &str); 3] = [
        (
            "\u{feff}\n<?xml version='1.0'?><!DOCTYPE rss><rss xmlns:m='m'><channel><title>R</title><item><m:title>no</m:title>\
             <title><![CDATA[a <b>]]> &amp;\r\n c</title><link>https://a.test/1</link><guid>g</guid></item>\
             <item><description>d</description><link>javascript:x</link></item></channel></rss>",
            "R|g a <b> & c https://a.test/1|javascript:x d ",
        ),
        (
            "<feed xmlns='http://www.w3.org/2005/Atom'><title>A</title><entry><id>i</id><title type='xhtml'><div>x <b>é</b></div>\
             </title><link rel='self' href='https://a.test/no'/><link href='https://a.test/2'/></entry></feed>",
            "A|i x é https://a.test/2",
        ),
        (
            "<r:RDF xmlns:r='r' xmlns='one'><channel><title>O</title></channel><item><title>t</title></item></r:RDF>",
            "O|t t ",
        ),
    ];

    #[test]
    fn each_kind_gives_its_entries() {
        for (text, expected) in CASES {
            let Feed { title, entries } = read(text.as_bytes()).unwrap();
            let entries = entries.iter().map(|Entry { id, title, link }| format!("|{id} {title} {link}"));
            assert_eq!(title + &String::from_iter(entries), expected);
        }
        let latin =
            b"<?xml version='1.0' encoding='ISO-8859-1'?><rss><channel><title>\xe9</title></channel></rss>";
        assert_eq!(read(latin).unwrap().title, "é");
        assert_eq!(read(b"<html/>").unwrap_err(), "it is neither RSS nor Atom");
        assert!(read(b"<!DOCTYPE rss [<!ENTITY a 'b'>]><rss/>").unwrap_err().contains("entities"));
    }

    #[test]
    fn a_damaged_one_gives_only_lines_and_web_addresses() {
        let mut random = fastrand::Rng::with_seed(5);
        for (text, _) in CASES.into_iter().cycle().take(3000) {
            let mut bytes = text.as_bytes().to_vec();
            let at = random.usize(..bytes.len());
            bytes[at] = random.u8(..);
            for Entry { title, link, .. } in read(&bytes).map(|feed| feed.entries).unwrap_or_default() {
                assert!(
                    !title.contains('\n') && (link.is_empty() || link.starts_with("http")),
                    "{title} {link}"
                );
            }
        }
    }
}
