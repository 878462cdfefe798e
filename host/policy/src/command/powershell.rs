//! A rough reading of PowerShell, for the floor and the rules that refuse. No approval rests on it: PowerShell
//! is the shell only where there is no sandbox, and there the user is asked about every command.

use super::{Parsed, TooComplex};

impl Parsed {
    /// Adds each command as it is written, in lower case, and in the terms that the floor knows.
    pub(super) fn powershell(&mut self, script: &str, depth: usize) -> Result<(), TooComplex> {
        let joined = script.replace('\r', "").replace("`\n", " ").replace('\\', "/").replace('`', "\\");
        let start = self.commands.len();
        self.script(&joined.replace(['{', '}'], ";").replace(" = ", ";"), depth)?;
        let as_written = self.commands[start..].to_vec();
        for mut words in as_written {
            words.iter_mut().for_each(|word| *word = word.to_lowercase());
            if let Some((name, "exe" | "cmd" | "bat" | "com" | "ps1")) = words[0].rsplit_once('.') {
                words[0] = name.to_owned();
            }
            self.command(&words, depth + 1)?;
            self.command(&Vec::from_iter(words.iter().map(|word| as_on_unix(word).to_owned())), depth + 1)?;
        }
        Ok(())
    }
}

fn as_on_unix(word: &str) -> &str {
    match Vec::from_iter(word.trim_end_matches(['/', '*']).split('/'))[..] {
        ["remove-item" | "ri" | "del" | "erase" | "rd" | "rmdir"] => "rm",
        ["set-location" | "sl" | "chdir"] => "cd",
        ["format-volume" | "clear-disk"] => "mkfs",
        ["$home" | "$env:userprofile"] | ["c:", "users", _] => "~",
        ["c:" | "$env:systemroot" | "$env:windir"] | ["c:", "windows" | "users" | "program files"] => "/",
        _ => word,
    }
}

#[cfg(test)]
mod tests {
    use crate::command::parse;
    use crate::{Pattern, floor};

    fn words(script: &str) -> [String; 3] {
        ["powershell", "-Command", script].map(str::to_owned)
    }

    fn pushes(script: &str) -> bool {
        parse(&words(script)).unwrap().matching(&[Pattern("git push".into())]).is_some()
    }

    #[test]
    fn a_rule_finds_its_program_in_powershell() {
        for script in [
            r"cd C:\w\; git push",
            r#"& "C:\Program Files\Git\cmd\Git.EXE" -C x push"#,
            "if ($?) {git push}",
            "$said = git `\r\n push",
            "echo \"a `\" b\"; git push\r\n",
            "echo \"$(git push)\"",
        ] {
            assert!(pushes(script), "{script}");
        }
        for script in ["echo git push", "git commit -m 'a; git push'", "ls # git push"] {
            assert!(!pushes(script), "{script}");
        }
        let pieces =
            ["'", "\"", "`", "$(", ")", "{", "}", "@'", "\n", "\\", "é", " ", " = ", "c:", ".exe", "<#"];
        let mut random = fastrand::Rng::with_seed(10);
        for _ in 0..3000 {
            let noise: String = (0..12).map(|_| pieces[random.usize(..pieces.len())]).collect();
            assert!(pushes(&format!("git push; {noise}")), "{noise}");
        }
    }

    #[test]
    fn the_floor_holds_in_powershell() {
        let refused =
            |script| floor::objection(&parse(&words(script)).unwrap(), &words(script), "").is_some();
        for (ruinous, ordinary) in [
            (r"Remove-Item -Recurse -Force C:\", r"Remove-Item -Recurse -Force C:\w\build"),
            (r"rd -r $env:USERPROFILE\*", r"rd -r $env:USERPROFILE\.cache"),
            (r"del -Recurse C:\Users\me", r"ls -Recurse C:\Users\me"),
            (r"Set-Location $HOME; ri -r *", r"Set-Location build; ri -r *"),
            ("Format-Volume -DriveLetter D", "Get-Help Format-Volume"),
        ] {
            assert_eq!((refused(ruinous), refused(ordinary)), (true, false), "{ruinous} beside {ordinary}");
        }
    }
}
