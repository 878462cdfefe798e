//! Just enough of OTLP's messages to count what is sent and what is rejected. The SDK tells of neither.
//! The field numbers are the same for every signal.

use prost::Message;

#[derive(Message)]
struct Batch {
    #[prost(message, repeated, tag = "1")]
    resources: Vec<Resource>,
}

#[derive(Message)]
struct Resource {
    #[prost(message, repeated, tag = "2")]
    scopes: Vec<Scope>,
}

#[derive(Message)]
struct Scope {
    #[prost(message, repeated, tag = "2")]
    items: Vec<()>,
}

#[derive(Message)]
struct Receipt {
    #[prost(message, optional, tag = "1")]
    partial_success: Option<Partial>,
}

#[derive(Message)]
struct Partial {
    #[prost(uint64, tag = "1")]
    rejected: u64,
}

/// The spans or records in a batch.
pub(crate) fn items(batch: &[u8]) -> usize {
    let resources = Batch::decode(batch).unwrap_or_default().resources;
    resources.iter().flat_map(|resource| &resource.scopes).map(|scope| scope.items.len()).sum()
}

/// How many a collector says that it has not kept. Some answer in JSON, which counts as none.
pub(crate) fn rejected(answer: &[u8]) -> u64 {
    Receipt::decode(answer).unwrap_or_default().partial_success.map_or(0, |partial| partial.rejected)
}
