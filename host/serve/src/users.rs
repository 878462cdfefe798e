//! The people besides the owner who may use one folder's server.

use std::collections::BTreeMap;

use jiff::Timestamp;
use palisade_drive::{Role, Roles};
use palisade_listen::token;
use palisade_store::{Digest, Document, Project};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

const OWNER: &str = "owner";
const MAX_USERS: usize = 200;
const MAX_NAME_BYTES: usize = 40;

/// Somebody, and the most that they may do.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct User {
    /// `owner` for whoever runs the server.
    pub name: String,
    /// They bind the user's sessions and tasks.
    pub roles: Roles,
}

impl User {
    pub(crate) fn owner() -> Self {
        Self { name: OWNER.to_owned(), roles: Role::owners() }
    }

    pub(crate) fn is_owner(&self) -> bool {
        self.name == OWNER
    }

    /// Whether they may see what the one with this name has begun.
    pub(crate) fn sees(&self, name: &str) -> bool {
        self.is_owner() || self.name == name
    }

    /// Whether they are still a user, with all of these roles.
    pub(crate) fn is_among(&self, users: &[Self]) -> bool {
        self.is_owner() || users.iter().any(|now| now.name == self.name && now.roles.is_superset(&self.roles))
    }

    pub(crate) fn needs(&self, roles: &Roles) -> Result<()> {
        let lacking = Vec::from_iter(roles.difference(&self.roles).map(Role::to_string)).join(", ");
        if lacking.is_empty() {
            return Ok(());
        }
        Err(Error::Forbidden(format!("that takes roles which {} lacks: {lacking}", self.name)))
    }
}

#[derive(Serialize, Deserialize)]
struct Account {
    roles: Roles,
    digest: Digest,
    added: Timestamp,
}

type Accounts = BTreeMap<String, Account>;

/// They are read for each request, so a change holds at once.
#[derive(Clone, Debug)]
pub struct Users(Document);

impl Users {
    /// It touches nothing yet.
    pub fn of(project: &Project) -> Self {
        Self(Document { path: project.path("users.json"), field: "users" })
    }

    /// Each with when they were added.
    pub fn list(&self) -> Result<Vec<(User, Timestamp)>> {
        let accounts = self.0.read::<Accounts>()?.into_iter();
        Ok(accounts.map(|(name, Account { roles, added, .. })| (User { name, roles }, added)).collect())
    }

    /// Returns their token, of which only a digest is kept.
    pub fn add(&self, User { name, roles }: User) -> Result<String> {
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "._-@".contains(c);
        if !(1..=MAX_NAME_BYTES).contains(&name.len()) || !name.chars().all(is_plain) || name == OWNER {
            return Err(Error::Invalid(format!(
                "a name has up to {MAX_NAME_BYTES} letters, digits, `.`, `_`, `-` and `@`, and is not `{OWNER}`"
            )));
        }
        let (token, mut refusal) = (token::fresh()?, None);
        self.0.change(|accounts: &mut Accounts| {
            if accounts.contains_key(&name) {
                refusal = Some(format!("there is a user {name} already; remove that one first"));
            } else if accounts.len() >= MAX_USERS {
                refusal = Some(format!("a folder can have {MAX_USERS} users; remove one first"));
            } else {
                accounts
                    .insert(name, Account { roles, digest: token::digest(&token), added: Timestamp::now() });
            }
            Ok(())
        })?;
        refusal.map_or(Ok(token), |cause| Err(Error::Invalid(cause)))
    }

    /// Their token, and the logins made with it, stop working.
    pub fn remove(&self, name: &str) -> Result<()> {
        let mut found = false;
        self.0.change(|accounts: &mut Accounts| {
            found = accounts.remove(name).is_some();
            Ok(())
        })?;
        let unknown = || format!("there is no user {name:?}; `palisade serve user list` shows them");
        found.then_some(()).ok_or_else(|| Error::Invalid(unknown()))
    }

    pub(crate) fn with_token(&self, digest: &Digest) -> Result<Option<User>> {
        let mut accounts = self.0.read::<Accounts>()?.into_iter();
        let found = accounts.find(|(name, account)| account.digest == *digest && name != OWNER);
        Ok(found.map(|(name, Account { roles, .. })| User { name, roles }))
    }
}
