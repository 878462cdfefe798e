//! The process's OpenTelemetry providers: starts them, ends them in bounded time, and tells of a loss once.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak, mpsc};
use std::time::{Duration, Instant};

use opentelemetry::logs::LoggerProvider;
use opentelemetry::metrics::MeterProvider;
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::TracerProvider;
use opentelemetry::{Context, InstrumentationScope, KeyValue};
use opentelemetry_otlp::{
    LogExporter, MetricExporter, Protocol, SpanExporter, WithExportConfig, WithHttpConfig,
};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::logs::{SdkLogger, SdkLoggerProvider};
use opentelemetry_sdk::metrics::SdkMeterProvider;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::resource::TelemetryResourceDetector;
use opentelemetry_sdk::trace::{IdGenerator, RandomIdGenerator, Sampler, SdkTracer, SdkTracerProvider};

use crate::courier::{Courier, TIMEOUT};
use crate::instruments::Instruments;
use crate::{Error, Permit, Plan, Signal, Watch};

/// How long the end of the process waits for the collector.
const PARTING: Duration = Duration::from_secs(2);
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What all the sessions of a process send through.
pub struct Telemetry {
    pub(crate) tracer: SdkTracer,
    pub(crate) logger: SdkLogger,
    pub(crate) instruments: Instruments,
    pub(crate) content: bool,
    providers: (SdkTracerProvider, SdkMeterProvider, SdkLoggerProvider),
    couriers: Vec<Arc<Courier>>,
    watches: Mutex<Vec<Weak<Watch>>>,
    has_complained: AtomicBool,
}

/// The trace that `TRACEPARENT` and `TRACESTATE` name, as a CI job sets them. One that is not valid is none.
pub fn inherited_trace(variable: impl Fn(&str) -> Option<String>) -> Context {
    let fields = ["TRACEPARENT", "TRACESTATE"].into_iter();
    let fields: HashMap<_, _> =
        fields.filter_map(|name| Some((name.to_lowercase(), variable(name)?))).collect();
    TraceContextPropagator::new().extract_with_context(&Context::new(), &fields)
}

fn through<B: WithExportConfig + WithHttpConfig>(builder: B, courier: &Arc<Courier>) -> B {
    let builder = builder.with_protocol(Protocol::HttpBinary).with_endpoint(courier.route.shown());
    builder.with_timeout(TIMEOUT).with_shared_http_client(Arc::<Courier>::clone(courier))
}

impl Telemetry {
    /// Starts a thread for each signal, and connects to nothing yet. Call it within a tokio runtime.
    pub fn start(plan: Plan, door: &str, permit: &Permit) -> Result<Arc<Self>, Error> {
        let resource = Resource::builder_empty()
            .with_detector(Box::new(TelemetryResourceDetector))
            .with_attributes([
                KeyValue::new("service.name", "palisade"),
                KeyValue::new("service.version", VERSION),
                // Each process counts from zero, so its series must be its own.
                KeyValue::new("service.instance.id", RandomIdGenerator::default().new_trace_id().to_string()),
                KeyValue::new("palisade.door", door.to_owned()),
            ])
            .with_attributes(plan.resource.into_iter().map(|(name, value)| KeyValue::new(name, value)))
            .build();
        let couriers = plan.routes.into_iter().map(|route| Arc::new(Courier::new(route, Arc::clone(permit))));
        let couriers = Vec::from_iter(couriers);
        let of = |signal| couriers.iter().find(|courier| courier.route.signal == signal);

        let traces = SdkTracerProvider::builder().with_resource(resource.clone());
        let traces = match of(Signal::Traces) {
            Some(courier) => {
                traces.with_batch_exporter(through(SpanExporter::builder().with_http(), courier).build()?)
            }
            None => traces.with_sampler(Sampler::AlwaysOff),
        };
        let mut metrics = SdkMeterProvider::builder().with_resource(resource.clone());
        if let Some(courier) = of(Signal::Metrics) {
            metrics = metrics
                .with_periodic_exporter(through(MetricExporter::builder().with_http(), courier).build()?);
        }
        let mut logs = SdkLoggerProvider::builder().with_resource(resource);
        if let Some(courier) = of(Signal::Logs) {
            logs = logs.with_batch_exporter(through(LogExporter::builder().with_http(), courier).build()?);
        }
        let (traces, metrics, logs) = (traces.build(), metrics.build(), logs.build());
        let scope = InstrumentationScope::builder("palisade").with_version(VERSION).build();
        Ok(Arc::new(Self {
            tracer: traces.tracer_with_scope(scope.clone()),
            logger: logs.logger_with_scope(scope.clone()),
            instruments: Instruments::new(&metrics.meter_with_scope(scope)),
            content: plan.content,
            providers: (traces, metrics, logs),
            couriers,
            watches: Mutex::default(),
            has_complained: AtomicBool::new(false),
        }))
    }

    /// One more span or record has been made, which its courier should come to see.
    pub(crate) fn expect(&self, signal: Signal) {
        self.couriers
            .iter()
            .filter(|courier| courier.route.signal == signal)
            .for_each(|courier| courier.expect());
    }

    pub(crate) fn enrol(&self, watch: &Arc<Watch>) {
        let mut watches = self.watches.lock().unwrap_or_else(PoisonError::into_inner);
        watches.retain(|watch| watch.strong_count() > 0);
        watches.push(Arc::downgrade(watch));
    }

    /// What to tell the user of a loss, the first time that there is one.
    pub(crate) fn complaint(&self) -> Option<String> {
        self.couriers.iter().find_map(|courier| self.complain(courier, &courier.fault()?))
    }

    fn complain(&self, courier: &Courier, cause: &str) -> Option<String> {
        let is_first = !self.has_complained.swap(true, Ordering::Relaxed);
        is_first.then(|| format!("Telemetry has not reached {}: {cause}.", courier.route.shown()))
    }

    /// Sends what is left, for two seconds at most. Returns what to tell the user.
    pub fn finish(&self) -> Option<String> {
        let deadline = Instant::now() + PARTING;
        let watches = std::mem::take(&mut *self.watches.lock().unwrap_or_else(PoisonError::into_inner));
        watches.iter().rev().filter_map(Weak::upgrade).for_each(|watch| watch.finish());
        // Side by side, and on threads that can be left behind: the SDK's own limit does not cover metrics.
        let endings = self.couriers.iter().map(|courier| {
            let (signal, (traces, metrics, logs)) = (courier.route.signal, self.providers.clone());
            let (sender, ended) = mpsc::channel();
            let thread = std::thread::Builder::new().spawn(move || {
                drop(sender.send(match signal {
                    Signal::Traces => traces.shutdown(),
                    Signal::Metrics => metrics.shutdown(),
                    Signal::Logs => logs.shutdown(),
                }));
            });
            (courier, thread.map(|_| ended))
        });
        let faults = Vec::from_iter(endings).into_iter().filter_map(|(courier, ended)| {
            let fault = match ended
                .map(|ended| ended.recv_timeout(deadline.saturating_duration_since(Instant::now())))
            {
                Ok(Ok(sent)) => sent.err().map(|error| error.to_string()),
                Ok(Err(_)) => Some(format!("it did not answer in {PARTING:?}")),
                Err(error) => Some(error.to_string()),
            };
            Some((courier, courier.fault().or(fault).or_else(|| courier.shortfall())?))
        });
        Vec::from_iter(faults).first().and_then(|(courier, cause)| self.complain(courier, cause))
    }
}
