//! Jira's rich text for the model: Cloud's Atlassian Document Format as Markdown, and Data Center's markup as it is.

use jiff::Timestamp;
use palisade_sdk::serde_json::Value;
use palisade_sdk::service::{Fields, one_line};

pub fn text(rich: &Value) -> String {
    match rich {
        Value::String(markup) => markup.replace("\r\n", "\n"),
        document => children(document, "\n\n"),
    }
}

fn children(parent: &Value, between: &str) -> String {
    Vec::from_iter(parent.items("/content").iter().map(node).filter(|text| !text.is_empty())).join(between)
}

/// With one prefix on its first line, and another on the rest.
fn hanging(first: &str, rest: &str, text: &str) -> String {
    format!("{first}{}", text.replace('\n', &format!("\n{rest}")))
}

fn list(list: &Value, marker: impl Fn(u64, &Value) -> String) -> String {
    let items = (0..).zip(list.items("/content")).map(|(place, item)| {
        let (marker, text) = match item.text("/type").as_str() {
            "listItem" | "blockTaskItem" => (marker(place, item), children(item, "\n")),
            "taskList" => ("  ".to_owned(), node(item)),
            _ => (marker(place, item), children(item, "")),
        };
        hanging(&marker, &" ".repeat(marker.len()), &text)
    });
    Vec::from_iter(items).join("\n")
}

fn table(table: &Value) -> String {
    let cell = |cell: &Value| one_line(&children(cell, " "), usize::MAX).replace('|', "\\|");
    let row =
        |row: &Value| format!("| {} |", Vec::from_iter(row.items("/content").iter().map(cell)).join(" | "));
    let mut rows = Vec::from_iter(table.items("/content").iter().map(row));
    if !rows.is_empty() {
        rows.insert(1, "|---".repeat(table.items("/content/0/content").len()) + "|");
    }
    rows.join("\n")
}

fn marked(run: &Value) -> String {
    run.items("/marks").iter().rev().fold(run.text("/text"), |text, mark| match mark.text("/type").as_str() {
        "strong" => format!("**{text}**"),
        "em" => format!("*{text}*"),
        "strike" => format!("~~{text}~~"),
        "code" => format!("`{text}`"),
        "link" if mark.text("/attrs/href") != text => format!("[{text}]({})", mark.text("/attrs/href")),
        _ => text,
    })
}

/// The date at so many milliseconds after 1970.
fn date(milliseconds: i64) -> String {
    let time = Timestamp::from_millisecond(milliseconds).map(|time| time.to_string()).unwrap_or_default();
    time.split('T').next().unwrap_or_default().to_owned()
}

fn node(node: &Value) -> String {
    let first = |names: &[&str]| {
        names.iter().map(|name| node["attrs"].text(name)).find(|text| !text.is_empty()).unwrap_or_default()
    };
    let number = |name: &str| node["attrs"][name].as_u64().unwrap_or(1);
    match node.text("/type").as_str() {
        "text" => marked(node),
        "hardBreak" => "\n".to_owned(),
        "paragraph" | "caption" => children(node, ""),
        "heading" => format!("{} {}", "#".repeat(number("level").min(6) as usize), children(node, "")),
        "codeBlock" => format!("```{}\n{}\n```", first(&["/language"]), children(node, "")),
        "blockquote" => hanging("> ", "> ", &children(node, "\n")),
        "panel" => hanging(&format!("> {}: ", first(&["/panelType"])), "> ", &children(node, "\n")),
        "expand" | "nestedExpand" => format!("{}\n{}", first(&["/title"]), children(node, "\n\n")),
        "bulletList" | "decisionList" => list(node, |_, _| "- ".to_owned()),
        "orderedList" => list(node, |place, _| format!("{}. ", number("order").saturating_add(place))),
        "taskList" => list(node, |_, item| {
            if item["attrs"]["state"] == "DONE" { "- [x] " } else { "- [ ] " }.to_owned()
        }),
        "table" => table(node),
        "rule" => "---".to_owned(),
        "date" => first(&["/timestamp"]).parse().map(date).unwrap_or_default(),
        "media" | "mediaInline" => format!("[attachment {}]", first(&["/alt", "/url", "/id"])),
        // Mentions, emoji, statuses and cards, and whatever Atlassian adds.
        _ if node.items("/content").is_empty() => first(&["/text", "/shortName", "/url", "/id"]),
        _ => children(node, "\n\n"),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn dates_keep_to_the_calendar() {
        let dates = [0, -1, 951_782_400_000, 1_798_675_200_000, 4_107_542_400_000].map(super::date);
        assert_eq!(dates, ["1970-01-01", "1969-12-31", "2000-02-29", "2026-12-31", "2100-03-01"]);
    }
}
