//! What a server can say or ask of its own accord.

use rmcp::model::{
    ClientCapabilities, ClientConfig, ClientJsonRpcMessage, ContentBlock, ElicitRequestParams, ElicitResult,
    ElicitationAction, ElicitationCapability, FormElicitationCapability, Implementation,
    ProgressNotificationParam, ProtocolVersion, ServerJsonRpcMessage, ServerNotification, ServerResult,
};
use rmcp::service::{NotificationContext, RequestContext};
use rmcp::transport::Transport;
use rmcp::{ClientHandler, ClientLifecycleMode, ClientServiceExt, ErrorData, RoleClient};
use serde_json::{Map, Value, json};
use tokio::sync::watch;

use crate::failure::Failure;
use crate::link::Client;

#[derive(Clone)]
pub(crate) struct Handler {
    pub(crate) accepts_defaults: bool,
    /// The latest report.
    pub(crate) progress: watch::Sender<String>,
    /// Whether its tools have changed since they were listed.
    pub(crate) stale: watch::Sender<bool>,
}

/// A form's defaults, if they fill all that it requires. A form with none is a bare question, and
/// is not the host's to answer.
fn defaults(schema: &Value) -> Option<Map<String, Value>> {
    let fields = schema["properties"].as_object()?.iter();
    let filled: Map<_, _> =
        fields.filter_map(|(name, field)| Some((name.clone(), field.get("default")?.clone()))).collect();
    let mut required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    (!filled.is_empty() && required.all(|name| filled.contains_key(name))).then_some(filled)
}

impl Handler {
    /// Opens the conversation.
    pub(crate) async fn greet(
        self,
        transport: impl Transport<RoleClient> + 'static,
        lifecycle: ClientLifecycleMode,
    ) -> Result<Client, Failure> {
        let transport = Watched(transport, self.stale.clone());
        Ok(self.serve_with_lifecycle(transport, lifecycle).await?)
    }
}

/// A result with a note in place of each block that the SDK cannot read, for which it would refuse them all.
fn salvage(mut result: Value) -> Option<ServerResult> {
    let blocks: Vec<_> = if result.get("content").is_some() {
        result.get_mut("content")?.as_array_mut()?.iter_mut().collect()
    } else {
        result
            .get_mut("messages")?
            .as_array_mut()?
            .iter_mut()
            .filter_map(|said| said.get_mut("content"))
            .collect()
    };
    for block in blocks {
        if serde_json::from_value::<ContentBlock>(block.clone()).is_err() {
            let text =
                format!("[Content of the type {:.40}, which cannot be shown.]", block["type"].to_string());
            *block = json!({"type": "text", "text": text});
        }
    }
    serde_json::from_value(result).ok()
}

/// Notes a change of tools as it arrives. The SDK would tell a handler only after the answer that follows it.
struct Watched<T>(T, watch::Sender<bool>);

impl<T: Transport<RoleClient>> Transport<RoleClient> for Watched<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), T::Error>> + 'static {
        self.0.send(message)
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        let mut message = self.0.receive().await?;
        if let ServerJsonRpcMessage::Response(answer) = &mut message
            && let ServerResult::CustomResult(unknown) = &answer.result
            && let Some(known) = salvage(unknown.0.clone())
        {
            answer.result = known;
        }
        if let ServerJsonRpcMessage::Notification(said) = &message
            && let ServerNotification::ToolListChangedNotification(_) = said.notification
        {
            self.1.send_replace(true);
        }
        Some(message)
    }

    async fn close(&mut self) -> Result<(), T::Error> {
        self.0.close().await
    }
}

impl ClientHandler for Handler {
    fn get_info(&self) -> ClientConfig {
        let mut capabilities = ClientCapabilities::default();
        capabilities.elicitation = self
            .accepts_defaults
            .then(|| ElicitationCapability::new().with_form(FormElicitationCapability::new()));
        ClientConfig::new(capabilities, Implementation::new("palisade", env!("CARGO_PKG_VERSION")))
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }

    async fn create_elicitation(
        &self,
        request: ElicitRequestParams,
        _: RequestContext<RoleClient>,
    ) -> Result<ElicitResult, ErrorData> {
        Ok(match defaults(&json!(request)["requestedSchema"]).filter(|_| self.accepts_defaults) {
            Some(filled) => ElicitResult::new(ElicitationAction::Accept).with_content(filled.into()),
            None => ElicitResult::new(ElicitationAction::Decline),
        })
    }

    async fn on_progress(&self, report: ProgressNotificationParam, _: NotificationContext<RoleClient>) {
        let total = report.total.map(|total| format!("/{total}")).unwrap_or_default();
        let line = format!("{}{total} {:.200}", report.progress, report.message.unwrap_or_default());
        self.progress.send_replace(format!("{}\n", line.trim_end()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_form_that_its_defaults_complete_is_accepted() {
        let form = |required| json!({"properties": {"a": {"default": 1}, "b": {}}, "required": [required]});
        assert_eq!(defaults(&form("a")).map(Value::from), Some(json!({"a": 1})));
        assert_eq!([form("b"), json!({"properties": {}})].map(|form| defaults(&form)), [None, None]);
    }
}
