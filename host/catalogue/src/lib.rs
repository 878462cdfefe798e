//! How the model reaches tools outside the core, without the tool list ever changing.

use std::sync::Arc;

use palisade_runtime::{Catalogue, LoadError, Offer, Outcome, Plugin, Resolved, Tool, ToolResult, Toolbox};
use serde_json::{Map, Value, json};

/// The tool that searches the catalogue.
const FIND: &str = "find_tools";
/// The one that calls what is in it.
const CALL: &str = "call_tool";
const MAX_BYTES: usize = 4000;
const MAX_FOUND: usize = 5;
/// The user has chosen their own tools for such needs, so the best of those come before any bundled one.
const FIRST_INSTALLED: usize = 3;

/// What other agents' tools call the same arguments, in lower case and without `_`.
const SYNONYMS: [(&str, &[&str]); 7] = [
    ("path", &["file", "filepath", "filename", "dir", "directory"]),
    ("old", &["oldstring", "oldstr", "oldtext"]),
    ("new", &["newstring", "newstr", "newtext"]),
    ("all", &["replaceall"]),
    ("content", &["contents", "filetext"]),
    ("command", &["cmd"]),
    ("pattern", &["query", "regex"]),
];

/// From the fullest list to the shortest, each with how much of a description it has.
const FORMS: [(Detailed, usize); 9] = {
    use Detailed::{All, Installed, Nobody};
    [
        (All, 1025),
        (All, 300),
        (All, 100),
        (Installed, 1025),
        (Installed, 300),
        (Installed, 100),
        (Nobody, 200),
        (Nobody, 60),
        (Nobody, 0),
    ]
};

/// Whether every user has it. The reader is bundled too, though it is not trusted as the others are.
fn is_stock(tool: &Tool) -> bool {
    tool.plugin().is_core() || tool.plugin().manifest().name == "web"
}

/// Whose tools get a line each. Any other plugin gets one line.
#[derive(Clone, Copy, PartialEq)]
enum Detailed {
    All,
    Installed,
    Nobody,
}

fn is_installed(tool: &Tool) -> bool {
    tool.plugin().identity() != tool.plugin().manifest().name && !is_stock(tool)
}

/// One with no tools yet.
pub fn toolbox() -> Toolbox {
    Toolbox::new(&Ranked)
}

/// One with only this plugin, where the model cannot call it.
pub fn alone(plugin: Plugin) -> Result<Toolbox, LoadError> {
    let toolbox = toolbox();
    toolbox.put(plugin).map(|()| toolbox)
}

/// Lists as much as fits, and searches by words and by meaning.
pub struct Ranked;

impl Catalogue for Ranked {
    fn offers(&self) -> [Offer; 2] {
        let offer = |name: &str, description: &str, schema| Offer {
            name: name.into(),
            description: description.into(),
            schema,
        };
        [
            offer(
                FIND,
                "Search the other tools, and get their schemas.",
                json!({"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}),
            ),
            offer(
                CALL,
                "Call a tool that find_tools returned.",
                json!({
                    "type": "object",
                    "properties": {"name": {"type": "string"}, "arguments": {"type": "object"}},
                    "required": ["name", "arguments"],
                }),
            ),
        ]
    }

    /// The most detailed list that fits: each tool, or else each plugin, with less and less said of it.
    fn text(&self, tools: &[Arc<Tool>]) -> Option<String> {
        let head = format!(
            "More tools and skills are installed. If one may fit the task, call {FIND} with what you need, and then {CALL}:"
        );
        let line = |name: &str, about: &str, width: usize| {
            let about = about.split_whitespace().flat_map(|word| [' '].into_iter().chain(word.chars()));
            format!("\n- {name}{}{}", if width > 0 { ":" } else { "" }, about.take(width).collect::<String>())
        };
        let lines = |(whose, width): (Detailed, usize)| {
            let plugins = tools.chunk_by(|one, other| std::ptr::eq(one.plugin(), other.plugin()));
            plugins.map(move |tools| {
                let detailed =
                    whose == Detailed::All || whose == Detailed::Installed && is_installed(&tools[0]);
                if detailed || tools.len() == 1 {
                    return tools
                        .iter()
                        .map(|tool| line(&tool.name, &tool.manifest().description, width))
                        .collect();
                }
                let plugin = tools[0].plugin().manifest();
                line(&format!("{}.*", plugin.name), &plugin.summary, width)
            })
        };
        let mut text = String::new();
        for mut lines in FORMS.map(lines) {
            text.clone_from(&head);
            let fits = |line: String| (text.len() + line.len() <= MAX_BYTES).then(|| text += &line).is_some();
            if lines.all(fits) {
                return (!tools.is_empty()).then_some(text);
            }
        }
        Some(format!("{text}\n- and more, which {FIND} finds"))
    }

    fn resolve(&self, toolbox: &Toolbox, name: &str, arguments: Value) -> Resolved {
        let failed = |text| Resolved::Answered(ToolResult::new(Outcome::Failed, text));
        let Some(mut arguments) = object(arguments) else {
            return failed(format!("The arguments of {name} must be a JSON object."));
        };
        let inner = arguments.get("name").and_then(Value::as_str).map(str::to_owned);
        match (name, inner) {
            (FIND, _) => {
                let query = arguments.get("query").and_then(Value::as_str).unwrap_or_default();
                Resolved::Answered(ToolResult::new(Outcome::Ok, self.find(&toolbox.others(), query)))
            }
            (CALL, Some(inner)) => {
                self.resolve(toolbox, &inner, arguments.remove("arguments").unwrap_or_default())
            }
            (CALL, None) => failed(format!("{name} needs the `name` of a tool.")),
            _ => match toolbox.named(name) {
                Some(tool) => {
                    self.mend(&tool, &mut arguments);
                    Resolved::Run(tool, arguments.into())
                }
                None => failed(self.unknown(&toolbox.offers(), toolbox.others(), name)),
            },
        }
    }
}

impl Ranked {
    /// The best tools for a query, one JSON object a line.
    fn find(&self, tools: &[Arc<Tool>], query: &str) -> String {
        let text = |tool: &Arc<Tool>| {
            let (own, plugin) = (&tool.manifest().description, &tool.plugin().manifest().summary);
            // A skill's tool says the same as the skill, and its name adds nothing.
            let name = if plugin == own { &tool.plugin().manifest().name } else { &tool.name };
            [name.clone(), format!("{own:.2000} {:.200}", if plugin == own { "" } else { plugin })]
        };
        let rank = |tools: Vec<&Arc<Tool>>| {
            let texts = Vec::from_iter(tools.iter().map(|tool| text(tool)));
            let ranked = palisade_search::rank(&texts, &format!("{query:.1000}"));
            Vec::from_iter(ranked.into_iter().map(|index| Arc::clone(tools[index])))
        };
        let mut found = rank(tools.iter().filter(|tool| is_installed(tool)).collect());
        found.truncate(FIRST_INSTALLED);
        for tool in rank(tools.iter().collect()) {
            if !found.iter().take(FIRST_INSTALLED).any(|first| first.name == tool.name) {
                found.push(tool);
            }
        }
        found.sort_by_key(|tool| tool.name != query.trim());
        let mut lines =
            Vec::from_iter(found.iter().take(MAX_FOUND).map(|tool| json!(tool.offer()).to_string()));
        match found.len() {
            0 => lines.push("No tool matches. Try other words.".to_owned()),
            count if count > MAX_FOUND => {
                lines.push(format!("[The best {MAX_FOUND}. Other words find others.]"))
            }
            _ => {}
        }
        lines.join("\n")
    }

    /// The result of calling a name that is neither offered nor among these tools.
    fn unknown(&self, offers: &[Offer], mut tools: Vec<Arc<Tool>>, name: &str) -> String {
        let names = Vec::from_iter(offers.iter().map(|offer| offer.name.as_str()));
        let text = format!("There is no tool named {name:?}. The tools are: {}.", names.join(", "));
        // A model that asks for `bash` needs `shell`, and not the bundled tools that are a little like it.
        tools.retain(|tool| !is_stock(tool) || name.contains(&tool.plugin().manifest().name));
        if tools.is_empty() { text } else { format!("{text} For {CALL}:\n{}", self.find(&tools, name)) }
    }

    /// Models use the names of arguments that they were trained on, and weaker ones quote numbers and booleans.
    /// Where the schema leaves no doubt, that is put right.
    fn mend(&self, tool: &Tool, arguments: &mut Map<String, Value>) {
        let schema = tool.manifest().schema.parsed();
        let takes = |name: &str| schema.get("properties").is_some_and(|all| all.get(name).is_some());
        // Another's tool may take arguments that its schema does not list.
        for given in Vec::from_iter(arguments.keys().filter(|given| is_stock(tool) && !takes(given)).cloned())
        {
            let plain = given.to_lowercase().replace('_', "");
            let meant = SYNONYMS.iter().find(|(_, others)| others.contains(&plain.as_str()));
            if let Some((name, _)) = meant.filter(|(name, _)| takes(name) && !arguments.contains_key(*name))
                && let Some(value) = arguments.remove(&given)
            {
                arguments.insert((*name).to_owned(), value);
            }
        }
        for (name, value) in arguments {
            let wanted = schema.get("properties").and_then(|properties| properties[name]["type"].as_str());
            let unquoted = value
                .as_str()
                .filter(|_| wanted != Some("string"))
                .and_then(|text| serde_json::from_str::<Value>(&text.to_lowercase()).ok());
            match (wanted, unquoted) {
                (Some("integer" | "number"), Some(number @ Value::Number(_))) => *value = number,
                (Some("boolean"), Some(flag @ Value::Bool(_))) => *value = flag,
                _ => {}
            }
        }
    }
}

/// Models also send no arguments as `null`, and an object as its JSON text.
fn object(arguments: Value) -> Option<Map<String, Value>> {
    match arguments {
        Value::Object(object) => Some(object),
        Value::Null => Some(Map::new()),
        Value::String(text) => serde_json::from_str(&text).ok(),
        _ => None,
    }
}
