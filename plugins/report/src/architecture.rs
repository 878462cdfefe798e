//! What the change does to the modules' dependencies and to the outside packages.

use palisade_sdk::Result;
use palisade_sdk::code::Dependency;
use palisade_sdk::serde::Serialize;
use palisade_survey::manifests::{self, Manifest};
use palisade_survey::modules::{self, Edge, Layout};
use palisade_survey::sort;
use palisade_survey::surface::Difference;

use crate::tree::{File, Tree, would_import};
use crate::uses::Place;

/// Of the files that are gone. Each takes a search of the project.
const MAX_SEARCHED: usize = 100;

#[derive(Serialize)]
#[serde(crate = "palisade_sdk::serde")]
pub(crate) struct Package {
    pub(crate) name: String,
    /// Its manifest's.
    pub(crate) path: String,
    /// Its versions. `None` where it is not declared.
    pub(crate) before: Option<String>,
    pub(crate) after: Option<String>,
}

#[derive(Default, Serialize)]
#[serde(crate = "palisade_sdk::serde")]
pub(crate) struct Impact {
    pub(crate) dependencies_added: Vec<Edge>,
    pub(crate) dependencies_removed: Vec<Edge>,
    pub(crate) new_cycles: Vec<Vec<String>>,
    /// Of files that are gone.
    pub(crate) broken_imports: Vec<Place>,
    pub(crate) packages: Vec<Package>,
    /// `None` if they were not compared.
    pub(crate) api: Option<Vec<Difference>>,
}

fn packages(file: &File, notes: &mut Vec<String>) -> Result<Vec<Package>> {
    let path = &file.change.path;
    let read =
        |text: Option<String>| text.map_or(Ok(Manifest::default()), |text| Manifest::read(path, &text));
    let (mut before, mut after) = match (read(file.change.before()?), read(file.change.after()?)) {
        (Ok(before), Ok(after)) => (before.packages, after.packages),
        (Err(fault), _) | (_, Err(fault)) => {
            notes.push(fault);
            return Ok(Vec::new());
        }
    };
    for all in [&mut before, &mut after] {
        sort(all, |one, other| one.0.cmp(&other.0));
    }
    let version = |all: &[(String, String)], name: &str| {
        let first = all.get(all.partition_point(|one| one.0.as_str() < name));
        first.filter(|one| one.0 == name).map(|one| one.1.clone())
    };
    let names = palisade_survey::distinct(before.iter().chain(&after).map(|one| one.0.clone()).collect());
    let all = names.into_iter().map(|name| Package {
        before: version(&before, &name),
        after: version(&after, &name),
        name,
        path: path.clone(),
    });
    Ok(all.filter(|package| package.before != package.after).collect())
}

impl Impact {
    pub(crate) fn of(tree: &Tree, api: Option<Vec<Difference>>, notes: &mut Vec<String>) -> Result<Self> {
        let vacated =
            Vec::from_iter(tree.files.iter().filter(|file| !file.is_test).filter_map(File::vacated));
        let gone = |import: &Dependency| vacated.iter().find(|path| would_import(import, path));
        let own = tree
            .sources
            .iter()
            .filter(|source| !source.test && source.language != "text")
            .map(|source| source.path.as_str());
        // One layout for both versions, or every module could seem new.
        let mut files = Vec::from_iter(own.chain(vacated.iter().copied()));
        sort(&mut files, Ord::cmp);
        let layout = Layout::of(&files, "", None);
        let is_own = |path: &String| files.binary_search(&path.as_str()).is_ok();
        let is_inner =
            |import: &Dependency| is_own(&import.path) && import.target.as_ref().is_some_and(is_own);

        let kept = tree
            .imports
            .iter()
            .filter(|import| !tree.file(&import.path).is_some_and(|file| file.is_compared));
        let at_base = |import: &Dependency| {
            let target = match import.target.as_deref().map(|target| (target, tree.file(target))) {
                Some((_, Some(file))) => (file.change.change != "added").then(|| file.change.former()),
                Some((target, None)) => Some(target),
                None => gone(import).copied(),
            };
            Dependency { target: target.map(str::to_owned), ..import.clone() }
        };
        let old = kept.chain(tree.files.iter().flat_map(|file| &file.old_imports)).map(at_base);
        let before = layout.edges(&Vec::from_iter(old.filter(is_inner)));
        let after =
            layout.edges(&Vec::from_iter(tree.imports.iter().filter(|import| is_inner(import)).cloned()));
        let missing = |these: &[Edge], others: &[Edge]| {
            let is_new = |edge: &&Edge| {
                !edge.guess && !others.iter().any(|other| (&other.from, &other.to) == (&edge.from, &edge.to))
            };
            Vec::from_iter(these.iter().filter(is_new).cloned())
        };
        let added = missing(&after, &before);
        let place = |import: &Dependency| Place {
            name: import.name.clone(),
            path: import.path.clone(),
            line: import.line,
            guess: true,
        };
        let mut impact = Self {
            new_cycles: modules::cycles(&after, &Vec::from_iter(&added)),
            dependencies_added: added,
            dependencies_removed: missing(&before, &after),
            broken_imports: tree
                .imports
                .iter()
                .filter(|import| import.target.is_none() && gone(import).is_some())
                .map(place)
                .collect(),
            packages: Vec::new(),
            api,
        };
        impact.broken_imports.dedup();
        for path in vacated.iter().take(MAX_SEARCHED) {
            impact.broken_imports.extend(crate::remains::from_package(tree, path)?);
        }
        for file in tree.files.iter().filter(|file| manifests::is_manifest(&file.change.path)) {
            impact.packages.extend(packages(file, notes)?);
        }
        Ok(impact)
    }
}
