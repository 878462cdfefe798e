//! What sessions have cost, from their logs.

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
    days: Option<u16>,
}

#[derive(Serialize, ToSchema)]
struct Costs {
    /// Of the sessions.
    total: Usage,
    /// Those with any use, the oldest first.
    days: Vec<Share>,
    /// The dearest first.
    models: Vec<Share>,
    /// The dearest first.
    sessions: Vec<SessionShare>,
    /// Those that have a price and were at work in the period. They are in none of the above.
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

/// Sum up your sessions' tokens and costs by day, model and session. The owner gets everybody's
#[utoipa::path(get, path = "/api/costs", params(Period), responses((status = 200, body = Costs)))]
async fn get_costs(caller: Caller, Query(Period { days }): Query<Period>) -> Result<Json<Costs>> {
    let days = Some(days.unwrap_or(30)).filter(|days| (1..=MAX_DAYS).contains(days));
    let days = days.ok_or_else(|| Error::Invalid(format!("`days` is from 1 to {MAX_DAYS}")))?;
    let first =
        (Timestamp::now() - SignedDuration::from_hours(24 * i64::from(days - 1))).strftime("%F").to_string();
    let tasks =
        caller.tasks().await.inspect_err(|error| tracing::info!("no tasks: {error}")).unwrap_or_default();
    let tasks = tasks.into_iter().filter(|task| task.updated.strftime("%F").to_string() >= first);
    let tasks = tasks
        .filter_map(|task| Some(TaskShare { cost_usd: task.cost_usd?, id: task.id, name: task.name }))
        .collect();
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
            tasks,
        })
    });
    costs.await.map(Json)
}
