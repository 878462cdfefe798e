//! Has the editor save a buffer, so that a change is made to the user's text, and the journal keeps that text.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use palisade_agent::{Desk, Planned};
use palisade_drive::Errand;
use palisade_store::Digest;
use serde_json::json;

use super::place::Place;
use super::versions::gist;
use super::{Buffers, Unsaved};
use crate::drive::keep;

const BOM: &str = "\u{feff}";
const KEPT_VERSIONS: usize = 100;
/// Between two looks at a file that is being saved.
const PACE: Duration = Duration::from_millis(500);

/// With the BOM and the CRs that its earlier version had throughout.
fn spelled_like(text: &str, earlier: &str) -> String {
    let mark = if earlier.starts_with(BOM) && !text.starts_with(BOM) { BOM } else { "" };
    let is_crlf = earlier.contains('\n') && earlier.matches('\n').count() == earlier.matches("\r\n").count();
    [mark, &text.replace('\n', if is_crlf && !text.contains('\r') { "\r\n" } else { "\n" })].concat()
}

impl Buffers {
    pub(super) async fn save(
        &self,
        desk: &Desk,
        call: &Planned,
        place: &Place,
        unsaved: Unsaved,
    ) -> Result<()> {
        ensure!(self.can_save, "the editor lets no agent save it");
        let (name, Unsaved { buffer, file }) = (place.name.display().to_string(), unsaved);
        let was_shown = desk.scope.foresee_change(&name, true).is_some_and(|(_, refusal)| refusal.is_none());
        // A buffer that was never reloaded looks just like one that the user has changed, so the file may be the newer.
        let folder = desk.parts.surroundings.project.path("overwritten");
        let kept = keep(
            &folder,
            &place.name.file_name().unwrap_or_default().to_string_lossy(),
            &file,
            KEPT_VERSIONS,
        )
        .context("what it holds on disk cannot be kept")?;
        let event = json!({
            "session": desk.scope.session(), "turn": desk.events.turn, "call": call.id, "tool": call.tool,
            "action": {"save": name}, "allowed": true,
        });
        desk.parts.surroundings.record(&*self.rulebook.rules()?, &event)?;
        desk.events.notice(format!(
            "The editor is asked to save {name}. What that held on disk is kept in {}",
            kept.display()
        ));

        // Some editors give a buffer's bare lines, and write just what they are given.
        let end =
            if file.ends_with('\n') && !buffer.ends_with('\n') && !buffer.is_empty() { "\n" } else { "" };
        let mut saved = self.write(desk, place, [&buffer, end].concat()).await?;
        ensure!(saved != file, "the editor has left the file as it was");
        let spelled = spelled_like(&saved, &file);
        if spelled != saved {
            saved = self.write(desk, place, spelled).await?;
        }

        let state = &mut *self.state();
        state.release(place);
        // It is the editor's own text, so nothing earlier can be mistaken for a stale buffer.
        state.versions(place).judge(&saved, &saved, false);
        if was_shown && gist(&saved) == gist(&buffer) {
            desk.scope.show(&[(name, Digest::of(saved.as_bytes()))].into());
        }
        Ok(())
    }

    /// Returns what the file holds afterwards.
    async fn write(&self, desk: &Desk, place: &Place, text: String) -> Result<String> {
        // avante.nvim writes the file, fails to reload its changed buffer, and never answers.
        let landed = async {
            while !place.read().is_ok_and(|(file, _)| file == text) {
                tokio::time::sleep(PACE).await;
            }
            tokio::time::sleep(PACE).await;
        };
        tokio::select! {
            answer = self.errands.run(Errand::Save(place.absolute(), text.clone()), &desk.cancel) => drop(answer?),
            () = landed => {}
        }
        Ok(place.read().context("it cannot be read now")?.0)
    }
}
