//! What to say when the words after `palisade` are no command.

/// What other agents call a command, and the way to do that here.
const ELSEWHERE: [(&[&str], &str); 5] = [
    (
        &["resume", "continue"],
        "`palisade --continue` goes on with the last session, and --resume with another",
    ),
    (&["init"], "`/init` in the REPL drafts AGENTS.md, and nothing else needs setting up"),
    (
        &["login", "auth"],
        "`palisade models` lists the keys that it looks for, and `palisade secret set` stores one",
    ),
    (&["diff"], "`palisade undo --diff` shows the last turn's changes"),
    (&["version"], "`palisade --version` shows that"),
];

pub(crate) fn advice(words: &[String]) -> String {
    let typed = words.join(" ");
    match ELSEWHERE.iter().find(|(names, _)| names.contains(&typed.as_str())) {
        Some((_, way)) => format!("there is no such command; {way}"),
        None => {
            format!("there is no such command; --help lists them. If it is a task: palisade run {typed:?}")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_agents_command_leads_to_ours_and_a_sentence_that_starts_with_it_is_a_task() {
        let said = |line: &str| advice(&Vec::from_iter(line.split(' ').map(str::to_owned)));
        assert!(said("resume").contains("`palisade --continue`"));
        assert!(said("login").contains("`palisade secret set`"));
        assert!(said("login is broken").ends_with("palisade run \"login is broken\""));
    }
}
