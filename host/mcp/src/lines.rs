//! Turns a program's answer that cannot be parsed into an error. The SDK would drop it, and the call would wait.

use rmcp::model::{RequestId, ServerJsonRpcMessage};
use rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};

/// The same lines, with an error in place of each such answer. One that is too long is left to the SDK.
pub(crate) fn checked(output: impl AsyncRead + Send + Unpin + 'static) -> DuplexStream {
    let (reader, mut writer) = tokio::io::duplex(64 << 10);
    tokio::spawn(async move {
        let (mut output, mut starts) = (BufReader::new(output), true);
        loop {
            let mut line = Vec::new();
            let mut bounded = (&mut output).take(DEFAULT_MAX_LINE_LENGTH as u64);
            let Ok(1..) = bounded.read_until(b'\n', &mut line).await else { return };
            let ends = line.ends_with(b"\n");
            let error = if starts && ends { error_for(&line) } else { None };
            starts = ends;
            if writer.write_all(&error.map_or(line, String::into_bytes)).await.is_err() {
                return;
            }
        }
    });
    reader
}

fn error_for(line: &[u8]) -> Option<String> {
    let (line, is_lossy) = encoding_rs::UTF_8.decode_with_bom_removal(line);
    let cause = match is_lossy {
        true => "it is not UTF-8".to_owned(),
        false => serde_json::from_str::<ServerJsonRpcMessage>(&line).err()?.to_string(),
    };
    let error = json!({"code": -32700, "message": format!("its answer cannot be read: {cause}")});
    Some(format!("{}\n", json!({"jsonrpc": "2.0", "id": answered(line.as_bytes())?, "error": error})))
}

/// The request that a line answers, going only by its brackets and quotes.
fn answered(line: &[u8]) -> Option<RequestId> {
    let line = line.trim_ascii().strip_prefix(b"{")?;
    let (mut fields, mut start, mut depth, mut quoted, mut escaped) = (Vec::new(), 0, 0, false, false);
    for (at, byte) in line.iter().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => quoted = !quoted,
            _ if quoted => {}
            b',' | b'}' if depth == 0 => fields.push(&line[std::mem::replace(&mut start, at + 1)..at]),
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
    }
    fields.push(&line[start..]);
    let field = |key: &[u8]| {
        fields.iter().find_map(|field| field.trim_ascii().strip_prefix(key)?.trim_ascii().strip_prefix(b":"))
    };
    field(b"\"result\"").or(field(b"\"error\""))?;
    serde_json::from_slice(field(b"\"id\"")?).ok()
}

#[test]
fn an_answer_may_have_a_byte_order_mark_and_must_be_utf8() {
    let error = |text: &[u8]| {
        error_for(
            &[b"\xef\xbb\xbf", &br#"{"jsonrpc": "2.0", "id": 1, "result": {"a": ""#[..], text, b"\"}}\n"]
                .concat(),
        )
    };
    assert_eq!(error("é".as_bytes()), None);
    assert!(error(b"\xe9").unwrap().contains("its answer cannot be read: it is not UTF-8"));
}
