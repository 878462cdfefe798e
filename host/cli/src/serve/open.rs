//! `palisade serve --open`.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use crate::wiring::tell;

/// Those that open a page in a window with no tabs and no address bar.
const APPS: [&str; 9] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "brave-browser",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
];
const OPENER: &str = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };

/// Any user of the machine can read the address in the browser's command line.
pub(super) fn window(address: &str) {
    let has_screen = ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| std::env::var_os(name).is_some());
    if !has_screen && !cfg!(target_os = "macos") {
        return tell(["There is no screen to open it on; use the address above.".to_owned()]);
    }
    let ways =
        APPS.iter().map(|app| (*app, format!("--app={address}"))).chain([(OPENER, address.to_owned())]);
    let started = ways.into_iter().find_map(|(program, argument)| {
        let mut command = Command::new(program);
        // A relative folder on PATH must not find the project's own program, and Ctrl-C must not close the browser.
        command.arg(argument).current_dir("/").process_group(0);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        Some((program, command.spawn().ok()?))
    });
    let Some((program, mut browser)) = started else {
        return tell(["No browser was found; use the address above.".to_owned()]);
    };
    std::thread::spawn(move || {
        if !browser.wait().is_ok_and(|status| status.success()) {
            tell([format!("{program} has failed; use the address above.")]);
        }
    });
}
