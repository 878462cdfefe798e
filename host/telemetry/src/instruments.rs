//! The metrics, with the names, units and buckets that the GenAI conventions advise.

use opentelemetry::metrics::{Counter, Histogram, Meter};

/// 0.01 s to 81.92 s.
const REQUEST_BUCKETS: i32 = 14;
/// A turn or a command can take the better part of an hour.
const WORK_BUCKETS: i32 = 19;

pub(crate) struct Instruments {
    pub(crate) tokens: Histogram<u64>,
    pub(crate) requests: Histogram<f64>,
    pub(crate) first_chunks: Histogram<f64>,
    pub(crate) turns: Histogram<f64>,
    pub(crate) calls: Histogram<f64>,
    pub(crate) cost: Counter<f64>,
    pub(crate) approvals: Counter<u64>,
}

impl Instruments {
    pub(crate) fn new(meter: &Meter) -> Self {
        let seconds = |name: &'static str, description: &'static str, buckets: i32| {
            let bounds = (0..buckets).map(|step| 2f64.powi(step) / 100.0).collect();
            meter
                .f64_histogram(name)
                .with_description(description)
                .with_unit("s")
                .with_boundaries(bounds)
                .build()
        };
        Self {
            tokens: meter
                .u64_histogram("gen_ai.client.token.usage")
                .with_description("The tokens in a request, or in its reply")
                .with_unit("{token}")
                .with_boundaries((0..14).map(|step| 4f64.powi(step)).collect())
                .build(),
            requests: seconds(
                "gen_ai.client.operation.duration",
                "A request, with its retries",
                REQUEST_BUCKETS,
            ),
            first_chunks: seconds(
                "gen_ai.client.operation.time_to_first_chunk",
                "From a request to the start of its reply",
                REQUEST_BUCKETS,
            ),
            turns: seconds("palisade.turn.duration", "A turn, by how it ended", WORK_BUCKETS),
            calls: seconds("palisade.tool.duration", "A tool call, by how it ended", WORK_BUCKETS),
            cost: meter
                .f64_counter("palisade.cost")
                .with_description("What the models that have a price have cost")
                .with_unit("{USD}")
                .build(),
            approvals: meter
                .u64_counter("palisade.approvals")
                .with_description("Questions to the user, by their answers")
                .with_unit("{approval}")
                .build(),
        }
    }
}
