//! What a project's manifests declare: the packages that it needs, and how it is started.

use palisade_sdk::serde_json::{self, Value};

use crate::paths;

/// The names of those that are read, as globs.
pub const NAMES: [&str; 14] = [
    "package.json",
    "composer.json",
    "Cargo.toml",
    "pyproject.toml",
    "Pipfile",
    "*[Rr]equirements*.txt",
    "**/requirements/*.txt",
    "go.mod",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "*.csproj",
    "[Dd]ockerfile",
    "Procfile",
];

/// Each is a name, and what the manifest says of it.
#[derive(Debug, Default, PartialEq)]
pub struct Manifest {
    /// With their versions, which can be empty.
    pub packages: Vec<(String, String)>,
    /// With the command, file or function.
    pub entries: Vec<(String, String)>,
}

type Reader = fn(&mut Manifest, &str) -> Result<(), String>;

fn reader(path: &str) -> Option<Reader> {
    let name = paths::name(path);
    let is_list = name.to_ascii_lowercase().contains("requirements")
        || paths::name(paths::folder(path)) == "requirements";
    Some(match name {
        "package.json" | "composer.json" => Manifest::json,
        "Cargo.toml" | "pyproject.toml" | "Pipfile" => Manifest::toml,
        "go.mod" => Manifest::go,
        "build.gradle" | "build.gradle.kts" => Manifest::gradle,
        "Dockerfile" | "dockerfile" => Manifest::docker,
        "Procfile" => Manifest::processes,
        _ if name == "pom.xml" || name.ends_with(".csproj") => Manifest::xml,
        _ if is_list && name.ends_with(".txt") => Manifest::requirements,
        _ => return None,
    })
}

/// Whether a file of this name is read.
pub fn is_manifest(path: &str) -> bool {
    reader(path).is_some()
}

/// The quoted parts of a line of TOML or Gradle, and the rest of it up to a comment.
fn quoted(line: &str) -> (Vec<&str>, String) {
    let (mut texts, mut bare, mut rest) = (Vec::new(), String::new(), line);
    while let Some(start) = rest.find(['"', '\'', '#']) {
        bare += &rest[..start];
        let (mark, after) = rest[start..].split_at(1);
        let Some((text, after)) = after.split_once(mark).filter(|_| mark != "#") else {
            return (texts, bare);
        };
        texts.push(text);
        rest = after;
    }
    (texts, bare + rest)
}

/// The first quoted part, or nothing.
fn first(text: &str) -> &str {
    quoted(text).0.first().copied().unwrap_or_default()
}

/// What follows a key, in any letter case, and its `=` or `:`.
fn keyed<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    text.match_indices(['=', ':']).find_map(|(at, _)| {
        let own = text[..at].trim_end().rsplit(|c: char| !c.is_ascii_alphanumeric()).next()?;
        own.eq_ignore_ascii_case(key).then(|| &text[at + 1..])
    })
}

/// An address can hold a password, and a report is posted.
fn without_login(text: &str) -> String {
    let parts = text.trim().split("://").enumerate().map(|(index, part)| {
        let word = part.split(' ').next().unwrap_or(part);
        let is_login = |&at: &usize| {
            index > 0
                && word[..at].split('/').next().is_some_and(|start| start.len() == at || start.contains(':'))
        };
        word.rmatch_indices('@').map(|(at, _)| at).find(is_login).map_or(part, |at| &part[at + 1..])
    });
    Vec::from_iter(parts).join("://")
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0.trim())
}

/// The package that a table such as `[dependencies.serde]` is about.
fn own_table(table: &str) -> Option<&str> {
    table.split_once("dependencies.").map(|(_, name)| name.trim_matches(['"', '\'']))
}

#[allow(clippy::unnecessary_wraps, reason = "each reader has the type of the one that can fail")]
impl Manifest {
    /// The error says what is wrong with it.
    pub fn read(path: &str, text: &str) -> Result<Self, String> {
        let mut manifest = Self::default();
        reader(path)
            .map(|read| read(&mut manifest, text))
            .transpose()
            .map_err(|fault| format!("{path} was not read: {fault}."))?;
        Ok(manifest)
    }

    fn needs(&mut self, name: &str, version: &str) {
        if !name.is_empty() {
            self.packages.push((name.to_owned(), without_login(version)));
        }
    }

    fn starts(&mut self, name: &str, what: &str) {
        self.entries.push((name.to_owned(), without_login(what)));
    }

    fn json(&mut self, text: &str) -> Result<(), String> {
        let whole: Value = serde_json::from_str(text).map_err(|error| error.to_string())?;
        let pairs = |key: &str| {
            whole[key]
                .as_object()
                .into_iter()
                .flatten()
                .filter_map(|(name, value)| Some((name, value.as_str()?)))
        };
        for key in [
            "dependencies",
            "devDependencies",
            "peerDependencies",
            "optionalDependencies",
            "require",
            "require-dev",
        ] {
            pairs(key).for_each(|(name, version)| self.needs(name, version));
        }
        for (name, value) in
            [("main", &whole["main"]), ("bin", &whole["bin"]), ("start", &whole["scripts"]["start"])]
        {
            value.as_str().into_iter().for_each(|what| self.starts(name, what));
        }
        pairs("bin").for_each(|(name, file)| self.starts(name, file));
        Ok(())
    }

    /// As Python writes one: `Name[extra]>=1 ; marker`.
    fn requirement(&mut self, line: &str) {
        let line = line.split([';', '#', '\\']).next().unwrap_or_default().trim();
        let end = line.find(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c)).unwrap_or(line.len());
        let (name, rest) = line.split_at(end);
        if name.starts_with(|c: char| c.is_ascii_alphanumeric()) && !rest.starts_with(['+', ':', '/']) {
            // An address can hold a password.
            let version = if rest.contains("://") { "" } else { rest.rsplit(']').next().unwrap_or(rest) };
            self.needs(&name.to_ascii_lowercase().replace('_', "-"), version);
        }
    }

    fn requirements(&mut self, text: &str) -> Result<(), String> {
        text.lines().for_each(|line| self.requirement(line));
        Ok(())
    }

    /// By lines, as a whole parser would double the component.
    fn toml(&mut self, text: &str) -> Result<(), String> {
        // How many brackets are open, and whether they hold requirements.
        let (mut table, mut open, mut listing) = ("", 0usize, false);
        // The quotes that end the string of several lines that is open.
        let mut long: Option<&str> = None;
        for line in text.lines().map(str::trim) {
            if let Some(quotes) = long {
                long = long.filter(|_| !line.contains(quotes));
                continue;
            }
            let (texts, bare) = quoted(line);
            long = ["\"\"\"", "'''"]
                .into_iter()
                .find(|quotes| line.matches(quotes).count() == 1 && bare.contains('='));
            if open == 0 && line.starts_with('[') {
                table = line.trim_start_matches('[').split(']').next().unwrap_or_default().trim();
                self.needs(own_table(table).unwrap_or_default(), "");
                continue;
            }
            if let Some((key, value)) = line.split_once('=').filter(|_| open == 0 && bare.contains('=')) {
                let (key, value) = (key.trim(), value.trim());
                let is_group =
                    ["project.optional-dependencies", "dependency-groups", "tool.pdm.dev-dependencies"]
                        .contains(&table);
                listing = value.starts_with('[')
                    && (is_group
                        || [("project", "dependencies"), ("tool.uv", "dev-dependencies")]
                            .contains(&(table, key)));
                self.toml_pair(table, key, value);
            }
            if listing && !bare.contains("include-group") {
                texts.into_iter().for_each(|text| self.requirement(text));
            }
            open = (open + bare.matches(['[', '{']).count()).saturating_sub(bare.matches([']', '}']).count());
            listing &= open > 0;
        }
        Ok(())
    }

    fn toml_pair(&mut self, table: &str, key: &str, value: &str) {
        // What is found so is a part of the project, or is declared at its top.
        const OWN: [&str; 2] = ["path", "workspace"];
        let is_quoted = key.starts_with(['"', '\'']);
        let key = key.trim_matches(['"', '\'']);
        let is_list = table.ends_with("dependencies") || ["packages", "dev-packages"].contains(&table);
        if table.ends_with("scripts") {
            self.starts(key, first(value));
        } else if let Some(name) = own_table(table) {
            match self.packages.last_mut().filter(|last| last.0 == name) {
                Some(last) if key == "version" => last.1 = first(value).to_owned(),
                Some(_) if OWN.contains(&key) => drop(self.packages.pop()),
                _ => {}
            }
        } else if is_list && key != "python" && !value.starts_with('[') {
            match key.split_once('.').filter(|_| !is_quoted) {
                Some((name, "version")) => self.needs(name, first(value)),
                Some(_) => {}
                None if !value.starts_with('{') => self.needs(key, first(value)),
                None if OWN.iter().any(|own| keyed(&quoted(value).1, own).is_some()) => {}
                None => self.needs(key, keyed(value, "version").map_or("", first)),
            }
        }
    }

    fn go(&mut self, text: &str) -> Result<(), String> {
        let mut in_block = false;
        for line in text.lines().filter(|line| !line.contains("// indirect")) {
            match Vec::from_iter(line.split("//").next().unwrap_or_default().split_whitespace())[..] {
                [verb, "("] => in_block = verb == "require",
                [")"] => in_block = false,
                ["require", name, version] => self.needs(name, version),
                [name, version] if in_block => self.needs(name, version),
                _ => {}
            }
        }
        Ok(())
    }

    fn gradle(&mut self, text: &str) -> Result<(), String> {
        for line in text.lines().map(str::trim) {
            let verb = line.split([' ', '\t', '(']).next().unwrap_or_default().to_ascii_lowercase();
            let is_need = ["implementation", "api", "only", "processor", "compile"]
                .iter()
                .any(|end| verb.ends_with(end));
            if !is_need || verb.starts_with('/') {
                continue;
            }
            let field = |key| keyed(line, key).map_or("", first);
            let (group, name, version) = match first(line).split_once(':') {
                Some((group, rest)) => {
                    let (name, version) = rest.split_once(':').unwrap_or((rest, ""));
                    (group, name, version)
                }
                None => (field("group"), field("name"), field("version")),
            };
            if !group.is_empty() {
                self.needs(&format!("{group}:{name}"), version);
            }
        }
        Ok(())
    }

    fn xml(&mut self, text: &str) -> Result<(), String> {
        let text = String::from_iter(text.split("-->").filter_map(|part| part.split("<!--").next()));
        for part in text.split("<dependency>").skip(1).filter_map(|part| part.split("</dependency>").next()) {
            let field = |name: &str| between(part, &format!("<{name}>"), "<").unwrap_or_default();
            self.needs(&format!("{}:{}", field("groupId"), field("artifactId")), field("version"));
        }
        for part in text.split("<PackageReference").skip(1) {
            let tag = part.split('>').next().unwrap_or_default();
            let field = |name| keyed(tag, name).map(first);
            let inner = || between(part.split_once("</PackageReference")?.0, "<Version>", "<");
            let version = field("VersionOverride").or(field("Version")).or_else(inner);
            self.needs(field("Include").unwrap_or_default(), version.unwrap_or_default());
        }
        Ok(())
    }

    fn docker(&mut self, text: &str) -> Result<(), String> {
        let text = Vec::from_iter(text.lines().map(str::trim)).join("\n").replace("\\\n", " ");
        for (verb, rest) in text.lines().filter_map(|line| line.split_once([' ', '\t'])) {
            if ["CMD", "ENTRYPOINT"].iter().any(|known| verb.eq_ignore_ascii_case(known)) {
                self.starts(verb, rest);
            }
        }
        Ok(())
    }

    fn processes(&mut self, text: &str) -> Result<(), String> {
        let lines = text.lines().filter(|line| !line.starts_with('#'));
        lines.filter_map(|line| line.split_once(':')).for_each(|(name, command)| self.starts(name, command));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CASES: [(&str, &str, &str); 16] = [
        (
            "package.json",
            r#"{"dependencies": {"express": "^4"}, "bin": {"shop": "cli.js"}, "scripts": {"start": "node ."}}"#,
            "express ^4|start node .|shop cli.js",
        ),
        (
            "a/Cargo.toml",
            "[dependencies] # all\nserde = { version = \"1\", features = [\n \"x\" ] }\nown = { path = \"../own\" }\nlog = '0.4' # why\n# gone = \"1\"\nb.workspace = true\n[dependencies.sqlx]\nversion = \"0.8\"\nfeatures = []\n",
            "serde 1|log 0.4|sqlx 0.8",
        ),
        (
            "pyproject.toml",
            "[project]\nname = \"x\"\ndependencies = [\n  \"FastAPI[all]>=0.1\", # web\n  \"b; os_name == 'nt'\",\n]\nkeywords = [\"no\"]\n[project.scripts]\nx = \"x:main\"\n[tool.poetry.dependencies]\npython = \"3\"\nflask = \"^3\"\n",
            "fastapi >=0.1|b |flask ^3|x x:main",
        ),
        (
            "requirements/dev.txt",
            "-r base.txt\n# no\nFlask_Login==1 \\\n  --hash=x\ngit+https://u:p@h/x\nown @ https://u:p@h/x\n",
            "flask-login ==1|own ",
        ),
        (
            "go.mod",
            "module m\ngo 1.22\nrequire a.io/a v1\nrequire (\n\tb.io/b v2\n\tc.io/c v3 // indirect\n)\n",
            "a.io/a v1|b.io/b v2",
        ),
        (
            "pom.xml",
            "<dependency><groupId>g</groupId><artifactId>a</artifactId></dependency><!-- <dependency></dependency> -->",
            "g:a ",
        ),
        (
            "build.gradle.kts",
            "implementation(\"g:a:1\")\n// api 'x:y'\nimplementation(project(\":own\"))",
            "g:a 1",
        ),
        ("App.csproj", "<PackageReference Include=\"Dapper\" Version=\"2\" />", "Dapper 2"),
        ("Dockerfile", "FROM x\nHEALTHCHECK \\\nCMD true\nCMD [\"run\"]\n", "CMD [\"run\"]"),
        ("Procfile", "web: gunicorn app:app\n", "web gunicorn app:app"),
        (
            "Cargo.toml",
            "[package]\ndescription = \"\"\"\nA list [of\n\"\"\"\n[dependencies]\njsonpath = \"1\"\nworkspaces = \"2\"\n\
             r = { package = \"rustc_version\", version = \"3\" }\ns.version = \"4\"\ns.optional = true\n\
             [dependencies.own]\npath = \"own\"\nversion = \"5\"\n",
            "jsonpath 1|workspaces 2|r 3|s 4",
        ),
        (
            "pyproject.toml",
            "[tool.setuptools.packages]\nfind = {}\n[tool.uv]\ndev-dependencies = [\"ruff\"]\n\
             [tool.poetry.dependencies]\n\"zope.event\" = \"5\"\n",
            "ruff |zope.event 5",
        ),
        ("dev-Requirements.txt", "ruff==1", "ruff ==1"),
        ("build.gradle", "api\tgroup: 'g', name: 'a', version: '1'\n", "g:a 1"),
        (
            "App.csproj",
            "<PackageReference Include='A' version = '1'/><PackageReference Include=\"B\">\n<Version>2</Version>\n\
             </PackageReference><PackageReference Include=\"C\"/><Version>9</Version>",
            "A 1|B 2|C ",
        ),
        ("dockerfile", "cmd\trun \\ \n  --fast", "cmd run  --fast"),
    ];

    fn summary(path: &str, text: &str) -> String {
        let Manifest { packages, entries } =
            Manifest::read(path, &paths::decode(text.as_bytes()).unwrap()).unwrap();
        Vec::from_iter(packages.iter().chain(&entries).map(|(name, what)| format!("{name} {what}"))).join("|")
    }

    #[test]
    fn each_kind_gives_its_packages_and_entries_however_it_was_saved() {
        for (path, text, expected) in CASES {
            assert_eq!(summary(path, text), expected);
            assert_eq!(summary(path, &format!("\u{feff}{}", text.replace('\n', "\r\n"))), expected);
        }
        assert!(
            Manifest::read("package.json", "{").unwrap_err().starts_with("package.json was not read: EOF")
        );
    }

    #[test]
    fn no_login_is_kept_of_an_address() {
        let text = r#"{"dependencies": {"a": "git+https://bob:p@ss@host/a", "b": "https://host/@b/c"}}"#;
        assert_eq!(summary("package.json", text), "a git+https://host/a|b https://host/@b/c");
    }

    #[test]
    fn a_damaged_one_names_no_empty_package() {
        let mut random = fastrand::Rng::with_seed(9);
        for (path, text, _) in CASES.into_iter().cycle().take(1000) {
            let text = String::from_iter(text.chars().map(|c| {
                if random.u8(..12) == 0 {
                    random.choice("é\"[]=#\n".chars().collect::<Vec<_>>()).unwrap()
                } else {
                    c
                }
            }));
            assert!(
                Manifest::read(path, &text)
                    .unwrap_or_default()
                    .packages
                    .iter()
                    .all(|(name, _)| !name.is_empty())
            );
        }
    }
}
