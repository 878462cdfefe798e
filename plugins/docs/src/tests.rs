//! The pages that Markdown becomes, and what must never get into them.

use palisade_sdk::ErrorKind;
use palisade_sdk::testing::{Host, json};

fn body(host: &Host, page: &str) -> String {
    host.read(page).unwrap().split_once("<main>\n").unwrap().1.trim_end_matches("</main>\n").to_owned()
}

#[test]
fn a_page_has_its_pictures_and_links_and_is_the_same_however_the_markdown_was_saved() {
    let guide = "---\na: 1\n---\n# A <b> `guide`\n\n[next](../b.md#x) [gone](c.md) [run](JavaScript:alert(1)) ![a \"dot\"](dot.png) \
                 ![far](https://example.com/a.png)\n\n| a | b |\n|---|--:|\n| 1 | 2 |\n\n<script>x</script>\n";
    for saved in [guide.to_owned(), format!("\u{feff}{}", guide.replace('\n', "\r\n"))] {
        let mut host = Host::of::<crate::Plugin>().file("docs/a.md", saved).file("docs/dot.png", "dot");
        host = host.file("b.md", "## x\n## x\n## y\n## z");
        assert_eq!(
            host.call("html", json!({"paths": ["./docs/a.md", "b.md"]})).unwrap(),
            "Wrote docs/a.html.\n[c.md: there is no such file.]\n\
             [JavaScript:alert(1): only http, https and mailto are links, so this is text.]\n\
             [https://example.com/a.png: not in the page. Only a file in the workspace can be.]\nWrote b.html."
        );
        assert_eq!(
            body(&host, "docs/a.html"),
            "<h1 id=\"a-b-guide\">A &lt;b&gt; <code>guide</code></h1>\n\
             <p><a href=\"../b.html#x\">next</a> <a href=\"c.md\">gone</a> run \
             <img src=\"data:image/png;base64,ZG90\" alt=\"a &quot;dot&quot;\"> far</p>\n\
             <table><tr><th>a</th><th class=\"right\">b</th></tr>\n<tr><td>1</td><td class=\"right\">2</td></tr>\n</table>\n\
             <pre><code>&lt;script&gt;x&lt;/script&gt;\n</code></pre>\n"
        );
        assert!(body(&host, "b.html").starts_with("<nav>\n<a href=\"#x\">x</a>\n<a href=\"#x-1\">x</a>\n"));
    }
}

#[test]
fn only_its_own_pages_are_replaced_and_a_refusal_writes_none() {
    let mut host = Host::of::<crate::Plugin>().file("a.md", "A").file("b.md", "B").file("b.html", "Mine");
    assert_eq!(host.call("html", json!({"paths": ["a.md", "b.md"]})).unwrap_err().kind, ErrorKind::Conflict);
    assert_eq!((host.read("a.html"), host.read("b.html").as_deref()), (None, Some("Mine")));
    for _ in 0..2 {
        assert_eq!(host.call("html", json!({"paths": ["a.md"]})).unwrap(), "Wrote a.html.");
    }
}

#[test]
fn no_markdown_puts_a_tag_an_attribute_or_a_script_of_its_own_in_the_page() {
    let pieces = [
        "<evil>",
        "\" evil=\"",
        "[",
        "]",
        "](",
        ")",
        "![",
        "javascript:",
        "&#106;avascript:",
        "<",
        ">",
        "# ",
        "\n",
        "\n\n",
        "`",
        "```",
        "|",
        "---",
        "é",
        "> ",
        "- ",
        "*",
        "a.png",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..2000 {
        let markdown = String::from_iter((0..random.usize(..16)).map(|_| random.choice(pieces).unwrap()));
        let mut host = Host::of::<crate::Plugin>().file("a.md", markdown.as_str()).file("a.png", "x");
        host.call("html", json!({"paths": ["a.md"]})).unwrap();
        let page = host.read("a.html").unwrap();
        assert!(
            !["<evil", " evil=\"", "href=\"javascript"].iter().any(|bad| page.contains(bad)),
            "{markdown}"
        );
    }
}
