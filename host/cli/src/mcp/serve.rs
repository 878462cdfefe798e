//! `palisade mcp serve`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use palisade_lend::{Lender, Mark, Owner, Skill, Terms};
use palisade_listen::{Listener, token};
use palisade_policy::{Pattern, Policy, Review};
use palisade_runtime::Surroundings;
use serde_json::Value;

use crate::draw::print;
use crate::signals::Signals;
use crate::status::{Status, usage};
use crate::wiring::{self, Setting};
use crate::{review, telemetry};

const USUAL_PORT: u16 = 7421;
const TOKEN: &str = "PALISADE_MCP_TOKEN";
const MIN_TOKEN_BYTES: usize = 32;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The project's folder, in place of the current one
    #[arg(long, value_name = "PATH")]
    pub(super) directory: Option<PathBuf>,
    /// Lend only these tools, such as 'context_pack,memory_*'
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    tools: Vec<String>,
    /// Refuse what needs approval, even if the client can ask its user
    #[arg(long)]
    never_ask: bool,
    /// Serve streamable HTTP at /mcp, in place of stdio. Clients need the token in PALISADE_MCP_TOKEN, or
    /// else the one that is printed
    #[arg(long)]
    http: bool,
    #[command(flatten)]
    listening: palisade_listen::Flags,
}

/// What is being served, as the admin policy sees it.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    pub(super) listens: bool,
    pub(super) remotely: bool,
}

impl Reach {
    pub(super) const WHAT: &str = "lending the tools over MCP";

    pub(super) fn objection(self, Policy { allow, .. }: &Policy) -> Option<&'static str> {
        let needs = [
            (!allow.mcp_serve, "allow.mcp_serve"),
            (self.listens && !allow.serve, "allow.serve"),
            (self.remotely && !allow.serve_remotely, "allow.serve_remotely"),
        ];
        needs.into_iter().find_map(|(unmet, key)| unmet.then_some(key))
    }
}

struct User {
    setting: Setting,
    surroundings: Arc<Surroundings>,
    reach: Reach,
}

impl Owner for User {
    fn permit(&self) -> Result<(), String> {
        let (rulebook, objection) = (&self.setting.rulebook, |policy: &Policy| self.reach.objection(policy));
        // A policy that only reports has done so at the start.
        let check = || match rulebook.rules()?.objections(objection) {
            [Some(_), _] => rulebook.enforce(Reach::WHAT, objection),
            [None, _] => Ok(()),
        };
        check().map_err(|error| format!("{error:#}"))
    }

    fn record(&self, event: &Value) -> Result<(), String> {
        let record = || anyhow::Ok(self.surroundings.record(&*self.setting.rulebook.rules()?, event)?);
        record().map_err(|error| format!("Nothing runs without the audit log: {error:#}"))
    }

    fn skills(&self) -> Vec<Skill> {
        let skill =
            |(verb, hint, summary): (String, _, _)| Skill { name: verb.replacen('/', "", 1), hint, summary };
        self.setting.skills.verbs().map(skill).collect()
    }

    fn invoke(&self, skill: &str, arguments: &str) -> Option<Result<String, String>> {
        // A skill whose file has underscores in its name is known with hyphens.
        let line = format!("/{} {arguments}", skill.replace(|c: char| c == '_' || c.is_whitespace(), "-"));
        let text = self.setting.skills.expand(&self.setting.rulebook, &line)?;
        Some(text.map_err(|error| format!("{error:#}")))
    }
}

pub(super) async fn run(mut setting: Setting, arguments: Arguments) -> Result<Status> {
    // A client can answer its own questions.
    setting.config.desktop = Default::default();
    if !arguments.http && arguments.listening != Default::default() {
        return Err(usage(anyhow!("the flags for listening, such as --port, need --http")));
    }
    if wiring::root()?.parent().is_none() {
        return Err(usage(anyhow!(
            "the client has started this in no project's folder; add --directory PATH"
        )));
    }
    let reach = Reach { listens: arguments.http, remotely: arguments.listening.is_remote() };
    setting.rulebook.allow(Reach::WHAT, |policy| reach.objection(policy))?;
    if setting.options.review.review == Some(Review::Off) {
        review::go_without(&setting, "--review off")?;
    }
    let surroundings = setting.surroundings()?;
    let served = serve(User { setting, surroundings: Arc::clone(&surroundings), reach }, arguments).await;
    wiring::tell(surroundings.close());
    served.map(|()| Status::Done)
}

async fn serve(user: User, arguments: Arguments) -> Result<()> {
    let (setting, surroundings) = (&user.setting, Arc::clone(&user.surroundings));
    let mut folders = Vec::new();
    for path in &setting.options.review.folders {
        review::folders::add(setting, &surroundings, &mut folders, path)?;
    }
    let terms = Terms {
        profile: setting.profile(None)?,
        review: review::mode(setting) != Review::Off,
        asks: !arguments.never_ask,
        folders,
        tools: arguments.tools.iter().map(|name| Pattern(name.trim().to_owned())).collect(),
        hooks: setting.config.hooks.clone(),
        telemetry: telemetry::started(setting, "mcp").cloned(),
    };
    let (runtime, toolbox, secrets) = (setting.runtime()?, setting.toolbox()?, Arc::clone(&setting.secrets));
    let lender =
        Lender::new(runtime, toolbox, surroundings, terms, Box::new(user), Signals::all()?.cancelling());
    if let Some(pattern) = lender.misnamed() {
        return Err(usage(anyhow!(
            "--tools has `{pattern}`, which is no tool to lend; `palisade tool list` has the names"
        )));
    }
    if !arguments.http {
        let hint = "This waits for an MCP client on its input. `palisade mcp setup` registers it with one.";
        wiring::tell(io::stdin().is_terminal().then(|| hint.to_owned()));
        return Ok(lender.serve_stdio().await?);
    }
    let chosen = chosen_token()?;
    let secret = chosen.clone().map_or_else(token::fresh, Ok)?;
    secrets.note(&secret);
    let listener = Listener::bind(&arguments.listening, USUAL_PORT).await.map_err(usage)?;
    let shown = if chosen.is_some() { format!("the one in {TOKEN}") } else { secret.clone() };
    writeln!(io::stdout(), "URL:   {}/mcp\nToken: {shown}", listener.url())?;
    lender.serve_http(listener, token::digest(&secret)).await;
    Ok(())
}

/// `palisade mcp unmark`.
pub(super) fn unmark(setting: &Setting) -> Result<()> {
    let had = Mark::of(&setting.project()?).clear().context("cannot remove the mark")?;
    print(match had {
        true => {
            "The next MCP client here starts unmarked. One that is connected keeps its mark, and renews it."
        }
        false => "No MCP client has left a mark here.",
    })
}

fn chosen_token() -> Result<Option<String>> {
    let Some(value) = std::env::var_os(TOKEN).filter(|value| !value.is_empty()) else { return Ok(None) };
    let value = value.to_string_lossy().trim().to_owned();
    if value.len() < MIN_TOKEN_BYTES || !value.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(usage(anyhow!(
            "{TOKEN} must have {MIN_TOKEN_BYTES} or more ASCII characters and no space; `openssl rand -hex 32` makes one"
        )));
    }
    Ok(Some(value))
}
