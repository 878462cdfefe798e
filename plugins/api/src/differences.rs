//! Compares the endpoints and models of two versions.

use palisade_sdk::Result;
use palisade_survey::changes::{self, Change};
use palisade_survey::git::Repository;
use palisade_survey::surface::Difference;
use palisade_survey::{distinct, paths, some};

use crate::entities::{self, Field, Model};
use crate::project::Project;
use crate::routes::{self, Endpoint};
use crate::tokens::Dialect;
use crate::workspace::{self, Workspace};

fn difference(kind: &str, change: &str, name: String, detail: String, path: &str, line: u32) -> Difference {
    Difference { kind: kind.to_owned(), change: change.to_owned(), name, detail, path: path.to_owned(), line }
}

fn of_endpoints(before: &[Endpoint], after: &[Endpoint]) -> Vec<Difference> {
    // Both are sorted so.
    fn same<'a>(all: &'a [Endpoint], one: &Endpoint) -> &'a [Endpoint] {
        let key = (&one.route, &one.method);
        &all[all.partition_point(|other| (&other.route, &other.method) < key)
            ..all.partition_point(|other| (&other.route, &other.method) <= key)]
    }
    let row = |change, one: &Endpoint, detail| {
        difference("endpoint", change, format!("{} {}", one.method, one.route), detail, &one.path, one.line)
    };
    let mut found = Vec::from_iter(
        before
            .iter()
            .filter(|one| same(after, one).is_empty())
            .map(|one| row("removed", one, one.handler.clone())),
    );
    for one in after {
        match same(before, one) {
            [] => found.push(row("added", one, one.handler.clone())),
            old if old.iter().any(|old| old.handler == one.handler) => {}
            [old, ..] => found.push(row("changed", one, format!("{}, was {}", one.handler, old.handler))),
        }
    }
    found
}

fn of_models(before: &[Model], after: &[Model]) -> Vec<Difference> {
    let row = |change, one: &Model, detail| {
        difference("model", change, one.name.clone(), detail, &one.path, one.line)
    };
    let names = |one: &Model| some(&Vec::from_iter(one.fields.iter().map(|field| field.name.clone())), 12);
    // One that has moved is the same, unless its name is taken where it was.
    let partner = |all, own, one: &Model| {
        entities::nearest(all, &one.name, &one.path).filter(|other| {
            entities::nearest(own, &one.name, &other.path).is_some_and(|back| back.path == one.path)
        })
    };
    let mut found = Vec::from_iter(
        before
            .iter()
            .filter(|one| partner(after, before, one).is_none())
            .map(|one| row("removed", one, names(one))),
    );
    for one in after {
        let Some(old) = partner(before, after, one) else {
            found.push(row("added", one, names(one)));
            continue;
        };
        let twin =
            |fields: &[Field], field: &Field| fields.iter().find(|other| other.name == field.name).cloned();
        let mut details = Vec::from_iter(
            old.fields
                .iter()
                .filter(|field| twin(&one.fields, field).is_none())
                .map(|field| format!("-{}", field.name)),
        );
        details.extend(one.fields.iter().filter_map(|field| match twin(&old.fields, field) {
            None => Some(format!("+{}", field.name)),
            Some(was) => (was != *field).then(|| format!("{} (was {})", crate::show::field(field), was.kind)),
        }));
        found.extend((!details.is_empty()).then(|| row("changed", one, some(&details, 12))));
    }
    found
}

/// With what could not be read.
pub(crate) fn since(base: &str) -> Result<(Vec<Difference>, Vec<String>)> {
    let changes = changes::since(&Repository::open()?.merge_base(base)?)?;
    let (files, seeds) = workspace::survey(&format!("{}|{}", routes::SIGNS, entities::SIGNS))?;
    let was_source = |change: &&Change| match change.change {
        "added" => false,
        "removed" => Dialect::of(&change.path).is_some() && !paths::seems_a_test(&change.path),
        _ => files.binary_search(&change.path).is_ok(),
    };
    let former = Vec::from_iter(changes.iter().filter(was_source).map(|change| change.former().to_owned()));
    let is_unchanged = |path: &&String| changes.binary_search_by(|change| change.path.cmp(path)).is_err();
    let at_base =
        |paths: &[String]| distinct(paths.iter().filter(is_unchanged).chain(&former).cloned().collect());
    let (old_files, old_seeds) = (at_base(&files), at_base(&seeds));
    // Both versions of a changed file are looked at, so that neither seems to lack what the other has.
    let seeds = distinct(seeds.into_iter().chain(changes.iter().map(|change| change.path.clone())).collect());

    let mut notes = Vec::new();
    let mut read = |tree: Workspace<'_>, files, seeds: &[String]| {
        let project = Project::new(&tree, files, seeds);
        let found = (routes::endpoints(&project), entities::models(&project));
        notes.extend(tree.notes());
        found
    };
    let (before, after) =
        (read(Workspace::before(&changes), old_files, &old_seeds), read(Workspace::default(), files, &seeds));
    Ok((
        of_endpoints(&before.0, &after.0).into_iter().chain(of_models(&before.1, &after.1)).collect(),
        distinct(notes),
    ))
}
