//! Which files are protected even inside the workspace, by their names.

use std::path::Path;

use encoding_rs::UTF_8;

/// What would later run, or be obeyed, outside the fence.
const TRIGGERS: [&str; 6] = [".claude", ".codebuddy", ".codex", ".envrc", ".mcp.json", ".palisade"];
/// The same, in a git folder.
pub const GIT_TRIGGERS: [&str; 4] = ["commondir", "config", "config.worktree", "hooks"];

/// The project's notes, which `palisade:notes` alone can write.
pub const NOTES: &str = ".palisade/memory";

const SECRETS: [&str; 9] = [
    ".env",
    ".git-credentials",
    ".netrc",
    ".pgpass",
    ".pypirc",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
    "id_rsa",
];
const KEY_STORES: [&str; 4] = ["jks", "keystore", "p12", "pfx"];
const MAYBE_KEYS: [&str; 3] = ["key", "p8", "pem"];
const EXAMPLES: [&str; 6] = ["default", "defaults", "dist", "example", "sample", "template"];
const FIXTURE_FOLDERS: [&str; 8] =
    ["__tests__", "example", "examples", "fixtures", "spec", "test", "testdata", "tests"];

/// Whether a file or folder with this name is unwritable.
pub fn is_trigger(name: &str) -> bool {
    TRIGGERS.iter().any(|trigger| name.eq_ignore_ascii_case(trigger))
}

/// Whether a path in the workspace is that of a note.
pub fn is_note(path: &Path) -> bool {
    path.parent() == Some(NOTES.as_ref()) && path.to_string_lossy().to_lowercase().ends_with(".md")
}

/// Whether a file with this name can be a secret. [`holds_secret`] settles it.
pub fn may_be_secret(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let named = SECRETS.contains(&name.as_str()) || name.starts_with(".env.") || extension == "env";
    (named || KEY_STORES.contains(&extension) || MAYBE_KEYS.contains(&extension))
        && !name.split('.').any(|part| EXAMPLES.contains(&part))
}

/// What a secret file says. `>` in Windows PowerShell writes UTF-16.
pub fn text_of(content: &[u8]) -> String {
    let (text, encoding, _) = UTF_8.decode(content);
    // A value is found only as it is, without a second mark or the odd byte that `echo >>` adds to UTF-16.
    text.trim_matches(|c| c == '\u{feff}' || c == char::REPLACEMENT_CHARACTER && encoding != UTF_8).to_owned()
}

/// Certificates and translations share their endings with keys, so those are told by content.
pub fn holds_secret(name: &str, content: &[u8]) -> bool {
    let maybe = name
        .rsplit_once('.')
        .is_some_and(|(_, extension)| MAYBE_KEYS.contains(&extension.to_ascii_lowercase().as_str()));
    let text = text_of(content);
    // Rails keeps its master key as one word.
    let is_key =
        text.contains("PRIVATE KEY") || text.trim().len() >= 32 && !text.trim().contains(char::is_whitespace);
    !text.trim().is_empty() && (!maybe || is_key)
}

/// Whether a committed file here is test data.
pub fn is_fixture(path: &Path) -> bool {
    path.iter().any(|folder| FIXTURE_FOLDERS.iter().any(|name| folder == *name))
}

/// The values in a secret file that are worth taking out of output. A port or `development` is not,
/// and removing it from source code would only spoil edits.
pub fn values(content: &str) -> Vec<&str> {
    const SIGNS: [&str; 7] = ["AUTH", "CREDENTIAL", "DSN", "KEY", "PASS", "SECRET", "TOKEN"];
    let value = |line| match str::split_once(line, '=')
        .filter(|(_, value)| !value.trim_matches('=').is_empty())
    {
        Some((name, value)) => {
            let value = value.split(" #").next()?.trim().trim_matches(['"', '\'']);
            let password = value
                .split_once("://")
                .and_then(|(_, rest)| Some(rest.rsplit_once('@')?.0.split_once(':')?.1));
            password.or(SIGNS.iter().any(|sign| name.to_ascii_uppercase().contains(sign)).then_some(value))
        }
        None => Some(line).filter(|line| line.len() >= 20 && !line.contains(' ')),
    };
    let lines = content.split(['\n', '\r']).map(str::trim).filter(|line| !line.starts_with('#'));
    let is_word = |value: &str| value.len() < 16 && value.bytes().all(|byte| byte.is_ascii_lowercase());
    lines.filter_map(value).filter(|value| value.len() >= 8 && !is_word(value)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_told_from_their_examples_and_their_public_halves() {
        let secret = |name, content: &str| may_be_secret(name) && holds_secret(name, content.as_bytes());
        for name in [".env", ".ENV.local", "prod.env", "id_rsa", "a.p12"] {
            assert!(secret(name, "A=1") && !secret(name, "\n"), "{name}");
        }
        for name in [".env.example", ".env.local.sample", "id_rsa.pub", "env.py", "a.pem"] {
            assert!(!secret(name, "-----BEGIN CERTIFICATE-----"), "{name}");
        }
        assert!(secret("a.pem", "-----BEGIN EC PRIVATE KEY-----"));
    }

    #[test]
    fn stray_bytes_around_a_key_do_not_hide_it() {
        let key = "0123456789abcdef0123456789abcdef";
        let odd = |end| {
            let wide =
                Vec::from_iter(format!("\u{feff}{key}{end}").encode_utf16().flat_map(u16::to_le_bytes));
            [&wide[..], b"\n"].concat()
        };
        for saved in [format!("\u{feff}\u{feff}{key}").into_bytes(), odd(""), odd("\r\n")] {
            assert!(holds_secret("master.key", &saved));
            assert_eq!(values(&text_of(&saved)), [key]);
        }
        assert_eq!(values(&text_of(b"PASS=geheim\xe9")), ["geheim\u{fffd}"]);
    }

    #[test]
    fn only_values_that_look_secret_are_scrubbed() {
        let file = "\u{feff}export API_KEY=\"abc-123-xyz\" # mine\r\nMODE=development-2\nDB_PASS=postgres\n\
            URL=pg://me:s3cr3t-pä@db/x\n# TOKEN=commented-1\n-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0B==\n";
        let wide = |order: fn(u16) -> [u8; 2]| Vec::from_iter(file.encode_utf16().flat_map(order));
        let old_mac = file.replace('\n', "\r").into_bytes();
        for saved in [file.as_bytes().to_vec(), old_mac, wide(u16::to_le_bytes), wide(u16::to_be_bytes)] {
            assert!(holds_secret("a.pem", &saved));
            assert_eq!(values(&text_of(&saved)), ["abc-123-xyz", "s3cr3t-pä", "MIIEvQIBADANBgkqhkiG9w0B=="]);
        }
    }
}
