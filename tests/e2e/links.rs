//! The links in `README.md` and `docs/`.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[derive(Default)]
struct Page {
    /// One for each heading, as GitHub makes them.
    anchors: Vec<String>,
    /// Those that stay in the project.
    links: Vec<String>,
}

fn read(path: &Path) -> Page {
    let (text, mut page, mut words) = (fs::read_to_string(path).unwrap(), Page::default(), String::new());
    for event in Parser::new_ext(&text, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::Heading { .. }) => words.clear(),
            Event::Text(text) | Event::Code(text) => words.push_str(&text),
            Event::End(TagEnd::Heading(_)) => {
                let kept = words.replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "");
                page.anchors.push(kept.to_lowercase().replace(' ', "-"));
            }
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. })
                if !dest_url.contains(':') =>
            {
                page.links.push(dest_url.to_string());
            }
            _ => {}
        }
    }
    page
}

fn pages(folder: &str) -> impl Iterator<Item = PathBuf> {
    let files = fs::read_dir(Path::new(ROOT).join(folder)).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|kind| kind == "md"))
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for path in pages("docs").chain(pages("docs/connectors")).chain([Path::new(ROOT).join("README.md")]) {
        for link in read(&path).links {
            let (file, anchor) = link.split_once('#').unwrap_or((link.as_str(), ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name("").join(file) };
            if !target.exists() || !anchor.is_empty() && !read(&target).anchors.contains(&anchor.to_owned()) {
                broken.push(format!("{}: {link}", path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_manual_lists_every_page() {
    let links = read(&Path::new(ROOT).join("docs/README.md")).links;
    let names = pages("docs").map(|path| path.file_name().unwrap().to_string_lossy().into_owned());
    let unlisted = Vec::from_iter(names.filter(|name| name != "README.md" && !links.contains(name)));
    assert!(unlisted.is_empty(), "{unlisted:?}");
}
