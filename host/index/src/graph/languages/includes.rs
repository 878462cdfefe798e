//! C, C++ and PHP, in which a file takes in others by their paths.

use std::rc::Rc;

use palisade_syntax::{CONSTRUCTOR, Kind, ScopeKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{PLAIN, Rules, folder, joined};
use crate::corpus::{FileId, SymbolId};
use crate::graph::resolver::{Resolver, has_word};
use crate::graph::value::{Place, Value};

pub(super) static C: Rules = Rules {
    module,
    // With no declaration in sight, a call of one of the workspace's functions is a guess.
    free: |r, _, name| {
        let is_function = r
            .namesakes(name)
            .iter()
            .any(|&id| r.definition(id).is_some_and(|one| one.kind == Kind::Function));
        if is_function { Value::Unknown } else { Value::outside(name) }
    },
    missing: |_, of, name| match (of, name) {
        (Value::Outside(_, arguments), "first") => arguments.first().cloned(),
        (Value::Outside(_, arguments), "second") => arguments.get(1).cloned(),
        _ => None,
    },
    library: standard,
    visible: Some(declared),
    stock: "append at back begin c_str clear count data empty end erase find front get insert length load lock \
        push_back release reserve reset resize size store str swap unlock",
    pointers: "auto_ptr optional shared_ptr unique_ptr",
    constructors: CONSTRUCTOR,
    subscript: "operator[]",
    implicit_this: true,
    overloads: true,
    functions_apart: true,
    namespaces_nest: true,
    shares_globals: true,
    ..PLAIN
};

pub(super) static PHP: Rules = Rules {
    module,
    visible: Some(required),
    stock: "add count expects format get getCode getMessage getName has method set with",
    constructors: "__construct",
    iterator: "getIterator",
    subscript: "offsetGet",
    functions_apart: true,
    ..PLAIN
};

/// How many files one takes in, at any depth.
const MAX_INCLUDED: usize = 2000;
/// In angle brackets these are the system's, whatever the workspace has of the same name.
const SYSTEM_HEADERS: &str = "assert.h ctype.h dirent.h errno.h fcntl.h float.h inttypes.h io.h limits.h locale.h \
    math.h memory.h poll.h process.h pthread.h sched.h signal.h stdarg.h stdbool.h stddef.h stdint.h stdio.h stdlib.h \
    string.h strings.h time.h unistd.h wchar.h";

#[derive(Default)]
pub(super) struct Includes {
    /// The files by their names, without folders.
    named: Option<FxHashMap<String, Vec<FileId>>>,
    closures: FxHashMap<FileId, Rc<FxHashSet<FileId>>>,
}

fn name_of(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Beside the file, or else the nearest whose path ends so, as the build's search path is not known.
fn module<'a>(r: &mut Resolver<'a>, from: Place, spelling: &'a str) -> Value<'a> {
    let (index, own, written) = (r.index, r.path(from.file), spelling.trim_start_matches('<'));
    if written != spelling && has_word(SYSTEM_HEADERS, written) {
        return Value::outside(written);
    }
    let slashed = written.replace('\\', "/");
    let beside = joined(folder(own), &slashed).and_then(|path| index.file(&path));
    let found = beside.filter(|&file| file != from.file).or_else(|| {
        let end = joined("", &slashed)?;
        let named = r.manifests.includes.named.get_or_insert_with(|| {
            let mut named = FxHashMap::<_, Vec<_>>::default();
            index.ids().for_each(|file| {
                named.entry(name_of(&index.header(file).path).to_owned()).or_default().push(file)
            });
            named
        });
        let rank = |&file: &FileId| {
            let path = &index.header(file).path;
            let top = path
                .strip_suffix(&end)
                .filter(|top| file != from.file && folder(&format!("{top}x")) == *top)?;
            let shared = top
                .split_inclusive('/')
                .zip(own.split_inclusive('/'))
                .take_while(|(one, other)| one == other);
            Some((shared.count(), std::cmp::Reverse(top.len()), file))
        };
        named.get(name_of(&end))?.iter().filter_map(rank).max().map(|(.., file)| file)
    });
    found.map_or(Value::outside(written), |file| Value::Module(Place { file, scope: 0 }))
}

/// A file, and all that it takes in.
fn included(r: &mut Resolver<'_>, start: FileId) -> Rc<FxHashSet<FileId>> {
    if let Some(known) = r.manifests.includes.closures.get(&start) {
        return known.clone();
    }
    let (mut all, mut pending) = (FxHashSet::from_iter([start]), std::collections::VecDeque::from([start]));
    while let Some(file) = pending.pop_front().filter(|_| all.len() < MAX_INCLUDED) {
        let facts = r.facts(file);
        for import in &facts.imports {
            // Not through `evaluate`, whose limit on steps is for one use.
            if let palisade_syntax::Term::Module { name, scope } = *facts.terms.get(import.term)
                && let Value::Module(place) = module(r, Place { file, scope }, facts.terms.spelling(name))
                && all.insert(place.file)
            {
                pending.push_back(place.file);
            }
        }
    }
    r.manifests.includes.closures.entry(start).or_insert(all.into()).clone()
}

/// An autoloader finds any class, so `require` only decides among several of one name.
fn required(r: &mut Resolver<'_>, from: FileId, found: &mut Vec<SymbolId>) {
    if found.len() > 1 {
        let seen = included(r, from);
        if found.iter().any(|id| seen.contains(&id.file)) {
            found.retain(|id| seen.contains(&id.file));
        }
    }
}

/// What the file and its headers have, and the definitions that the linker finds for their prototypes.
fn declared(r: &mut Resolver<'_>, from: FileId, found: &mut Vec<SymbolId>) {
    let seen = included(r, from);
    let (near, far): (Vec<_>, Vec<_>) = found.drain(..).partition(|id| seen.contains(&id.file));
    let is_header =
        |file| r.path(file).rsplit('.').next().is_some_and(|ending| ending.starts_with(['h', 'H']));
    if near.is_empty() {
        // A header can count on what its includers have included before it.
        return found.extend(far.into_iter().filter(|id| is_header(from) && is_header(id.file)));
    }
    let near_ones = Vec::from_iter(near.iter().filter_map(|&id| r.definition(id)));
    let mut far = far;
    if let Some((&id, one)) = near.iter().zip(&near_ones).find(|(_, one)| one.prototype && !one.private) {
        // `void space::name() { … }` has the syntax of a method.
        let space = match r.home(id).and_then(|home| r.scope(home)).map(|scope| scope.kind) {
            Some(ScopeKind::Namespace(path)) => r.facts(id.file).terms.spelling(path).rsplit('.').next(),
            _ => None,
        };
        far.extend(
            r.namesakes(&one.name).iter().filter(|&&other| space.is_some() && r.owner(other) == space),
        );
    } else {
        far.clear();
    }
    far.retain(|&id| {
        r.definition(id).is_some_and(|one| {
            let is_defined_near = near_ones
                .iter()
                .any(|own| !own.prototype && own.kind == one.kind && own.arity.1 == one.arity.1);
            !one.private
                && !one.prototype
                && !is_defined_near
                && (one.kind.is_function() || one.kind.is_variable())
        })
    });
    // The product does not link with a test's stand-in.
    if !r.header(from).test && far.iter().any(|&id| !r.is_test(id)) {
        far.retain(|&id| !r.is_test(id));
    }
    found.extend(near.into_iter().chain(far));
}

/// What C++'s containers and smart pointers give. An iterator is taken for what it points to.
fn standard<'a>(_: &mut Resolver<'a>, callee: &Value<'a>, first: &Value<'a>) -> Value<'a> {
    let Value::Library(receiver, name) = callee else { return Value::Unknown };
    match (&**receiver, *name) {
        (_, "move" | "forward") => first.clone(),
        (Value::Instance(..), "get" | "release" | "value") => (**receiver).clone(),
        (Value::Outside(kind, _), "begin" | "find" | "lower_bound") if kind.ends_with("map") => {
            (**receiver).clone()
        }
        (Value::Outside(kind, arguments), "at" | "back" | "begin" | "find" | "front" | "load" | "top") => {
            arguments.get(usize::from(kind.ends_with("map"))).cloned().unwrap_or_default()
        }
        _ => Value::Unknown,
    }
}
