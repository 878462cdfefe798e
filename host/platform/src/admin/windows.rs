//! The administrators' files by their access lists, and the user's groups by the process's token.
#![allow(unsafe_code, reason = "the security API")]

use std::ffi::c_void;
use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::Path;
use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::{GENERIC_ALL, GENERIC_WRITE, LocalFree};
use windows_sys::Win32::Security::Authorization::{
    ConvertSidToStringSidW, GetNamedSecurityInfoW, SE_FILE_OBJECT,
};
use windows_sys::Win32::Security::{
    ACCESS_ALLOWED_ACE, ACE_HEADER, ACL, DACL_SECURITY_INFORMATION, GetAce, GetTokenInformation,
    INHERIT_ONLY_ACE, LookupAccountSidW, OWNER_SECURITY_INFORMATION, PSID, SID_AND_ATTRIBUTES, TOKEN_GROUPS,
    TOKEN_INFORMATION_CLASS, TOKEN_QUERY, TOKEN_USER, TokenGroups, TokenUser,
};
use windows_sys::Win32::Storage::FileSystem::{
    DELETE, FILE_APPEND_DATA, FILE_DELETE_CHILD, FILE_WRITE_DATA, WRITE_DAC, WRITE_OWNER,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};

use super::Account;
use crate::win32::{check, wide};

/// Where the admin policy is. Any user could make a folder in `ProgramData`, and set `%ProgramFiles%`.
pub const POLICY: &str = r"C:\Program Files\Palisade\policy.toml";
/// Who must own it, in a message.
pub const ADMINISTRATOR: &str = "Administrators, SYSTEM or TrustedInstaller";

/// Those three.
const TRUSTED: [&str; 3] =
    ["S-1-5-32-544", "S-1-5-18", "S-1-5-80-956008885-3418522649-1831038044-1853292631-2271478464"];
const CHANGES: u32 = FILE_WRITE_DATA
    | FILE_APPEND_DATA
    | FILE_DELETE_CHILD
    | DELETE
    | WRITE_DAC
    | WRITE_OWNER
    | GENERIC_WRITE
    | GENERIC_ALL;
/// The types of an access list's entries.
const ALLOWS: u8 = 0;
const DENIES: u8 = 1;

/// Memory that the system has allocated.
struct Local(*mut c_void);

impl Drop for Local {
    fn drop(&mut self) {
        // SAFETY: it is null, or is freed here alone.
        unsafe { LocalFree(self.0) };
    }
}

/// # Safety
/// `sid` must be null or valid.
unsafe fn is_trusted(sid: PSID) -> bool {
    let mut text = null_mut();
    // SAFETY: by the caller's promise.
    if sid.is_null() || unsafe { ConvertSidToStringSidW(sid, &mut text) } == 0 {
        return false;
    }
    let _text = Local(text.cast());
    // SAFETY: it is read up to its NUL.
    let units = Vec::from_iter((0..).map(|at| unsafe { *text.add(at) }).take_while(|&unit| unit != 0));
    TRUSTED.contains(&String::from_utf16_lossy(&units).as_str())
}

/// Whether the administrators own a file or a folder, and nobody else can write it.
pub fn is_theirs_alone(path: &Path) -> io::Result<bool> {
    let (name, wanted) = (wide(path), OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION);
    let (mut owner, mut list, mut whole) = (null_mut(), null_mut::<ACL>(), Local(null_mut()));
    // SAFETY: the name ends with a NUL. `owner` and `list` then point into `whole`, which outlives them.
    let error = unsafe {
        GetNamedSecurityInfoW(
            name.as_ptr(),
            SE_FILE_OBJECT,
            wanted,
            &mut owner,
            null_mut(),
            &mut list,
            null_mut(),
            &mut whole.0,
        )
    };
    if error != 0 {
        return Err(io::Error::from_raw_os_error(error.cast_signed()));
    }
    let is_harmless = |index: u16| {
        let mut entry = null_mut();
        // SAFETY: the index is in the list. Each entry starts with a header, which says what follows it.
        unsafe {
            if GetAce(list, index.into(), &mut entry) == 0 {
                return false;
            }
            let (header, allowed) = (entry.cast::<ACE_HEADER>().read(), entry.cast::<ACCESS_ALLOWED_ACE>());
            match header.AceType {
                _ if u32::from(header.AceFlags) & INHERIT_ONLY_ACE != 0 => true,
                ALLOWS => (*allowed).Mask & CHANGES == 0 || is_trusted((&raw mut (*allowed).SidStart).cast()),
                other => other == DENIES,
            }
        }
    };
    // SAFETY: each is null or in `whole`. With no list, as on FAT, anybody can do anything.
    Ok(unsafe { is_trusted(owner) && !list.is_null() && (0..(*list).AceCount).all(is_harmless) })
}

/// A record of this process's token, in memory that is aligned for it.
fn token(class: TOKEN_INFORMATION_CLASS) -> io::Result<Vec<u64>> {
    let (mut handle, mut bytes) = (null_mut(), 0);
    // SAFETY: the handle is new, and so this function's own. The first question asks only for the size.
    unsafe {
        check(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut handle))?;
        let token = OwnedHandle::from_raw_handle(handle);
        GetTokenInformation(token.as_raw_handle(), class, null_mut(), 0, &mut bytes);
        let mut record = vec![0_u64; bytes.div_ceil(8) as usize];
        check(GetTokenInformation(
            token.as_raw_handle(),
            class,
            record.as_mut_ptr().cast(),
            bytes,
            &mut bytes,
        ))?;
        Ok(record)
    }
}

/// # Safety
/// `sid` must be valid.
unsafe fn name(sid: PSID) -> io::Result<String> {
    let ([mut name, mut domain], [mut name_units, mut domain_units], mut kind) = ([[0; 512]; 2], [512; 2], 0);
    // SAFETY: by the caller's promise, and each buffer has the stated length.
    check(unsafe {
        LookupAccountSidW(
            null(),
            sid,
            name.as_mut_ptr(),
            &mut name_units,
            domain.as_mut_ptr(),
            &mut domain_units,
            &mut kind,
        )
    })?;
    let [name, domain] =
        [&name[..name_units as usize], &domain[..domain_units as usize]].map(String::from_utf16_lossy);
    Ok(if domain.is_empty() { name } else { format!(r"{domain}\{name}") })
}

/// Who is running this, as `whoami /all` would say. Groups with no name, or only to deny by, are left out.
pub fn account() -> io::Result<Account> {
    const ENABLED: u32 = 4;
    let (user, groups) = (token(TokenUser)?, token(TokenGroups)?);
    let all = groups.as_ptr().cast::<TOKEN_GROUPS>();
    // SAFETY: each record is of the class that was asked for, holds its own SIDs, and outlives this block.
    unsafe {
        let first = (&raw const (*all).Groups).cast::<SID_AND_ATTRIBUTES>();
        let all = std::slice::from_raw_parts(first, (*all).GroupCount as usize);
        let enabled = all.iter().filter(|group| group.Attributes & ENABLED != 0);
        Ok(Account {
            name: name((*user.as_ptr().cast::<TOKEN_USER>()).User.Sid)?,
            groups: enabled.filter_map(|group| name(group.Sid).ok()).collect(),
        })
    }
}
