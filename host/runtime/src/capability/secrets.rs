//! `palisade:secrets/secrets`: where a secret goes, and its value if the user agrees.

use std::sync::Arc;

use palisade_policy::{Action, Denial};

use crate::bindings::palisade::secrets::secrets::Host;
use crate::bindings::{Answer, Error, ErrorKind};
use crate::call::Call;

impl Call {
    pub(crate) async fn disclose(&mut self, name: String) -> Result<String, Error> {
        self.gate.permit(Action::Disclose { secret: &name, plugin: self.plugin_name() }).await?;
        let surroundings = Arc::clone(&self.scope.surroundings);
        let value = tokio::task::spawn_blocking(move || surroundings.vault.value(&name)).await;
        self.scrubber.add(self.scope.surroundings.vault.known());
        let value = value.map_err(|error| Error::failed(&error))?;
        value.map_err(|cause| Error::new(ErrorKind::Unauthenticated, cause))
    }
}

impl Host for Call {
    async fn origin(&mut self, name: String) -> Answer<String> {
        if !self.gate.authority.grant.secrets.contains(&name) {
            return Ok(Err(Error::new(ErrorKind::Denied, Denial::Secret(name).to_string())));
        }
        let terms = self.scope.surroundings.vault.terms().iter().find(|terms| terms.name == name);
        Ok(terms.map(|terms| terms.origin.clone()).ok_or_else(|| {
            Error::new(
                ErrorKind::Unauthenticated,
                format!("config.toml has no `origin` under [secrets.{name}]"),
            )
        }))
    }

    async fn reveal(&mut self, name: String) -> Answer<String> {
        Ok(self.disclose(name).await)
    }
}
