//! A code action's session: the usual agent in a process of its own, with only the role to read.

use anyhow::{Result, bail};
use palisade_drive::{Choice, Ending, Kind, Launch, Message, Mode, Order, Report, Role};
use palisade_lsp::Step;

use super::Door;

impl Door {
    /// The agent's last reply. Dropping the future drops the session, which ends its process.
    pub(super) async fn consult(&self, prompt: &str, context: String, hear: impl Fn(Step)) -> Result<String> {
        self.purse.check()?;
        let launch = Launch {
            roles: [Role::Read].into(),
            attended: false,
            choice: Choice { mode: Some(Mode::Ask), ..Choice::default() },
            ..Launch::new("lsp", self.surroundings.workspace.root())
        };
        let (session, _, mut reports) = self.driver.open(&launch).await?;
        session.send(Order::Prompt(Message {
            text: prompt.to_owned(),
            context: vec![context],
            images: vec![],
        }));
        let (mut answer, mut counted) = (String::new(), 0.0);
        while let Some(report) = reports.recv().await {
            match report {
                Report::Event(event) => match event.kind {
                    Kind::Reply { text, usage, .. } => {
                        answer = text;
                        let cost = counted + usage.cost_usd.unwrap_or_default();
                        self.purse.recount(&mut counted, cost);
                    }
                    // This has its summaries and subagents too.
                    Kind::TurnFinished { usage, .. } => {
                        self.purse.recount(&mut counted, usage.cost_usd.unwrap_or_default());
                    }
                    Kind::ToolStarted { tool, .. } => hear(Step::Call(tool)),
                    Kind::Notice { text } => hear(Step::Notice(text)),
                    _ => {}
                },
                Report::Notice(text) => hear(Step::Notice(text)),
                // A refused call leaves the answer standing.
                Report::Ended { ending: Ending::Done | Ending::Refused, .. } => return Ok(answer),
                Report::Ended { cause, .. } => bail!("{}", cause.as_deref().unwrap_or("it was stopped")),
                Report::Started(_) | Report::Told(..) | Report::Question(_) => {}
            }
        }
        Err(palisade_drive::Error::Gone.into())
    }
}
