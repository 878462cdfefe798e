//! The languages that there are, and which of them suits a list of preferences.

use crate::catalogue::TAGS;

/// No more of a list of preferences is read.
const PREFERENCES: usize = 64;

/// One of the folders in `locales/`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Language(pub(crate) usize);

impl Language {
    /// What the others are translated from, and fall back on.
    pub const ENGLISH: Self = Self(0);

    /// English, and then the rest by their tags.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..TAGS.len()).map(Self)
    }

    /// As in `es` and `zh-CN`.
    pub fn tag(self) -> &'static str {
        TAGS[self.0]
    }

    /// What its speakers call it.
    pub fn name(self) -> String {
        self.message("language-name", &[])
    }

    /// What the model is told that it is.
    pub fn english_name(self) -> String {
        self.message("language-english-name", &[])
    }

    /// The one that serves a tag or a locale's name, such as `es-MX` or `de_DE.UTF-8@euro`.
    pub fn from_tag(tag: &str) -> Option<Self> {
        Self::negotiate([tag])
    }

    /// The first that serves one of these, which are in order of preference.
    ///
    /// Simplified Chinese does not serve a reader of Traditional. Browsers and desktops put a bare
    /// `zh` after `zh-TW` unasked, so there it is passed over too.
    pub fn negotiate(wanted: impl IntoIterator<Item = impl AsRef<str>>) -> Option<Self> {
        let mut reads_traditional = false;
        wanted.into_iter().take(PREFERENCES).find_map(|tag| {
            let tag = tag.as_ref().trim().split(['.', '@']).next()?.to_ascii_lowercase().replace('_', "-");
            let has = |subtag: &str| tag.split('-').skip(1).any(|part| part == subtag);
            let exact = Self::all().find(|language| language.tag().eq_ignore_ascii_case(&tag));
            if base(&tag) == "zh" && !has("hans") && ["hant", "tw", "hk", "mo"].into_iter().any(has) {
                reads_traditional = true;
                return exact;
            }
            let related = Self::all().find(|language| base(language.tag()) == base(&tag));
            exact.or(related).filter(|_| !(reads_traditional && tag == "zh"))
        })
    }

    /// The best for the value of an `Accept-Language` header.
    pub fn accepted(header: &str) -> Option<Self> {
        let mut wanted = Vec::from_iter(header.split(',').take(PREFERENCES).filter_map(|entry| {
            let (tag, weight) = entry.split_once(';').unwrap_or((entry, "q=1"));
            let weight = weight.trim().strip_prefix(['q', 'Q'])?.strip_prefix('=')?.parse::<f32>().ok()?;
            (weight > 0.0).then_some((tag, weight))
        }));
        wanted.sort_by(|(_, first), (_, second)| second.total_cmp(first));
        Self::negotiate(wanted.into_iter().map(|(tag, _)| tag))
    }

    /// A number that Rust has written, with this language's decimal mark.
    pub(crate) fn pointed(self, number: String) -> String {
        match self {
            Self::ENGLISH => number,
            _ => number.replace('.', &self.message("language-decimal-mark", &[])),
        }
    }
}

impl std::fmt::Debug for Language {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.tag())
    }
}

fn base(tag: &str) -> &str {
    tag.split('-').next().unwrap_or(tag)
}
