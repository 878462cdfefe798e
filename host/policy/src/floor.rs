//! Commands that no profile or approval allows. The sandbox would stop most of them anyway, but a
//! run outside it would not.

use crate::command::Parsed;

const SYSTEM_FOLDERS: [&str; 12] =
    ["bin", "boot", "dev", "etc", "home", "lib", "lib64", "opt", "root", "sbin", "usr", "var"];
const REMOVES: &str = "removes the root, a system folder or the home folder";
const HARMLESS_DEVICES: [&str; 10] =
    ["null", "zero", "full", "stdout", "stderr", "tty", "fd", "shm", "tcp", "udp"];

/// What the command would do, if that is below the floor. `home` is the user's home folder.
pub(crate) fn objection(parsed: &Parsed, words: &[String], home: &str) -> Option<&'static str> {
    let is_everything = |path: &str| {
        is_vital(path) || !home.is_empty() && path.starts_with('/') && components(path) == components(home)
    };
    let mut in_everything = false;
    let by_program =
        parsed.commands.iter().filter_map(|words| words.split_first()).find_map(|(program, arguments)| {
            let any = |test: fn(&str) -> bool| arguments.iter().any(|word| test(word));
            if program == "cd" {
                in_everything = arguments.first().is_none_or(|path| is_everything(path));
            }
            let is_all = |word: &String| {
                is_everything(word) || in_everything && ["*", ".", "./*"].contains(&word.as_str())
            };
            match program.as_str() {
                "rm" if any(is_recursive) && arguments.iter().any(is_all) => Some(REMOVES),
                "find" if matches!(arguments, [path, action] if is_all(path) && action == "-delete") => {
                    Some(REMOVES)
                }
                "cp" if arguments.last().is_some_and(|path| is_device(path)) => Some("writes to a device"),
                "dd" if any(|word| word.strip_prefix("of=").is_some_and(is_device)) => {
                    Some("writes to a device")
                }
                "shred" | "tee" | "wipefs" if any(is_device) => Some("writes to a device"),
                name if name.starts_with("mkfs") || name == "mke2fs" || name == "mkswap" => {
                    Some("makes a file system")
                }
                _ => None,
            }
        });
    by_program
        .or(parsed.written.iter().any(|path| is_device(path)).then_some("writes to a device"))
        .or(words.iter().any(|word| has_fork_bomb(word, parsed)).then_some("is a fork bomb"))
}

fn is_recursive(word: &str) -> bool {
    word == "--recursive" || word.starts_with('-') && !word.starts_with("--") && word.contains(['r', 'R'])
}

fn components(path: &str) -> Vec<&str> {
    let mut kept = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | "." | "*")) {
        if part == ".." {
            kept.pop();
        } else {
            kept.push(part);
        }
    }
    kept
}

fn is_vital(path: &str) -> bool {
    match (path.starts_with('/'), &components(path)[..]) {
        (true, []) | (false, ["~" | "$HOME" | "${HOME}"]) => true,
        (true, ["usr" | "var", "bin" | "lib" | "lib64" | "sbin" | "share"]) => true,
        (true, [folder]) => SYSTEM_FOLDERS.contains(folder),
        _ => false,
    }
}

fn is_device(path: &str) -> bool {
    path.starts_with('/')
        && matches!(components(path)[..], ["dev", name, ..] if !HARMLESS_DEVICES.contains(&name))
}

/// A function that starts by running itself twice at once, and is not merely quoted.
fn has_fork_bomb(script: &str, parsed: &Parsed) -> bool {
    let tight: String = script.chars().filter(|c| !c.is_whitespace()).collect();
    let runs = |name: &str| parsed.commands.iter().filter(|words| words[0] == name).count() >= 3;
    tight.split("(){").zip(tight.split("(){").skip(1)).any(|(before, body)| {
        body.split_once(['|', '&'])
            .is_some_and(|(name, rest)| before.ends_with(name) && rest.starts_with(name) && runs(name))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::command::{bash, parse};

    fn refused(script: &str) -> bool {
        objection(&parse(&bash(script)).unwrap(), &bash(script), "/users/me").is_some()
    }

    #[test]
    fn ruinous_commands_are_refused_and_their_ordinary_neighbours_are_not() {
        for (ruinous, ordinary) in [
            ("rm -rf /", "rm -rf ./build /tmp/mine /app/*"),
            ("sudo rm -f -R //./*", "rm -rf *"),
            ("cd x && rm --recursive \"$HOME/\"", "rm -r $HOME/.cache/x"),
            ("rm -fr /tmp/../usr", "echo rm -rf /"),
            ("sh -c 'mkfs.ext4 x'", "man mkfs"),
            ("dd if=x of=/dev/sda", "dd if=/dev/zero of=x 2>/dev/null"),
            ("cat x >/dev/nvme0n1", "cat x >/dev/stderr"),
            (":(){ :|:& };:", "f(){ ls|wc; }; f"),
            ("bomb () { bomb | bomb & }; bomb", "git commit -m 'refuse :(){ :|:& };:'"),
            ("f(){ f & f & }; f", "command -v mkfs"),
            ("rm -rf /users/me/", "rm -rf /users/me/project users/me"),
            ("rm -r /usr/lib", "rm -r /usr/lib/mine"),
            ("cd / && rm -rf *", "cd /; cd tmp/mine; rm -rf *"),
            ("find ~ -delete", "find ~ -name '*.orig' -delete"),
            ("cp x /dev/sda", "cp /dev/urandom /dev/null"),
        ] {
            assert_eq!((refused(ruinous), refused(ordinary)), (true, false), "{ruinous} beside {ordinary}");
        }
    }
}
