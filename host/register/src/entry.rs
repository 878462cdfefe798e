//! How a client starts the server.

/// How a client starts the server.
pub struct Entry {
    /// The program.
    pub command: String,
    /// With their values.
    pub flags: Vec<(&'static str, String)>,
    /// Whether it gets `--offline`.
    pub offline: bool,
    /// What it needs in its environment.
    pub variables: Vec<(&'static str, String)>,
}

/// Whether these arguments start Palisade's own MCP server.
pub fn serves(words: &[String]) -> bool {
    words.windows(2).any(|pair| pair == ["mcp", "serve"])
}

impl Entry {
    /// Those that the user has added to an earlier entry stay.
    pub(crate) fn arguments(&self, earlier: Option<Vec<String>>) -> Vec<String> {
        let own = ["mcp", "serve"].map(str::to_owned);
        let mut words = earlier.filter(|words| serves(words)).unwrap_or(own.into());
        for (flag, value) in &self.flags {
            words.retain(|word| !word.starts_with(&format!("{flag}=")));
            match words.iter().position(|word| word == flag).and_then(|at| words.get_mut(at + 1)) {
                Some(old) => old.clone_from(value),
                None => words.extend([(*flag).to_owned(), value.clone()]),
            }
        }
        if self.offline && !words.iter().any(|word| word == "--offline") {
            words.push("--offline".to_owned());
        }
        words
    }
}
