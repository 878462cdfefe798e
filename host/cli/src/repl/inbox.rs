#![allow(unused)]
impl super::Repl {
    pub(super) async fn inbox(&mut self, rest: &str) -> anyhow::Result<()> {
        anyhow::bail!("unwritten")
    }
}
