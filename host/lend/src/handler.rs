//! Answers MCP's requests.

#![allow(deprecated, reason = "log messages are on their way out of MCP, and today's clients show them")]

use std::sync::Arc;

use axum::http::request::Parts;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CompleteRequestParams, CompleteResult, CompletionInfo,
    GetPromptRequestParams, GetPromptResponse, GetPromptResult, Implementation, ListPromptsResult,
    ListResourceTemplatesResult, ListResourcesResult, ListToolsResult, PaginatedRequestParams, Prompt,
    PromptArgument, PromptMessage, ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult,
    Reference, Role, ServerCapabilities, ServerConfig, SetLevelRequestParams,
};
use rmcp::{ErrorData, ServerHandler};

use crate::guest::Guest;
use crate::relay::{self, Context, Loudness};
use crate::{ADVICE, Lender, Skill, notes};

type Page = Option<PaginatedRequestParams>;
type Result<T> = std::result::Result<T, ErrorData>;

pub(crate) struct Handler {
    pub(crate) lender: Arc<Lender>,
    /// Over HTTP there is none, and each request brings its own.
    pub(crate) guest: Option<Arc<Guest>>,
}

impl Handler {
    fn guest(&self, context: &Context) -> Result<Arc<Guest>> {
        let brought = || context.extensions.get::<Parts>()?.extensions.get::<Arc<Guest>>().cloned();
        let guest = self.guest.clone().or_else(brought);
        guest.ok_or_else(|| ErrorData::internal_error("The request belongs to no session.", None))
    }

    fn permit(&self) -> Result<()> {
        self.lender.owner.permit().map_err(|cause| ErrorData::invalid_request(cause, None))
    }

    async fn notes(&self, context: &Context) -> Result<Vec<notes::Note>> {
        self.permit()?;
        notes::all(&self.lender, &*self.guest(context)?, context).await
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_logging()
            .enable_completions()
            .enable_prompts()
            .enable_resources()
            .enable_tools();
        let is_lent =
            |line: &&str| line.split('`').nth(1).is_some_and(|tool| self.lender.listing.find(tool).is_some());
        let advice = String::from_iter(ADVICE.lines().filter(is_lent).map(|line| format!("\n{line}")));
        let instructions = format!(
            "Palisade's sandboxed tools, for the project in {}. Paths are relative to that folder. Where a text \
             names a tool with a dot, write an underscore.{advice}",
            self.lender.surroundings.workspace.root().display()
        );
        ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new("palisade", env!("CARGO_PKG_VERSION")))
            .with_instructions(instructions)
    }

    async fn list_tools(&self, _: Page, _: Context) -> Result<ListToolsResult> {
        self.permit().map(|()| ListToolsResult::with_all_items(self.lender.listing.describe()))
    }

    async fn call_tool(&self, request: CallToolRequestParams, context: Context) -> Result<CallToolResponse> {
        relay::call(&self.lender, &self.guest(&context)?, request, &context).await
    }

    async fn set_level(&self, request: SetLevelRequestParams, context: Context) -> Result<()> {
        self.guest(&context)?.state().loudness = Loudness(request.level);
        Ok(())
    }

    async fn list_prompts(&self, _: Page, _: Context) -> Result<ListPromptsResult> {
        self.permit()?;
        let prompt = |Skill { name, hint, summary }| {
            let about = if hint.is_empty() { "What to apply it to.".to_owned() } else { hint };
            let argument = PromptArgument::new("arguments").with_description(about).with_required(false);
            Prompt::new(name, Some(summary), Some(vec![argument]))
        };
        Ok(ListPromptsResult::with_all_items(self.lender.owner.skills().into_iter().map(prompt).collect()))
    }

    async fn get_prompt(&self, request: GetPromptRequestParams, _: Context) -> Result<GetPromptResponse> {
        self.permit()?;
        // A skill takes one line of words, whatever they are called.
        let values = request.arguments.iter().flat_map(|arguments| arguments.values());
        let words = values.map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        let text =
            self.lender.owner.invoke(&request.name, &Vec::from_iter(words).join(" ")).ok_or_else(|| {
                let message =
                    format!("There is no skill named {:.100}; prompts/list has the names.", request.name);
                ErrorData::invalid_params(message, None)
            })?;
        let text = text.map_err(|cause| ErrorData::internal_error(cause, None))?;
        let text = self.lender.surroundings.scrub_output(&text);
        Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)]).into())
    }

    async fn list_resources(&self, _: Page, context: Context) -> Result<ListResourcesResult> {
        let resources = self.notes(&context).await?.iter().map(notes::Note::resource).collect();
        Ok(ListResourcesResult::with_all_items(resources))
    }

    async fn list_resource_templates(&self, _: Page, _: Context) -> Result<ListResourceTemplatesResult> {
        Ok(ListResourceTemplatesResult::with_all_items(vec![notes::template()]))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse> {
        match self.notes(&context).await?.iter().find(|note| note.is_at(&request.uri)) {
            Some(note) => Ok(ReadResourceResult::new(vec![note.contents()]).into()),
            None => {
                Err(ErrorData::resource_not_found(format!("There is no note at {:.200}.", request.uri), None))
            }
        }
    }

    async fn complete(&self, request: CompleteRequestParams, context: Context) -> Result<CompleteResult> {
        if !matches!(&request.r#ref, Reference::Resource(template) if template.uri == notes::TEMPLATE) {
            return Ok(CompleteResult::default());
        }
        let names = self.notes(&context).await?.into_iter().map(|note| note.name);
        let mut names = Vec::from_iter(names.filter(|name| name.contains(&request.argument.value)));
        let (total, has_more) = (names.len().try_into().ok(), names.len() > CompletionInfo::MAX_VALUES);
        names.truncate(CompletionInfo::MAX_VALUES);
        let completion = CompletionInfo::with_pagination(names, total, has_more);
        completion.map(CompleteResult::new).map_err(|cause| ErrorData::internal_error(cause, None))
    }
}
