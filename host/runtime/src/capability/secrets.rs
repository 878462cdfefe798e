//! `palisade:secrets/secrets`: where a secret goes, and its value if the user agrees.

use palisade_policy::{Action, Denial};

use crate::bindings::palisade::secrets::secrets::Host;
use crate::bindings::{Answer, Error, ErrorKind};
use crate::call::Call;

impl Call {
    pub(crate) async fn disclose(&mut self, name: String) -> Result<String, Error> {
        self.gate.permit(Action::Disclose { secret: &name, plugin: self.plugin_name() }).await?;
        let value = self.scope.surroundings.secret(name).await;
        self.scrubber.add(self.scope.surroundings.vault.known());
        value
    }
}

impl Host for Call {
    async fn origin(&mut self, name: String) -> Answer<String> {
        if !self.gate.authority.grant.secrets.contains(&name) {
            return Ok(Err(Error::new(ErrorKind::Denied, Denial::Secret(name).to_string())));
        }
        let terms = self.scope.surroundings.vault.terms().iter().find(|terms| terms.name == name);
        let missing = format!("config.toml has no `origin` under [secrets.{name}]");
        Ok(terms.map(|terms| terms.origin.clone()).ok_or(Error::new(ErrorKind::Unauthenticated, missing)))
    }

    async fn reveal(&mut self, name: String) -> Answer<String> {
        Ok(self.disclose(name).await)
    }
}
