//! `palisade:service/connection`: a connector's settings, and the user's leave for a change.

use palisade_http::Tls;
use palisade_policy::{Action, Host, HostPattern};

use crate::Note;
use crate::bindings::palisade::service::connection;
use crate::bindings::{Answer, Error, ErrorKind};
use crate::call::Call;
use crate::gate::Gate;

/// A longer one is refused and not cut, as what is cut would be approved unseen.
const MAX_CHANGE_BYTES: usize = 16 << 10;

impl Gate {
    /// What the call's connection has for a host.
    pub(crate) async fn tls(&self, host: &Host) -> Result<Tls, Error> {
        let own = self.authority.grant.connection.as_deref();
        let Some(own) = own.filter(|own| HostPattern::any(&own.hosts, host)) else {
            return Ok(Tls::default());
        };
        let identity = match own.identity.clone() {
            Some(name) => Some(self.scope()?.surroundings.secret(name).await?),
            None => None,
        };
        Ok(Tls { authority: own.authority.clone(), identity })
    }
}

impl connection::Host for Call {
    async fn setting(&mut self, name: String) -> wasmtime::Result<Option<String>> {
        Ok(self.gate.authority.grant.connection.as_ref().and_then(|own| own.settings.get(&name).cloned()))
    }

    async fn announce(&mut self, change: String) -> Answer<()> {
        if change.len() > MAX_CHANGE_BYTES {
            let message =
                format!("A change is shown whole, in at most {MAX_CHANGE_BYTES} bytes. Make it in parts.");
            return Ok(Err(Error::new(ErrorKind::Limit, message)));
        }
        let (gate, change) = (&self.gate, self.scrubber.whole(&change));
        let Some(own) = &gate.authority.grant.connection else {
            return Ok(Err(Error::new(
                ErrorKind::Denied,
                "It is not connected; `palisade connect` does that.",
            )));
        };
        let action = Action::Announce { service: &own.name, change: &change };
        if self.scope.surroundings.rules().is_ok_and(|rules| gate.allows(&self.scope, &rules, action)) {
            (self.invocation.observer)(Note::Notice(format!("Changing {}: {change}", own.name)));
        }
        Ok(gate.permit(action).await.inspect(|()| gate.state().announced = true))
    }
}
