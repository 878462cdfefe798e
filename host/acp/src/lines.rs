//! The standard streams as lines, with a limit on their length.

use std::io;
use std::sync::Arc;

use agent_client_protocol::{ErrorCode, Lines};
use futures_util::{Sink, Stream, sink, stream};
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, Stdin, Stdout};
use tokio::sync::Mutex;

/// Room for as many images as a message can have.
const MAX_BYTES: u64 = 48 << 20;

type Output = Arc<Mutex<Stdout>>;

pub(crate) fn standard()
-> Lines<impl Sink<String, Error = io::Error> + Send, impl Stream<Item = io::Result<String>> + Send> {
    let output = Arc::new(Mutex::new(tokio::io::stdout()));
    let incoming =
        stream::unfold((BufReader::new(tokio::io::stdin()), Arc::clone(&output)), |mut ends| async {
            let line = read(&mut ends.0, &ends.1).await.transpose()?;
            Some((line, ends))
        });
    let outgoing =
        sink::unfold(output, |output, line| async move { write(&output, line).await.map(|()| output) });
    Lines::new(outgoing, incoming)
}

async fn write(output: &Output, line: String) -> io::Result<()> {
    let mut output = output.lock().await;
    output.write_all((line + "\n").as_bytes()).await?;
    output.flush().await
}

/// A line that cannot be taken is refused and passed over, as the sessions must outlast it.
async fn read(input: &mut BufReader<Stdin>, output: &Output) -> io::Result<Option<String>> {
    loop {
        let mut line = Vec::new();
        let (code, message) = match input.take(MAX_BYTES + 1).read_until(b'\n', &mut line).await? as u64 {
            0 => return Ok(None),
            1..=MAX_BYTES => match encoding_rs::UTF_8.decode_with_bom_removal(&line) {
                (_, true) => (ErrorCode::PARSE_ERROR, "a message must be UTF-8".to_owned()),
                (line, _) if line.trim().is_empty() => continue,
                (line, _) => return Ok(Some(line.trim().to_owned())),
            },
            _ => {
                while line.last().is_some_and(|&byte| byte != b'\n') {
                    line.clear();
                    input.take(MAX_BYTES).read_until(b'\n', &mut line).await?;
                }
                (ErrorCode::INVALID_REQUEST, format!("a message has at most {} MiB", MAX_BYTES >> 20))
            }
        };
        let refusal =
            json!({"jsonrpc": "2.0", "id": null, "error": {"code": code.value(), "message": message}});
        write(output, refusal.to_string()).await?;
    }
}
