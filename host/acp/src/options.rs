//! A session's terms, as the protocol's modes and config options.

use agent_client_protocol::Error;
use agent_client_protocol::v1::schema::{
    AvailableCommand, AvailableCommandInput, SessionConfigOption, SessionConfigOptionCategory as Category,
    SessionConfigSelectOption, SessionMode, SessionModeState, UnstructuredCommandInput,
};
use palisade_drive::{Choice, Terms, Verb};

use crate::invalid;

/// Each value, its name, and what it means.
const MODES: [[&str; 3]; 3] = [
    ["agent", "Agent", "Does the work, in the sandbox"],
    ["ask", "Ask", "Answers, and can change nothing"],
    ["plan", "Plan", "Proposes, and can change nothing until you approve"],
];
const REVIEWS: [[&str; 3]; 3] = [
    ["off", "No review", "Changes are written at once, and /undo takes them back"],
    ["each", "Review each", "Asks before every change to a file"],
    ["set", "Review together", "Changes wait, and are put to you together"],
];
const EFFORTS: [&str; 8] = ["default", "none", "minimal", "low", "medium", "high", "xhigh", "max"];

pub(crate) fn modes(terms: &Terms) -> SessionModeState {
    let mode =
        |[id, name, about]: [&'static str; 3]| SessionMode::new(id, name).description(about.to_owned());
    SessionModeState::new(terms.mode.to_string(), MODES.map(mode).into())
}

pub(crate) fn all(terms: &Terms, models: &[String]) -> Vec<SessionConfigOption> {
    let described = |id: &'static str, name: &str, current: String, values: [[&'static str; 3]; 3]| {
        let values = values
            .map(|[id, name, about]| SessionConfigSelectOption::new(id, name).description(about.to_owned()));
        SessionConfigOption::select(id, name, current, Vec::from(values))
    };
    // Any model and any budget can be chosen, so the one in force may not be listed.
    let open = |id: &'static str, name: &str, current: &str, values: Vec<&str>| {
        let unlisted = (!values.contains(&current)).then_some(current);
        let values = values
            .iter()
            .copied()
            .chain(unlisted)
            .map(|value| SessionConfigSelectOption::new(value.to_owned(), value));
        SessionConfigOption::select(id, name, current.to_owned(), Vec::from_iter(values))
    };
    vec![
        described("mode", "Mode", terms.mode.to_string(), MODES).category(Category::Mode),
        open("model", "Model", &terms.model, models.iter().map(String::as_str).collect())
            .category(Category::Model),
        open("effort", "Effort", terms.effort.as_deref().unwrap_or(EFFORTS[0]), EFFORTS.into())
            .category(Category::ThoughtLevel),
        described("review", "Review", terms.review.clone(), REVIEWS),
    ]
}

pub(crate) fn choice(option: &str, value: String) -> Result<Choice, Error> {
    let mut choice = Choice::default();
    match option {
        "mode" => {
            let mode = serde_json::from_value(value.into());
            choice.mode = Some(mode.map_err(|_| invalid("the modes are agent, ask and plan"))?);
        }
        "model" => choice.model = Some(value),
        "effort" => choice.effort = Some(value),
        "review" => choice.review = Some(value),
        _ => return Err(invalid("the options are mode, model, effort and review")),
    }
    Ok(choice)
}

pub(crate) fn command(Verb { name, hint, about }: Verb) -> AvailableCommand {
    let input =
        (!hint.is_empty()).then(|| AvailableCommandInput::Unstructured(UnstructuredCommandInput::new(hint)));
    AvailableCommand::new(name, about).input(input)
}
