//! Gives the vault a token that is good now. A refresh token may be good only once, so processes take turns.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, anyhow, bail, ensure};
use oauth2::RefreshToken;
use palisade_secrets::{Issuer, Renew, Secrets};

use super::endpoint::Endpoint;
use super::tokens::Tokens;
use crate::config::Config;
use crate::credentials;
use crate::home::Home;
use crate::policy::Rulebook;

/// Longer than another process takes to renew one.
const PATIENCE: Duration = Duration::from_secs(90);
const PAUSE: Duration = Duration::from_millis(20);

/// Until it is dropped, no other process renews a token, or stores a connection's or the user's secret.
pub(crate) fn lock(data: &Path) -> Result<File> {
    let (path, start) = (data.join("credentials.lock"), Instant::now());
    palisade_store::create_folder(data)?;
    let failed = || format!("cannot lock {}", path.display());
    let file = File::create(&path).with_context(failed)?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) if start.elapsed() < PATIENCE => std::thread::sleep(PAUSE),
            Err(TryLockError::WouldBlock) => bail!("{}, as another Palisade holds it", failed()),
            Err(TryLockError::Error(error)) => return Err(error).with_context(failed),
        }
    }
}

/// In the keychain, unless the earlier ones are in the file.
pub(super) fn store(path: &Path, key: &str, tokens: &str) -> Result<()> {
    credentials::save(path, key, tokens, credentials::load(path)?.keys.contains_key(key)).map(drop)
}

struct Renewer {
    credentials: PathBuf,
    data: PathBuf,
    rulebook: Arc<Rulebook>,
    /// What follows the names of this environment's stored secrets, and a command for it.
    suffix: String,
    flag: String,
    /// By secret, with the time of the file of credentials, which every sign-in and renewal writes.
    held: Mutex<BTreeMap<String, (Option<SystemTime>, Tokens)>>,
}

pub(crate) fn renewer(home: &Home, rulebook: &Arc<Rulebook>, config: &Config) -> Renew {
    let (credentials, data, rulebook) = (home.credentials.clone(), home.data.clone(), Arc::clone(rulebook));
    let (suffix, flag) = (config.secret_suffix(), config.environment_flag());
    let renewer = Renewer { credentials, data, rulebook, suffix, flag, held: Mutex::default() };
    Box::new(move |secrets, name, issuer| {
        renewer.token(secrets, name, issuer).map_err(|error| format!("{error:#}"))
    })
}

impl Renewer {
    fn stamp(&self) -> Option<SystemTime> {
        self.credentials.metadata().and_then(|file| file.modified()).ok()
    }

    fn lost(&self, issuer: &Issuer, how: &str) -> anyhow::Error {
        let (name, environment) = (&issuer.connector, &self.flag);
        anyhow!(
            "The sign-in of {name} {how}. The user can sign in again with `palisade connect {name}{environment}`."
        )
    }

    fn load(&self, key: &str, issuer: &Issuer) -> Result<Tokens> {
        let text = credentials::value(&self.credentials, key)?.unwrap_or_default();
        let tokens = Tokens::parse(&text).map_err(|how| self.lost(issuer, &how))?;
        // Or else one server's tokens would go to another.
        ensure!(
            tokens.are_from(issuer),
            "{} has been connected anew since Palisade started. The user has to start it again.",
            issuer.connector
        );
        Ok(tokens)
    }

    fn token(&self, secrets: &Secrets, name: &str, issuer: &Issuer) -> Result<String> {
        let (key, mut held) =
            (format!("{name}{}", self.suffix), self.held.lock().unwrap_or_else(PoisonError::into_inner));
        let mut stamp = self.stamp();
        let mut tokens = match held.get(name).filter(|(read, _)| *read == stamp) {
            Some((_, tokens)) => tokens.clone(),
            None => self.load(&key, issuer)?,
        };
        tokens.conceal(secrets);
        if tokens.are_due() {
            let endpoint = Endpoint::new(issuer, &self.rulebook, &self.data, "renewing the sign-in")?;
            // The client's secret can take a dialog, which no other process should wait for.
            let client = endpoint.client(secrets)?;
            let _turn = lock(&self.data)?;
            tokens = self.load(&key, issuer)?;
            if tokens.are_due() {
                let refresh = tokens.refresh.ok_or_else(|| self.lost(issuer, "has expired"))?;
                let answer =
                    client.exchange_refresh_token(&RefreshToken::new(refresh.clone())).request(&endpoint);
                let issued = endpoint.conclude(answer)?.map_err(|refusal| {
                    let how = if refusal.contains("invalid_grant") {
                        "has expired or been revoked"
                    } else {
                        "is not renewed"
                    };
                    self.lost(issuer, &format!("{how} ({refusal})"))
                })?;
                tokens = Tokens::new(issuer, &issued, Some(refresh));
                // They are good all the same, as where the home folder is read-only.
                if let Err(error) = store(&self.credentials, &key, &serde_json::to_string(&tokens)?) {
                    tracing::warn!(
                        "the renewed sign-in of {} lasts only for this run: {error:#}",
                        issuer.connector
                    );
                }
            }
            tokens.conceal(secrets);
            stamp = self.stamp();
        }
        held.insert(name.to_owned(), (stamp, tokens.clone()));
        Ok(tokens.access)
    }
}
