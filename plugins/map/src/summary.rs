//! Gathers the overview. Its fields are the JSON's.

use palisade_sdk::serde::Serialize;
use palisade_sdk::tree::Selection;
use palisade_sdk::{Result, code};
use palisade_survey::git::Repository;
use palisade_survey::history::History;
use palisade_survey::manifests::{self, Manifest};
use palisade_survey::modules::Edge;
use palisade_survey::{VERSION, distinct, packages, paths, sort};

use crate::frameworks;
use crate::structure::{Module, Structure, source};

const MAX_MANIFESTS: u32 = 300;
const HOT_SPOTS: usize = 10;
/// A line that starts a program, or makes the application that a server runs.
const STARTS: &str = r"^if __name__ ?== ?.__main__.|^(application|app) ?= ?(get_[aw]sgi_application|create_app|Flask|FastAPI)\(|NestFactory\.create\b|\b(app|server)\.listen\(|\bWebApplication\.CreateBuilder\(";

#[derive(Serialize)]
#[serde(crate = "palisade_sdk::serde")]
pub(crate) struct Count {
    pub(crate) name: String,
    pub(crate) files: usize,
}

#[derive(Serialize)]
#[serde(crate = "palisade_sdk::serde")]
pub(crate) struct Declared {
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) path: String,
}

#[derive(Serialize)]
#[serde(crate = "palisade_sdk::serde")]
pub(crate) struct Place {
    pub(crate) name: String,
    pub(crate) path: String,
    /// In source, and not in a manifest.
    pub(crate) line: Option<u32>,
}

#[derive(Serialize)]
#[serde(crate = "palisade_sdk::serde")]
pub(crate) struct HotSpot {
    pub(crate) path: String,
    pub(crate) commits: usize,
    pub(crate) authors: usize,
    pub(crate) lines: u32,
}

#[derive(Default, Serialize)]
#[serde(crate = "palisade_sdk::serde")]
pub(crate) struct Overview {
    version: u32,
    pub(crate) path: String,
    pub(crate) languages: Vec<Count>,
    pub(crate) test_files: usize,
    pub(crate) frameworks: Vec<Place>,
    pub(crate) entry_points: Vec<Place>,
    pub(crate) modules: Vec<Module>,
    pub(crate) dependencies: Vec<Edge>,
    pub(crate) cycles: Vec<Vec<String>>,
    pub(crate) imported_packages: Vec<Count>,
    pub(crate) declared_packages: Vec<Declared>,
    pub(crate) commits_read: usize,
    pub(crate) hot_spots: Vec<HotSpot>,
    pub(crate) notes: Vec<String>,
}

/// How many files each name comes with, the commonest first.
fn tally(mut pairs: Vec<(&str, &str)>) -> Vec<Count> {
    sort(&mut pairs, Ord::cmp);
    pairs.dedup();
    let mut counts = Vec::from_iter(
        pairs
            .chunk_by(|one, other| one.0 == other.0)
            .map(|same| Count { name: same[0].0.to_owned(), files: same.len() }),
    );
    sort(&mut counts, |one, other| other.files.cmp(&one.files));
    counts
}

impl Overview {
    pub(crate) fn of(structure: Structure) -> Result<Self> {
        let Structure { focus, sources, imports, .. } = &structure;
        let inside = Vec::from_iter(sources.iter().filter(|source| paths::within(&source.path, focus)));
        let outside =
            Vec::from_iter(imports.iter().filter(|import| import.target.is_none()).filter_map(|import| {
                Some((packages::imported(&source(sources, &import.path)?.language, &import.name)?, import))
            }));
        let mut overview = Self {
            version: VERSION,
            path: if focus.is_empty() { ".".to_owned() } else { focus.clone() },
            languages: tally(inside.iter().map(|source| (&*source.language, &*source.path)).collect()),
            test_files: inside.iter().filter(|source| source.test).count(),
            imported_packages: tally(outside.iter().map(|(name, import)| (*name, &*import.path)).collect()),
            ..Self::default()
        };
        overview.read_manifests(focus)?;
        for (name, packages) in frameworks::all() {
            let declared =
                overview.declared_packages.iter().find(|one| frameworks::is_among(&one.name, packages));
            let imported = || {
                outside
                    .iter()
                    .find(|one| frameworks::is_among(one.0, packages))
                    .map(|(_, import)| (&import.path, Some(import.line)))
            };
            let evidence = declared.map(|one| (&one.path, None)).or_else(imported);
            overview.frameworks.extend(evidence.map(|(path, line)| Place {
                name: name.to_owned(),
                path: path.clone(),
                line,
            }));
        }
        overview.find_starts(&structure)?;
        if let Err(error) = overview.find_hot_spots(&structure) {
            overview.notes.push(format!("There are no hot spots. {}", error.message));
        }
        let unread =
            inside.iter().filter_map(|source| source.flaw.clone().filter(|flaw| flaw != "syntax errors"));
        if let flaws @ [_, ..] = &Vec::from_iter(unread)[..] {
            overview.notes.push(format!(
                "The imports of {} of the files are not known: {}.",
                flaws.len(),
                distinct(flaws.to_vec()).join(", ")
            ));
        }
        Ok(Self {
            modules: structure.modules,
            dependencies: structure.edges,
            cycles: structure.cycles,
            ..overview
        })
    }

    /// Those in the focus, and in the folders above it.
    fn read_manifests(&mut self, focus: &str) -> Result<()> {
        let selection = Selection::new(".");
        manifests::NAMES
            .into_iter()
            .chain(["!node_modules", "!vendor", "!fixtures", "!testdata"])
            .for_each(|glob| selection.glob(glob));
        let mut found = Vec::from_iter(selection.walk(100_000)?.entries.into_iter().map(|entry| entry.path));
        found.retain(|path| paths::within(path, focus) || paths::within(focus, paths::folder(path)));
        sort(&mut found, |one, other| one.matches('/').count().cmp(&other.matches('/').count()));
        if found.len() > MAX_MANIFESTS as usize {
            self.notes.push(format!("Only {MAX_MANIFESTS} of {} manifests were read.", found.len()));
        }
        for path in found.into_iter().take(MAX_MANIFESTS as usize) {
            let binary = || format!("{path} was not read: it is binary, or UTF-16 with no byte-order mark.");
            let text = paths::read(&path).map_err(|error| error.message);
            match text.and_then(|text| Manifest::read(&path, &text.ok_or_else(binary)?)) {
                Ok(Manifest { packages, entries }) => {
                    self.declared_packages.extend(packages.into_iter().map(|(name, version)| Declared {
                        name,
                        version,
                        path: path.clone(),
                    }));
                    self.entry_points.extend(entries.into_iter().map(|(name, what)| Place {
                        name: format!("{name}: {what:.200}"),
                        path: path.clone(),
                        line: None,
                    }));
                }
                Err(fault) => self.notes.push(fault),
            }
        }
        Ok(())
    }

    fn find_starts(&mut self, Structure { focus, sources, .. }: &Structure) -> Result<()> {
        let mains = code::find("main", 2000)?.into_iter().filter(|one| {
            let is_run = source(sources, &one.path).is_some_and(|file| {
                !["python", "javascript", "typescript", "php"].contains(&&*file.language)
            });
            is_run
                && one.name.eq_ignore_ascii_case("main")
                && !one.test
                && (one.kind == "function" || one.signature.contains("static"))
        });
        let mut found = Vec::from_iter(mains.map(|one| Place {
            name: one.qualified,
            path: one.path,
            line: Some(one.line),
        }));
        let selection = Selection::new(if focus.is_empty() { "." } else { focus });
        selection.glob("*.{py,js,mjs,cjs,ts,mts,cs}");
        let lines = selection.search(STARTS, 2000)?.hits.into_iter();
        found.extend(lines.map(|hit| Place {
            name: format!("{:.80}", hit.text.trim()),
            path: hit.path,
            line: Some(hit.line as u32),
        }));
        let packages = sources.iter().filter(|source| paths::name(&source.path) == "__main__.py");
        found.extend(packages.map(|source| Place {
            name: "python -m".to_owned(),
            path: source.path.clone(),
            line: Some(1),
        }));
        found.retain(|place| {
            paths::within(&place.path, focus)
                && source(sources, &place.path).is_some_and(|source| !source.test)
        });
        sort(&mut found, |one, other| {
            (one.path.matches('/').count(), &one.path).cmp(&(other.path.matches('/').count(), &other.path))
        });
        found.dedup_by(|one, other| one.path == other.path);
        self.entry_points.splice(..0, found);
        Ok(())
    }

    fn find_hot_spots(&mut self, Structure { focus, sources, .. }: &Structure) -> Result<()> {
        let repository = Repository::open()?;
        let history = History::read(&repository.head)?;
        self.notes.extend(
            repository
                .shallow
                .then(|| "The clone is shallow, so hot spots count only the commits that it has.".to_owned()),
        );
        self.commits_read = history.commits;
        for churn in
            history.files.into_iter().filter(|churn| churn.commits > 1 && paths::within(&churn.path, focus))
        {
            let lines = source(sources, &churn.path).filter(|source| !source.test).map(|source| source.lines);
            self.hot_spots.extend(lines.map(|lines| HotSpot {
                path: churn.path,
                commits: churn.commits,
                authors: churn.authors,
                lines,
            }));
        }
        sort(&mut self.hot_spots, |one, other| (other.commits, other.lines).cmp(&(one.commits, one.lines)));
        self.hot_spots.truncate(HOT_SPOTS);
        Ok(())
    }
}
