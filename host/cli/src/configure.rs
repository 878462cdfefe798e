//! `palisade config`.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use palisade_store::Digest;
use serde_json::json;
use toml_edit::{DocumentMut, Item, Key, TableLike};

use crate::arguments::Options;
use crate::config::{self, Config};
use crate::draw::print;
use crate::home::Home;
use crate::input;
use crate::status::{Status, usage};
use crate::wiring::{self, Setting};

#[derive(clap::Subcommand)]
pub(crate) enum Action {
    /// Show each value, and where it comes from
    Get {
        /// Such as model, limits or limits.tool_calls [default: all]
        key: Option<String>,
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Change one key in your config.toml, whose comments stay
    Set {
        key: String,
        /// Text, or TOML such as 5, true or '["a", "b"]'
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
    /// Give one key its default again
    Unset { key: String },
    /// Open your config.toml in $VISUAL or $EDITOR, and save it if it is valid
    Edit,
}

/// Only `get` needs the config to be valid, so the others can mend it.
pub(crate) fn run(options: Options, action: Action) -> Result<Status> {
    let Home { config: path, data, .. } = Home::find().map_err(usage)?;
    match action {
        Action::Get { key, json } => return get(&Setting::load(options)?, key.as_deref(), json),
        Action::Set { key, value } => set(&path, &key, &value),
        Action::Unset { key } => unset(&path, &key),
        Action::Edit => edit(&path, &data),
    }
    .with_context(|| format!("{} is unchanged", path.display()))
    .map_err(usage)?;
    print(&format!("Saved {}.", path.display())).map(|()| Status::Done)
}

/// Each value that is no table, under its dotted key.
fn leaves(key: String, value: &toml::Value) -> Vec<(String, toml::Value)> {
    let Some(table) = value.as_table() else { return vec![(key, value.clone())] };
    let dot = if key.is_empty() { "" } else { "." };
    table.iter().flat_map(|(name, value)| leaves(format!("{key}{dot}{}", Key::new(name)), value)).collect()
}

/// Of the keys whose default does not depend on the model or the machine.
fn defaults() -> toml::Table {
    let config = Config::default();
    let (limits, tool_calls, environment) = (config.call_limits(), config.tool_calls(), config.environment());
    let (memory, result) = ((limits.memory_bytes >> 20) as u32, (limits.result_bytes >> 10) as u32);
    let (compute, call) = (limits.compute.as_secs() as u32, limits.total.as_secs() as u32);
    let (profile, offline, tool_calls) =
        (palisade_policy::Profile::default().to_string(), config.offline, tool_calls as u32);
    let subagents = config.subagents() as u32;
    let budget_kib = u32::from(config.rules.budget_kib());
    let keymap = config::Keymap::default().name();
    let review = palisade_policy::Review::default().to_string();
    let crate::undo::Settings { commands, watch, max_file_mb, max_files, max_snapshot_mb, max_history_mb } =
        config.undo;
    let (mode, guard) =
        (palisade_agent::Mode::default().to_string(), config.guard.limits(tool_calls.into(), None));
    let (events, time_s, repeats) =
        (guard.events.unwrap_or(0) as u32, config.guard.time_s, config.guard.repeats);
    let palisade_checks::Settings { detect, retries, timeout_s, .. } = config.verify;
    let crate::draw::Settings { reasoning, status_line, notify, notify_after_s } = config.display;
    let notify = format!("{notify:?}").to_lowercase();
    toml::toml! {
        mode = mode
        environment = environment
        keymap = keymap
        language = "auto"
        offline = offline
        profile = profile
        review = review
        [guard]
        events = events
        repeats = repeats
        time_s = time_s
        [verify]
        detect = detect
        retries = retries
        timeout_s = timeout_s
        [display]
        notify = notify
        notify_after_s = notify_after_s
        reasoning = reasoning
        status_line = status_line
        [limits]
        call_s = call
        compute_s = compute
        memory_mib = memory
        result_kib = result
        subagents = subagents
        tool_calls = tool_calls
        [rules]
        budget_kib = budget_kib
        [undo]
        commands = commands
        max_file_mb = max_file_mb
        max_files = max_files
        max_history_mb = max_history_mb
        max_snapshot_mb = max_snapshot_mb
        watch = watch
    }
}

fn get(setting: &Setting, wanted: Option<&str>, json: bool) -> Result<Status> {
    let (mut found, options) = (Vec::new(), &setting.options);
    let mut add = |source: &str, used: bool, key: &str, value: &toml::Value| {
        found.extend(
            leaves(key.to_owned(), value)
                .into_iter()
                .map(|(key, value)| (key, value, source.to_owned(), used)),
        );
    };
    add("default", true, "", &defaults().into());
    let text = |text: &Option<String>| text.clone().map(toml::Value::from);
    if let Some((source, policy)) = setting.rulebook.rules()?.policies.first() {
        let (given, config) = (&policy.defaults, &setting.config);
        for (key, value, used) in [
            ("provider", &given.provider, &config.provider),
            ("base_url", &given.base_url, &config.base_url),
            ("model", &given.model, &config.model),
        ] {
            text(value).inspect(|shown| add(source, value == used, key, shown));
        }
    }
    let own = config::load_with_table(&setting.home.config)?.1;
    add(&setting.home.config.display().to_string(), true, "", &own.into());
    setting.folder.settings().for_each(|(file, key, value, used)| add(file, used, &key, value));
    for (flag, key, value) in [
        ("--provider", "provider", text(&options.provider)),
        ("--base-url", "base_url", text(&options.base_url)),
        ("--model", "model", text(&options.model)),
        ("--environment", "environment", text(&options.environment)),
        ("--profile", "profile", options.profile.map(|profile| profile.to_string().into())),
        ("--sandbox", "sandbox.level", options.sandbox.map(|level| level.to_string().into())),
        ("--review", "review", options.review.review.map(|mode| mode.to_string().into())),
        ("--mode", "mode", options.course.mode.map(|mode| mode.to_string().into())),
        ("--verify", "verify.command", text(&options.course.verify)),
        ("--failover", "failover", options.models.failover.clone().map(Into::into)),
        ("--spending-limit", "spending_limit", options.models.spending_limit.map(|limit| limit.0.into())),
        ("--offline", "offline", options.offline.then_some(true.into())),
        (
            "--max-tool-calls",
            "limits.tool_calls",
            options.max_tool_calls.map(|most| most.cast_signed().into()),
        ),
    ] {
        value.inspect(|value| add(flag, true, key, value));
    }

    let is_wanted = |key: &str| {
        wanted.map_or(key != "version", |wanted| {
            key.strip_prefix(wanted).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        })
    };
    found.retain(|(key, ..)| is_wanted(key));
    found.sort_by(|one, other| one.0.cmp(&other.0));
    // The last that is in use counts, but lists add up.
    for at in 0..found.len() {
        let later =
            found[at + 1..].iter().take_while(|(key, ..)| *key == found[at].0).any(|(.., used)| *used);
        found[at].3 &= !later || found[at].1.is_array() && found[at].0 != "failover";
    }
    found.retain(|(_, _, source, used)| *used || source != "default");
    if json {
        let item = |(name, value, source, used): &(_, _, _, _)| json!({"name": name, "value": value, "source": source, "used": used});
        writeln!(io::stdout(), "{}", serde_json::Value::from_iter(found.iter().map(item)))?;
    } else {
        for (key, value, source, used) in &found {
            print(&format!("{key} = {value}  # {source}{}", if *used { "" } else { ", not used" }))?;
        }
    }
    match wanted.filter(|_| found.is_empty()) {
        Some(wanted) => Err(anyhow!("{wanted} is not set; `palisade config get` shows all that is")),
        None => Ok(Status::Done),
    }
}

/// The table that holds a dotted key, made if need be, and the key's last part.
fn holder<'a>(document: &'a mut DocumentMut, key: &str) -> Result<(&'a mut dyn TableLike, Key)> {
    let mut parts =
        Key::parse(key).ok().with_context(|| format!("{key:?} is no key, such as limits.tool_calls"))?;
    let last = parts.pop().context("the key is empty")?;
    let mut table: &mut dyn TableLike = document.as_table_mut();
    for part in parts {
        let mut new = toml_edit::Table::new();
        new.set_implicit(true);
        let inner = table.entry(&part).or_insert(Item::Table(new)).as_table_like_mut();
        table = inner.with_context(|| format!("{part} is no table"))?;
    }
    Ok((table, last))
}

fn set(path: &Path, key: &str, text: &str) -> Result<()> {
    ensure!(
        config::line_with_key(&format!("x = {text}")).is_none(),
        "that seems to hold a key or a password; `palisade secret set` stores those"
    );
    let with = |mut value: toml_edit::Value| {
        let mut document = config::document(path)?;
        let (table, name) = holder(&mut document, key)?;
        match table.get_mut(&name) {
            Some(Item::Value(old)) => {
                *value.decor_mut() = old.decor().clone();
                *old = value;
            }
            _ => drop(table.insert(&name, value.into())),
        }
        let changed = document.to_string();
        config::parse::<Config>(&changed).map(|_| changed)
    };
    // A model can be called 4.
    let changed = match text.parse() {
        Ok(typed) => with(typed).or_else(|error| with(text.into()).or(Err(error))),
        Err(_) => with(text.into()),
    };
    let before = items(config::document(path)?, key);
    if changed.is_err() {
        // A list may be wanted, and its brackets left out, or its quotes taken by the shell.
        let words = text.trim_matches(['[', ']']).split(',').map(|word| word.trim_matches([' ', '"']));
        for is_text in [false, true] {
            let item = |word: &str| {
                word.parse::<toml_edit::Value>().ok().filter(|_| !is_text).unwrap_or_else(|| word.into())
            };
            let mut list = toml_edit::Array::from_iter(before.iter().cloned().chain(words.clone().map(item)));
            list.fmt();
            let typed = list.to_string();
            let typed = shell_words::quote(&typed);
            ensure!(with(list.into()).is_err(), "{key} is a list: palisade config set {key} {typed}");
        }
    }
    let changed = changed?;
    config::save(path, &changed)?;
    let after = items(changed.parse()?, key);
    let plain = |item: &toml_edit::Value| {
        item.as_str().map_or_else(|| item.clone().decorated("", "").to_string(), str::to_owned)
    };
    let gone = before.iter().map(plain).filter(|old| after.iter().all(|new| plain(new) != *old));
    let gone = Vec::from_iter(gone).join(", ");
    wiring::tell((!gone.is_empty()).then(|| format!("A list is set whole, so {key} no longer has {gone}.")));
    Ok(())
}

/// Those of a key that holds a list.
fn items(mut document: DocumentMut, key: &str) -> Vec<toml_edit::Value> {
    let Ok((table, name)) = holder(&mut document, key) else { return Vec::new() };
    table.get(&name).and_then(Item::as_array).into_iter().flatten().cloned().collect()
}

/// The comments above the key stay, as they can be about more than it.
fn unset(path: &Path, key: &str) -> Result<()> {
    let mut document = config::document(path)?;
    let (table, name) = holder(&mut document, key)?;
    let above =
        table.key(&name).and_then(|key| key.leaf_decor().prefix()?.as_str()).unwrap_or_default().to_owned();
    let before = document.to_string();
    holder(&mut document, key)?.0.remove(&name).with_context(|| format!("it does not set {key}"))?;
    let mut after = document.to_string();
    if above.contains('#') {
        let lines = before.split_inclusive('\n').zip(after.split_inclusive('\n'));
        let at = lines.take_while(|(was, is)| was == is).map(|(line, _)| line.len()).sum();
        after.insert_str(at, &above.trim_end_matches([' ', '\t']).replace('\r', ""));
    }
    config::save(path, &after)
}

/// The editor gets a copy, so that the config is never left invalid.
fn edit(path: &Path, data: &Path) -> Result<()> {
    let old = if path.exists() { std::fs::read(path)? } else { config::document(path)?.to_string().into() };
    // An edit that was refused goes on, unless the config has changed since.
    let copy = data.join(format!("edits/config-{:.8}.toml", Digest::of(&old)));
    if !copy.exists() {
        palisade_store::replace_file(&copy, &old)?;
    }
    let text = input::edit(&copy).and_then(|()| config::read(&copy));
    let text = text.and_then(|text| config::parse::<Config>(&text).map(|_| text));
    if text.is_err() && std::fs::read(&copy).is_ok_and(|now| now == old) {
        std::fs::remove_file(&copy)?;
        return text.map(drop);
    }
    let kept = || format!("your edit stays in {}", copy.display());
    let text = text.with_context(|| format!("{}, and `palisade config edit` goes on with it", kept()))?;
    ensure!(
        !path.exists() || std::fs::read(path)? == old,
        "something else has changed it meanwhile; {}",
        kept()
    );
    config::save(path, &text).with_context(kept)?;
    Ok(std::fs::remove_file(copy)?)
}
