//! `wasi:config/store`: a key is the secret with that name, if the plugin may ask for its value.

use wasmtime::StoreContextMut;
use wasmtime::component::{ComponentType, Linker, Lower};

use crate::call::Call;
use crate::is_secret_name;

const MAX_REMARKS: usize = 5;

/// Drafts are not compatible with each other by name, so each is linked.
pub(crate) const STORES: [&str; 2] = ["wasi:config/store@0.2.0-draft", "wasi:config/store@0.2.0-rc.1"];

#[derive(ComponentType, Lower)]
#[component(variant)]
enum Failure {
    #[component(name = "upstream")]
    Upstream(String),
    #[component(name = "io")]
    #[expect(dead_code, reason = "the type must have both cases")]
    Io(String),
}

impl Call {
    async fn setting(&mut self, key: String) -> Result<Option<String>, Failure> {
        let (answer, remark) = if self.gate.authority.grant.disclosable.contains(&key) {
            match self.disclose(key).await {
                Ok(value) => return Ok(Some(value)),
                // The guest may not pass the cause on.
                Err(error) => (Err(Failure::Upstream(error.message.clone())), error.message),
            }
        } else if is_secret_name(&key) {
            let grant = format!("palisade plugin grant {} reveal:{key}", self.plugin_name());
            (
                Ok(None),
                format!(
                    "{key} is not granted; the user can, with `palisade secret set {key}` and `{grant}`."
                ),
            )
        } else {
            (Ok(None), "It asked for a setting whose key cannot be a secret's name.".to_owned())
        };
        if self.remarks.len() < MAX_REMARKS && !self.remarks.contains(&remark) {
            self.remarks.push(remark);
        }
        answer
    }

    async fn settings(&mut self) -> Result<Vec<(String, String)>, Failure> {
        let mut all = Vec::new();
        for key in self.gate.authority.grant.disclosable.clone() {
            all.extend(self.setting(key.clone()).await?.map(|value| (key, value)));
        }
        Ok(all)
    }
}

pub(crate) fn link(linker: &mut Linker<Call>) -> wasmtime::Result<()> {
    STORES.into_iter().try_for_each(|name| {
        let mut store = linker.instance(name)?;
        store.func_wrap_async("get", |mut store: StoreContextMut<'_, Call>, (key,): (String,)| {
            Box::new(async move { Ok((store.data_mut().setting(key).await,)) })
        })?;
        store.func_wrap_async("get-all", |mut store: StoreContextMut<'_, Call>, (): ()| {
            Box::new(async move { Ok((store.data_mut().settings().await,)) })
        })
    })
}
