//! What sessions and tasks have cost.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::Query;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use super::guard::Caller;
use crate::error::{Error, Result};
use crate::event::Usage;

const MAX_DAYS: u16 = 3660;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(get_costs))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Period {
    /// How many days in UTC, today included. The default is 30.
    #[param(minimum = 1, maximum = 3660)]
    days: Option<u16>,
}

#[derive(Serialize, ToSchema)]
struct Costs {
    /// Here and by day, dollars are of sessions and tasks, and tokens of sessions alone.
    total: Usage,
    /// Those with any use, the oldest first.
    days: Vec<Share>,
    /// Of the sessions, the dearest first.
    models: Vec<Share>,
    /// The dearest first.
    sessions: Vec<SessionShare>,
    /// Those with a price, the dearest first. All of a task's cost counts on the day when it last changed.
    tasks: Vec<TaskShare>,
}

#[derive(Serialize, ToSchema)]
struct Share {
    name: String,
    usage: Usage,
}

#[derive(Serialize, ToSchema)]
struct SessionShare {
    id: String,
    name: String,
    usage: Usage,
}

#[derive(Serialize, ToSchema)]
struct TaskShare {
    id: String,
    name: String,
    cost_usd: f64,
}

type Sums = BTreeMap<String, palisade_model::Usage>;

fn dearest_first(sums: Sums) -> impl Iterator<Item = (String, Usage)> {
    let mut sums = Vec::from_iter(sums);
    sums.sort_by(|(_, one), (_, other)| {
        let dearer = other.cost_usd.unwrap_or_default().total_cmp(&one.cost_usd.unwrap_or_default());
        dearer.then(other.input.cmp(&one.input))
    });
    sums.into_iter().map(|(name, usage)| (name, usage.into()))
}

/// Sum up what your sessions and tasks have used. The owner gets everybody's
#[utoipa::path(get, path = "/api/costs", params(Period), responses((status = 200, body = Costs)))]
async fn get_costs(caller: Caller, Query(Period { days }): Query<Period>) -> Result<Json<Costs>> {
    let days = Some(days.unwrap_or(30)).filter(|days| (1..=MAX_DAYS).contains(days));
    let days = days.ok_or_else(|| Error::Invalid(format!("`days` is from 1 to {MAX_DAYS}")))?;
    let first =
        (Timestamp::now() - SignedDuration::from_hours(24 * i64::from(days - 1))).strftime("%F").to_string();
    let tasks =
        caller.tasks().await.inspect_err(|error| tracing::info!("no tasks: {error}")).unwrap_or_default();
    let costs = caller.blocking(move |server, user| {
        let ([mut days, mut models, mut sessions], mut total): ([Sums; 3], palisade_model::Usage) =
            Default::default();
        for (id, _) in server.sessions.list(user)? {
            for ((day, model), usage) in
                server.sessions.tally(&id).spent.into_iter().filter(|((day, _), _)| *day >= first)
            {
                for (sums, name) in [(&mut days, day), (&mut models, model), (&mut sessions, id.to_string())]
                {
                    *sums.entry(name).or_default() += usage;
                }
                total += usage;
            }
        }
        let mut priced = Vec::new();
        for task in tasks {
            let day = task.updated.strftime("%F").to_string();
            let Some(cost_usd) = task.cost_usd.filter(|_| day >= first) else { continue };
            let usage = palisade_model::Usage { cost_usd: Some(cost_usd), ..Default::default() };
            *days.entry(day).or_default() += usage;
            total += usage;
            priced.push(TaskShare { id: task.id, name: task.name, cost_usd });
        }
        priced.sort_by(|one, other| other.cost_usd.total_cmp(&one.cost_usd));
        let names = server.sessions.names()?;
        let session = |(id, usage): (String, _)| SessionShare {
            name: names.get(&id).unwrap_or(&id).clone(),
            id,
            usage,
        };
        Ok(Costs {
            total: total.into(),
            days: days.into_iter().map(|(name, usage)| Share { name, usage: usage.into() }).collect(),
            models: dearest_first(models).map(|(name, usage)| Share { name, usage }).collect(),
            sessions: dearest_first(sessions).map(session).collect(),
            tasks: priced,
        })
    });
    costs.await.map(Json)
}
