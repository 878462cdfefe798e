//! When an automation is due. It reads no clock.

use std::str::FromStr;

use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule, Seconds, Year};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

const MAX_BYTES: usize = 200;
const DAYS: [&str; 7] = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];

/// Times on the local clock. One that a change of the clocks skips comes right after the change, and one that it
/// repeats comes once.
#[derive(Clone, Debug)]
pub struct Schedule(Vec<Cron>);

/// Why a text is no schedule.
#[derive(Debug, thiserror::Error)]
#[error(
    "{text:?} is no schedule: {cause}. Write it as in \"08:00\", \"10:00, 14:00\", \"weekdays 9:30\", \"every 2 hours\" or \"0 8 * * 1-5\""
)]
pub struct ScheduleError {
    text: String,
    cause: String,
}

/// The minute and the hour.
fn time(word: &str) -> Option<(u8, u8)> {
    let (hour, minute) = match word {
        "midnight" => ("0", "00"),
        "noon" => ("12", "00"),
        _ => word.split_once(':').filter(|(_, minute)| minute.len() == 2)?,
    };
    Some((minute.parse().ok()?, hour.parse().ok()?)).filter(|&(minute, hour)| minute < 60 && hour < 24)
}

/// As cron writes them.
fn days(word: &str) -> Option<String> {
    let day = |word: &str| {
        DAYS.iter().position(|day| {
            day.starts_with(word.trim_end_matches('s')) && word.trim_end_matches('s').len() >= 3
        })
    };
    match (word, word.split_once('-')) {
        ("weekdays" | "weekday", _) => Some("1-5".to_owned()),
        ("weekends", _) => Some("0,6".to_owned()),
        (_, Some((first, last))) => {
            let (first, last) = (day(first)?, day(last)?);
            let numbers = (first..=first + (last + 7 - first) % 7).map(|number| (number % 7).to_string());
            Some(Vec::from_iter(numbers).join(","))
        }
        (_, None) => day(word).map(|number| number.to_string()),
    }
}

fn interval(count: &str, unit: &str) -> Result<String, String> {
    match (count.parse::<u8>().unwrap_or(0), unit.trim_end_matches('s')) {
        (24, "hour") => Ok("0 0 * * *".to_owned()),
        (60, "minute") => Ok("0 * * * *".to_owned()),
        (count @ 1.., "hour") if 24 % count == 0 => Ok(format!("0 */{count} * * *")),
        (count @ 1.., "minute") if 60 % count == 0 => Ok(format!("*/{count} * * * *")),
        _ => Err("an interval is hours that divide a day, or minutes that divide an hour".to_owned()),
    }
}

/// The lines of cron that a text in lower case stands for.
fn patterns(text: &str) -> Result<Vec<String>, String> {
    let words = Vec::from_iter(text.split([' ', '\t', ',']).filter(|word| !word.is_empty()));
    let is_cron = text.starts_with(|c: char| c.is_ascii_digit() || "*@".contains(c)) && !text.contains(':');
    let single = match words[..] {
        _ if is_cron => text.to_owned(),
        ["hourly"] => interval("1", "hour")?,
        ["daily"] => interval("24", "hours")?,
        ["every", unit @ ("hour" | "minute")] => interval("1", unit)?,
        ["every", count, unit] if count.parse::<u64>().is_ok() => interval(count, unit)?,
        _ => {
            let (mut on, mut at) = (Vec::new(), Vec::new());
            for word in
                words.iter().filter(|word| !["and", "at", "daily", "day", "every", "on"].contains(word))
            {
                match (time(word), days(word)) {
                    (Some(time), _) => at.push(time),
                    (_, Some(days)) => on.push(days),
                    _ => return Err(format!("{word} is neither a day nor a time from 00:00 to 23:59")),
                }
            }
            let on = if on.is_empty() { "*".to_owned() } else { on.join(",") };
            let lines = Vec::from_iter(at.iter().map(|(minute, hour)| format!("{minute} {hour} * * {on}")));
            return if lines.is_empty() { Err("it names no time".to_owned()) } else { Ok(lines) };
        }
    };
    Ok(vec![single])
}

impl FromStr for Schedule {
    type Err = ScheduleError;

    fn from_str(text: &str) -> Result<Self, ScheduleError> {
        let parser = CronParser::builder().seconds(Seconds::Disallowed).year(Year::Disallowed);
        let parser = parser.fixed_time_rule(FixedTimeRule::NoWildcard).build();
        let parse = || {
            if text.len() > MAX_BYTES {
                return Err(format!("it has more than {MAX_BYTES} bytes"));
            }
            let lines = patterns(&text.trim().to_lowercase())?;
            let crons = lines.iter().map(|line| {
                parser.parse(line).map_err(|error| error.to_string().trim_end_matches('.').to_owned())
            });
            let schedule = Self(crons.collect::<Result<_, _>>()?);
            let first = schedule.next(&Timestamp::UNIX_EPOCH.to_zoned_datetime(TimeZone::UTC));
            first.map(|_| schedule).ok_or("that day never comes".to_owned())
        };
        parse().map_err(|cause| ScheduleError { text: format!("{text:.80}"), cause })
    }
}

impl Schedule {
    /// Its first time after this one, in the same zone.
    pub fn next(&self, after: &ZonedDateTime) -> Option<ZonedDateTime> {
        self.0.iter().filter_map(|cron| cron.find_next_occurrence(after, false).ok()).min()
    }

    /// Whether any of its times is after `since` and has come. However many are, that is one run.
    pub fn is_due(&self, since: Timestamp, now: &ZonedDateTime) -> bool {
        self.next(&since.to_zoned_datetime(now.time_zone().clone())).is_some_and(|next| next <= *now)
    }
}

#[cfg(test)]
mod tests {
    use jiff::ToSpan;

    use super::*;

    /// When a timer that fires each minute runs it, in central Europe.
    fn runs(text: &str, from: &str, hours: i64) -> String {
        let zone = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        let start = from.parse::<jiff::civil::DateTime>().unwrap().to_zoned_datetime(zone).unwrap();
        let (schedule, mut since, mut runs) =
            (text.parse::<Schedule>().unwrap(), start.timestamp(), Vec::new());
        for now in (1..=hours * 60).map(|minute| &start + (minute * 60_000 + 300).milliseconds()) {
            if schedule.is_due(since, &now) {
                since = now.timestamp();
                runs.push(now.strftime("%a %H:%M").to_string());
            }
        }
        runs.join(", ")
    }

    #[test]
    fn each_form_runs_at_its_local_times() {
        for (text, hours, expected) in [
            ("08:00", 48, "Fri 08:00, Sat 08:00"),
            ("10:00, 14:30 and 18:00", 24, "Fri 10:00, Fri 14:30, Fri 18:00"),
            (" Midnight ", 24, "Sat 00:00"),
            ("every 2 hours", 5, "Fri 02:00, Fri 04:00"),
            ("every 30 minutes", 1, "Fri 00:30, Fri 01:00"),
            ("weekdays at 9:30", 96, "Fri 09:30, Mon 09:30"),
            ("every Sunday, sat noon", 96, "Sat 12:00, Sun 12:00"),
            ("sun-mon 7:00", 120, "Sun 07:00, Mon 07:00"),
            ("15 6 * * MON", 96, "Mon 06:15"),
        ] {
            assert_eq!(runs(text, "2027-01-01T00:00", hours), expected, "{text}");
        }
    }

    #[test]
    fn a_time_that_the_clocks_skip_or_repeat_runs_once() {
        assert_eq!(runs("02:30", "2027-03-27T00:00", 60), "Sat 02:30, Sun 03:00, Mon 02:30");
        assert_eq!(runs("02:30", "2027-10-30T00:00", 60), "Sat 02:30, Sun 02:30, Mon 02:30");
        assert_eq!(runs("08:00", "2027-10-30T00:00", 48), "Sat 08:00, Sun 08:00");
    }

    #[test]
    fn what_is_no_schedule_is_refused_with_its_cause() {
        for (text, cause) in [
            ("", "it names no time"),
            ("24:00", "24:00 is neither a day nor a time from 00:00 to 23:59"),
            ("every 5 hours", "an interval is hours that divide a day, or minutes that divide an hour"),
            ("0 0 30 2 *", "that day never comes"),
            (&"08:00 ".repeat(40), "it has more than 200 bytes"),
        ] {
            assert_eq!(text.parse::<Schedule>().unwrap_err().cause, cause);
        }
    }

    #[test]
    fn whatever_is_taken_for_a_schedule_has_a_next_time() {
        let (mut random, now) =
            (fastrand::Rng::with_seed(8), Timestamp::UNIX_EPOCH.to_zoned_datetime(TimeZone::UTC));
        let words = [
            "every", "0", "2", "300", "hours", "*", "* * *", "*/0", "8:00", "é:é", "mon", "fri-", "sat-tue",
            "@", "L", ",",
        ];
        for _ in 0..3000 {
            let text = Vec::from_iter((0..random.usize(..5)).filter_map(|_| random.choice(words))).join(" ");
            assert!(
                text.parse::<Schedule>().ok().is_none_or(|schedule| schedule.next(&now).unwrap() > now),
                "{text}"
            );
        }
    }
}
