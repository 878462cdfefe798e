//! `/voice`: dictation. The text goes to the prompt, for the user to check and send.

use std::cell::RefCell;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use palisade_speech::Transcript;
use palisade_words::t;
use tokio_util::sync::CancellationToken;

use super::keys::{Decoder, Key};
use super::terminal::{Unechoed, say};
use super::{Repl, confirm, typed_path};
use crate::draw::{self, DIM, WARNING};
use crate::hub::Progress;
use crate::input;
use crate::signals::Signals;
use crate::voice::{self, Meter, Model, Recorders, SUGGESTED, SUGGESTED_MEGABYTES, Transcriber};

/// Between looks at the keyboard. An Esc that nothing follows for this long is the key itself.
const GLANCE: Duration = Duration::from_millis(50);
const METER_CELLS: usize = 10;

/// What the user sees of the work, and what they do meanwhile.
#[derive(Default)]
struct Watch {
    /// What is going on, and a gauge of it, which a dumb terminal does without.
    status: RefCell<(String, String)>,
    entered: CancellationToken,
    /// It follows the dictation.
    typed: RefCell<String>,
}

impl Watch {
    fn set(&self, status: String, gauge: String) {
        self.status.replace((status, gauge));
    }

    /// `None` if the user gives it up.
    async fn over<T>(&self, work: impl Future<Output = Result<T>>) -> Result<Option<T>> {
        let (_quiet, mut signals) = (Unechoed::begin()?, Signals::all()?);
        let outcome = tokio::select! {
            done = work => done.map(Some),
            left = self.attend() => left.map(|()| None),
            () = signals.next() => Ok(None),
        };
        if draw::is_capable_terminal() {
            write!(io::stdout(), "\r\x1b[K").and_then(|()| io::stdout().flush())?;
        }
        outcome
    }

    /// Until Esc, or the end of the input.
    async fn attend(&self) -> Result<()> {
        let (mut decoder, mut buffer, mut shown) = (Decoder::default(), [0; 4096], Default::default());
        loop {
            self.draw(&mut shown)?;
            tokio::time::sleep(GLANCE).await;
            let keys = match input::arrives_within(Duration::ZERO)? {
                false => Vec::from_iter(decoder.lapse()),
                true => match palisade_platform::terminal::read(&mut buffer).unwrap_or(0) {
                    0 => return Ok(()),
                    read => decoder.feed(&buffer[..read]),
                },
            };
            for key in keys {
                match key {
                    Key::Escape => return Ok(()),
                    Key::Enter => self.entered.cancel(),
                    Key::Character(character) => self.typed.borrow_mut().push(character),
                    Key::Paste(text) => self.typed.borrow_mut().push_str(&text),
                    Key::Backspace => _ = self.typed.borrow_mut().pop(),
                    _ => {}
                }
            }
        }
    }

    fn draw(&self, shown: &mut (String, String)) -> io::Result<()> {
        let now = self.status.borrow().clone();
        let (before, (status, gauge)) = (std::mem::replace(shown, now.clone()), &now);
        if draw::is_capable_terminal() && before != now {
            let row = draw::fitted(&draw::clean(&format!("{gauge}{status}")), draw::columns());
            write!(io::stdout(), "\r\x1b[K{row}").and_then(|()| io::stdout().flush())?;
        } else if before.0 != *status {
            say(DIM, status)?;
        }
        Ok(())
    }
}

fn gauge(Meter { seconds, loudness }: Meter) -> String {
    let lit = (loudness * METER_CELLS as f32).round() as usize;
    format!("● {}:{:02} {:·<METER_CELLS$} ", seconds / 60, seconds % 60, "|".repeat(lit))
}

impl Repl {
    pub(super) async fn voice(&mut self, file: &str) -> Result<()> {
        enum Source {
            File(Vec<u8>),
            Microphone(Recorders),
        }
        // Before the download, which is of no use without it.
        let source = match file {
            "" => Source::Microphone(Recorders::find(&self.setting)?),
            file => Source::File(voice::read(&typed_path(file))?),
        };
        let Some(model) = self.speech_model().await? else { return Ok(()) };
        let (watch, surroundings) = (Watch::default(), Arc::clone(&self.parts.surroundings));
        let progress = |percent: u8| watch.set(t!("voice-transcribing-keys", percent), String::new());
        let work = async {
            let mut transcriber = Transcriber::start(&self.setting, &surroundings, &model, None).await?;
            let record = async {
                let recorded = match source {
                    Source::File(bytes) => (bytes, None),
                    Source::Microphone(recorders) => {
                        watch.set(t!("voice-opening"), String::new());
                        let show = |meter| watch.set(t!("voice-recording"), gauge(meter));
                        recorders.record(&watch.entered, show).await?
                    }
                };
                progress(0);
                anyhow::Ok(recorded)
            };
            // The model loads while the user speaks.
            let ((recording, remark), ()) = tokio::try_join!(record, transcriber.ready())?;
            anyhow::Ok((transcriber.transcribe(&recording, progress).await?, remark))
        };
        let heard = watch.over(work).await;
        let said = heard.iter().flatten().map(|(transcript, _)| transcript.text.clone());
        let parts = Vec::from_iter(
            said.chain([self.ahead.take_line(), watch.typed.take()]).filter(|it| !it.is_empty()),
        );
        self.offer(&parts.join(" "));
        let Some((Transcript { text, damaged, .. }, remark)) = heard? else {
            return Ok(say(DIM, &t!("voice-discarded"))?);
        };
        let remarks =
            [remark, damaged.then(|| t!("voice-damaged")), text.is_empty().then(|| t!("voice-no-speech"))];
        Ok(remarks.iter().flatten().try_for_each(|remark| say(WARNING, remark))?)
    }

    /// Its folder. `None` if there is none, and the user does not want one.
    async fn speech_model(&self) -> Result<Option<PathBuf>> {
        let name = match Model::of(&self.setting)? {
            Model::Folder(folder) => return Ok(Some(folder)),
            Model::Missing(name) => name,
        };
        say(DIM, &t!("voice-needs-model"))?;
        let question = match name == SUGGESTED {
            true => t!("voice-offer-sized", name, megabytes = SUGGESTED_MEGABYTES),
            false => t!("voice-offer", name),
        };
        if confirm(&question)? != Some(true) {
            return Ok(None);
        }
        let watch = Watch::default();
        let report = |progress: Progress<'_>| match progress {
            Progress::Began { file, host } => watch.set(t!("voice-downloading", file, host), String::new()),
            Progress::Got { done, total } => watch.status.borrow_mut().1 = format!("{done}/{total} MB "),
        };
        if watch.over(voice::download(&self.setting, &name, report)).await?.is_none() {
            return Ok(None);
        }
        say(DIM, &t!("voice-downloaded", name))?;
        Model::of(&self.setting)?.folder().map(Some)
    }
}
