//! A session's events as OpenTelemetry traces, metrics and logs.
