//! What the readers make of Python, TypeScript and Rust, whole, broken and hostile.

use palisade_syntax::{Facts, Flaw, Language, facts};

const PYTHON: &str = r#"import os
LIMIT = 3  # Not a summary.
# What is sold.
@dataclass
class Item(Base):
    name: str
    @property
    async def label(
        self, wide=False,  # Not a part of it.
    ) -> str:  # Nor is this.
        """Its name,
        for people.

        More.
        """
        def inner(): pass
        local = 1
class Checks(unittest.TestCase):
    def setUp(self): pass
"#;

const TYPESCRIPT: &str = r#"/** What is sold. */
export abstract class Item<T> extends Base {
  name = "é";
  constructor(readonly id: number) {}
  @cached()
  get label(): string { const local = 1; }
}
// Rounds.
export const round = async (cents: number) => {
};
export enum Size { Small }
namespace Old { export type Id = string; }
export default { start() {} };
it("sells", () => {});
"#;

const RUST: &str = r#"//! Not a summary.
pub struct Item { name: String }
/// What is sold.
#[derive(Debug)]
enum Size { Small(u8) }
impl<T> Shelf<T> {
    /** The highest. */
    pub fn top(&self)
        -> T where T: Clone { let local = 1; }
}
trait Priced { fn price(&self); }
macro_rules! cents { () => {} }
#[cfg(test)]
mod tests { fn helper() {} }
"#;

const SAMPLES: [(Language, &str); 4] = [
    (Language::Python, PYTHON),
    (Language::TypeScript, TYPESCRIPT),
    (Language::JavaScript, TYPESCRIPT),
    (Language::Rust, RUST),
];

fn outline(language: Language, text: &str) -> Vec<String> {
    let row = |one: palisade_syntax::Definition| {
        let (kind, test) = (one.kind.name(), if one.test { " (test)" } else { "" });
        let lines = format!("{} {} {}", one.first_line, one.line, one.last_line);
        format!("{lines} {kind} {}{test} | {} | {}", one.qualified, one.signature, one.summary)
            .trim_end_matches([' ', '|'])
            .to_owned()
    };
    facts(language, "a", text).definitions.into_iter().map(row).collect()
}

#[test]
fn python_definitions_have_their_extents_signatures_and_summaries() {
    let expected = [
        "2 2 2 constant LIMIT | LIMIT = 3",
        "4 5 17 class Item | class Item(Base) | What is sold.",
        "6 6 6 field Item.name | name: str",
        "7 8 17 method Item.label | async def label(self, wide=False) -> str | Its name, for people.",
        "16 16 16 function Item.label.inner | def inner()",
        "18 18 19 class Checks (test) | class Checks(unittest.TestCase)",
        "19 19 19 method Checks.setUp (test) | def setUp(self)",
    ];
    assert_eq!(outline(Language::Python, PYTHON), expected);
}

#[test]
fn typescript_definitions_have_their_extents_signatures_and_summaries() {
    let expected = [
        "2 2 7 class Item | abstract class Item<T> extends Base | What is sold.",
        "3 3 3 field Item.name | name = \"é\"",
        "4 4 4 method Item.constructor | constructor(readonly id: number)",
        "4 4 4 field Item.id | readonly id: number",
        "5 6 6 method Item.label | get label(): string",
        "9 9 10 function round | const round = async (cents: number) => | Rounds.",
        "11 11 11 enum Size | enum Size",
        "11 11 11 constant Size.Small | Small",
        "12 12 12 module Old | namespace Old",
        "12 12 12 type Old.Id | type Id = string",
        "13 13 13 method start | start()",
        "14 14 14 function sells (test) | it(\"sells\")",
    ];
    assert_eq!(outline(Language::TypeScript, TYPESCRIPT), expected);
}

#[test]
fn rust_definitions_have_their_extents_signatures_and_summaries() {
    let expected = [
        "2 2 2 struct Item | pub struct Item",
        "2 2 2 field Item.name | name: String",
        "4 5 5 enum Size | enum Size | What is sold.",
        "5 5 5 constant Size.Small | Small(u8)",
        "8 8 9 method Shelf.top | pub fn top(&self) -> T where T: Clone | The highest.",
        "11 11 11 trait Priced | trait Priced",
        "11 11 11 method Priced.price | fn price(&self)",
        "12 12 12 macro cents | macro_rules! cents { () => {} }",
        "13 14 14 module tests (test) | mod tests",
        "14 14 14 function tests.helper (test) | fn helper()",
    ];
    assert_eq!(outline(Language::Rust, RUST), expected);
}

#[test]
fn generic_call_signatures_need_no_semicolons() {
    let found = facts(
        Language::TypeScript,
        "a",
        "interface A {\n  <T>(a: T): T\n  // Or two.\n  <T>(a: T, b: T): T\n}\nfunction f() {}\n",
    );
    let lines = Vec::from_iter(found.definitions.iter().map(|one| one.line));
    assert_eq!((found.flaw, lines), (None, vec![1, 6]));
}

#[test]
fn crlf_changes_nothing() {
    for (language, text) in SAMPLES {
        let saved = text.replace('\n', "\r\n");
        assert_eq!(facts(language, "a", &saved), facts(language, "a", text));
    }
}

#[test]
fn what_is_around_a_syntax_error_or_deep_nesting_is_kept_and_the_flaw_is_named() {
    let deep = format!("{}1{}", "f(".repeat(5000), ")".repeat(5000));
    for (middle, flaw) in [("1 +* ?", Flaw::SyntaxErrors), (&deep, Flaw::TooDeep)] {
        for (language, text) in [
            (Language::Python, format!("def a():\n    {middle}\n    pass\ndef b(): pass\n")),
            (Language::TypeScript, format!("function a() {{ {middle}; }}\nfunction b() {{}}\n")),
            (Language::Rust, format!("fn a() {{ {middle}; }}\nfn b() {{}}\n")),
        ] {
            let found = facts(language, "a", &text);
            let names = Vec::from_iter(found.definitions.iter().map(|one| one.name.as_str()));
            assert_eq!((found.flaw, names), (Some(flaw), vec!["a", "b"]), "{language:?}");
        }
    }
}

fn assert_consistent(facts: &Facts) {
    for (index, one) in facts.definitions.iter().enumerate() {
        assert!(one.parent.is_none_or(|parent| (parent as usize) < index), "{one:?}");
        assert!(one.first_line <= one.line && one.line <= one.last_line && !one.name.is_empty(), "{one:?}");
        assert!((one.scope as usize) < facts.scopes.len(), "{one:?}");
    }
    assert!(facts.scopes.iter().zip(0..).skip(1).all(|(scope, index)| scope.parent < index));
    assert!(facts.uses.iter().all(|one| facts.last_name(one.term).is_some()));
}

#[test]
fn mutated_and_truncated_sources_give_consistent_facts() {
    const PIECES: [&str; 14] = [
        "",
        "é",
        "{",
        ")",
        "(",
        "::",
        "\"",
        "<",
        "\n",
        "\r",
        ".",
        "a!(|b| c.d?.e::f, ",
        "use ::{self};",
        "x: 'A[|'",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    for (language, sample) in SAMPLES.repeat(150) {
        let mut text = sample.to_owned();
        for _ in 0..random.usize(1..6) {
            let start = text.floor_char_boundary(random.usize(..=text.len()));
            let end = text.floor_char_boundary(start + [0, 3, 20, 999][random.usize(..4)]);
            text.replace_range(start..end, PIECES[random.usize(..PIECES.len())]);
        }
        assert_consistent(&facts(language, "a", &text));
    }
}
