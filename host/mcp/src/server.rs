//! One server, and a call to it: the policy, the breaker, the request, and trying again.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use palisade_policy::Action;
use palisade_runtime::{Loan, Outcome, Service, ToolResult, Toolbox};
use palisade_store::Digest;
use rmcp::model::{CallToolRequestParams, GetPromptRequestParams, ReadResourceRequestParams};
use serde_json::{Map, Value, json};
use tokio::sync::OnceCell;

use crate::breaker::Breaker;
use crate::definition::Flow;
use crate::failure::Failure;
use crate::http::Courier;
use crate::link::{Link, patiently};
use crate::offer::Fixed;
use crate::remote::Route;
use crate::{Chore, Definition, Keeper, Listing, Origin, Transport, render};

/// The pause before each retry.
const PAUSES: [Duration; 3] =
    [Duration::from_millis(100), Duration::from_millis(300), Duration::from_millis(900)];

/// One MCP server. Nothing is started or contacted until one of its tools is called.
pub struct Server {
    pub(crate) definition: Definition,
    pub(crate) origin: Origin,
    pub(crate) identity: Digest,
    pub(crate) switches: BTreeMap<String, bool>,
    pub(crate) keeper: Arc<dyn Keeper>,
    pub(crate) toolbox: Toolbox,
    pub(crate) itself: Weak<Self>,
    pub(crate) listing_path: PathBuf,
    pub(crate) listing: Mutex<Option<Arc<Listing>>>,
    pub(crate) link: tokio::sync::Mutex<Option<Arc<Link>>>,
    pub(crate) courier: OnceCell<Courier>,
    pub(crate) renewing: tokio::sync::Mutex<()>,
    breaker: Mutex<Breaker>,
}

enum Request<'a> {
    Tool(&'a str, Map<String, Value>),
    Fixed(Fixed, Value),
}

impl Service for Server {
    fn call<'a>(&'a self, mut loan: Loan<'a>, tool: &'a str, arguments: Value) -> BoxFuture<'a, ToolResult> {
        let request = match Fixed::of(self.listing().as_deref()).into_iter().find(|(name, _)| name == tool) {
            Some((_, fixed)) => Request::Fixed(fixed, arguments),
            None => {
                Request::Tool(tool, if let Value::Object(fields) = arguments { fields } else { Map::new() })
            }
        };
        Box::pin(async move { self.conclude(self.serve(&mut loan, &request).await) })
    }
}

impl Server {
    /// `switches` are the user's, by tool. Its list of tools is kept in the folder `lists`.
    pub fn new(
        definition: Definition,
        origin: Origin,
        switches: BTreeMap<String, bool>,
        lists: &Path,
        keeper: Arc<dyn Keeper>,
        toolbox: Toolbox,
    ) -> Arc<Self> {
        let identity = definition.identity(&origin.source);
        let listing_path = lists.join(format!("{identity:.32}.json"));
        Arc::new_cyclic(|itself| Self {
            definition,
            origin,
            identity,
            switches,
            keeper,
            toolbox,
            itself: Weak::clone(itself),
            listing: Listing::load(&listing_path).map(Arc::new).into(),
            listing_path,
            link: Default::default(),
            courier: OnceCell::new(),
            renewing: Default::default(),
            breaker: Mutex::default(),
        })
    }

    /// Removes its stored list of tools.
    pub fn forget(&self) -> std::io::Result<()> {
        if self.listing_path.exists() { std::fs::remove_file(&self.listing_path) } else { Ok(()) }
    }

    fn breaker(&self) -> MutexGuard<'_, Breaker> {
        self.breaker.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn conclude(&self, served: Result<ToolResult, Failure>) -> ToolResult {
        served.unwrap_or_else(|failure| {
            ToolResult::new(failure.outcome(), format!("The MCP server {}: {failure}", self.definition.name))
        })
    }

    async fn admit(&self, loan: &mut Loan<'_>) -> Result<Option<Route<'_>>, Failure> {
        loan.permit(Action::McpServer(&self.definition.name)).await?;
        self.breaker().admit(Instant::now()).map_err(Failure::failed)?;
        match &self.definition.transport {
            Transport::Remote(remote) => self.route(loan, remote).await.map(Some),
            Transport::Stdio(_) => Ok(None),
        }
    }

    async fn serve(&self, loan: &mut Loan<'_>, request: &Request<'_>) -> Result<ToolResult, Failure> {
        let (route, mut pauses, mut renewed) = (self.admit(loan).await?, PAUSES.into_iter(), false);
        loop {
            let (token, mut repeatable) = (route.as_ref().and_then(|route| route.courier.pass().token), true);
            let failure = match (self.attempt(loan, route.as_ref(), request, &mut repeatable).await, &route) {
                (Err(Failure::Unauthorized(challenge)), Some(route))
                    if !std::mem::replace(&mut renewed, true) =>
                {
                    route.renew(loan, token, challenge).await?;
                    continue;
                }
                (refused @ Err(Failure::Refused(..) | Failure::Unauthorized(_)), _) => return refused,
                (answer @ (Ok(_) | Err(Failure::Declined(_) | Failure::TooLarge(_))), _) => {
                    self.breaker().answered();
                    return answer;
                }
                (Err(failure), _) => failure,
            };
            let unsent = matches!(failure, Failure::Unsent(_) | Failure::Busy(429));
            // Whoever has waited out one timeout is not kept for three more.
            match pauses.next().filter(|_| {
                (unsent || repeatable) && !matches!(failure, Failure::TimedOut(_) | Failure::Unstartable(_))
            }) {
                Some(pause) => tokio::time::sleep(pause).await,
                None => {
                    self.breaker().failed(Instant::now(), failure.to_string());
                    if self.breaker().admit(Instant::now()).is_err() {
                        // One that hangs gets a new start after the pause.
                        self.link.lock().await.take();
                    }
                    let warning = if unsent || repeatable {
                        ""
                    } else {
                        "\n[It may have done the work, so it was not asked again.]"
                    };
                    return Err(Failure::Refused(failure.outcome(), format!("{failure}{warning}")));
                }
            }
        }
    }

    /// `repeatable` is cleared once something is sent that is not safe to send twice.
    async fn attempt(
        &self,
        loan: &mut Loan<'_>,
        route: Option<&Route<'_>>,
        request: &Request<'_>,
        repeatable: &mut bool,
    ) -> Result<ToolResult, Failure> {
        let link = self.link(loan, route).await?;
        let exchange = async {
            if let Request::Fixed(Fixed::ListTools, _) = request {
                link.client.service().stale.send_replace(true);
            }
            self.refresh(&link).await?;
            if let Request::Tool(name, _) = request {
                let listing = self.listing();
                let tool = listing.iter().flat_map(|listing| &listing.tools).find(|tool| tool.name == *name);
                let tool =
                    tool.ok_or_else(|| Failure::failed(format!("it no longer has the tool {name}")))?;
                if let Some(route) = route.filter(|_| !tool.read_only) {
                    route.permit_change(loan, name).await?;
                }
                *repeatable = tool.read_only || tool.idempotent;
            }
            // Dropping a request tells the server that it is cancelled.
            let (mut answer, mut progress) =
                (pin!(self.send(&link, request)), link.client.service().progress.subscribe());
            loop {
                tokio::select! {
                    biased;
                    Ok(()) = progress.changed() => loan.progress(&progress.borrow_and_update()),
                    answer = patiently(self.definition.timeout, &link.lease, &mut answer) => return answer,
                }
            }
        };
        let exchanged = exchange.await;
        link.touch();
        match exchanged {
            Ok(mut result) => {
                // The next call can be to a tool that this one has added.
                if let Err(failure) = self.refresh(&link).await {
                    result.text += &format!("\n[Its tools have changed, and cannot be listed: {failure}]");
                }
                for reason in link.program.iter().flat_map(|_| link.lease.refusals()) {
                    result.text += &format!("\n[Refused: {reason}.]");
                    if result.outcome == Outcome::Failed {
                        result.outcome = Outcome::Blocked;
                    }
                }
                Ok(result)
            }
            Err(failure @ (Failure::Lost(_) | Failure::Unsent(_) | Failure::TooLarge(_))) => {
                self.disconnect(&link).await;
                match &link.program {
                    Some(program) => Err(program.explain(failure, &link.lease).await),
                    None => Err(failure),
                }
            }
            Err(failure) => Err(failure),
        }
    }

    async fn send(&self, link: &Link, request: &Request<'_>) -> Result<ToolResult, Failure> {
        let text = |arguments: &Value, key: &str| {
            arguments[key]
                .as_str()
                .map(str::to_owned)
                .ok_or_else(|| Failure::failed(format!("the call needs a `{key}`")))
        };
        let listed = |(items, more): (Vec<Value>, bool)| {
            let lines: Vec<_> = items
                .iter()
                .map(render::line)
                .chain(more.then(|| "[There are more than are read.]".to_owned()))
                .collect();
            ToolResult::new(
                Outcome::Ok,
                if lines.is_empty() { "There are none.".to_owned() } else { lines.join("\n") },
            )
        };
        let answer = match request {
            Request::Tool(name, arguments) => {
                json!(
                    link.client
                        .call_tool(
                            CallToolRequestParams::new((*name).to_owned()).with_arguments(arguments.clone())
                        )
                        .await?
                )
            }
            Request::Fixed(Fixed::ReadResource, arguments) => {
                json!(
                    link.client
                        .read_resource(ReadResourceRequestParams::new(text(arguments, "uri")?))
                        .await?
                )
            }
            Request::Fixed(Fixed::GetPrompt, arguments) => {
                // A prompt takes only strings.
                let given = arguments["arguments"].as_object().into_iter().flatten();
                let given = given.map(|(name, value)| {
                    (name.clone(), value.as_str().map_or(value.to_string(), str::to_owned).into())
                });
                json!(
                    link.client
                        .get_prompt(
                            GetPromptRequestParams::new(text(arguments, "name")?)
                                .with_arguments(given.collect())
                        )
                        .await?
                )
            }
            Request::Fixed(Fixed::ListPrompts, _) => {
                return link.pages("prompts/list", "prompts").await.map(listed);
            }
            Request::Fixed(Fixed::ListResources, _) => {
                let (mut items, more) = link.pages("resources/list", "resources").await?;
                let (templates, further) =
                    match link.pages("resources/templates/list", "resourceTemplates").await {
                        Err(Failure::Declined(_)) => Default::default(),
                        templates => templates?,
                    };
                items.extend(templates);
                return Ok(listed((items, more || further)));
            }
            Request::Fixed(Fixed::ListTools, _) => {
                return Ok(ToolResult::new(Outcome::Ok, self.overview(link)));
            }
        };
        let outcome = if answer["isError"] == true { Outcome::Failed } else { Outcome::Ok };
        Ok(ToolResult {
            images: render::images(&answer),
            ..ToolResult::new(outcome, render::result(&answer))
        })
    }

    fn overview(&self, link: &Link) -> String {
        let prefix = format!("mcp.{}.", self.definition.name);
        let mut lines = vec!["Its tools, whose schemas find_tools gives:".to_owned()];
        for tool in self.toolbox.tools().iter().filter(|tool| tool.name.starts_with(&prefix)) {
            lines.push(render::line(&json!({"name": tool.name, "description": tool.manifest().description})));
        }
        lines.extend(
            self.listing()
                .iter()
                .flat_map(|listing| &listing.left_out)
                .map(|tool| format!("[Left out: {tool}.]")),
        );
        let instructions = link.client.peer_info().and_then(|info| info.instructions.clone());
        lines.extend(instructions.map(|text| format!("The server says: {text:.2000}")));
        lines.join("\n")
    }

    /// The result's text is a sentence on where a new login is kept, or nothing.
    pub(crate) async fn attend(&self, loan: &mut Loan<'_>, chore: &Chore) -> Result<ToolResult, Failure> {
        let (list, mut kept) = (Request::Fixed(Fixed::ListTools, Value::Null), String::new());
        if let Chore::Login(show) = chore
            && let Some(route) =
                self.admit(loan).await?.filter(|route| route.remote.oauth.grant == Flow::AuthorizationCode)
        {
            // What it says to a stranger names its authorization server and its scopes.
            route.courier.0.send_modify(|pass| pass.token = None);
            let challenge = match self.attempt(loan, Some(&route), &list, &mut true).await {
                Err(Failure::Unauthorized(challenge)) => challenge,
                tried => tried.map(|_| None)?,
            };
            self.link.lock().await.take();
            let token;
            (token, kept) = route.account(loan).await?.log_in(challenge.as_deref(), show).await?;
            route.courier.0.send_modify(|pass| pass.token = Some(token));
        }
        self.serve(loan, &list).await.map(|_| ToolResult::new(Outcome::Ok, kept))
    }
}
