//! The OS keychain: the Secret Service on Linux, and the login keychain on macOS.

use std::sync::mpsc;

use keyring::Entry;

use crate::source::PATIENCE;

const SERVICE: &str = "palisade";

/// On a thread of its own, as a locked keychain waits for a dialog that may never be seen.
fn with<T: Send + 'static>(
    name: &str,
    work: impl FnOnce(Entry) -> keyring::Result<T> + Send + 'static,
) -> Result<T, String> {
    let (name, (sender, receiver)) = (name.to_owned(), mpsc::channel());
    let thread = std::thread::Builder::new()
        .spawn(move || drop(sender.send(Entry::new(SERVICE, &name).and_then(work))));
    thread.map_err(|error| error.to_string())?;
    match receiver.recv_timeout(PATIENCE) {
        Ok(Err(keyring::Error::NoDefaultStore)) => Err("there is no keychain here".to_owned()),
        Ok(result) => result.map_err(|error| format!("the keychain says: {error}")),
        Err(_) => Err(format!("the keychain did not answer in {PATIENCE:?}; unlock it")),
    }
}

/// The value under a name.
pub fn get(name: &str) -> Result<String, String> {
    with(name, |entry| entry.get_password())
}

/// Stores one.
pub fn set(name: &str, value: &str) -> Result<(), String> {
    let value = value.to_owned();
    with(name, move |entry| entry.set_password(&value))
}

/// Removes one, if it is there.
pub fn remove(name: &str) -> Result<(), String> {
    with(name, |entry| match entry.delete_credential() {
        Err(keyring::Error::NoEntry) => Ok(()),
        removed => removed,
    })
}
