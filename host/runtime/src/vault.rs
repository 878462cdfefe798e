//! What the runtime needs to know of the user's secrets. Where they are kept is not its business.

use palisade_policy::{Host, HostPattern};

/// Whether it has up to 64 letters, digits, `-` and `_`.
pub fn is_secret_name(text: &str) -> bool {
    (1..=64).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

/// Where one secret may go.
#[derive(Clone, Debug)]
pub struct Terms {
    /// Its name in the config.
    pub name: String,
    /// A scheme, a host and perhaps a port, as the user wrote them.
    pub origin: String,
    /// That host, with its port.
    pub hosts: HostPattern,
    /// The variable in which commands find it behind the credential proxy, if they get it.
    pub variable: Option<String>,
    /// How many requests commands can make with it in a minute.
    pub per_minute: u32,
}

impl Terms {
    pub(crate) fn cover(&self, scheme: &str, host: &Host) -> bool {
        self.origin.split(':').next() == Some(scheme) && self.hosts.matches(host)
    }
}

/// The user's secrets. Getting a value can block, and an error names the cause and never the value.
pub trait Vault: Send + Sync {
    /// Those that go in requests.
    fn terms(&self) -> &[Terms];

    /// One secret's value.
    fn value(&self, name: &str) -> Result<String, String>;

    /// Puts secrets in their places in a request.
    fn place(&self, names: &[String], request: &mut http::Request<Vec<u8>>) -> Result<(), String>;

    /// Every value that has been seen so far, in each form that it is sent in.
    fn known(&self) -> Vec<String>;
}
