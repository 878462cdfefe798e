//! Bearer tokens, which are random and kept only as digests.

use std::io;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use http::HeaderMap;
use http::header::AUTHORIZATION;
use palisade_store::Digest;
use subtle::ConstantTimeEq;

/// A new one, of 256 random bits. The prefix lets a secret scanner know it.
pub fn fresh() -> io::Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(format!("no random bytes: {error}")))?;
    Ok(format!("pal_{}", URL_SAFE_NO_PAD.encode(bytes)))
}

/// What to keep in a token's place.
pub fn digest(token: &str) -> Digest {
    Digest::of(token.as_bytes())
}

/// Whether `kept` is the digest of `token`, in a time that does not tell how near it came.
pub fn matches(token: &str, kept: &Digest) -> bool {
    digest(token).as_str().as_bytes().ct_eq(kept.as_str().as_bytes()).into()
}

/// The one in a request's `Authorization` header.
pub fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
