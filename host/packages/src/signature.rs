//! What an admin policy demands of a plugin or skill that is not bundled.

use minisign_verify::{PublicKey, Signature};
use palisade_policy::Policy;
use palisade_store::Digest;

use crate::Kind;

/// Fails if a policy has a signer or a digest that could match nothing.
pub fn check_policy(policy: &Policy) -> Result<(), String> {
    let is_digest = |text: &str| text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    match policy.restrict.revoked_plugins.iter().find(|text| !is_digest(text.trim_start_matches("sha256:"))) {
        Some(text) => Err(format!("{text:?} in `revoked_plugins` is not a whole SHA-256 digest")),
        None => signers(policy).map(drop),
    }
}

/// The keys that a policy requires a signature from, if it does.
fn signers(policy: &Policy) -> Result<Option<Vec<PublicKey>>, String> {
    let key = |text: &String| {
        PublicKey::from_base64(text)
            .map_err(|_| format!("{text:?} in `plugin_signers` is no minisign public key"))
    };
    policy.restrict.plugin_signers.as_ref().map(|signers| signers.iter().map(key).collect()).transpose()
}

/// The switch that keeps users from having their own of this kind, if one does.
pub fn forbids(policy: &Policy, kind: Kind) -> Option<&'static str> {
    let skills = (kind == Kind::Skill && !policy.allow.skills).then_some("allow.skills");
    (!policy.allow.plugins).then_some("allow.plugins").or(skills)
}

/// The key under which a policy refuses a package, if it does. `component` is called only if the
/// policy names signers.
pub fn against(
    policy: &Policy,
    digest: &Digest,
    signature: Option<&str>,
    component: impl FnOnce() -> Option<Vec<u8>>,
) -> Option<&'static str> {
    let is_this =
        |revoked: &String| revoked.trim_start_matches("sha256:").eq_ignore_ascii_case(digest.as_str());
    if policy.restrict.revoked_plugins.iter().any(is_this) {
        return Some("restrict.revoked_plugins");
    }
    let signers = signers(policy).unwrap_or(Some(Vec::new()))?;
    let signature = signature.and_then(|text| Signature::decode(text).ok());
    let signed = signature.and_then(|signature| Some((signature, component()?)));
    let signed = signed.is_some_and(|(signature, bytes)| {
        signers.iter().any(|key| key.verify(&bytes, &signature, false).is_ok())
    });
    (!signed).then_some("restrict.plugin_signers")
}
