//! The embedded messages. An id's first word is its area, which is parsed when it is first used.

use std::sync::OnceLock;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource};

use crate::{Language, Value};

/// The files `NAME.ftl` and `NAME-*.ftl` of one language.
struct Area {
    language: usize,
    name: &'static str,
    sources: &'static [&'static str],
}

include!(concat!(env!("OUT_DIR"), "/areas.rs"));

static BUNDLES: [OnceLock<FluentBundle<FluentResource>>; AREAS.len()] =
    [const { OnceLock::new() }; AREAS.len()];

impl Language {
    /// The text of each of an area's files.
    pub fn sources(self, area: &str) -> impl Iterator<Item = &'static str> + use<> {
        self.position(area).into_iter().flat_map(|position| AREAS[position].sources.iter().copied())
    }

    /// What [`t!`](crate::t) calls. A message that is missing or faulty is given in English, and
    /// failing that as its id.
    #[doc(hidden)]
    pub fn message(self, id: &str, arguments: &[(&str, Value)]) -> String {
        let mut variables = FluentArgs::with_capacity(arguments.len());
        for (name, value) in arguments {
            match value {
                // Fluent's plural rules panic on a number whose digits do not fit 64 bits.
                Value::Number(number) if number.fract() == 0.0 && number.abs() < 1e18 => {
                    variables.set(*name, *number);
                }
                Value::Number(number) => variables.set(*name, self.pointed(number.to_string())),
                Value::Text(text) => variables.set(*name, text.as_str()),
            }
        }
        let found = [self, Self::ENGLISH].into_iter().find_map(|language| language.format(id, &variables));
        found.unwrap_or_else(|| id.to_owned())
    }

    fn format(self, id: &str, variables: &FluentArgs) -> Option<String> {
        let position = self.position(id.split('-').next()?)?;
        let bundle = BUNDLES[position].get_or_init(|| self.bundle(AREAS[position].sources));
        let mut faults = Vec::new();
        let text = bundle.format_pattern(bundle.get_message(id)?.value()?, Some(variables), &mut faults);
        faults.is_empty().then(|| text.into_owned())
    }

    fn position(self, name: &str) -> Option<usize> {
        AREAS.iter().position(|area| area.language == self.0 && area.name == name)
    }

    fn bundle(self, sources: &[&str]) -> FluentBundle<FluentResource> {
        let mut bundle = FluentBundle::new_concurrent(Vec::from_iter(self.tag().parse().ok()));
        // Terminals draw the marks that isolate an argument's direction, or count them as columns.
        bundle.set_use_isolating(false);
        for source in sources {
            // A test names each entry that does not parse. Here the others still serve.
            let resource = FluentResource::try_new((*source).to_owned()).unwrap_or_else(|(rest, _)| rest);
            bundle.add_resource_overriding(resource);
        }
        bundle
    }
}
