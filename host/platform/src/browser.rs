//! Opening a page in the user's browser.

use std::path::PathBuf;
use std::process::{Command, Stdio};

/// Whether a window would be seen.
pub fn has_screen() -> bool {
    let is_set = |name| std::env::var_os(name).is_some();
    match std::env::consts::OS {
        "macos" => true,
        "windows" => !is_set("SSH_CONNECTION"),
        _ => is_set("DISPLAY") || is_set("WAYLAND_DISPLAY"),
    }
}

fn quiet(program: impl Into<PathBuf>) -> Command {
    let mut command = Command::new(program.into());
    // A relative folder on PATH must not find the project's own program.
    command.current_dir("/").stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

/// Opens an address in the usual browser.
pub fn tab(address: &str) -> Command {
    let (program, first) = match std::env::consts::OS {
        "macos" => ("open", None),
        // `cmd /c start` would obey the `&` and `%` in an address.
        "windows" => ("rundll32", Some("url.dll,FileProtocolHandler")),
        _ => ("xdg-open", None),
    };
    let mut command = quiet(program);
    command.args(first).arg(address);
    command
}

/// The ways to open it in a window with no tabs and no address bar, the best first. Not all are installed.
pub fn app_windows(address: &str) -> impl Iterator<Item = Command> {
    apps().into_iter().map(move |app| {
        let mut command = quiet(app);
        command.arg(format!("--app={address}"));
        command
    })
}

fn apps() -> Vec<PathBuf> {
    if cfg!(windows) {
        let bases = ["ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"].map(std::env::var_os);
        let apps = [
            r"Google\Chrome\Application\chrome.exe",
            r"Microsoft\Edge\Application\msedge.exe",
            r"BraveSoftware\Brave-Browser\Application\brave.exe",
        ];
        let places = |app| bases.iter().flatten().map(move |base| PathBuf::from(base).join(app));
        return apps.into_iter().flat_map(places).filter(|path| path.is_absolute()).collect();
    }
    let on_path = [
        "chromium",
        "chromium-browser",
        "google-chrome",
        "google-chrome-stable",
        "microsoft-edge",
        "brave-browser",
    ];
    let bundles = ["Google Chrome", "Chromium", "Microsoft Edge"]
        .map(|name| PathBuf::from(format!("/Applications/{name}.app/Contents/MacOS/{name}")));
    on_path.map(PathBuf::from).into_iter().chain(bundles).collect()
}
