//! Starts the real PowerShell as `shell` does on Windows. Only how the tree is ended differs there.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::sync::mpsc;
use std::time::Duration;

use palisade_platform::process::{self, Event, Streams};

/// Its output, with plain line ends, and its status.
fn run(script: &str) -> (String, i32) {
    let (folder, (sender, events)) = (tempfile::tempdir().unwrap(), mpsc::channel());
    let words = ["powershell", "-Command", script].map(str::to_owned);
    let mut variables = Vec::from_iter(process::variables());
    variables.push(("POWERSHELL_TELEMETRY_OPTOUT".to_owned(), "1".into()));
    let command = process::command(&words, folder.path(), &variables).unwrap();
    let hear = move |event: Event<'_>| match event {
        Event::Wrote(_, bytes) => drop(sender.send(Ok(bytes.to_vec()))),
        Event::Ended(status) => drop(sender.send(Err(status))),
    };
    let _running = process::run(command, Streams { merge_output: true, ..Streams::default() }, hear).unwrap();
    let mut output = Vec::new();
    loop {
        match events.recv_timeout(Duration::from_secs(120)).unwrap() {
            Ok(bytes) => output.extend(bytes),
            Err(status) => {
                return (String::from_utf8(output).unwrap().replace("\r\n", "\n"), status.unwrap());
            }
        }
    }
}

#[test]
#[ignore = "needs pwsh"]
fn a_script_arrives_intact_whatever_it_holds_and_however_long_it_is() {
    let text = r#"a "b" \" \\ 'c' `n $HOME %PATH% & | ; ^ ‘é’ 日本語 🦀 --% # x"#.repeat(1800);
    assert!(text.len() > 110 << 10);
    assert!(run(&format!("@'\n{text}\n'@ # to the end")) == (text + "\n", 0));
    assert_eq!(run("@(Get-ChildItem Env:PALISADE_SCRIPT*).Count"), ("0\n".to_owned(), 0));
}

#[test]
#[ignore = "needs pwsh"]
fn the_status_is_that_of_the_last_command() {
    // A program that exits with 129.
    let native = "git --no-such-flag 2>$null";
    for (script, status) in [
        (native, 129),
        (&format!("{native}; 'on'"), 0),
        ("'before'; exit 7; 'after'", 7),
        ("Get-Item missing", 1),
        ("no-such-program", 1),
        ("if ($true) { return }; exit 9", 0),
    ] {
        assert_eq!(run(script).1, status, "{script}");
    }
}

#[test]
#[ignore = "needs pwsh"]
fn tables_and_errors_come_out_as_plain_text_and_nothing_waits_for_input() {
    for (script, expected, status) in [
        ("[pscustomobject]@{ Name = 'kept' }", "kept", 0),
        ("no-such-program; 'went on'", "went on", 0),
        ("throw 'thrown'", "thrown", 1),
        ("'ran'; if (", "Missing", 1),
        ("Write-Error 'said'", "said", 1),
        ("Read-Host", "NonInteractive", 1),
    ] {
        let (output, found) = run(script);
        let is_plain = !output.contains(['\u{1b}', '\u{feff}']) && !output.contains("CLIXML");
        assert!(output.contains(expected) && is_plain && !output.contains("Palisade"), "{script}: {output}");
        assert_eq!(found, status, "{script}");
    }
}
