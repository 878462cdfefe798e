//! What AppArmor has to do with the sandbox's level, and what would raise it.

use std::path::Path;

use palisade_policy::Level;
use palisade_sandbox::PACKAGED_LAUNCHER;

const PROFILE: &str = "/etc/apparmor.d/palisade";
const DISABLED: &str = "/etc/apparmor.d/disable/palisade";
const RESTRICTION: &str = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";
const ENABLED: &str = "/sys/module/apparmor/parameters/enabled";

fn says(file: &str, value: &str) -> bool {
    std::fs::read_to_string(file).is_ok_and(|text| text.trim() == value)
}

/// `None` where AppArmor plays no part.
pub(super) fn explain(level: Level) -> Option<String> {
    let (packaged, has_profile) = (palisade_sandbox::is_packaged(), Path::new(PROFILE).exists());
    let disabled = Path::new(DISABLED).is_symlink();
    if level == Level::Full {
        return (packaged && has_profile && !disabled && says(ENABLED, "Y")).then(|| {
            format!("{PROFILE} lets the launcher use user namespaces, and refuses them to commands.")
        });
    }
    let way_out = match (packaged, has_profile) {
        (true, true) if disabled => {
            format!("Palisade's is disabled. An administrator enables it with `aa-enforce {PROFILE}`.")
        }
        (true, true) => format!(
            "Palisade's does not seem to be loaded. An administrator loads it with `apparmor_parser --replace {PROFILE}`."
        ),
        (true, false) => {
            "Palisade's is switched off. An administrator switches it on with `dpkg-reconfigure palisade`."
                .to_owned()
        }
        (false, _) if Path::new(PACKAGED_LAUNCHER).exists() => {
            "Palisade's is for /usr/bin/palisade, and this is another copy. Run that one for the full level."
                .to_owned()
        }
        (false, _) => "Palisade's .deb has one, which gives them to the launcher and not to commands. \
                       An administrator can install it for the full level."
            .to_owned(),
    };
    says(RESTRICTION, "1").then(|| {
        format!("This system gives user namespaces only to programs with an AppArmor profile. {way_out}")
    })
}
