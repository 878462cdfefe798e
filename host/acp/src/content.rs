//! What an editor sends, in a session's terms: a prompt's blocks, and its MCP servers.

use std::path::{Path, PathBuf};

use agent_client_protocol::Error;
use agent_client_protocol::v1::schema::{
    ContentBlock, EmbeddedResourceResource as Resource, HttpHeader, McpServer, McpServerHttp, McpServerSse,
};
use base64::prelude::{BASE64_STANDARD, Engine};
use palisade_drive::Message;
use palisade_model::Image;
use serde_json::{Map, Value, json};
use url::Url;

use crate::invalid;

const MAX_SERVERS: usize = 64;

/// A file, or some of its lines.
#[derive(Debug, PartialEq)]
struct Place {
    /// Relative to the workspace, if it is in there.
    path: String,
    /// The first and the last, from 1.
    lines: Option<(u64, u64)>,
}

impl Place {
    /// Editors write a range as `#L3:9`, `#L3-9` or `#L3-L9`.
    fn of(uri: &str, folder: &Path) -> Option<Self> {
        let url = Url::parse(uri).ok().or_else(|| Url::from_file_path(uri).ok())?;
        let path = Some(&url).filter(|url| url.scheme() == "file")?.to_file_path().ok()?;
        let path = path.strip_prefix(folder).unwrap_or(&path).to_str()?;
        let lines = url.fragment().and_then(|range| {
            let (first, last) = range.split_once([':', '-']).unwrap_or((range, range));
            let [first, last] = [first, last].map(|line| line.trim_start_matches('L').parse::<u64>().ok());
            // A selection can be made upwards.
            first.zip(last).map(|(first, last)| (first.min(last).max(1), first.max(last).max(1)))
        });
        Some(Self { path: if path.is_empty() { "." } else { path }.to_owned(), lines })
    }

    /// As a user would type it, so that it is read under the policy.
    fn mention(&self) -> String {
        let is_plain = self.path.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c));
        let quote = if is_plain {
            ""
        } else if self.path.contains('"') {
            "'"
        } else {
            "\""
        };
        let range = self.lines.map(|(first, last)| format!(":{first}-{last}")).unwrap_or_default();
        format!("@{quote}{}{quote}{range}", self.path)
    }
}

fn embedded(uri: &str, text: &str, folder: &Path) -> String {
    let source = match Place::of(uri, folder) {
        Some(Place { path, lines: Some((first, last)) }) => {
            format!("path={} lines=\"{first}-{last}\"", json!(path))
        }
        Some(Place { path, lines: None }) => format!("path={}", json!(path)),
        None => format!("uri={}", json!(uri)),
    };
    format!("<editor {source}>\n{}\n</editor>", text.strip_suffix('\n').unwrap_or(text))
}

fn image(uri: Option<&str>, media_type: String, data: String) -> Image {
    let name = uri.filter(|uri| !uri.starts_with("data:")).and_then(|uri| uri.rsplit('/').next());
    Image {
        name: format!("{:.100}", name.filter(|name| !name.is_empty()).unwrap_or("image")),
        media_type,
        data,
    }
}

/// The file whose content a block holds.
pub(crate) fn source(block: &ContentBlock, folder: &Path) -> Option<PathBuf> {
    let uri = match block {
        ContentBlock::Image(image) => image.uri.as_ref()?,
        ContentBlock::Resource(block) => match &block.resource {
            Resource::TextResourceContents(it) => &it.uri,
            Resource::BlobResourceContents(it) => &it.uri,
            _ => return None,
        },
        _ => return None,
    };
    Some(folder.join(Place::of(uri, folder)?.path))
}

/// Keeps two blocks from running into one word.
fn append(text: &mut String, more: &str) {
    if text.ends_with(|c: char| !c.is_whitespace()) && more.starts_with(|c: char| !c.is_whitespace()) {
        text.push(' ');
    }
    *text += more;
}

pub(crate) fn message(mut blocks: Vec<ContentBlock>, folder: &Path) -> Result<Message, Error> {
    // An editor can put the active file before a command.
    if let Some(at) = blocks.iter().position(|block| matches!(block, ContentBlock::Text(_)))
        && matches!(&blocks[at], ContentBlock::Text(block) if block.text.trim_start().starts_with('/'))
    {
        blocks[..=at].rotate_right(1);
    }
    let mut message = Message::default();
    for block in blocks {
        match block {
            ContentBlock::Text(block) => append(&mut message.text, &block.text),
            ContentBlock::Image(block) => {
                message.images.push(image(block.uri.as_deref(), block.mime_type, block.data))
            }
            ContentBlock::ResourceLink(link) => {
                append(
                    &mut message.text,
                    &Place::of(&link.uri, folder).map_or(link.uri, |place| place.mention()),
                );
            }
            ContentBlock::Resource(block) => match block.resource {
                Resource::TextResourceContents(it) => {
                    message.context.push(embedded(&it.uri, &it.text, folder))
                }
                Resource::BlobResourceContents(it) => {
                    match it.mime_type.filter(|kind| kind.starts_with("image/")) {
                        Some(kind) => message.images.push(image(Some(&it.uri), kind, it.blob)),
                        None => {
                            let text = BASE64_STANDARD
                                .decode(it.blob)
                                .ok()
                                .and_then(|bytes| String::from_utf8(bytes).ok());
                            let binary = || {
                                invalid(format!("{:.200} is neither text nor an image; link to it", it.uri))
                            };
                            message.context.push(embedded(&it.uri, &text.ok_or_else(binary)?, folder));
                        }
                    }
                }
                _ => return Err(invalid("a resource has to be text or an image")),
            },
            _ => return Err(invalid("a prompt can hold text, images and resources, and no audio")),
        }
    }
    Ok(message)
}

/// Each as `mcp.json` would have it.
pub(crate) fn servers(servers: Vec<McpServer>) -> Result<Map<String, Value>, Error> {
    if servers.len() > MAX_SERVERS {
        return Err(invalid(format!("a session takes at most {MAX_SERVERS} MCP servers from its editor")));
    }
    let remote = |kind: &str, url: String, headers: Vec<HttpHeader>| {
        let headers = Map::from_iter(headers.into_iter().map(|header| (header.name, header.value.into())));
        json!({"type": kind, "url": url, "headers": headers})
    };
    let mut entries = Map::new();
    for server in servers {
        let (name, entry) = match server {
            McpServer::Stdio(it) => {
                let env =
                    Map::from_iter(it.env.into_iter().map(|variable| (variable.name, variable.value.into())));
                (it.name, json!({"command": it.command.to_string_lossy(), "args": it.args, "env": env}))
            }
            McpServer::Http(McpServerHttp { name, url, headers, .. }) => (name, remote("http", url, headers)),
            McpServer::Sse(McpServerSse { name, url, headers, .. }) => (name, remote("sse", url, headers)),
            _ => return Err(invalid("an MCP server has to be on stdio, http or sse")),
        };
        if entries.insert(name.clone(), entry).is_some() {
            return Err(invalid(format!("two MCP servers are named {name:.100}; rename one in the editor")));
        }
    }
    Ok(entries)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_file_and_range_comes_back_from_its_uri() {
        let (pieces, mut random) =
            (["a", " ", "é", "#", "?", "%41", "\"", ":", "b/c"], fastrand::Rng::with_seed(9));
        for _ in 0..2000 {
            let name =
                String::from_iter((0..random.usize(..5)).map(|_| pieces[random.usize(..pieces.len())]));
            let (path, first, more) = (format!("f{name}"), random.u64(1..99), random.u64(..9));
            let (range, lines) = match random.usize(..4) {
                0 => ("#symbol".to_owned(), None),
                1 => (format!("#L{first}"), Some((first, first))),
                2 => (format!("?symbol=a#L{first}:{}", first + more), Some((first, first + more))),
                _ => (format!("#L{}-L{first}", first + more), Some((first, first + more))),
            };
            let uri = format!("{}{range}", Url::from_file_path(format!("/work/{path}")).unwrap());
            assert_eq!(Place::of(&uri, Path::new("/work")), Some(Place { path, lines }), "{uri}");
        }
    }
}
