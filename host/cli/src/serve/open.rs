//! `palisade serve --open`.

use palisade_platform::browser;
use palisade_platform::child::Apart;

use crate::wiring::tell;

/// Any user of the machine can read the address in the browser's command line.
pub(super) fn window(address: &str) {
    if !browser::has_screen() {
        return tell(["There is no screen to open it on; use the address above.".to_owned()]);
    }
    let started = browser::app_windows(address).chain([browser::tab(address)]).find_map(|mut command| {
        // Ctrl-C must not close the browser.
        Some((command.get_program().display().to_string(), command.own_group().spawn().ok()?))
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
