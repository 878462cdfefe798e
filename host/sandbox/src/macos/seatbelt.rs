//! Turns bounds into a Seatbelt profile. A later rule wins. Paths travel as parameters, so no name
//! can add a rule.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

use palisade_policy::{Access, Confinement};

use crate::Bounds;

/// Never the one on `PATH`.
const PROGRAM: &str = "/usr/bin/sandbox-exec";

/// The services are those for user names, temp folders and checking certificates. The keychain,
/// the pasteboard and launching applications stay shut, as do the `sysctl` names that show another
/// process's environment.
const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork file-read-metadata file-map-executable system-socket)
(allow sysctl-read (sysctl-name-regex #"^(hw|machdep|vm|sysctl|net\.routetable)\.|^kern\.(os|version|hostname|argmax|max|ngroups|usrstack|secure_kernel|boottime)"))
(allow ipc-posix-sem ipc-posix-shm*)
(allow signal (target same-sandbox))
(allow process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.bsd.dirhelper") (global-name "com.apple.trustd.agent"))
(allow file-read* (literal "/") (subpath "/System/Cryptexes") (subpath "/System/Volumes/Preboot/Cryptexes"))
(allow file-read* file-write-data (subpath "/dev/fd"))
"#;

fn arguments(Bounds { confinement, group, proxy, listen, loopback }: &Bounds) -> Vec<OsString> {
    let (mut profile, mut arguments) = (BASE.to_owned(), Vec::new());
    let mut rule = |verdict: &str, extent: &str, path: &Path| {
        let name = format!("P{}", arguments.len());
        profile += &format!("({verdict} ({extent} (param \"{name}\")))\n");
        arguments.push(OsString::from_iter([format!("-D{name}=").as_ref(), path.as_os_str()]));
    };
    let Confinement { open, closed, hidden, frozen, pinned, replaced } = confinement;
    for (path, access) in open {
        match access {
            Access::None => {}
            Access::Read => rule("allow file-read*", "subpath", path),
            Access::Write => rule("allow file-read* file-write*", "subpath", path),
        }
    }
    rule("allow network-bind network-inbound network-outbound", "subpath", &group.temp);
    pinned.iter().for_each(|path| rule("deny file-write-unlink", "literal", path));
    frozen
        .iter()
        .chain(replaced.iter().map(|(path, _)| path))
        .for_each(|path| rule("deny file-write*", "subpath", path));
    closed.iter().chain(hidden).for_each(|path| rule("deny file-read* file-write*", "subpath", path));

    let ports = proxy.map(|port| port.to_string()).into_iter().chain(loopback.then(|| "*".to_owned()));
    profile.extend(ports.map(|port| format!("(allow network-outbound (remote ip \"localhost:{port}\"))\n")));
    profile.extend(listen.then_some("(allow network-bind network-inbound (local ip \"localhost:*\"))\n"));
    arguments.extend(["-p".into(), profile.into(), "--".into()]);
    arguments
}

pub(super) fn command(bounds: &Bounds, program: &str) -> Command {
    let mut command = Command::new(PROGRAM);
    command.args(arguments(bounds)).arg(program);
    command
}

/// Confines a program with every kind of rule, and sees it read one file and fail on another. It
/// does not work inside another sandbox.
pub(super) fn probe() -> Result<(), String> {
    let (hidden, other) = (vec!["/private/etc/hosts".into()], vec!["/private/etc/shells".into()]);
    let open = vec![("/".into(), Access::Read), ("/dev/null".into(), Access::Write)];
    let confinement =
        Confinement { open, hidden, frozen: other.clone(), pinned: other, ..Confinement::default() };
    let group = crate::Group { temp: "/private/var/empty".into(), ..Default::default() };
    let mut trial =
        command(&Bounds { confinement, group, proxy: Some(1), listen: true, loopback: true }, "/bin/sh");
    trial
        .args(["-c", "/bin/cat /etc/shells && ! /bin/cat /etc/hosts"])
        .current_dir("/")
        .env_clear()
        .stdin(Stdio::null());
    match trial.output().map_err(|error| format!("cannot run {PROGRAM}: {error}"))? {
        output if output.status.success() => Ok(()),
        output => {
            Err(format!("Seatbelt does not work here: {}", String::from_utf8_lossy(&output.stderr).trim()))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refusals_come_last_and_no_path_is_part_of_the_profile() {
        let confinement = Confinement {
            open: vec![("/w\")) (allow default".into(), Access::Write)],
            hidden: vec!["/w/.env".into()],
            ..Confinement::default()
        };
        let group = crate::Group { temp: "/t".into(), ..Default::default() };
        let rules = r#"(allow file-read* file-write* (subpath (param "P0")))
(allow network-bind network-inbound network-outbound (subpath (param "P1")))
(deny file-read* file-write* (subpath (param "P2")))
(allow network-outbound (remote ip "localhost:9"))
"#;
        assert_eq!(
            arguments(&Bounds { confinement, group, proxy: Some(9), ..Bounds::default() }),
            ["-DP0=/w\")) (allow default", "-DP1=/t", "-DP2=/w/.env", "-p", &format!("{BASE}{rules}"), "--"]
        );
    }
}
