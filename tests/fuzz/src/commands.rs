//! A denied command in a command line. No input is ever run: only a test runs bash, on lines of its own.

use palisade_policy::{
    Action, Approvals, Authority, Capability, Decision, Denial, Effect, Grant, Pattern, Permissions, Profile,
    Rules, programs,
};

use crate::{parts, pick, text};

const MAX_LAYERS: usize = 4;

/// Ways to write a word that bash reads back as it is.
const QUOTINGS: [fn(&str) -> String; 4] = [
    single,
    |word| format!("\"{}\"", escaped(word, "\\\"$`")),
    |word| format!("$'{}'", escaped(word, "\\'").replace('\n', "\\n")),
    |word| {
        word.chars()
            .map(|c| if c == '\n' { "'\n'".to_owned() } else { format!("\\{c}") })
            .chain(["''".into()])
            .collect()
    },
];

/// Lines in which bash runs the `SCRIPT`, as it is, quoted, in backticks, or as a document that `END` closes.
const LAYERS: [&str; 27] = [
    "SCRIPT",
    "bash -c QUOTED",
    "A+=1 env -u B nice -n 1 \\\n  bash -ec QUOTED",
    "eval QUOTED",
    "(trap QUOTED EXIT)",
    "echo QUOTED | bash",
    "/bin/bash <<< QUOTED",
    "env bash <<'END'\nSCRIPT\nEND",
    "cat <<'END' | bash\nSCRIPT\nEND",
    "cat <<END\nit's \"$(\nSCRIPT\n)\nEND",
    "cat <<'END'\n  END\nit's\nEND\nSCRIPT",
    "echo \"a $(\nSCRIPT\n) b\"",
    "echo `TICKED`",
    "cat <(\nSCRIPT\n)",
    "( SCRIPT\n) 2>&1 | cat",
    "{ SCRIPT\n} <&-",
    "if true; then SCRIPT\nfi",
    "for a in 1; do SCRIPT\ndone",
    "echo \"$(case a in b) ;; a) SCRIPT\n;; esac)\"",
    "f() { SCRIPT\n}; f",
    "function g { SCRIPT\n}; g",
    "# it's\nSCRIPT",
    "echo $'it\\'s' \"it's\" \\' a#b `true`#; SCRIPT",
    "echo $((1 << 2)) >&-||\nSCRIPT",
    "find . -maxdepth 0 -exec true ';' -exec bash -c QUOTED ';'",
    "echo a | xargs -n 1 bash -c QUOTED",
    "time -p command bash -o pipefail -c -- QUOTED",
];

fn single(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

fn escaped(text: &str, special: &str) -> String {
    text.chars().flat_map(|c| special.contains(c).then_some('\\').into_iter().chain([c])).collect()
}

/// `git push ARGUMENT`, in one layer for each two choices after the first.
fn line(choices: &[u8], argument: &str) -> String {
    let mut script = ["git", "push", argument].map(pick(&QUOTINGS, choices, 0)).join(" ");
    for (depth, choices) in choices.get(1..).unwrap_or_default().chunks(2).take(MAX_LAYERS).enumerate() {
        let end = format!("E{depth}");
        script = pick(&LAYERS, choices, 0)
            .replace("END", &end)
            .replace("SCRIPT", &script)
            .replace("TICKED", &escaped(&script, "\\`"))
            .replace("QUOTED", &pick(&QUOTINGS, choices, 1)(&script));
    }
    script
}

fn denial(words: &[String]) -> Option<Denial> {
    let denied = Permissions { denied_commands: vec![Pattern("git push".into())], ..Permissions::default() };
    let rules = Rules { permissions: vec![("config".into(), denied)], ..Rules::default() };
    let grant = Grant { capabilities: [Capability::Process].into(), ..Grant::default() };
    let authority = Authority { profile: Profile::Trusted, grant, effects: [Effect::Execute].into() };
    match rules.decide(&authority, &Approvals::default(), Action::Spawn(words)).decision {
        Decision::Deny(denial) => Some(denial),
        Decision::Allow(_) | Decision::Ask(_) => None,
    }
}

fn bash(script: &str) -> [String; 3] {
    ["bash", "-c", script].map(str::to_owned)
}

/// An input is choices and an argument. However the command is quoted and wrapped, its words are found,
/// and it is denied.
pub(crate) fn wrapped(input: &[u8]) {
    let [choices, argument] = parts(input);
    // The layers' own marks are in upper case, and `find` takes some words for its own.
    let argument = format!("_{}", text(argument).to_lowercase());
    let words = bash(&line(choices, &argument));
    let commands = programs(&words).unwrap().commands;
    assert!(
        commands.iter().any(|words| *words == ["git", "push", argument.as_str()]),
        "{}\n{commands:?}",
        words[2]
    );
    assert!(matches!(denial(&words), Some(Denial::User { .. } | Denial::Floor(_))), "{}", words[2]);
}

/// An input is any text. It cannot hide the command before it, and in quotes it runs nothing.
pub(crate) fn followed_by_anything(input: &[u8]) {
    let rest = text(input);
    for [shell, flag] in [["bash", "-c"], ["powershell", "-Command"]] {
        let denial = denial(&[shell, flag, &format!("git push\n{rest}")].map(str::to_owned));
        assert!(
            matches!(denial, Some(Denial::User { .. } | Denial::Floor(_) | Denial::TooComplex)),
            "{denial:?}"
        );
    }
    for quote in QUOTINGS {
        assert_eq!(
            programs(&bash(&format!("echo {}", quote(&rest)))).unwrap().commands[1..],
            [["echo", rest.as_str()]]
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn bash_runs_the_command_in_each_layer_with_the_words_that_are_found() {
    // A function stands in for git, and prints to a descriptor that no layer takes.
    const STAND_IN: &str = "git() { printf '%s|' \"$@\" >&7; }; export -f git; exec 7>&1 >/dev/null\n";
    let (argument, mut random) = ("_a 'b' \"c\" $d \\ é\n# (", fastrand::Rng::with_seed(1));
    for layer in 0..LAYERS.len() as u8 {
        let [first, second, other, third] =
            [4, 4, LAYERS.len() as u8, 4].map(|count| b'0' + random.u8(..count));
        for choices in [&[first, b'0' + layer, second][..], &[first, b'0' + layer, second, other, third]] {
            let script = line(choices, argument);
            let ran = std::process::Command::new("bash")
                .arg("-c")
                .arg(STAND_IN.to_owned() + &script)
                .output()
                .unwrap();
            assert_eq!(text(&ran.stdout), format!("push|{argument}|"), "{script}\n{}", text(&ran.stderr));
            wrapped(&[choices, "¦".as_bytes(), &argument.as_bytes()[1..]].concat());
        }
    }
}
