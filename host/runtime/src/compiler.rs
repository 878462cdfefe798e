//! Turns a plugin into code that is ready to instantiate.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use wasmtime::component::{Component, HasSelf, Linker};
use wasmtime::{Config, Engine};

use crate::bindings::{self, PluginPre};
use crate::cache::Cache;
use crate::call::Call;
use crate::{LoadError, Plugin};

pub(crate) fn engine() -> wasmtime::Result<Engine> {
    // Components are stripped, so a backtrace would be a list of numbers.
    Engine::new(
        Config::new().epoch_interruption(true).wasm_backtrace_max_frames(None).generate_address_map(false),
    )
}

pub(crate) struct Compiler {
    linker: Linker<Call>,
    cache: Cache,
}

impl Compiler {
    pub(crate) fn new(engine: &Engine, cache: &Path) -> wasmtime::Result<Self> {
        let mut linker = Linker::new(engine);
        bindings::Plugin::add_to_linker::<_, HasSelf<_>>(&mut linker, |call| call)?;
        Ok(Self { linker, cache: Cache { folder: cache.join("code") } })
    }

    /// The plugin's code, compiled on another thread the first time.
    pub(crate) async fn ready(self: &Arc<Self>, plugin: &Arc<Plugin>) -> Result<PluginPre<Call>, LoadError> {
        let compile = || {
            let (compiler, plugin) = (Arc::clone(self), Arc::clone(plugin));
            async { tokio::task::spawn_blocking(move || compiler.compile(&plugin)).await? }
        };
        Ok(plugin.compiled.get_or_try_init(compile).await?.clone())
    }

    fn compile(&self, plugin: &Plugin) -> wasmtime::Result<PluginPre<Call>> {
        let (engine, name) = (self.linker.engine(), &plugin.manifest.name);
        let component = self.cache.load(engine, &plugin.digest).or_else(|miss| {
            let start = Instant::now();
            let component = Component::from_binary(engine, &(plugin.source)()?)?;
            tracing::debug!("compiled {name} in {:.0?}; the cache said: {miss:#}", start.elapsed());
            if let Err(error) = self.cache.save(&plugin.digest, &component) {
                tracing::warn!("{name} will be compiled again next time: {error:#}");
            }
            wasmtime::Result::<_>::Ok(component)
        })?;
        PluginPre::new(self.linker.instantiate_pre(&component)?)
    }
}
