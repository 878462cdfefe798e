//! The saved notes, as resources.

use palisade_memory::Clerk;
use palisade_runtime::Caller;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rmcp::ErrorData;
use rmcp::model::{Resource, ResourceContents, ResourceTemplate};

use crate::Lender;
use crate::guest::Guest;
use crate::relay::Context;

const PREFIX: &str = "palisade://notes/";
pub(crate) const TEMPLATE: &str = "palisade://notes/{+name}";
const MARKDOWN: &str = "text/markdown";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.');

/// One note, without secrets.
pub(crate) struct Note {
    /// Such as `project/deploys`.
    pub(crate) name: String,
    title: String,
    text: String,
}

/// They are read through the gate, and only by a client that has the tool to search them.
pub(crate) async fn all(lender: &Lender, guest: &Guest, context: &Context) -> Result<Vec<Note>, ErrorData> {
    if lender.listing.find("memory.search").is_none() {
        return Ok(Vec::new());
    }
    let failed = |cause| ErrorData::internal_error(cause, None);
    let (session, turn) = guest.turn(lender, context.client_info()).await.map_err(failed)?;
    let scope = &session.scope;
    let caller = Caller { runtime: &lender.runtime, scope, turn, cancel: &context.ct };
    let found = Clerk { caller, asked: None }.notes().await;
    let found = found.map_err(|result| failed(palisade_conversation::result_text(&result)))?;
    let notes = found.notes.iter().map(|note| Note {
        name: note.name(),
        title: scope.scrub(note.title()),
        text: scope.scrub(&note.text),
    });
    Ok(notes.collect())
}

pub(crate) fn template() -> ResourceTemplate {
    let about = "A note saved in an earlier session, by a name such as project/deploys.";
    ResourceTemplate::new(TEMPLATE, "note").with_description(about).with_mime_type(MARKDOWN)
}

impl Note {
    fn uri(&self) -> String {
        format!("{PREFIX}{}", utf8_percent_encode(&self.name, ESCAPED))
    }

    pub(crate) fn is_at(&self, uri: &str) -> bool {
        uri.strip_prefix(PREFIX).is_some_and(|name| percent_decode_str(name).eq(self.name.bytes()))
    }

    pub(crate) fn resource(&self) -> Resource {
        Resource::new(self.uri(), &self.name).with_title(&self.title).with_mime_type(MARKDOWN)
    }

    pub(crate) fn contents(&self) -> ResourceContents {
        ResourceContents::text(&self.text, self.uri()).with_mime_type(MARKDOWN)
    }
}
