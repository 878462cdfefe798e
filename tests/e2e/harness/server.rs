//! A model server that gives scripted answers in order, and keeps the requests.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::Value;

/// An HTTP response, as it goes over the wire.
pub(crate) struct Answer {
    bytes: Vec<u8>,
    /// What is then sent again and again, until the client closes the connection.
    repeated: Option<String>,
}

impl Answer {
    pub(crate) fn http(status: u16, header: &str, body: impl std::fmt::Display) -> Self {
        Self {
            bytes: format!("HTTP/1.1 {status} X\r\nConnection: close\r\n{header}\r\n\r\n{body}").into(),
            repeated: None,
        }
    }

    pub(crate) fn file(content: Vec<u8>) -> Self {
        Self::typed("application/octet-stream", content)
    }

    pub(crate) fn typed(kind: &str, content: Vec<u8>) -> Self {
        let mut answer =
            Self::http(200, &format!("Content-Type: {kind}\r\nContent-Length: {}", content.len()), "");
        answer.bytes.extend(content);
        answer
    }

    pub(crate) fn json(status: u16, body: Value) -> Self {
        Self::http(status, "Content-Type: application/json", body)
    }

    pub(crate) fn events(events: impl IntoIterator<Item = impl std::fmt::Display>) -> Self {
        let body: String = events.into_iter().map(|event| format!("data: {event}\n\n")).collect();
        Self::http(200, "Content-Type: text/event-stream", body)
    }

    /// Keeps the connection open afterwards, until the client closes it.
    pub(crate) fn then_hang(self) -> Self {
        self.then_repeat(String::new())
    }

    pub(crate) fn then_repeat(self, text: String) -> Self {
        Self { repeated: Some(text), ..self }
    }

    pub(crate) fn silence() -> Self {
        Self { bytes: Vec::new(), repeated: Some(String::new()) }
    }
}

#[derive(Clone)]
pub(crate) struct Request {
    /// The request line and the headers, in lower case.
    pub(crate) head: String,
    pub(crate) body: String,
}

pub(crate) struct Server {
    pub(crate) port: u16,
    pub(crate) origin: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub(crate) fn new(script: impl IntoIterator<Item = Answer>) -> Self {
        let mut script = Vec::from_iter(script).into_iter();
        Self::routed(move |_, _| {
            script.next().unwrap_or_else(|| Answer::json(404, "the script has ended".into()))
        })
    }

    /// Answers by its own origin and the request's path.
    pub(crate) fn routed(mut answer: impl FnMut(&str, &str) -> Answer + Send + 'static) -> Self {
        Self::serving(move |origin, request| {
            answer(origin, request.head.split(' ').nth(1).unwrap_or_default())
        })
    }

    /// Answers by its own origin and the whole request.
    pub(crate) fn serving(mut answer: impl FnMut(&str, &Request) -> Answer + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let requests = Arc::new(Mutex::new(Vec::new()));
        let (origin, seen) = (format!("http://127.0.0.1:{port}"), Arc::clone(&requests));
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let request = read_request(&stream);
                let answer = answer(&origin, &request);
                seen.lock().unwrap().push(request);
                stream.set_nodelay(true).unwrap();
                // In small pieces, so that events and characters are split.
                let sent = answer.bytes.chunks(61).try_for_each(|piece| stream.write_all(piece));
                if let (Some(text), Ok(())) = (answer.repeated, sent) {
                    stream.set_read_timeout(Some(std::time::Duration::from_millis(50))).unwrap();
                    let open = move |stream: &mut TcpStream| {
                        stream.read(&mut [0]).is_err() && stream.write_all(text.as_bytes()).is_ok()
                    };
                    std::thread::spawn(move || while open(&mut stream) {});
                }
            }
        });
        Self { port, origin: format!("http://127.0.0.1:{port}"), requests }
    }

    pub(crate) fn url(&self) -> String {
        format!("{}/v1", self.origin)
    }

    pub(crate) fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    pub(crate) fn body(&self, request: usize) -> Value {
        serde_json::from_str(&self.requests()[request].body).unwrap()
    }

    /// The last request's messages, without the system's.
    pub(crate) fn messages(&self) -> Value {
        let body = self.body(self.requests().len() - 1);
        body["messages"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|message| message["role"] != "system")
            .cloned()
            .collect()
    }

    /// What the model was told of each call.
    pub(crate) fn results(&self) -> Vec<String> {
        let messages = self.messages();
        let results = messages.as_array().unwrap().iter().filter(|message| message["role"] == "tool");
        results.map(|message| message["content"].as_str().unwrap().to_owned()).collect()
    }

    pub(crate) fn assert_each_request_extends_the_last(&self) {
        let requests = self.requests();
        assert!(requests.len() > 1);
        for pair in requests.windows(2) {
            let start = pair[0].body.strip_suffix("]}").unwrap();
            assert!(pair[1].body.starts_with(start), "{}\n{}", pair[0].body, pair[1].body);
        }
    }
}

fn read_request(stream: &TcpStream) -> Request {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut head).is_ok_and(|read| read > 2) {}
    let head = head.to_lowercase();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let body = std::io::read_to_string(reader.take(length.unwrap_or(0))).unwrap_or_default();
    Request { head, body }
}
