//! Hands this process's flags on to the Palisades that it starts.

use std::ffi::OsString;

use anyhow::{Result, anyhow};
use clap::parser::ValueSource;
use clap::{CommandFactory, ValueHint};
use palisade_drive::Driver;

use crate::arguments::Arguments;
use crate::status::usage;

/// These are about one session, or one message.
const SINGULAR: [&str; 4] = ["continue", "resume", "record", "image"];

pub(crate) fn driver() -> Result<Driver> {
    Arguments::driver_without(&[])
}

impl Arguments {
    /// With none of the flags that have these names.
    pub(crate) fn driver_without(left_out: &[&str]) -> Result<Driver> {
        let command = Arguments::command();
        let (matches, mut flags) = (command.clone().try_get_matches()?, Vec::new());
        for argument in command.get_arguments() {
            let (id, Some(name)) = (argument.get_id().as_str(), argument.get_long()) else { continue };
            if matches.value_source(id) != Some(ValueSource::CommandLine)
                || name == "verbose"
                || left_out.contains(&name)
            {
                continue;
            } else if SINGULAR.contains(&name) {
                return Err(usage(anyhow!("--{name} is for the REPL and `palisade run`; leave it out")));
            } else if !argument.get_action().takes_values() {
                flags.push(format!("--{name}").into());
                continue;
            }
            for value in matches.get_raw(id).into_iter().flatten() {
                let is_path = argument.get_value_hint() == ValueHint::AnyPath;
                let mut flag = OsString::from(format!("--{name}="));
                flag.push(if is_path { std::path::absolute(value)?.into() } else { value.to_owned() });
                flags.push(flag);
            }
        }
        Ok(Driver { program: palisade_platform::program::own()?, flags })
    }
}
