//! One note: Markdown, after optional front matter of `key: value` lines.

use crate::Day;

const VERSION: u32 = 1;
const MAX_TITLE_CHARACTERS: usize = 100;
const MAX_SLUG_BYTES: usize = 48;

/// What a note is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// A fact.
    #[default]
    Knowledge,
    /// What to do always. It is recalled whatever the task.
    Rule,
    /// What was chosen, and why.
    Decision,
    /// What happened. It fades.
    Experience,
}

impl Kind {
    /// In lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Knowledge => "knowledge",
            Self::Rule => "rule",
            Self::Decision => "decision",
            Self::Experience => "experience",
        }
    }

    /// In any letter case, and in the plural too.
    pub fn parse(name: &str) -> Result<Self, String> {
        let single = name.strip_suffix(['s', 'S']).unwrap_or(name);
        let mut kinds = [Self::Knowledge, Self::Rule, Self::Decision, Self::Experience].into_iter();
        kinds
            .find(|kind| kind.name().eq_ignore_ascii_case(single))
            .ok_or_else(|| format!("`{name:.40}` is no kind; use knowledge, rule, decision or experience"))
    }
}

/// One file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Note {
    /// `project`, `user`, `local` or `shared`.
    pub place: String,
    /// The file's name.
    pub file: String,
    /// What it is for.
    pub kind: Kind,
    /// When it was last known to hold.
    pub date: Option<Day>,
    /// More words to find it by.
    pub tags: Vec<String>,
    /// The signature of the error that it has the fix for.
    pub error: Option<String>,
    /// The Markdown, with line feeds.
    pub text: String,
    /// A `title` in the front matter, which comes before the text's own.
    stated_title: Option<String>,
    /// The lines of the front matter that are a person's or another program's, which a change keeps.
    others: Vec<String>,
    is_crlf: bool,
}

pub(crate) fn stem(file: &str) -> &str {
    file.rsplit_once('.').filter(|(_, end)| end.eq_ignore_ascii_case("md")).map_or(file, |(stem, _)| stem)
}

/// The stem of a file's name, from the first words of a title.
pub fn slug(title: &str) -> String {
    let mut slug = String::new();
    for word in title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        if !slug.is_empty() && slug.len() + word.len() >= MAX_SLUG_BYTES {
            break;
        }
        slug += if slug.is_empty() { "" } else { "-" };
        slug += &word[..word.floor_char_boundary(MAX_SLUG_BYTES)].to_ascii_lowercase();
    }
    if slug.is_empty() || slug == "readme" { slug + "note" } else { slug }
}

/// Without its quotes, or else without the comment after it.
fn scalar(value: &str) -> &str {
    let value = value.trim();
    let quoted = [('"', '"'), ('\'', '\''), ('“', '”')]
        .into_iter()
        .find_map(|(open, close)| Some(value.strip_prefix(open)?.split_once(close)?.0));
    let bare = || if value.starts_with('#') { "" } else { value.split(" #").next().unwrap_or(value).trim() };
    quoted.unwrap_or_else(bare)
}

impl Note {
    /// One with no date yet.
    pub fn new(place: &str, file: &str, kind: Kind, text: &str) -> Self {
        let (place, file, text) = (place.to_owned(), file.to_owned(), text.trim().replace("\r\n", "\n"));
        Self { place, file, kind, text, ..Self::default() }
    }

    /// The error says what is wrong with the file.
    pub fn parse(place: &str, file: &str, content: &str) -> Result<Self, String> {
        let is_crlf = content.contains("\r\n");
        let content = content.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let mut note = Self { is_crlf, ..Self::new(place, file, Kind::default(), &content) };
        let mut lines = content.trim_start().lines();
        if lines.next().is_some_and(|first| first.trim() == "---") {
            note.read_front(&mut lines)?;
            note.text = Vec::from_iter(lines).join("\n").trim().to_owned();
        }
        if note.text.is_empty() && note.stated_title.is_none() {
            Err("it has no text".into())
        } else {
            Ok(note)
        }
    }

    fn read_front(&mut self, lines: &mut std::str::Lines<'_>) -> Result<(), String> {
        let (mut in_tags, mut in_brackets, mut has_nest, mut wrong) = (false, false, false, Ok(()));
        for line in lines {
            let (key, rest) = line.split_once([':', '：']).unwrap_or(("", ""));
            // What is indented under another program's key is that key's.
            let is_nested = has_nest && line.starts_with([' ', '\t']);
            let key = if is_nested { String::new() } else { scalar(key).to_ascii_lowercase() };
            let (value, item) = (scalar(rest), line.trim().strip_prefix("- ").filter(|_| in_tags));
            in_tags = key == "tags" || item.is_some() || in_tags && scalar(line).is_empty();
            in_brackets &= key.is_empty();
            match key.as_str() {
                _ if ["---", "..."].contains(&if is_nested { line } else { line.trim() }) => return wrong,
                _ if let Some(item) = item => self.tags.push(scalar(item).to_owned()),
                "version" | "kind" | "date" | "error" if value.is_empty() => {}
                "version" => match value.trim_end_matches(".0").parse::<u32>() {
                    Ok(..=VERSION) => {}
                    // Before any other complaint, as a later version can have other kinds.
                    Ok(later) => return Err(format!("it has version {later}, which needs a newer Palisade")),
                    Err(_) => wrong = Err(format!("`version: {value:.40}` is not `version: {VERSION}`")),
                },
                "kind" => wrong = wrong.and(Kind::parse(value).map(|kind| self.kind = kind)),
                "date" => {
                    self.date = Day::parse(value);
                    if self.date.is_none() {
                        wrong = Err(format!("`{value:.40}` is not a date like 2026-01-31"));
                    }
                }
                "error" => self.error = Some(value.to_owned()),
                _ if key == "tags" || in_brackets => {
                    let list = if in_brackets { line } else { rest }.split(" #").next().unwrap_or_default();
                    in_brackets = (in_brackets || list.contains('[')) && !list.contains(']');
                    let tags = list.split([',', '[', ']']).map(scalar);
                    self.tags.extend(tags.filter(|tag| !tag.is_empty()).map(str::to_owned));
                }
                other => {
                    if other == "title" && !value.is_empty() && !value.starts_with(['>', '|']) {
                        self.stated_title = Some(value.to_owned());
                    }
                    has_nest |= line.trim_end().trim_end_matches(['-', '+']).ends_with([':', '|', '>']);
                    self.others.push(line.to_owned());
                }
            }
        }
        Err("its front matter has no closing `---`".to_owned())
    }

    /// The file's content.
    pub fn render(&self) -> String {
        let plain = |value: &str| value.replace(|c: char| c.is_control() || ",[]#:\"'“”".contains(c), " ");
        let mut lines = vec![format!("---\nversion: {VERSION}\nkind: {}", self.kind.name())];
        lines.extend(self.date.map(|date| format!("date: {date}")));
        let tags = Vec::from_iter(self.tags.iter().map(|tag| plain(tag).trim().to_owned()));
        lines.extend((!tags.is_empty()).then(|| format!("tags: [{}]", tags.join(", "))));
        lines.extend(self.error.iter().map(|error| format!("error: \"{}\"", plain(error))));
        lines.extend(self.others.iter().cloned());
        let content = format!("{}\n---\n{}\n", lines.join("\n"), self.text);
        if self.is_crlf { content.replace('\n', "\r\n") } else { content }
    }

    /// What tools and people call it, such as `project/deploys`.
    pub fn name(&self) -> String {
        format!("{}/{}", self.place, stem(&self.file))
    }

    /// The start of its first line, unless its front matter has one.
    pub fn title(&self) -> &str {
        let first = || self.text.lines().next().unwrap_or_default().trim_start_matches('#').trim();
        let title = self.stated_title.as_deref().unwrap_or_else(first);
        title.char_indices().nth(MAX_TITLE_CHARACTERS).map_or(title, |(end, _)| &title[..end])
    }

    /// Its name, its kind and its date, as a listing has them.
    pub fn heading(&self) -> String {
        let date = self.date.map(|date| format!(", {date}")).unwrap_or_default();
        format!("{} ({}{date})", self.name(), self.kind.name())
    }

    /// Up to so many bytes of what it says, with a word on any cut.
    pub fn excerpt(&self, bytes: usize) -> String {
        let title = self.stated_title.as_ref().map(|_| format!("{}\n", self.title())).unwrap_or_default();
        let cut =
            if self.text.len() > bytes { "… [Cut. A search for its name gives all of it.]" } else { "" };
        format!("{title}{}{cut}", &self.text[..self.text.floor_char_boundary(bytes)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(content: &str) -> Result<Note, String> {
        Note::parse("project", "a.md", content)
    }

    #[test]
    fn front_matter_as_people_write_it_says_the_same() {
        let clean = "---\nversion: 1\nkind: decision\ndate: 2026-01-31\ntags: [db, two words]\n---\n# Use X\n\nAs Y.\n";
        let note = parse(clean).unwrap();
        assert_eq!((note.render().as_str(), note.title()), (clean, "Use X"));
        for content in [
            &format!("\u{feff}\n{}", clean.replace('\n', "\r")),
            "--- \nKind : \"Decisions\"  # why\nDATE: '2026/1/31'\ntags:\n  - db\n  - \"two words\"\n...\n\n# Use X\n\nAs Y.",
            "---\n  kind:decision\n  tags: db, 'two words' # c\n  date: 2026-01-31T09:00\n---\n# Use X\n\nAs Y.",
            "---\ntags: [\n  db, # c\n  two words\n]\nkind: decision\ndate: 2026-01-31\n---\n# Use X\n\nAs Y.",
        ] {
            assert_eq!(parse(content).as_ref(), Ok(&note), "{content}");
        }
        let windows = clean.replace('\n', "\r\n");
        assert_eq!(parse(&windows).unwrap().render(), windows);
    }

    #[test]
    fn a_plain_file_is_knowledge_and_a_change_keeps_what_is_not_ours() {
        assert_eq!(
            parse("Staging is on 8443.\n"),
            Ok(Note::new("project", "a.md", Kind::Knowledge, "Staging is on 8443."))
        );
        let note = parse("---\n# mine\ntitle: A: B\nreview:\n  kind: rule\n---\nText").unwrap();
        assert_eq!((note.title(), note.kind), ("A: B", Kind::Knowledge));
        assert_eq!(
            note.render(),
            "---\nversion: 1\nkind: knowledge\n# mine\ntitle: A: B\nreview:\n  kind: rule\n---\nText\n"
        );
    }

    #[test]
    fn a_comment_ends_no_list_and_another_programs_block_ends_no_front_matter() {
        let note = parse("---\ntags:\n  # c\n\n  - a\nlog: |-\n  kind: rule\n  ---\n  b\n---\nText").unwrap();
        assert_eq!((&*note.tags.join(","), note.kind, &*note.text), ("a", Kind::Knowledge, "Text"));
    }

    #[test]
    fn a_file_that_cannot_be_used_says_why() {
        for (content, cause) in [
            ("---\nkind: rule\nText", "no closing"),
            ("---\nkind: law\n---\nText", "`law` is no kind"),
            ("---\ndate: 01/02/2026\n---\nText", "`01/02/2026` is not a date"),
            ("---\nkind: law\nversion: 2\n---\nText", "newer Palisade"),
            (" \n", "no text"),
        ] {
            assert!(parse(content).unwrap_err().contains(cause), "{content}");
        }
    }

    #[test]
    fn no_tag_or_text_changes_a_notes_kind_and_any_file_is_read_or_refused() {
        let mut random = fastrand::Rng::with_seed(7);
        let pieces = [
            "---",
            "\n",
            "\r",
            "kind: rule",
            "tags:",
            "- ",
            "é",
            "\"",
            "#",
            " ",
            ":",
            "[",
            "a",
            "title: ",
            "🦀",
        ];
        for _ in 0..5000 {
            let mut noise =
                || String::from_iter((0..random.usize(..12)).filter_map(|_| random.choice(pieces)));
            if let Ok(read) = parse(&noise()) {
                assert_eq!(parse(&read.render()).map(|again| again.text), Ok(read.text));
            }
            let text = format!("{}a", noise());
            let note = Note {
                tags: vec![noise()],
                error: Some(noise()),
                ..Note::new("project", "a.md", Kind::Decision, &text)
            };
            assert_eq!(parse(&note.render()).map(|read| read.kind), Ok(Kind::Decision), "{note:?}");
            assert!((1..=MAX_SLUG_BYTES).contains(&slug(&text).len()));
        }
    }
}
