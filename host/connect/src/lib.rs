//! A connector's form says what to ask the user, and where each secret goes. The answers make a connection, which
//! is stored whole, so that a later version of the connector cannot widen it.

mod form;
mod import;
mod oauth;
mod saved;

pub use form::{Field, Form, Kind, Login, Wanted};
pub use import::{Imported, Importer, Profiles, is_authority};
pub use oauth::{Flow, OAuth, TOKENS};
pub use saved::{Place, Saved, Secret, Source, Store, secret_name};
