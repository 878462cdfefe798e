//! Calls a function that a component exports, for components that know nothing of Palisade.

use serde_json::Value;
use wasmtime::component::types::ComponentFunc;
use wasmtime::component::{Instance, Val};
use wasmtime::{Store, format_err};

use crate::call::Call;
use crate::{Outcome, ToolManifest, ToolResult};

/// Translates between JSON and WIT values. A tool's `export` attribute is its function, as
/// `INTERFACE#NAME` or `NAME`.
pub trait Dialect: Send + Sync {
    /// The parameters that these arguments stand for, or what is wrong with them.
    fn parameters(&self, function: &ComponentFunc, arguments: &Value) -> Result<Vec<Val>, String>;

    /// What a function's result comes to.
    fn result(&self, returned: Option<Val>) -> ToolResult;
}

pub(crate) async fn call(
    dialect: &dyn Dialect,
    store: &mut Store<Call>,
    instance: Instance,
    tool: &ToolManifest,
    arguments: &Value,
) -> wasmtime::Result<ToolResult> {
    let path = tool.attributes.get("export").map_or("", String::as_str);
    let index = path
        .split('#')
        .try_fold(None, |outer, name| instance.get_export_index(&mut *store, outer.as_ref(), name).map(Some));
    let function = index.flatten().and_then(|index| instance.get_func(&mut *store, index));
    let function = function.ok_or_else(|| format_err!("it exports no function {path}"))?;
    let kind = function.ty(&*store);
    let parameters = match dialect.parameters(&kind, arguments) {
        Ok(parameters) => parameters,
        Err(cause) => {
            let text = format!("Wrong arguments for {}: {cause}.", tool.name);
            return Ok(ToolResult::new(Outcome::Failed, text));
        }
    };
    let mut results = vec![Val::Bool(false); kind.results().len()];
    function.call_async(&mut *store, &parameters, &mut results).await?;
    Ok(dialect.result(results.pop()))
}
