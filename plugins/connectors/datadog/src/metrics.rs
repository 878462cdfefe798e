//! Queries metrics, and sums up each series in place of its points.

use palisade_sdk::serde_json::Value;
use palisade_sdk::service::{self, Cause, Fields, Found};
use palisade_sdk::{Result, tool};

use crate::API;
use crate::time::{Window, written};

const STEPS: usize = 8;

/// Each time and value, without the gaps.
fn points(series: &Value) -> Vec<(f64, f64)> {
    series.items("/pointlist").iter().filter_map(|point| point[0].as_f64().zip(point[1].as_f64())).collect()
}

fn peak(points: &[(f64, f64)]) -> Option<(f64, f64)> {
    points.iter().copied().reduce(|peak, point| if point.1 > peak.1 { point } else { peak })
}

fn mean(points: &[(f64, f64)]) -> f64 {
    points.iter().map(|(_, value)| value).sum::<f64>() / points.len() as f64
}

/// To four significant digits, but with all of its whole part.
fn rounded(value: f64) -> String {
    let decimals = (3.0 - value.abs().log10().floor()).clamp(0.0, 12.0) as usize;
    let text = format!("{value:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').to_owned() }
}

fn summary(series: &Value) -> String {
    let units =
        Vec::from_iter(series.items("/unit").iter().filter_map(|unit| unit["name"].as_str())).join(" per ");
    let units = if units.is_empty() { units } else { format!(" ({units})") };
    let (name, points) = (format!("{}{units}", series.line("/expression")), points(series));
    let (Some((peak_time, peak)), Some((last_time, last))) = (peak(&points), points.last()) else {
        return format!("{name}\n  no points");
    };
    let least = points.iter().map(|(_, value)| *value).fold(peak, f64::min);
    let trend = points.chunks(points.len().div_ceil(STEPS)).map(|step| rounded(mean(step)));
    format!(
        "{name}\n  min {}, mean {}, max {} at {}, last {} at {}\n  trend of {} points: {}",
        rounded(least),
        rounded(mean(&points)),
        rounded(peak),
        written(peak_time as i64),
        rounded(*last),
        written(*last_time as i64),
        points.len(),
        Vec::from_iter(trend).join(" "),
    )
}

/// Query Datadog's metrics. Gives each series' range and trend, the highest peak first.
#[tool(read, external)]
pub fn metrics(
    /// Such as `avg:system.cpu.user{env:prod} by {host}`.
    query: String,
    /// How long ago, such as 15m or 2d, or a time in RFC 3339. Default an hour before `to`.
    from: Option<String>,
    /// The same. Default now.
    to: Option<String>,
    /// Of series. Default 20.
    limit: Option<u32>,
) -> Result<String> {
    let (window, most) = (Window::new(from, to)?, service::limit(limit));
    let request = API.get("/api/v1/query").query("from", window.from / 1_000).query("to", window.to / 1_000);
    let answer = request.query("query", query).value()?;
    // A query that does not parse has the status 200.
    if answer["status"] == "error" {
        return Err(Cause::Invalid.saying(answer.text("/error")).error(API.title));
    }
    let height = |series| peak(&points(series)).map_or(f64::MIN, |(_, value)| value);
    let mut all = Vec::from_iter(answer.items("/series").iter().map(|series| (height(series), series)));
    all.sort_by(|one, other| other.0.total_cmp(&one.0));
    let found = Found::first(most, all.into_iter().map(|(_, series)| series.clone()));
    Ok(format!("{}\n{}", window.heading(), found.lines("series", summary)))
}
