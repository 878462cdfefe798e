//! The user's language.

pub(crate) fn choose(_: &crate::config::Config) -> anyhow::Result<()> {
    Ok(())
}
