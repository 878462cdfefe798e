//! From HTML to Markdown.

use dom_query::{Document, Selection};
use dom_smoothie::{Config, Readability, TextMode};
use palisade_sdk::{Error, ErrorKind, Result};

/// The parser's time grows with the square of the depth.
const MAX_DEPTH: usize = 1000;
/// Deeper markup is dropped, as the conversion recurses.
const MAX_STYLED_DEPTH: usize = 256;
/// These two keep a page within the plugin's memory.
const MAX_TAGS: usize = 120_000;
const MAX_BLANKS: usize = 20_000;
const MAX_COLUMNS: usize = 50;
const UNSEEN: [&str; 9] =
    ["button", "head", "iframe", "meta", "noscript", "script", "style", "svg", "template"];
/// Those that have no end tag, or can do without it.
const UNCLOSED: &str = "area base br col dd dt embed hr img input li link meta option p param source tbody td th thead tr track wbr";

/// Roughly, by counting tags.
fn is_too_deep(html: &str) -> bool {
    let mut depth = 0_usize;
    html.split('<').skip(1).any(|tag| {
        let name = tag
            .trim_start_matches('/')
            .split(|c: char| !c.is_ascii_alphanumeric())
            .next()
            .unwrap_or_default();
        let is_empty = tag.split_once('>').is_none_or(|(inside, _)| inside.ends_with('/'));
        if name.starts_with(char::is_alphabetic)
            && !is_empty
            && !UNCLOSED.split(' ').any(|own| own.eq_ignore_ascii_case(name))
        {
            depth = if tag.starts_with('/') { depth.saturating_sub(1) } else { depth + 1 };
        }
        depth > MAX_DEPTH
    })
}

/// Puts an empty cell wherever another spans, as Markdown's tables are full grids.
fn fill_spans(section: &Selection<'_>, room: &mut usize) {
    // By column, how many more rows a cell above covers.
    let mut covered = [0_usize; MAX_COLUMNS];
    for row in section.children().iter() {
        if *room == 0 {
            return;
        }
        let mut column = 0;
        for cell in row.children().iter().take(MAX_COLUMNS) {
            let (node, start) = (cell.nodes()[0], column);
            let blank = || node.tree.new_element(if node.has_name("th") { "th" } else { "td" });
            while covered.get(column).is_some_and(|rows| *rows > 0) {
                node.insert_before(&blank());
                column += 1;
            }
            let span = |name| cell.attr(name).and_then(|count| count.parse().ok()).unwrap_or(1_usize).max(1);
            let (columns, rows) = (span("colspan").min(MAX_COLUMNS), span("rowspan"));
            (1..columns).for_each(|_| node.insert_after(&blank()));
            covered.iter_mut().skip(column).take(columns).for_each(|left| *left = rows);
            cell.remove_attrs(&["colspan", "rowspan"]);
            column += columns;
            *room = room.saturating_sub(column - start - 1);
        }
        for _ in covered.iter().skip(column).filter(|rows| **rows > 0) {
            row.nodes()[0].append_child(&row.nodes()[0].tree.new_element("td"));
            *room = room.saturating_sub(1);
        }
        covered.iter_mut().for_each(|rows| *rows = rows.saturating_sub(1));
    }
}

fn flatten(document: &Document) {
    let mut level = vec![document.root()];
    for _ in 0..MAX_STYLED_DEPTH {
        level = level.iter().flat_map(|node| node.element_children()).collect();
    }
    level.iter().for_each(|node| node.set_text(node.text()));
}

/// With what would run together in Markdown kept apart.
fn parse(html: &str) -> Document {
    let document = Document::from(html);
    flatten(&document);
    let text = |words: &str| document.tree.new_text(words);
    document.select("pre br").nodes().iter().for_each(|line_break| line_break.replace_with(&text("\n")));
    for line in document.select("pre div").nodes().iter().rev().filter(|line| !line.text().ends_with('\n')) {
        line.append_child(&text("\n"));
    }
    document.select("dt, dd").rename("p");
    document.select("sup").nodes().iter().for_each(|raised| raised.prepend_child(&text("^")));
    // In a reference, each name in a signature is a link.
    document.select("h1, h2, h3, h4, h5, h6").strip_elements(&["a"]);
    let (spanned, mut room) = (document.select("thead, tbody, tfoot"), MAX_BLANKS);
    spanned
        .iter()
        .filter(|section| section.select("[colspan], [rowspan]").exists())
        .for_each(|one| fill_spans(&one, &mut room));
    document.select("td, th").nodes().iter().for_each(|cell| cell.append_child(&text(" ")));
    document
}

/// An underscore inside a word needs no escape, and a model would copy one into code.
fn unescaped(markdown: &str) -> String {
    let mut is_code = false;
    let line = |line: &str| {
        is_code ^= line.trim_start().starts_with("```");
        if is_code { line.to_owned() } else { line.replace("\\_", "_") }
    };
    markdown.trim().split_inclusive('\n').map(line).collect()
}

/// The title and the Markdown: of the article, or of the page's main part if that would lose most of its headings.
pub(crate) fn convert(url: &str, html: &str, whole: bool) -> Result<(String, String)> {
    if is_too_deep(html) {
        return Err(Error::new(ErrorKind::Limit, format!("The page's elements nest over {MAX_DEPTH} deep.")));
    }
    let Some((end, _)) = html.match_indices('<').nth(MAX_TAGS) else {
        return Ok(converted(url, html, whole));
    };
    let (title, text) = converted(url, &html[..end], whole);
    Ok((title, format!("{text}\n[The page is cut after {MAX_TAGS} tags.]")))
}

fn converted(url: &str, html: &str, whole: bool) -> (String, String) {
    let document = parse(html);
    let main = document.select_single("main, [role=main]");
    let headings =
        if main.exists() { main.select("h2, h3, h4") } else { document.select("h2, h3, h4") }.length();
    let config = Config { text_mode: TextMode::Markdown, keep_classes: true, ..Config::default() };
    let extract = || Readability::with_document(document.clone(), Some(url), Some(config)).ok()?.parse().ok();
    let article = (!whole).then(extract).flatten().filter(|article| {
        let kept =
            ["<h2", "<h3", "<h4"].iter().map(|tag| article.content.matches(tag).count()).sum::<usize>();
        !article.text_content.trim().is_empty() && (headings < 6 || kept * 3 >= headings * 2)
    });
    if let Some(article) = article {
        return (article.title, unescaped(&article.text_content));
    }
    let part = main.nodes().first().filter(|_| !whole).copied().unwrap_or(document.root());
    let text = match unescaped(&part.md(Some(&UNSEEN))) {
        text if text.is_empty() => {
            "[It has no text of its own. Its scripts may draw it, which the browser tools can show.]"
                .to_owned()
        }
        text => text,
    };
    (document.select("head title").text().into(), text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(html: &str, whole: bool) -> String {
        Vec::from_iter(convert("https://a.test/", html, whole).unwrap().1.split_whitespace()).join(" ")
    }

    #[test]
    fn lines_terms_powers_and_cells_stay_apart() {
        for (html, expected) in [
            ("<pre><div>x = 1</div><div>y\\_2<br>z</div></pre>", "``` x = 1 y\\_2 z ```"),
            ("<dl><dt>max_wait<dd>Seconds<dt>retries</dl>", "max_wait Seconds retries"),
            ("<p>10<sup>3</sup>", "10^3"),
        ] {
            assert_eq!(words(html, true), expected);
        }
        let table = "<table><tr><th colspan=2>a<th>b<tr><td rowspan=2>1<td>2<td rowspan=2>3<tr><td>4</table>";
        let rows = words(table, true);
        assert!(rows.starts_with("| a | | b |") && rows.ends_with("| 1 | 2 | 3 | | | 4 | |"), "{rows}");
    }

    #[test]
    fn a_reference_keeps_its_signatures_and_leaves_out_what_is_around_them() {
        let item = |number| {
            let prose =
                "It returns the length, in bytes, of this string, which need not be what a person counts. ";
            format!(
                "<section class=method><h4 class=code-header>fn <a href=#m>method_{number}</a></h4></section><p>{prose}{prose}"
            )
        };
        let page =
            format!("<nav><a href=/>Sidebar</a></nav><main>{}</main>", String::from_iter((0..8).map(item)));
        let text = words(&page, false);
        assert!(text.contains("#### fn method_7 It returns") && !text.contains("Sidebar"), "{text}");
    }

    #[test]
    fn deep_markup_is_dropped_and_its_text_is_kept() {
        let text = words(&("<blockquote>".repeat(MAX_DEPTH) + "Hello"), true);
        assert!(text.ends_with("Hello") && text.matches('>').count() < MAX_STYLED_DEPTH, "{text}");
    }

    #[test]
    fn a_page_of_too_many_tags_is_cut() {
        let text = words(&format!("First{}<p>Last", "<!>".repeat(MAX_TAGS)), true);
        assert_eq!(text, "First [The page is cut after 120000 tags.]");
    }

    #[test]
    fn only_tags_that_need_an_end_count_as_depth() {
        assert!(is_too_deep(&"<div>".repeat(MAX_DEPTH + 1)));
        assert!(!is_too_deep(&"<li><br><path d='1'/><b>a < b</b>".repeat(2 * MAX_DEPTH)));
    }
}
