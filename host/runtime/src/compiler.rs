//! Turns a plugin into code that is ready to instantiate.

use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use wasmtime::component::{Component, HasSelf, InstancePre, Linker};
use wasmtime::{Config, Engine};

use crate::bindings;
use crate::cache::Cache;
use crate::call::Call;
use crate::capability::{config, wasi};
use crate::{Code, LoadError};

pub(crate) fn engine() -> wasmtime::Result<Engine> {
    let mut config = Config::new();
    // Components are stripped, so a backtrace would be a list of numbers. host/bundle/build.rs must agree.
    config.epoch_interruption(true).wasm_backtrace_max_frames(None).generate_address_map(false);
    // Under `ulimit -v`, the 4 GiB that spares each memory its bounds checks would not fit.
    if palisade_platform::process::has_address_limit() {
        config.memory_reservation(0).memory_reservation_for_growth(16 << 20).memory_guard_size(64 << 10);
    }
    Engine::new(&config)
}

pub(crate) struct Compiler {
    engine: Engine,
    /// Made for the first plugin, so that starting up does not wait for it.
    linker: OnceLock<Result<Linker<Call>, String>>,
    cache: Cache,
}

impl Compiler {
    pub(crate) fn new(engine: &Engine, cache: &Path) -> Self {
        Self { engine: engine.clone(), linker: OnceLock::new(), cache: Cache { folder: cache.join("code") } }
    }

    fn linker(&self) -> wasmtime::Result<&Linker<Call>> {
        let link = || {
            let mut linker = Linker::new(&self.engine);
            bindings::Plugin::add_to_linker::<_, HasSelf<_>>(&mut linker, |call| call)?;
            config::link(&mut linker)?;
            wasi::link(&mut linker).map(|()| linker)
        };
        let linker = self.linker.get_or_init(|| link().map_err(|error| format!("{error:#}")));
        linker.as_ref().map_err(|cause| wasmtime::format_err!("{cause}"))
    }

    /// Compiled on another thread the first time.
    pub(crate) async fn ready(self: &Arc<Self>, code: &Arc<Code>) -> Result<InstancePre<Call>, LoadError> {
        let compile = || {
            let (compiler, code) = (Arc::clone(self), Arc::clone(code));
            async { tokio::task::spawn_blocking(move || compiler.compile(&code)).await? }
        };
        Ok(code.compiled.get_or_try_init(compile).await?.clone())
    }

    #[allow(unsafe_code, reason = "loading native code")]
    fn compile(&self, code: &Code) -> wasmtime::Result<InstancePre<Call>> {
        let (engine, name) = (&self.engine, &code.digest);
        // SAFETY: the caller of `Code::precompiled` vouches for the bytes. wasmtime refuses other settings than its own.
        let built_in = code.native.map(|native| unsafe { Component::deserialize(engine, native) });
        let refused = |error: &_| tracing::debug!("the built-in code of {name} is refused: {error:#}");
        let built_in = built_in.and_then(|loaded| loaded.inspect_err(refused).ok());
        let component = built_in.map_or_else(|| self.cache.load(engine, name), Ok).or_else(|miss| {
            let start = Instant::now();
            let component = Component::from_binary(engine, &(code.source)()?)?;
            tracing::debug!("compiled {name} in {:.0?}; the cache said: {miss:#}", start.elapsed());
            if let Err(error) = self.cache.save(&code.digest, &component) {
                tracing::warn!("{name} will be compiled again next time: {error:#}");
            }
            wasmtime::Result::<_>::Ok(component)
        })?;
        self.linker()?.instantiate_pre(&component)
    }
}
