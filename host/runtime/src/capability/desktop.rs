//! `palisade:desktop/desktop`: the screen, the mouse and the keyboard, one approval at a time.
#![allow(missing_docs, reason = "`wit/desktop.wit` says what each is")]

use palisade_policy::{Action, Gesture, Input};

use crate::bindings::palisade::{desktop::desktop::Host, plugin::types::Part};
use crate::{Error, ErrorKind, Scope, bindings::Answer, call::Call, gate::Gate, net::Pending};

type Pair = (u32, u32);

pub trait Desktop: Send + Sync {
    fn size(&self) -> Pending<'_, Pair>;
    fn capture(&self, corner: Pair, area: Pair, shown: Pair) -> Pending<'_, Vec<u8>>;
    /// Checks a gesture and finds its window, which can be refused. Nothing happens until the second future is awaited.
    fn aim(&self, gesture: Gesture) -> Pending<'_, (Input, Result<Pending<'_, ()>, Error>)>;
}

/// An approval is spent by the action, or a plugin could repeat that for the rest of its call.
async fn open<'a>(gate: &Gate, scope: &'a Scope, action: Action<'_>) -> Result<&'a dyn Desktop, Error> {
    gate.permit(action).await?;
    action.need().map(|need| gate.state().answers.remove(&need));
    let desktop = scope.surroundings.desktop.get().map(|desktop| &**desktop);
    desktop.ok_or_else(|| Error::new(ErrorKind::Denied, "There is no desktop here."))
}

async fn give(gate: &Gate, scope: &Scope, gesture: Gesture) -> Result<(), Error> {
    let (input, act) = open(gate, scope, Action::Measure).await?.aim(gesture).await?;
    if let Err(refusal) = &act {
        let rules = scope.surroundings.rules()?;
        gate.record(scope, &rules, Action::Input(&input), false, Some(&refusal.message), None)?;
    }
    let act = act?;
    open(gate, scope, Action::Input(&input)).await?;
    // No question is open meanwhile, so no input can answer one.
    let _alone = scope.lead().asking.lock().await;
    act.await
}

macro_rules! gestures {
    ($($name:ident($($field:ident: $type:ty),*) => $gesture:expr;)*) => {$(
        async fn $name(&mut self, $($field: $type),*) -> Answer<()> { Ok(give(&self.gate, &self.scope, $gesture).await) }
    )*};
}

impl Host for Call {
    async fn size(&mut self) -> Answer<Pair> {
        Ok(async { open(&self.gate, &self.scope, Action::Measure).await?.size().await }.await)
    }

    async fn capture(&mut self, corner: Pair, area: Pair, shown: Pair) -> Answer<Part> {
        let (gate, scope) = (&self.gate, &self.scope);
        let data = async { open(gate, scope, Action::Look).await?.capture(corner, area, shown).await }.await;
        data.iter().for_each(|_| scope.hear("the screen".to_owned()));
        Ok(data.map(|data| Part { media_type: "image/png".to_owned(), data }))
    }

    gestures! {
        move_to(to: Pair) => Gesture::Move(to);
        click(at: Pair, button: String, count: u8) => Gesture::Click { at, button, count };
        scroll(at: Pair, right: i32, down: i32) => Gesture::Scroll { at, right, down };
        drag(from: Pair, to: Pair) => Gesture::Drag { from, to };
        type_text(text: String) => Gesture::Type(text);
        press(keys: String) => Gesture::Press(keys);
    }
}
