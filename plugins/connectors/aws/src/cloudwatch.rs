//! CloudWatch Logs: groups, and their events.

use jiff::Timestamp;
use palisade_sdk::serde_json::{Value, json};
use palisade_sdk::service::{Fields, Next, clip, limit};
use palisade_sdk::text::given;
use palisade_sdk::{Error, Result, system, tool};

use crate::service::logs_action;

const MAX_EVENT_BYTES: usize = 2000;
const MAX_BYTES: usize = 24_000;

/// Of `30m`, which is that long ago, or a time with its offset.
fn milliseconds(text: &str) -> Result<i64> {
    let units = [('s', 1000), ('m', 60_000), ('h', 3_600_000), ('d', 86_400_000)];
    let ago = units.iter().find_map(|(unit, length)| {
        text.trim().strip_suffix(*unit)?.parse::<u64>().ok()?.checked_mul(*length)
    });
    let time = ago.map(|ago| system::now_ms().saturating_sub(ago) as i64);
    time.or_else(|| Some(text.trim().parse::<Timestamp>().ok()?.as_millisecond().max(0))).ok_or_else(|| {
        Error::invalid(format!("{text:?} is no time. Give one such as 30m, 2h, 7d or 2025-01-31T09:00:00Z."))
    })
}

fn time(milliseconds: i64) -> String {
    format!("{:.3}", Timestamp::from_millisecond(milliseconds).unwrap_or_default())
}

fn next(page: &Value) -> Next {
    let token = page.get("nextToken").filter(|token| token.as_str().is_some_and(|token| !token.is_empty()));
    token.map_or(Next::End, |token| Next::Field("/nextToken", token.clone()))
}

fn groups(prefix: Option<String>, most: usize) -> Result<String> {
    let request =
        logs_action("DescribeLogGroups", json!({"logGroupNamePrefix": prefix, "limit": most.min(50)}))?;
    let found = request.reads().pages(most, |_, page| (page.items("/logGroups").to_vec(), next(page)))?;
    Ok(found.lines("log groups", |group| {
        let kept = group["retentionInDays"].as_u64().map(|days| format!("  kept for {days} days"));
        group.text("/logGroupName") + &kept.unwrap_or_default()
    }))
}

/// Search a group in AWS CloudWatch Logs, or list the groups.
#[tool(read, external)]
pub(crate) fn logs(
    /// Its name or ARN. With none, the groups are listed.
    group: Option<String>,
    /// A filter pattern, such as `?ERROR ?Timeout`. With no group, the start of their names.
    filter: Option<String>,
    /// Such as 30m, 2d or 2025-01-31T09:00:00Z. Default 1h.
    since: Option<String>,
    /// Likewise. Default now.
    until: Option<String>,
    /// The start of a stream's name.
    stream: Option<String>,
    /// Default: the oldest first.
    newest_first: Option<bool>,
    /// Default 20.
    #[serde(rename = "limit")]
    most: Option<u32>,
) -> Result<String> {
    let Some(group) = given(group) else { return groups(given(filter), limit(most)) };
    let start = milliseconds(given(since).as_deref().unwrap_or("1h"))?;
    let end = given(until).as_deref().map(milliseconds).transpose()?;
    let key = if group.starts_with("arn:") { "logGroupIdentifier" } else { "logGroupName" };
    let body = json!({
        key: group.trim().trim_end_matches(":*"), "filterPattern": given(filter), "logStreamNamePrefix": given(stream),
        "startTime": start, "endTime": end, "startFromHead": (newest_first == Some(true)).then_some(false), "limit": limit(most),
    });
    let request = logs_action("FilterLogEvents", body)?.reads();
    let found = request.pages(limit(most), |_, page| (page.items("/events").to_vec(), next(page)))?;
    if found.items.is_empty() && found.more {
        return Ok("Nothing is found so far, but AWS has not searched all of that time. Ask for less of it."
            .to_owned());
    }
    let mut last = String::new();
    let lines = found.lines("events in that time", |event| {
        let stream = event.text("/logStreamName");
        let head = if stream == last { String::new() } else { format!("[{stream}]\n") };
        last = stream;
        let when = time(event["timestamp"].as_i64().unwrap_or(0));
        format!("{head}{when} {}", clip(&event.text("/message"), MAX_EVENT_BYTES))
    });
    Ok(clip(&lines, MAX_BYTES))
}
