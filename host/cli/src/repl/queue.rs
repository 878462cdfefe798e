#![allow(unused)]
impl super::Repl {
    pub(super) async fn queue(&mut self, rest: &str) -> anyhow::Result<()> {
        anyhow::bail!("unwritten")
    }
}
