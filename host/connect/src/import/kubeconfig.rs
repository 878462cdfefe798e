//! A kubeconfig, or a list of them merged as kubectl does it: the first to have a name wins.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use palisade_platform::path::Canonical;
use palisade_secrets::{Lease, Program, leads_into, variable};
use serde_json::{Value, json};

use super::{Imported, Profiles, certificates, located, text_if_any, text_of, untrusted};
use crate::Source;

const OTHER_LOGINS: &str = "use another context, --login token or --login certificate";

/// A cluster, a user or a context.
struct Entry {
    fields: Value,
    file: PathBuf,
    is_in_workspace: bool,
}

#[derive(Default)]
pub(super) struct Kubeconfig {
    /// By kind and name.
    entries: BTreeMap<(&'static str, String), Entry>,
    current: Option<String>,
    workspace: PathBuf,
}

/// YAML makes a number of a name such as 2024.
fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()).filter(|text| !text.is_empty()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

impl Entry {
    fn text(&self, key: &str) -> Option<String> {
        text(&self.fields[key])
    }

    /// A relative one starts at its own file's folder.
    fn beside(&self, path: &str) -> PathBuf {
        self.file.with_file_name("").join(path).components().collect()
    }

    /// From `KEY-data`, or from the file that `KEY` names.
    fn pem(&self, key: &str) -> Result<Option<String>, String> {
        let Some(data) = self.text(&format!("{key}-data")) else {
            return self.text(key).map(|path| text_of(&self.beside(&path))).transpose();
        };
        let bytes = STANDARD.decode(String::from_iter(data.split_whitespace())).ok();
        let pem = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
        pem.map(Some).ok_or_else(|| format!("{key}-data in {} is not PEM in base64", self.file.display()))
    }

    fn identity(&self) -> Result<Option<String>, String> {
        match (self.pem("client-certificate")?, self.pem("client-key")?) {
            (None, None) => Ok(None),
            (Some(chain), Some(key))
                if chain.contains("BEGIN CERTIFICATE") && key.contains("PRIVATE KEY") =>
            {
                Ok(Some(format!("{}\n{}", chain.trim(), key.trim())))
            }
            _ => Err("its user needs both a client-certificate and a client-key, in PEM".to_owned()),
        }
    }

    fn program(&self, cluster: &Entry, authority: Option<&str>) -> Result<Program, String> {
        let exec = &self.fields["exec"];
        if self.is_in_workspace {
            return Err(untrusted(&self.file, "names a program"));
        } else if exec["interactiveMode"] == "Always" {
            return Err(format!(
                "its user's program needs a terminal, which it would not get; {OTHER_LOGINS}"
            ));
        }
        let mut command = text(&exec["command"]).ok_or("its user's exec has no command")?;
        if command.contains('/') {
            command = self.beside(&command).display().to_string();
        }
        let arguments = items(&exec["args"]).iter().map(|word| text(word).unwrap_or_default());
        let variables = items(&exec["env"])
            .iter()
            .filter_map(|one| Some((text(&one["name"])?, text(&one["value"]).unwrap_or_default())));
        let mut info = json!({"apiVersion": exec["apiVersion"], "kind": "ExecCredential", "spec": {"interactive": false}});
        if exec["provideClusterInfo"] == true {
            let own = items(&cluster.fields["extensions"])
                .iter()
                .find(|one| one["name"] == "client.authentication.k8s.io/exec");
            info["spec"]["cluster"] = json!({
                "server": cluster.fields["server"],
                "certificate-authority-data": authority.map(|pem| STANDARD.encode(pem)),
                "config": own.map(|one| &one["extension"]),
            });
        }
        Ok(Program {
            words: [command].into_iter().chain(arguments).collect(),
            variables: variables.chain([("KUBERNETES_EXEC_INFO".to_owned(), info.to_string())]).collect(),
        })
    }
}

impl Kubeconfig {
    pub(super) fn read(files: Option<&str>, workspace: &Path) -> Result<Self, String> {
        let list = files
            .map(str::to_owned)
            .or_else(|| variable("KUBECONFIG"))
            .unwrap_or("~/.kube/config".to_owned());
        let mut all = Self { workspace: workspace.to_owned(), ..Self::default() };
        for file in std::env::split_paths(&list).filter(|path| !path.as_os_str().is_empty()) {
            let file = located(&file, workspace);
            let Some(yaml) = text_if_any(&file)?.filter(|yaml| !yaml.trim().is_empty()) else { continue };
            // The parser's own words quote the file, and so its keys.
            let config: Value = serde_saphyr::from_str(&yaml).map_err(|error| {
                if matches!(error.without_snippet(), serde_saphyr::Error::Budget { .. }) {
                    let way_out = "`kubectl config view --minify --raw` prints one context";
                    return format!(
                        "{} has too many entries or is nested too deep; {way_out}",
                        file.display()
                    );
                }
                let place = error.location().map(|place| format!(", at line {}", place.line()));
                format!("{} is not YAML{}", file.display(), place.unwrap_or_default())
            })?;
            all.current = all.current.or(text(&config["current-context"]));
            let is_in_workspace = leads_into(workspace, &file);
            for kind in ["cluster", "user", "context"] {
                for item in items(&config[format!("{kind}s")]) {
                    let entry = Entry { fields: item[kind].clone(), file: file.clone(), is_in_workspace };
                    all.entries.entry((kind, text(&item["name"]).unwrap_or_default())).or_insert(entry);
                }
            }
        }
        if all.names().is_empty() {
            return Err(format!(
                "there is no context in {list}; --set kubeconfig=FILE names another file, and --login token needs none"
            ));
        }
        Ok(all)
    }

    fn entry(&self, kind: &'static str, name: String) -> Result<&Entry, String> {
        self.entries
            .get(&(kind, name.clone()))
            .ok_or_else(|| format!("the kubeconfig has no {kind} {name:?}"))
    }

    fn token(
        &self,
        user: &Entry,
        cluster: &Entry,
        authority: Option<&str>,
    ) -> Result<Option<(Source, Option<String>)>, String> {
        if let Some(path) = user.text("tokenFile").map(|path| user.beside(&path)) {
            let is_outside = !path.canonical().is_ok_and(|real| real.starts_with(&self.workspace));
            return match (leads_into(&self.workspace, &path), is_outside) {
                (false, _) if !user.is_in_workspace => Ok(Some((Source::Leased(Lease::File(path)), None))),
                (_, false) => Ok(Some((Source::Stored, Some(text_of(&path)?.trim().to_owned())))),
                (_, true) if user.is_in_workspace => {
                    Err(untrusted(&user.file, "its tokenFile is no file there"))
                }
                (_, true) => Err(untrusted(&path, "leads to no file there")),
            };
        } else if let Some(token) = user.text("token") {
            return Ok(Some((Source::Stored, Some(token.trim().to_owned()))));
        }
        let program =
            user.fields["exec"].is_object().then(|| user.program(cluster, authority)).transpose()?;
        Ok(program.map(|program| (Source::Leased(Lease::Kubernetes(program)), None)))
    }
}

/// Refuses what a connection would do otherwise than kubectl.
fn check(cluster: &Entry, user: &Entry, server: &str, has_ca: bool) -> Result<(), String> {
    let host = url::Url::parse(server).ok().and_then(|url| url.host_str().map(str::to_owned));
    let cause = if cluster.fields["insecure-skip-tls-verify"] == true && !has_ca {
        "its cluster has insecure-skip-tls-verify, and Palisade always verifies a server; give the cluster's CA with --ca FILE, which `kubectl get configmap kube-root-ca.crt -o jsonpath='{.data.ca\\.crt}'` prints".to_owned()
    } else if server.starts_with("http://") {
        "its cluster has no TLS, and kubectl would send no credential there; use --login token if you mean to"
            .to_owned()
    } else if cluster.text("proxy-url").is_some() {
        "its cluster has a proxy-url, which Palisade does not use; set HTTPS_PROXY, and use a context without one".to_owned()
    } else if cluster.text("tls-server-name").is_some_and(|name| Some(name) != host) {
        format!(
            "its cluster has a tls-server-name, and Palisade verifies the address's own name; {OTHER_LOGINS}"
        )
    } else if user.text("as").is_some() || !items(&user.fields["as-groups"]).is_empty() {
        format!(
            "its user acts `as` another, and Palisade would act with the user's own rights; {OTHER_LOGINS}"
        )
    } else {
        return Ok(());
    };
    Err(cause)
}

impl Profiles for Kubeconfig {
    fn names(&self) -> Vec<String> {
        self.entries.keys().filter(|(kind, _)| *kind == "context").map(|(_, name)| name.clone()).collect()
    }

    fn usual(&self) -> Option<String> {
        self.current.clone()
    }

    fn take(&self, name: Option<&str>, has_ca: bool) -> Result<Imported, String> {
        let choices = format!("--set context=NAME chooses among {}", self.names().join(", "));
        let name = name.ok_or_else(|| format!("the kubeconfig has no current context; {choices}"))?;
        let context =
            self.entry("context", name.to_owned()).map_err(|cause| format!("{cause}; {choices}"))?;
        let take = || {
            let [cluster, user] =
                ["cluster", "user"].map(|kind| self.entry(kind, context.text(kind).unwrap_or_default()));
            let (cluster, user) = (cluster?, user?);
            if let Some(local) =
                [context, cluster].iter().find(|one| one.is_in_workspace && !user.is_in_workspace)
            {
                return Err(untrusted(&local.file, "says where a credential from another file goes"));
            }
            let mut keys =
                user.text("client-key").map(|path| user.beside(&path).canonical()).into_iter().flatten();
            if user.is_in_workspace && keys.any(|real| !real.starts_with(&self.workspace)) {
                return Err(untrusted(&user.file, "its client-key is no file there"));
            }
            let server = cluster.text("server").ok_or("its cluster has no server")?;
            check(cluster, user, &server, has_ca)?;
            let authority = if has_ca {
                None
            } else {
                cluster.pem("certificate-authority")?.map(certificates).transpose()?
            };
            let mut secrets = BTreeMap::new();
            secrets.extend(self.token(user, cluster, authority.as_deref())?.map(|token| ("token", token)));
            secrets.extend(user.identity()?.map(|pem| ("certificate", (Source::Stored, Some(pem)))));
            if secrets.is_empty() {
                return Err(format!(
                    "its user has no token, certificate or exec, and Palisade takes no auth-provider or password; {OTHER_LOGINS}"
                ));
            }
            let namespace = context.text("namespace").map(|namespace| ("namespace", namespace));
            let settings = [("address", server)].into_iter().chain(namespace).collect();
            Ok(Imported {
                about: format!("the context {name} of {}", context.file.display()),
                settings,
                secrets,
                authority,
            })
        };
        take().map_err(|cause| format!("the context {name} cannot be used: {cause}"))
    }
}
