//! WASI 0.2. Files are the workspace's, read-only, as a write through a stream could not be
//! journalled; HTTP is the same exchange as `palisade:http`; sockets are shut. There are clocks and
//! randomness, and no variables, arguments or input.

use std::sync::Arc;

use http_body_util::{BodyExt, Full, Limited};
use palisade_policy::{Action, Target};
use palisade_sandbox::MAX_BODY_BYTES;
use tokio::sync::Semaphore;
use wasmtime::component::{Linker, Resource, ResourceTable};
use wasmtime::{StoreContextMut, format_err};
use wasmtime_wasi::filesystem::{Descriptor, Dir, File};
use wasmtime_wasi::p2::bindings::filesystem::types::{DescriptorFlags, ErrorCode, OpenFlags, PathFlags};
use wasmtime_wasi::p2::pipe::MemoryOutputPipe;
use wasmtime_wasi::{FsPerms, OpenMode, WasiCtx, WasiCtxView, WasiView};
use wasmtime_wasi_http::{
    RequestOptions, WasiBody, WasiHttpCtx, WasiHttpCtxView, WasiHttpHooks, WasiHttpView,
};

use crate::bindings::{Error, ErrorKind};
use crate::call::Call;
use crate::exchange::{self, Sender};
use crate::gate::Gate;
use crate::workspace;

/// The version that wasmtime defines, and so the one whose `open-at` has to be replaced. Older
/// imports resolve to it.
const FILES: &str = "wasi:filesystem/types@0.2.12";
const MAX_HANDLES: usize = 256;
const MAX_OUTPUT_BYTES: usize = 1 << 20;
const MAX_OPEN_REQUESTS: usize = 16;

/// What one instance has of WASI.
pub(crate) struct Wasi {
    context: WasiCtx,
    table: ResourceTable,
    http: WasiHttpCtx,
    hooks: Hooks,
    /// Its output and its errors.
    pub(crate) output: MemoryOutputPipe,
}

impl Wasi {
    /// With no gate it has no files, and every request is refused.
    pub(crate) fn new(gate: Option<&Arc<Gate>>) -> Self {
        let (mut context, output) = (WasiCtx::builder(), MemoryOutputPipe::new(MAX_OUTPUT_BYTES));
        context.allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false);
        context.stdout(output.clone()).stderr(output.clone());
        if let Some((gate, scope)) = gate.and_then(|gate| Some((gate, gate.scope().ok()?)))
            && let Ok(rules) = scope.surroundings.rules()
            && let folder = gate.authority.grant.folder.clone().unwrap_or(".".into())
            && gate.allows(&scope, &rules, Action::Walk(&Target::Path(folder.clone())))
            && let Some(root) = &scope.surroundings.workspace.granted(&gate.authority.grant)
        {
            for name in [folder.to_string_lossy(), root.to_string_lossy()] {
                if let Err(error) = context.preopened_dir(root, name, FsPerms::ReadOnly) {
                    tracing::warn!("a plugin has no workspace: {error:#}");
                }
            }
        }
        let mut table = ResourceTable::new();
        table.set_max_capacity(MAX_HANDLES);
        let hooks = Hooks { gate: gate.cloned(), open: Arc::new(Semaphore::new(MAX_OPEN_REQUESTS)) };
        Self { context: context.build(), table, http: WasiHttpCtx::new(), hooks, output }
    }

    pub(crate) fn http_view(&mut self) -> WasiHttpCtxView<'_> {
        WasiHttpCtxView { hooks: &mut self.hooks, table: &mut self.table, ctx: &mut self.http }
    }

    pub(crate) fn view(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.context, table: &mut self.table }
    }
}

impl Call {
    fn wasi(&mut self) -> &mut Wasi {
        self.wasi.get_or_insert_with(|| Wasi::new(Some(&self.gate)))
    }

    /// Every descriptor but the workspace's own comes from here.
    async fn open_at(
        &mut self,
        folder: &Dir,
        path: &str,
        how: OpenFlags,
        flags: DescriptorFlags,
    ) -> Result<Descriptor, ErrorCode> {
        if how.intersects(OpenFlags::CREATE | OpenFlags::TRUNCATE) || flags.contains(DescriptorFlags::WRITE) {
            self.gate.refuse(format!(
                "writing {path:.200}: WASI's files are read-only, and `palisade:workspace` writes"
            ));
            return Err(ErrorCode::ReadOnly);
        }
        let path = palisade_platform::path::real(&folder.dir)?.join(path);
        let (site, target) = self.resolve(&path.to_string_lossy(), false).map_err(|_| ErrorCode::Invalid)?;
        let is_folder = path.is_dir();
        let action = if is_folder { Action::Walk(&target) } else { Action::Read(&target) };
        self.gate.permit_process(action).await.map_err(|_| ErrorCode::Access)?;
        let file = site.workspace.open_path(workspace::inside(&target).map_err(|_| ErrorCode::Access)?)?;
        match file.metadata()? {
            found if found.is_dir() => {
                Ok(Descriptor::Dir(Dir::new(file, FsPerms::ReadOnly, OpenMode::READ, false)))
            }
            _ if how.contains(OpenFlags::DIRECTORY) => Err(ErrorCode::NotDirectory),
            found if found.is_file() && !is_folder => {
                Ok(Descriptor::File(File::new(file, FsPerms::ReadOnly, OpenMode::READ, false)))
            }
            _ => Err(ErrorCode::Unsupported),
        }
    }
}

impl WasiView for Call {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        self.wasi().view()
    }
}

impl WasiHttpView for Call {
    fn http(&mut self) -> WasiHttpCtxView<'_> {
        self.wasi().http_view()
    }
}

pub(crate) fn link(linker: &mut Linker<Call>) -> wasmtime::Result<()> {
    type Opening = (Resource<Descriptor>, PathFlags, String, OpenFlags, DescriptorFlags);
    const OPEN: &str = "[method]descriptor.open-at";

    wasmtime_wasi::p2::add_to_linker_async(linker)?;
    wasmtime_wasi_http::p2::add_only_http_to_linker_async(linker)?;
    let open = |linker: &mut Linker<Call>| {
        linker.instance(FILES)?.func_wrap_async(
            OPEN,
            |mut store: StoreContextMut<'_, Call>, opening: Opening| {
                Box::new(async move {
                    let (call, (folder, _, path, how, flags)) = (store.data_mut(), opening);
                    let opened = match call.wasi().table.get(&folder)?.clone() {
                        Descriptor::Dir(folder) => call.open_at(&folder, &path, how, flags).await,
                        Descriptor::File(_) => Err(ErrorCode::NotDirectory),
                    };
                    Ok((match opened {
                        Ok(descriptor) => Ok(call.wasi().table.push(descriptor)?),
                        Err(code) => Err(code),
                    },))
                })
            },
        )
    };
    // If there is nothing to replace, wasmtime has moved on, and its own `open-at` would be used.
    open(linker).err().ok_or_else(|| format_err!("wasmtime does not define {FILES}"))?;
    open(linker.allow_shadowing(true))
}

struct Hooks {
    gate: Option<Arc<Gate>>,
    /// The host holds the bodies of these.
    open: Arc<Semaphore>,
}

type Pending<T> = Box<dyn Future<Output = wasmtime_wasi_http::Result<T>> + Send>;

impl WasiHttpHooks for Hooks {
    fn send_request(
        &mut self,
        request: http::Request<WasiBody>,
        options: Option<RequestOptions>,
        done: Pending<()>,
    ) -> Pending<(http::Response<WasiBody>, Pending<()>)> {
        use wasmtime_wasi_http::Error as Code;
        let (gate, place) = (self.gate.clone(), Arc::clone(&self.open).try_acquire_owned());
        Box::new(async move {
            let (gate, place) =
                (gate.ok_or(Code::HttpRequestDenied)?, place.map_err(|_| Code::ConnectionLimitReached)?);
            let (head, body) = request.into_parts();
            let body = Limited::new(body, MAX_BODY_BYTES)
                .collect()
                .await
                .map_err(|_| Code::HttpRequestBodySize(None))?;
            let url = exchange::parse(&head.uri.to_string()).map_err(|_| Code::HttpRequestUriInvalid)?;
            let request = http::Request::from_parts(head, body.to_bytes().into());
            let timeout = options.and_then(|options| options.first_byte_timeout).unwrap_or(exchange::TIMEOUT);
            let response = gate.exchange(&url, request, Sender::Plugin, timeout).await;
            let response = response.map_err(|Error { kind, message, .. }| match kind {
                ErrorKind::Denied => {
                    gate.refuse(message);
                    Code::HttpRequestDenied
                }
                ErrorKind::TimedOut => Code::HttpResponseTimeout,
                _ => Code::InternalError(Some(message)),
            })?;
            let hold = move |frame| (&place, frame).1;
            Ok((
                response.map(|body| {
                    Full::new(body.into()).map_frame(hold).map_err(|never| match never {}).boxed_unsync()
                }),
                done,
            ))
        })
    }
}
