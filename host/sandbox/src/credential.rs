//! The credential proxy: plain HTTP from a command, to which the host adds a secret. It shares the
//! egress proxy's port, and takes that command's token as the first part of the path.

use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use crate::proxy::patiently;
use crate::{Judge, Refusal};

/// The largest body of a request or a response that the host makes for anyone.
pub const MAX_BODY_BYTES: usize = 32 << 20;

/// How many requests the host holds the bodies of. The rest wait.
static BUFFERS: tokio::sync::Semaphore = tokio::sync::Semaphore::const_new(16);

/// `target` is what follows the token: a secret's name, and then a path at its origin.
pub(crate) async fn relay(
    client: &mut BufReader<TcpStream>,
    head: &httparse::Request<'_, '_>,
    target: &str,
    length: u64,
    judge: &impl Judge,
) -> Result<(), Refusal> {
    if length > MAX_BODY_BYTES as u64 {
        return Err(Refusal(413, format!("a body has at most {} MiB", MAX_BODY_BYTES >> 20)));
    }
    let (secret, path) = target.split_at(target.find(['/', '?']).unwrap_or(target.len()));
    let mut request = http::Request::builder().method(head.method.unwrap_or_default());
    for header in &*head.headers {
        if header.name.eq_ignore_ascii_case("expect") {
            client.write_all(b"HTTP/1.1 100 Continue\r\n\r\n").await?;
        }
        request = request.header(header.name, header.value);
    }
    let _turn = BUFFERS.acquire().await;
    let mut body = vec![0; length as usize];
    patiently(client.read_exact(&mut body)).await?;
    let request = request.body(body).map_err(|error| Refusal(400, error.to_string()))?;

    let (answer, body) = judge.forward(secret, path, request).await?.into_parts();
    let mut head = format!("HTTP/1.1 {}\r\nConnection: close\r\n", answer.status).into_bytes();
    for (name, value) in &answer.headers {
        head.extend([name.as_str().as_bytes(), b": ", value.as_bytes(), b"\r\n"].concat());
    }
    // The command may have gone.
    drop(patiently(client.write_all(&[&head, &b"\r\n"[..], &body].concat())).await);
    Ok(())
}
