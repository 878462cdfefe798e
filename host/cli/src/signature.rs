//! Checks a plugin's minisign signature against the signers that a policy requires.

use std::path::Path;

use anyhow::{Context, Result};
use minisign_verify::{PublicKey, Signature};
use palisade_policy::Policy;

use crate::config;

pub(crate) fn signers(policy: &Policy) -> Result<Option<Vec<PublicKey>>> {
    let key = |text: &String| {
        PublicKey::from_base64(text)
            .ok()
            .with_context(|| format!("{text:?} in `plugin_signers` is no minisign public key"))
    };
    policy.restrict.plugin_signers.as_ref().map(|signers| signers.iter().map(key).collect()).transpose()
}

/// The key under which a policy refuses the plugin, if it does. Its signature is in `PATH.minisig`.
pub(crate) fn against(policy: &Policy, path: &Path, component: &[u8]) -> Option<&'static str> {
    let signers = signers(policy).unwrap_or(Some(Vec::new()))?;
    let text = config::read(&path.with_added_extension("minisig")).unwrap_or_default();
    let signed = Signature::decode(text.trim_start_matches('\u{feff}'))
        .is_ok_and(|signature| signers.iter().any(|key| key.verify(component, &signature, false).is_ok()));
    (!signed).then_some("restrict.plugin_signers")
}
