//! Finds the programs that a command line would run, for rules to match.
//!
//! It sees through lists, pipes, substitutions, quoting, `sh -c` and wrappers such as `env`. It
//! cannot see what a variable or a script holds, so rules catch mistakes, and only the sandbox is a
//! boundary.

mod powershell;

use std::str::Chars;

use crate::Pattern;

const MAX_DEPTH: usize = 32;
const MAX_COMMANDS: usize = 20_000;
const SHELLS: [&str; 5] = ["bash", "dash", "ksh", "sh", "zsh"];
const KEYWORDS: [&str; 10] = ["!", "{", "coproc", "do", "elif", "else", "if", "then", "until", "while"];
/// What can follow the `<` or `>` of a redirection.
const OPERATOR_ENDS: [&str; 6] = ["<<", "<-", "<", ">", "&", "|"];
/// Each with its options that take a value: the short ones, and then the long.
const WRAPPERS: [(&str, &str); 14] = [
    ("builtin", ""),
    ("busybox", ""),
    ("command", ""),
    ("doas", "uC"),
    ("env", "uCa unset chdir argv0"),
    ("exec", "a"),
    ("ionice", "cn class classdata"),
    ("nice", "n adjustment"),
    ("nohup", ""),
    ("setsid", ""),
    ("stdbuf", "ioe input output error"),
    ("sudo", "ugCDhpRrTtU user group chdir chroot host prompt role type"),
    ("time", "fo format output"),
    ("xargs", "adEILnPs arg-file delimiter max-args max-procs max-chars"),
];

/// The line nests or branches too much to be judged.
#[derive(Debug, PartialEq)]
pub(crate) struct TooComplex;

/// What a command line would do, as far as its text shows.
#[derive(Debug, Default)]
pub struct Parsed {
    /// Each as its program's bare name, then its arguments.
    pub commands: Vec<Vec<String>>,
    /// The files that output is redirected to.
    pub written: Vec<String>,
    /// Those of them that are not appended to.
    pub emptied: Vec<String>,
}

/// `None` if the line nests or branches too much.
pub fn programs(words: &[String]) -> Option<Parsed> {
    parse(words).ok()
}

pub(crate) fn parse(words: &[String]) -> Result<Parsed, TooComplex> {
    let mut parsed = Parsed::default();
    parsed.command(words, 0).map(|()| parsed)
}

/// What a list of commands stands in. In a document, only substitutions run.
#[derive(Clone, Copy, PartialEq)]
enum Within {
    Script,
    Parentheses,
    Document,
}

#[derive(Default)]
struct Line {
    words: Vec<String>,
    word: Option<String>,
    /// The operator whose operand the next word is, and whether that starts with a quote.
    redirection: Option<(String, bool)>,
    /// Here-documents and here-strings, each with its word and the number of commands before it.
    inputs: Vec<((String, bool), String, usize)>,
    /// The `case` statements that are open. In them, `)` ends a pattern.
    cases: usize,
}

impl Parsed {
    pub(crate) fn matching<'a>(&self, patterns: &'a [Pattern]) -> Option<&'a Pattern> {
        patterns.iter().find(|pattern| self.commands.iter().any(|words| pattern.matches_command(words)))
    }

    fn command(&mut self, words: &[String], depth: usize) -> Result<(), TooComplex> {
        if depth > MAX_DEPTH || self.commands.len() > MAX_COMMANDS {
            return Err(TooComplex);
        }
        let in_name = |c: char| c.is_alphanumeric() || "_+".contains(c);
        let assigns = |word: &str| word.trim_start_matches(in_name).starts_with('=');
        let start =
            words.iter().take_while(|word| KEYWORDS.contains(&word.as_str()) || assigns(word)).count();
        let Some((program, arguments)) = words[start..].split_first() else { return Ok(()) };
        let name = program.rsplit('/').next().unwrap_or_default();
        self.commands.push([name.to_owned()].into_iter().chain(arguments.iter().cloned()).collect());

        match name {
            "eval" => self.script(&operands(arguments, "").join(" "), depth),
            "trap" if let [script, ..] = operands(arguments, "") => self.script(script, depth),
            "powershell"
                if let [flag, script] = arguments
                    && flag == "-Command" =>
            {
                self.powershell(script, depth)
            }
            "env" if let Some(line) = split_string(arguments) => self.script(&format!("env {line}"), depth),
            "find" => (arguments.split(|word| word.starts_with("-exec") || word.starts_with("-ok")).skip(1))
                .try_for_each(|rest| self.command(rest, depth + 1)),
            "timeout" | "function" => self
                .command(operands(arguments, "ks kill-after signal").get(1..).unwrap_or_default(), depth + 1),
            // So that `git push` also matches `git -C folder push`.
            "git"
                if let rest = operands(arguments, "Cc git-dir work-tree namespace")
                    && rest.len() < arguments.len() =>
            {
                self.command(&[std::slice::from_ref(program), rest].concat(), depth + 1)
            }
            "command" if arguments.first().is_some_and(|flag| flag.eq_ignore_ascii_case("-v")) => Ok(()),
            _ if SHELLS.contains(&name)
                && operands(arguments, "o").is_empty()
                && let Some(piped) = self
                    .commands
                    .iter()
                    .rev()
                    .skip(1)
                    .find(|words| WRAPPERS.iter().all(|(name, _)| *name != words[0]))
                && matches!(piped[0].as_str(), "echo" | "printf") =>
            {
                self.script(&operands(&piped[1..], "").join(" "), depth)
            }
            _ if SHELLS.contains(&name) => {
                let is_flag =
                    |word: &String| word.starts_with('-') && !word.starts_with("--") && word.contains('c');
                let rest = arguments.iter().position(is_flag).map(|at| &arguments[at + 1..]);
                operands(rest.unwrap_or_default(), "o")
                    .first()
                    .map_or(Ok(()), |script| self.script(script, depth))
            }
            _ if let Some((_, valued)) = WRAPPERS.iter().find(|(wrapper, _)| *wrapper == name) => {
                self.command(operands(arguments, valued), depth + 1)
            }
            _ => Ok(()),
        }
    }

    fn script(&mut self, text: &str, depth: usize) -> Result<(), TooComplex> {
        self.list(&mut text.chars(), Within::Script, depth + 1)
    }

    fn list(&mut self, text: &mut Chars<'_>, within: Within, depth: usize) -> Result<(), TooComplex> {
        if depth > MAX_DEPTH {
            return Err(TooComplex);
        }
        let (mut line, mut quoted) = (Line::default(), within == Within::Document);
        while let Some(c) = text.next() {
            match c {
                '\\' if skip(text, "\n") => {}
                '\\' if !quoted || text.as_str().starts_with(['$', '`', '"', '\\']) => {
                    line.word.get_or_insert_default().extend(text.next())
                }
                '"' if within != Within::Document => {
                    (quoted, _) = (!quoted, line.word.get_or_insert_default())
                }
                '`' => {
                    self.script(&escaped_until(text, c), depth)?;
                    line.word = line.word.or(text.as_str().starts_with(['/', '#']).then(|| "$()".to_owned()));
                }
                '$' if skip(text, "(") => {
                    self.list(text, Within::Parentheses, depth + 1)?;
                    *line.word.get_or_insert_default() += "$()";
                }
                _ if quoted => line.word.get_or_insert_default().push(c),
                '$' if skip(text, "'") => *line.word.get_or_insert_default() += &escaped_until(text, '\''),
                '\'' => line.word.get_or_insert_default().extend(text.take_while(|&next| next != '\'')),
                '#' if line.word.is_none() => *text = text.as_str().trim_start_matches(|c| c != '\n').chars(),
                ' ' | '\t' => self.end_word(&mut line),
                '<' | '>' => {
                    line.word.take_if(|word| word.chars().all(|c| c.is_ascii_digit()));
                    self.end_word(&mut line);
                    let end = OPERATOR_ENDS.into_iter().find(|end| skip(text, end)).unwrap_or_default();
                    let is_quoted = text.as_str().trim_start().starts_with(['\'', '"', '\\']);
                    line.redirection = Some((format!("{c}{end}"), is_quoted));
                }
                '(' | ')' | ';' | '&' | '|' | '\n' => {
                    self.end_word(&mut line);
                    line.redirection = None;
                    self.command(&std::mem::take(&mut line.words), depth)?;
                    match c {
                        '(' => self.list(text, Within::Parentheses, depth + 1)?,
                        ')' if within == Within::Parentheses && line.cases == 0 => break,
                        '\n' => self.inputs(&mut line, text, depth)?,
                        _ => {}
                    }
                }
                _ => line.word.get_or_insert_default().push(c),
            }
        }
        line.word.take_if(|_| within == Within::Document);
        self.end_word(&mut line);
        self.command(&line.words, depth)?;
        self.inputs(&mut line, &mut "".chars(), depth)
    }

    fn end_word(&mut self, line: &mut Line) {
        let Some(word) = line.word.take() else { return };
        let is = |keyword: &str| {
            word == keyword && line.words.iter().all(|word| KEYWORDS.contains(&word.as_str()))
        };
        line.cases = (line.cases + usize::from(is("case"))).saturating_sub(is("esac").into());
        match line.redirection.take() {
            None => line.words.push(word),
            Some(input) if input.0.starts_with("<<") => line.inputs.push((input, word, self.commands.len())),
            Some((operator, _)) if operator.contains('>') => {
                // `>&2` and `>&-` name no file.
                let named = operator == ">&" && !word.chars().all(|c| c.is_ascii_digit() || c == '-');
                self.emptied.extend((named || matches!(&*operator, ">" | ">|")).then(|| word.clone()));
                self.written.push(word);
            }
            Some(_) => {}
        }
    }

    /// Reads a line's documents from the text after it. A shell anywhere later in the line may be running them.
    fn inputs(&mut self, line: &mut Line, text: &mut Chars<'_>, depth: usize) -> Result<(), TooComplex> {
        let later = line.inputs.first().map_or(&[][..], |(.., before)| &self.commands[*before..]);
        let to_shell = later.iter().any(|words| SHELLS.contains(&words[0].as_str()));
        for ((operator, is_quoted), word, _) in line.inputs.drain(..) {
            let next = || text.clone().next().map(|_| String::from_iter(text.take_while(|&c| c != '\n')));
            let is_body = |line: &String| line.trim_start_matches(|c| c == '\t' && operator == "<<-") != word;
            let body = || Vec::from_iter(std::iter::from_fn(next).take_while(is_body)).join("\n");
            match (operator != "<<<").then(body) {
                body if to_shell => self.script(&body.unwrap_or(word), depth)?,
                Some(body) if !is_quoted => self.list(&mut body.chars(), Within::Document, depth + 1)?,
                _ => {}
            }
        }
        Ok(())
    }
}

/// Passes over this start, if the text has it.
fn skip(text: &mut Chars<'_>, start: &str) -> bool {
    text.as_str().strip_prefix(start).map(|rest| *text = rest.chars()).is_some()
}

/// The inside of backticks or of `$'...'`, where a backslash hides the closing mark.
fn escaped_until(text: &mut Chars<'_>, mark: char) -> String {
    let next = || match text.next().filter(|&c| c != mark)? {
        '\\' if mark == '\'' && skip(text, "n") => Some('\n'),
        '\\' if text.as_str().starts_with([mark, '\\', '$']) => text.next(),
        c => Some(c),
    };
    std::iter::from_fn(next).collect()
}

/// What follows the options.
fn operands<'a>(mut words: &'a [String], valued: &str) -> &'a [String] {
    let (short, long) = valued.split_once(' ').unwrap_or((valued, ""));
    while let Some(option) = words.first().and_then(|word| word.strip_prefix('-')) {
        let takes_next = match option.strip_prefix('-') {
            Some(name) => long.split_whitespace().any(|known| known == name),
            None => option.find(|c| short.contains(c)).is_some_and(|at| at + 1 == option.len()),
        };
        words = words.get(1 + usize::from(takes_next)..).unwrap_or_default();
    }
    words
}

/// What `env` reads on from, if one of its own options is `-S`.
fn split_string(arguments: &[String]) -> Option<String> {
    let own = arguments.len() - operands(arguments, "uCaS unset chdir argv0 split-string").len();
    arguments[..own].iter().enumerate().find_map(|(at, word)| {
        let short = || word.strip_prefix('-')?.trim_start_matches(['i', 'v', '0']).strip_prefix('S');
        let attached =
            word.strip_prefix("--split-string").map(|rest| rest.trim_start_matches('=')).or_else(short)?;
        Some(format!("{attached} {}", arguments[at + 1..].join(" ")))
    })
}

#[cfg(test)]
pub(crate) fn bash(script: &str) -> [String; 3] {
    ["bash", "-c", script].map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pushes(script: &str) -> bool {
        parse(&bash(script))
            .unwrap()
            .commands
            .iter()
            .any(|words| words.starts_with(&["git".into(), "push".into()]))
    }

    #[test]
    fn a_program_is_found_wherever_the_shell_would_run_it_and_nowhere_else() {
        for script in [
            "ls | /usr/bin/git push",
            "true&&g'i't \"push\"",
            "A=1 env -u B C=2 nice -n 5 timeout -s INT 9 git -C x push",
            r#"sh -ec "bash -c 'git push'""#,
            "echo \"$(git push)\"",
            "echo `git push`",
            "if true; then { 2>/dev/null git \\\npush; }; fi",
            "cat <(git push)",
            "echo -n git push | sh",
            "echo git push | sudo -T 5 bash -s",
            "find . -exec git push ';'",
            "find . -exec true ';' -exec git push ';'",
            "env -C x git push -S",
            "env -iS '-u A git push'",
            "env '--split-string=git push'",
            "env -iu A sudo --user b timeout --signal INT 9 git --git-dir c push",
            "sh <<E\ngit push\nE",
            "cat <<E\nit's\nE\neval git push",
            "git \\\n  push",
            "cat <<'E' | sh\ngit push\nE",
            "sudo /bin/sh <<< 'git push'",
            "cat <<E\nSay \"`git push`.\nE",
            "cat <<E\n  E\nit's\nE\ngit push",
            "cat <<-E\n\tit's\n\tE\ngit push",
            r"echo $'it\'s'; git push",
            r"sh -c $'ls\ngit push'",
            r#"sh -c "echo \'; git push""#,
            r"echo `echo \`git push\``",
            "echo `ls`#; git push",
            "echo $(case a in a) git push;; esac)",
            "echo \"$(case a in a) ls;; esac)\"; git push",
            "function f { git push; }; f",
            "trap 'git push' EXIT",
            "coproc git push",
            "A+=1 git >&- push",
        ] {
            assert!(pushes(script), "{script}");
        }
        for script in [
            "echo git push",
            "env echo -S git push",
            "echo 'a; git push'",
            "ls # ; git push",
            "cat <<'E' >f\ngit push\nE",
            "git commit -m \"a | git push\"",
            "cat <<E\ngit push \\`git push\\`\nE",
            "git commit -m \"$(cat << 'E'\nSay `git push`.\nE\n)\"",
            "cat <<< 'git push'",
        ] {
            assert!(!pushes(script), "{script}");
        }
    }

    #[test]
    fn any_text_is_parsed_or_refused_as_too_complex() {
        assert_eq!(parse(&bash(&"$(".repeat(100_000))).unwrap_err(), TooComplex);
        assert_eq!(parse(&bash(&"env ".repeat(1000))).unwrap_err(), TooComplex);
        let pieces = [
            "sh -c ", "eval ", "'", "\"", "`", "$(", ")", "<<", "\n", "\\", "é", " ", ">", "-u", "env ",
            "timeout ", "git ",
        ];
        let mut random = fastrand::Rng::with_seed(12);
        for _ in 0..3000 {
            let noise: String = (0..12).map(|_| pieces[random.usize(..pieces.len())]).collect();
            assert!(pushes(&format!("git push; {noise}")), "{noise}");
        }
    }
}
