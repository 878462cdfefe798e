//! The durable queue of tasks, embedded or on NATS JetStream.
