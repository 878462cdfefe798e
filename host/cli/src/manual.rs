//! `palisade man` and `palisade completions`, both made from the command line's own definition.

use std::io::{self, Write};

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use clap::{Arg, Command, CommandFactory};
use clap_mangen::roff::{Roff, bold, italic, roman};

use crate::arguments::Arguments;
use crate::status::Status;

const NAME: &str = "palisade";
const SUMMARY: &str = "a coding agent whose tools are sandboxed";
const DESCRIPTION: [&str; 2] = [
    "Palisade has a language model read, change and test the project in the current folder. Its tools are \
     WebAssembly components and its commands run in a sandbox, so ordinary work needs no approval, and a \
     turn's changes can be undone.",
    "With no command it opens the REPL, where /help lists what can be typed. On the first start it asks which \
     model to use.",
];
/// Each a title, and its terms with their meanings.
const SECTIONS: [(&str, &[(&str, &str)]); 4] = [
    (
        "ENVIRONMENT",
        &[
            (
                "PALISADE_HOME",
                "One folder for the config, with data/ and cache/ in it. Otherwise XDG_CONFIG_HOME, XDG_DATA_HOME and XDG_CACHE_HOME apply.",
            ),
            (
                "ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY, ...",
                "A provider's key, if none is stored. `palisade models` lists the providers.",
            ),
            ("PALISADE_API_KEY", "The key of an openai-compatible server."),
            (
                "OLLAMA_HOST, LLAMA_ARG_HOST, LLAMA_ARG_PORT, MODEL_RUNNER_HOST",
                "Where local model servers are looked for.",
            ),
            ("HTTPS_PROXY, NO_PROXY", "The proxy for the model and for plugins."),
            (
                "SSL_CERT_FILE, PALISADE_EXTRA_CAS",
                "PEM files with CAs, in place of the system's and in addition to them.",
            ),
            ("HF_ENDPOINT", "A mirror of the model hub, for downloading an embedding or a speech model."),
            ("LANGUAGE, LC_ALL, LC_MESSAGES, LANG", "The REPL's language, unless the config has one."),
            ("PALISADE_EXTRA_POLICY", "A second policy file, which can only narrow the administrator's."),
            ("PALISADE_LSP", "If it is off, no language server checks edits."),
            ("VISUAL, EDITOR", "The editor for messages, reviews and the config."),
            ("NO_COLOR", "Turns colours and styles off."),
            ("TERM", "If it is dumb, nothing is styled or redrawn."),
        ],
    ),
    (
        "FILES",
        &[
            (
                "~/.config/palisade/config.toml",
                "Your settings. `palisade config get` says where each value comes from.",
            ),
            (
                "~/.config/palisade/",
                "Also your MCP servers, your skills, and the keys that are not in a keychain.",
            ),
            (
                "~/.local/share/palisade/",
                "Sessions, the journal for undo, the audit log, installed plugins and palisade.log.",
            ),
            ("~/.cache/palisade/", "Compiled tools and package caches. It is safe to delete."),
            (
                ".palisade/",
                "A project's config, rules and skills. Until you trust it, its config can only narrow yours.",
            ),
            ("AGENTS.md, CLAUDE.md", "A project's rules for the model."),
            (".palisadeignore", "The files that the model's tools leave out."),
            (crate::policy::ADMIN, "The administrator's policy, which nothing widens."),
        ],
    ),
    (
        "EXIT STATUS",
        &[
            ("0", "Done."),
            ("1", "Failed: the model, the network or the disk."),
            ("2", "A wrong argument or setting."),
            ("3", "Refused by policy, or something needed approval and nobody was there."),
            ("4", "Stopped by a limit. --continue goes on from there."),
            ("130", "Interrupted, or the output was closed."),
        ],
    ),
    (
        "EXAMPLES",
        &[
            ("palisade --continue", "Go on with this folder's last session."),
            (
                "git diff | palisade run \"review this\" --profile restricted",
                "Do one task with piped input, and change nothing.",
            ),
            ("palisade undo", "Take back the last turn's changes."),
            ("source <(palisade completions bash)", "Complete commands and flags in this shell."),
        ],
    ),
];

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Shell {
    Bash,
    Zsh,
    Fish,
}

pub(crate) fn completions(shell: Shell) -> Result<Status> {
    let shell = match shell {
        Shell::Bash => clap_complete::Shell::Bash,
        Shell::Zsh => clap_complete::Shell::Zsh,
        Shell::Fish => clap_complete::Shell::Fish,
    };
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command().mut_args(with_values), NAME, &mut script);
    // In fish, a flag whose value is being typed would otherwise make the words before it unreadable.
    let parse = "argparse -s (__fish_palisade_global_optspecs) -- $cmd";
    let again = format!("{parse} 2>/dev/null\n    or {parse} value");
    print(String::from_utf8_lossy(&script).replace(parse, &again).as_bytes())
}

/// These flags parse their own values, so clap does not know them.
fn with_values(flag: Arg) -> Arg {
    let values: Vec<&'static str> = match flag.get_long() {
        Some("profile") => vec!["restricted", "standard", "trusted"],
        Some("sandbox") => vec!["full", "basic"],
        Some("review") => vec!["off", "each", "set"],
        Some("mode") => vec!["agent", "ask", "plan"],
        Some("reasoning") => vec!["none", "minimal", "low", "medium", "high", "xhigh", "max"],
        Some("syntax") => vec!["native", "json", "xml", "caret"],
        Some("provider") => palisade_model::PROVIDERS.iter().map(|(name, _)| &**name).collect(),
        _ => return flag,
    };
    flag.value_parser(PossibleValuesParser::new(values))
}

pub(crate) fn man() -> Result<Status> {
    let mut command = Arguments::command().disable_help_subcommand(true);
    command.build();
    let source = format!("Palisade {}", env!("CARGO_PKG_VERSION"));
    let mut page = Roff::new();
    page.control("TH", ["PALISADE", "1", "\"\"", &source, "User Commands"]);
    // A hyphen that is added to a flag or a path would be taken for a part of it.
    page.control("nh", []).control("ad", ["l"]);
    page.control("SH", ["NAME"]).text([roman(format!("{NAME} - {SUMMARY}"))]);
    page.control("SH", ["SYNOPSIS"]).text([bold(NAME), roman(" [OPTIONS] [COMMAND]")]);
    page.control("SH", ["DESCRIPTION"])
        .text([roman(DESCRIPTION[0])])
        .control("PP", [])
        .text([roman(DESCRIPTION[1])]);
    page.control("SH", ["OPTIONS"]).text([roman("These go before or after any command.")]);
    command.get_arguments().for_each(|argument| describe(argument, &mut page));
    page.control("SH", ["COMMANDS"]);
    commands(&command, NAME, &mut page);
    for (title, entries) in SECTIONS {
        page.control("SH", [title]);
        for (term, meaning) in entries {
            page.control("TP", []).text([bold(*term)]).text([roman(*meaning)]);
        }
    }
    print(page.render().as_bytes())
}

fn commands(parent: &Command, words: &str, page: &mut Roff) {
    for command in parent.get_subcommands().filter(|command| !command.is_hide_set()) {
        let words = format!("{words} {}", command.get_name());
        let operands = String::from_iter(command.get_positionals().map(|operand| format!(" {operand}")));
        page.control("SS", [format!("{words}{operands}").as_str()]);
        let about = command.get_long_about().or(command.get_about());
        page.text([roman(about.map(|about| format!("{about}.")).unwrap_or_default())]);
        let own = |argument: &&Arg| !argument.is_global_set() && argument.get_id() != "help";
        command.get_arguments().filter(own).for_each(|argument| describe(argument, page));
        commands(command, &words, page);
    }
}

fn describe(argument: &Arg, page: &mut Roff) {
    let takes_value = argument.get_action().takes_values();
    let list = |label: &str, values: Vec<String>| {
        (takes_value && !values.is_empty()).then(|| format!("[{label}: {}]", values.join(", ")))
    };
    let meaning = [
        argument.get_long_help().or(argument.get_help()).map(ToString::to_string),
        list(
            "one of",
            argument.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect(),
        ),
        list(
            "default",
            argument.get_default_values().iter().map(|value| value.display().to_string()).collect(),
        ),
    ];
    let meaning = Vec::from_iter(meaning.into_iter().flatten()).join(" ");
    if meaning.is_empty() || argument.is_hide_set() {
        return;
    }
    let (short, long) =
        (argument.get_short().map(|c| format!("-{c}")), argument.get_long().map(|name| format!("--{name}")));
    let flags = Vec::from_iter(short.into_iter().chain(long)).join(", ");
    let value = argument.get_value_names().filter(|_| takes_value).map(|names| italic(names.join(" ")));
    let term = (!flags.is_empty()).then(|| bold(flags + if value.is_some() { " " } else { "" }));
    page.control("TP", []).text(Vec::from_iter(term.into_iter().chain(value))).text([roman(meaning)]);
}

fn print(bytes: &[u8]) -> Result<Status> {
    io::stdout().write_all(bytes)?;
    Ok(Status::Done)
}
