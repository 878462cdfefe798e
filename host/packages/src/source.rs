//! Where a package comes from, as users type it and as it is stored.

use std::fmt;
use std::path::PathBuf;

use url::Url;

const FORGES: [&str; 4] = ["bitbucket.org", "codeberg.org", "github.com", "gitlab.com"];

/// A place to get a package from. Its text parses to the same.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// A file or a folder.
    Path(PathBuf),
    /// A file on a server.
    Download(Url),
    /// `git+ADDRESS#REFERENCE:PATH`.
    Git(Git),
    /// `oci://REGISTRY/REPOSITORY:TAG`, or `@DIGEST`.
    Image(Image),
}

/// A place in a git repository.
#[derive(Clone, Debug, PartialEq)]
pub struct Git {
    /// With `ssh`, a path that starts with `/~/` is in the login's home folder.
    pub address: Url,
    /// A tag, a branch or a commit. Empty for the default branch.
    pub reference: String,
    /// Empty for the top.
    pub path: String,
}

/// An artifact in an OCI registry.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    /// A host, and perhaps a port.
    pub registry: String,
    /// Its path there.
    pub repository: String,
    /// A tag, or a digest with its algorithm.
    pub reference: String,
}

impl Source {
    /// An error says what is wrong, and never quotes a password.
    pub fn parse(text: &str) -> Result<Self, String> {
        // As scp has it.
        let short = text.split_once(':').filter(|(login, _)| login.contains('@') && !login.contains('/'));
        let text = match short {
            Some((login, path)) if path.starts_with('/') => format!("ssh://{login}{path}"),
            Some((login, path)) => format!("ssh://{login}/~/{path}"),
            None if text.contains("://") => text.to_owned(),
            None => return Ok(Self::Path(text.into())),
        };
        let mut url =
            Url::parse(text.trim_start_matches("git+")).map_err(|error| format!("{error} in the address"))?;
        if url.password().is_some() || !url.username().is_empty() && url.scheme() != "ssh" {
            return Err("an address with a login would be stored; leave it to git's or Docker's credential helper, or download the file".to_owned());
        }
        if url.scheme() == "oci" {
            return Image::of(&url)
                .map(Self::Image)
                .ok_or("write it as oci://REGISTRY/REPOSITORY:TAG".to_owned());
        }
        let (fragment, path) = (url.fragment().map(str::to_owned), url.path().trim_matches('/').to_owned());
        let forge = url.host_str().is_some_and(|host| FORGES.contains(&host));
        let parts: Vec<_> = path.split('/').filter(|part| *part != "-").collect();
        let page = parts.iter().skip(2).position(|part| ["tree", "blob"].contains(part)).filter(|_| forge);
        let named = text.starts_with("git+") || path.ends_with(".git") || forge && parts.len() == 2;
        let (reference, path) = match (page.map(|at| parts.split_at(at + 2)), &fragment) {
            (Some((repository, [_, reference, path @ ..])), None) if !named => {
                url.set_path(&repository.join("/"));
                url.set_query(None);
                (*reference, path.join("/"))
            }
            (_, Some(fragment)) => {
                let (reference, path) = fragment.split_once(':').unwrap_or((fragment, ""));
                (reference, path.to_owned())
            }
            _ if named || !url.scheme().starts_with("http") => ("", String::new()),
            _ => return Ok(Self::Download(url)),
        };
        url.set_fragment(None);
        let path = percent_encoding::percent_decode_str(&path).decode_utf8_lossy();
        Git { address: url, reference: reference.to_owned(), path: path.trim_matches('/').to_owned() }
            .checked()
            .map(Self::Git)
    }

    /// A stored source less its tag: what stays the same from one version to the next.
    pub fn origin(text: &str) -> String {
        match Self::parse(text) {
            Ok(source @ (Self::Git(_) | Self::Image(_))) => source.at("").to_string(),
            _ => text.to_owned(),
        }
    }

    /// The same at another tag, commit or digest, where it has such things.
    #[must_use]
    pub fn at(mut self, revision: &str) -> Self {
        if let Self::Git(Git { reference, .. }) | Self::Image(Image { reference, .. }) = &mut self {
            revision.clone_into(reference);
        }
        self
    }
}

impl Git {
    /// This, if no part of it can pass for an option or lead elsewhere.
    pub fn checked(self) -> Result<Self, String> {
        let Self { address, reference, path } = &self;
        if !["https", "http", "ssh", "file"].contains(&address.scheme()) {
            return Err("an address starts with https://, ssh://, file:// or oci://".to_owned());
        }
        let words = [address.username(), address.host_str().unwrap_or_default(), reference];
        let plain = |word: &&str| {
            !word.starts_with(['-', '+']) && word.chars().all(|c| c.is_alphanumeric() || "-_./+@".contains(c))
        };
        match words.iter().find(|word| !plain(word)) {
            Some(word) => Err(format!("{word:?} is no user, host, tag or branch")),
            None if path.split('/').any(|part| part == "..") => {
                Err(format!("{path} leads out of the repository"))
            }
            None => Ok(self),
        }
    }
}

impl Image {
    fn of(url: &Url) -> Option<Self> {
        let path = url.path().strip_prefix('/')?;
        let (named, digest) =
            path.split_once('@').map_or((path, None), |(named, digest)| (named, Some(digest)));
        let (repository, tag) = named.split_once(':').unwrap_or((named, "latest"));
        let reference = digest.unwrap_or(tag);
        let plain = |text: &str, more: &str| {
            !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || more.contains(c))
        };
        (plain(repository, "-_./") && plain(reference, "-_.:") && url.has_host()).then(|| Self {
            registry: url.authority().to_owned(),
            repository: repository.to_owned(),
            reference: reference.to_owned(),
        })
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => write!(f, "{}", path.display()),
            Self::Download(url) => write!(f, "{url}"),
            Self::Git(Git { address, reference, path }) => {
                let place = format!("#{reference}:{}", path.replace('%', "%25"));
                write!(f, "git+{address}{}", place.trim_end_matches(':').trim_end_matches('#'))
            }
            Self::Image(Image { registry, repository, reference }) => {
                write!(
                    f,
                    "oci://{registry}/{repository}{}{reference}",
                    if reference.contains(':') { '@' } else { ':' }
                )
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORMS: [(&str, &str); 11] = [
        ("./a@1.wasm", "./a@1.wasm"),
        ("https://a.test/b.wasm?v=1", "https://a.test/b.wasm?v=1"),
        ("https://a.test/b.git", "git+https://a.test/b.git"),
        ("https://a.test/b#v1:c d/", "git+https://a.test/b#v1:c d"),
        ("https://github.com/o/r", "git+https://github.com/o/r"),
        ("https://github.com/o/r/tree/main/s/pdf", "git+https://github.com/o/r#main:s/pdf"),
        ("https://gitlab.com/o/g/r/-/tree/v2/s?ref_type=tags", "git+https://gitlab.com/o/g/r#v2:s"),
        (
            "https://github.com/o/r/releases/download/v1/a.wasm",
            "https://github.com/o/r/releases/download/v1/a.wasm",
        ),
        ("git@a.test:o/r.git#:s", "git+ssh://git@a.test/~/o/r.git#:s"),
        ("oci://a.test:5000/o/r", "oci://a.test:5000/o/r:latest"),
        ("oci://a.test/r:1@sha256:00", "oci://a.test/r@sha256:00"),
    ];

    #[test]
    fn sources_are_read_as_people_paste_them() {
        for (typed, stored) in FORMS {
            let source = Source::parse(typed).unwrap();
            assert_eq!((source.to_string().as_str(), Source::parse(stored)), (stored, Ok(source)));
        }
        for typed in [
            "https://u:p@a.test/b.git",
            "ssh://-oX/b",
            "https://a.test/b#--x",
            "https://a.test/b#:../c",
            "ext://a",
            "oci://a.test",
        ] {
            assert!(Source::parse(typed).is_err(), "{typed}");
        }
    }

    #[test]
    fn no_part_of_a_git_source_passes_for_an_option() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..20_000 {
            let mut text = random.choice(FORMS).unwrap().0.to_owned();
            for _ in 0..2 {
                text.insert_str(
                    random.usize(..=text.len()),
                    random.choice(["-", "#", ":", "@", "/../", " ", "%2e"]).unwrap(),
                );
            }
            if let Ok(Source::Git(Git { address, reference, path })) = Source::parse(&text) {
                let words = [address.username(), address.host_str().unwrap_or_default(), &reference];
                assert!(
                    !words.iter().any(|word| word.starts_with('-')) && !format!("/{path}/").contains("/../"),
                    "{text}"
                );
            }
        }
    }
}
