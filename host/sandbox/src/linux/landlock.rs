//! Turns a confinement into Landlock rules.

use std::io;
use std::path::{Path, PathBuf};

use landlock::{ABI, Access as _, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath};
use landlock::{Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr, RulesetStatus, Scope};
use palisade_policy::{Access, Confinement};
use rustix::fs::{FileType, Mode, OFlags};

/// Holds Landlock to an older ABI, to see how the sandbox behaves on older kernels.
pub(crate) const ABI_LIMIT: &str = "PALISADE_LANDLOCK_ABI";

/// The newest ABI whose rights the rules below have been written for.
const NEWEST: i32 = 9;

/// The ABI to use, or why there is none.
pub(crate) fn abi() -> Result<ABI, String> {
    const VERSION: libc::c_uint = 1;
    // SAFETY: with this flag the call reads no memory, and only returns a number.
    let kernel = unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0_usize, 0_usize, VERSION) };
    let limit = match std::env::var(ABI_LIMIT) {
        Ok(limit) => limit.parse().map_err(|_| format!("{ABI_LIMIT} must be a number, not {limit:?}"))?,
        Err(_) => NEWEST,
    };
    match ABI::from(i32::try_from(kernel).unwrap_or(0).min(limit).min(NEWEST)) {
        ABI::Unsupported => Err("Landlock is not available here: it \
            needs Linux 5.13 or later, with `landlock` in the kernel's `lsm=` list"
            .to_owned()),
        abi => Ok(abi),
    }
}

/// `extras` are writable too.
pub(crate) fn ruleset(abi: ABI, confinement: &Confinement, extras: &[&Path]) -> io::Result<RulesetCreated> {
    let create = || {
        let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
        let ruleset = ruleset.handle_access(AccessFs::from_all(abi))?;
        let scopes = Scope::from_all(abi);
        if scopes.is_empty() { ruleset } else { ruleset.scope(scopes)? }.create()
    };
    let mut ruleset = create().map_err(io::Error::other)?;
    let open = confinement.open.iter().map(|(path, access)| (path.as_path(), *access));
    for (path, access) in open.chain(extras.iter().map(|&path| (path, Access::Write))) {
        let rights = match access {
            Access::None => continue,
            Access::Read => AccessFs::from_read(abi),
            Access::Write => AccessFs::from_all(abi) & !(AccessFs::MakeChar | AccessFs::MakeBlock),
        };
        allow_around(&mut ruleset, path, rights, &confinement.closed, abi)?;
    }
    Ok(ruleset)
}

/// Landlock only adds rights, so a closed folder cannot be taken out of an open one. Instead, each
/// folder on the way to it is only listable, and its other entries are opened one by one.
fn allow_around(
    ruleset: &mut RulesetCreated,
    path: &Path,
    rights: BitFlags<AccessFs>,
    closed: &[PathBuf],
    abi: ABI,
) -> io::Result<()> {
    if closed.iter().any(|closed| path.starts_with(closed)) {
        return Ok(());
    }
    if !closed.iter().any(|closed| closed.starts_with(path)) {
        return allow(ruleset, path, rights, abi);
    }
    allow(ruleset, path, AccessFs::ReadDir.into(), abi)?;
    for entry in std::fs::read_dir(path).into_iter().flatten() {
        allow_around(ruleset, &entry?.path(), rights, closed, abi)?;
    }
    Ok(())
}

/// A path that cannot be opened, or has become a symlink, gets no rule and so stays closed.
fn allow(ruleset: &mut RulesetCreated, path: &Path, rights: BitFlags<AccessFs>, abi: ABI) -> io::Result<()> {
    let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let Ok(file) = rustix::fs::open(path, flags, Mode::empty()) else { return Ok(()) };
    let rights = match FileType::from_raw_mode(rustix::fs::fstat(&file)?.st_mode) {
        FileType::Directory => rights,
        FileType::Symlink => BitFlags::EMPTY,
        _ => rights & AccessFs::from_file(abi),
    };
    if !rights.is_empty() {
        ruleset.add_rule(PathBeneath::new(file, rights)).map_err(io::Error::other)?;
    }
    Ok(())
}

/// Confines this process, and all that it starts, for good.
pub(crate) fn enter(ruleset: RulesetCreated) -> io::Result<()> {
    match ruleset.restrict_self().map_err(io::Error::other)? {
        status if status.ruleset == RulesetStatus::FullyEnforced && status.no_new_privs => Ok(()),
        _ => Err(io::Error::other("the kernel does not enforce all of Landlock's rules")),
    }
}
