//! Whose a token is.
//!
//! No cookie is used, as a browser sends those to every port of a host. A page keeps a login's token instead, and that
//! ends with this process: whatever listens on the port later, and so can read the page's storage, finds nothing of use.
//! Tokens are compared by their digests, whose timing tells nothing of them.

use std::sync::Mutex;

use jiff::{SignedDuration, Timestamp};
use palisade_listen::token;
use palisade_store::Digest;

use crate::error::{Error, Result, lock};
use crate::{User, Users};

const LOGIN_LASTS: SignedDuration = SignedDuration::from_hours(12);
const TICKET_LASTS: SignedDuration = SignedDuration::from_mins(2);
/// For each user. The oldest ends to make room.
const MAX_LOGINS: usize = 64;

struct Login {
    digest: Digest,
    /// That of the token that it was made with.
    parent: Digest,
    expires: Timestamp,
}

pub(crate) struct Logins {
    pub(crate) users: Users,
    owner: Digest,
    open: Mutex<Vec<Login>>,
    ticket: Mutex<Option<(Digest, Timestamp)>>,
}

impl Logins {
    pub(crate) fn new(users: Users, owners_token: &str) -> Self {
        Self { users, owner: token::digest(owners_token), open: Mutex::default(), ticket: Mutex::default() }
    }

    fn holder(&self, digest: &Digest) -> Result<User> {
        if *digest == self.owner {
            return Ok(User::owner());
        }
        self.users.with_token(digest)?.ok_or(Error::Unauthenticated)
    }

    /// For a login's token, a user's or the owner's. It can read a file.
    pub(crate) fn identify(&self, digest: &Digest) -> Result<User> {
        let is_it = |login: &&Login| login.digest == *digest && login.expires > Timestamp::now();
        let parent = lock(&self.open).iter().find(is_it).map(|login| login.parent.clone());
        self.holder(parent.as_ref().unwrap_or(digest))
    }

    pub(crate) fn ticket(&self) -> Result<String> {
        let ticket = token::fresh()?;
        *lock(&self.ticket) = Some((token::digest(&ticket), Timestamp::now() + TICKET_LASTS));
        Ok(ticket)
    }

    /// Who may log in with this, and what their login will depend on. A login cannot be made with another.
    pub(crate) fn redeem(&self, token: &str) -> Result<(User, Digest)> {
        let digest = token::digest(token);
        let ticket =
            lock(&self.ticket).take_if(|(own, expires)| *own == digest && *expires > Timestamp::now());
        let parent = ticket.map_or(digest, |_| self.owner.clone());
        Ok((self.holder(&parent)?, parent))
    }

    /// Returns its token, and when it ends.
    pub(crate) fn begin(&self, parent: Digest) -> Result<(String, Timestamp)> {
        let (token, now, mut open) = (token::fresh()?, Timestamp::now(), lock(&self.open));
        open.retain(|login| login.expires > now);
        let own = Vec::from_iter((0..open.len()).filter(|&at| open[at].parent == parent));
        if own.len() >= MAX_LOGINS {
            open.remove(own[0]);
        }
        open.push(Login { digest: token::digest(&token), parent, expires: now + LOGIN_LASTS });
        Ok((token, now + LOGIN_LASTS))
    }

    /// Returns whether it was a login's.
    pub(crate) fn end(&self, digest: &Digest) -> bool {
        lock(&self.open).extract_if(.., |login| login.digest == *digest).count() > 0
    }
}
