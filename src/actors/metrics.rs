//! The process's `metrics` recorder: counts and latencies in constant memory, for `doc_status` and `/metrics`.

use std::{
    collections::BTreeMap,
    fmt::Write,
    sync::{
        Arc, LazyLock, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use metrics::{Counter, Gauge, Histogram, HistogramFn, Key, KeyName, Label, Metadata, Recorder, SharedString, Unit};
use metrics_util::{
    registry::{Registry, Storage},
    storage::Summary,
};
use schemars::JsonSchema;
use serde::Serialize;

const CALL_SECONDS: &str = "apple_docs_call_seconds";
const CALL_ERRORS: &str = "apple_docs_call_errors_total";
const REFUSALS: &str = "apple_docs_refusals_total";
const RESTARTS: &str = "apple_docs_restarts_total";
const QUEUE: &str = "apple_docs_queue_depth";
const QUANTILES: [f64; 3] = [0.5, 0.95, 0.99];

static REGISTRY: LazyLock<Registry<Key, Sketches>> = LazyLock::new(|| Registry::new(Sketches));

/// A sketch of the values, and their sum.
struct Latencies(Mutex<(Summary, f64)>);

impl Latencies {
    fn lock(&self) -> MutexGuard<'_, (Summary, f64)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl HistogramFn for Latencies {
    fn record(&self, value: f64) {
        let (sketch, sum) = &mut *self.lock();
        sketch.add(value);
        *sum += value;
    }
}

struct Sketches;

impl Storage<Key> for Sketches {
    type Counter = Arc<AtomicU64>;
    type Gauge = Arc<AtomicU64>;
    type Histogram = Arc<Latencies>;

    fn counter(&self, _: &Key) -> Self::Counter {
        Arc::default()
    }

    fn gauge(&self, _: &Key) -> Self::Gauge {
        Arc::default()
    }

    fn histogram(&self, _: &Key) -> Self::Histogram {
        Arc::new(Latencies(Mutex::new((Summary::new(0.01, 2048, 1e-9), 0.0))))
    }
}

struct IntoRegistry;

impl Recorder for IntoRegistry {
    fn describe_counter(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}

    fn describe_gauge(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}

    fn describe_histogram(&self, _: KeyName, _: Option<Unit>, _: SharedString) {}

    fn register_counter(&self, key: &Key, _: &Metadata) -> Counter {
        REGISTRY.get_or_create_counter(key, |counter| Counter::from_arc(counter.clone()))
    }

    fn register_gauge(&self, key: &Key, _: &Metadata) -> Gauge {
        REGISTRY.get_or_create_gauge(key, |gauge| Gauge::from_arc(gauge.clone()))
    }

    fn register_histogram(&self, key: &Key, _: &Metadata) -> Histogram {
        REGISTRY.get_or_create_histogram(key, |latencies| Histogram::from_arc(latencies.clone()))
    }
}

/// Only the first call in a process does anything.
pub fn install() {
    let _ = metrics::set_global_recorder(IntoRegistry);
    // A series that is absent cannot be told from one that nobody records.
    metrics::counter!(REFUSALS).increment(0);
    move_queue(0.0);
}

pub fn count_call(tool: &'static str, mode: Option<&'static str>, took: Duration, failed: bool) {
    let mut labels = vec![Label::new("tool", tool)];
    labels.extend(mode.map(|mode| Label::new("mode", mode)));
    metrics::counter!(CALL_ERRORS, labels.clone()).increment(failed.into());
    metrics::histogram!(CALL_SECONDS, labels).record(took);
}

pub fn count_refusal() {
    metrics::counter!(REFUSALS).increment(1);
}

pub fn count_restart(actor: &'static str) {
    metrics::counter!(RESTARTS, "actor" => actor).increment(1);
}

pub fn move_queue(change: f64) {
    metrics::gauge!(QUEUE).increment(change);
}

#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Figures {
    pub calls: Vec<CallFigures>,
    /// Calls admitted and not yet answered.
    pub queue_depth: u64,
    pub refusals: u64,
    /// By actor; `worker` counts panics in read workers.
    pub restarts: BTreeMap<String, u64>,
    /// Those of builds, the connection pool, the workers and the bridge, as `/metrics` names them.
    pub series: BTreeMap<String, f64>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CallFigures {
    pub tool: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,
    pub calls: u64,
    pub errors: u64,
    pub p50_ms: f64,
    pub p95_ms: f64,
    pub p99_ms: f64,
}

pub fn figures() -> Figures {
    let label =
        |key: &Key, name: &str| key.labels().find(|label| label.key() == name).map(|label| label.value().to_owned());
    let count = |key: &Key| REGISTRY.get_counter(key).map_or(0, |count| count.load(Relaxed));
    let mut figures = Figures { refusals: count(&Key::from_static_name(REFUSALS)), ..Figures::default() };
    REGISTRY.visit_counters(|key, count| {
        figures.restarts.extend(label(key, "actor").map(|actor| (actor, count.load(Relaxed))))
    });
    for (key, latencies) in REGISTRY.get_histogram_handles().iter().filter(|(key, _)| key.name() == CALL_SECONDS) {
        let errors = count(&Key::from_parts(CALL_ERRORS, key.labels()));
        let (sketch, _) = &*latencies.lock();
        let [p50_ms, p95_ms, p99_ms] = QUANTILES.map(|q| (sketch.quantile(q).unwrap_or(0.0) * 1e6).round() / 1e3);
        let (tool, mode, calls) = (label(key, "tool").unwrap_or_default(), label(key, "mode"), sketch.count() as u64);
        figures.calls.push(CallFigures { tool, mode, calls, errors, p50_ms, p95_ms, p99_ms });
    }
    figures.calls.sort_by(|a, b| (&a.tool, &a.mode).cmp(&(&b.tool, &b.mode)));
    for ((name, _), samples) in families() {
        match name.as_str() {
            QUEUE => figures.queue_depth = samples.values().sum::<f64>() as u64,
            CALL_SECONDS | CALL_ERRORS | REFUSALS | RESTARTS => {}
            _ => figures.series.extend(samples.into_iter().filter(|(series, _)| !series.contains("quantile="))),
        }
    }
    figures
}

/// Prometheus's text format.
pub fn prometheus() -> String {
    let mut text = String::new();
    for ((name, kind), samples) in families() {
        let _ = writeln!(text, "# TYPE {name} {kind}");
        samples.iter().for_each(|(series, value)| _ = writeln!(text, "{series} {value}"));
    }
    text
}

/// By name and type, each series with its value.
fn families() -> BTreeMap<(String, &'static str), BTreeMap<String, f64>> {
    let mut families = BTreeMap::<_, BTreeMap<_, _>>::new();
    let mut add = |key: &Key, kind: &'static str, suffix: &str, quantile: Option<f64>, value: f64| {
        // Label values are our own constants, so none needs escaping.
        let mut labels: Vec<String> =
            key.labels().map(|label| format!("{}=\"{}\"", label.key(), label.value())).collect();
        labels.extend(quantile.map(|q| format!("quantile=\"{q}\"")));
        let labels = if labels.is_empty() { String::new() } else { format!("{{{}}}", labels.join(",")) };
        families
            .entry((key.name().to_owned(), kind))
            .or_default()
            .insert(format!("{}{suffix}{labels}", key.name()), value);
    };
    REGISTRY.visit_counters(|key, count| add(key, "counter", "", None, count.load(Relaxed) as f64));
    REGISTRY.visit_gauges(|key, bits| add(key, "gauge", "", None, f64::from_bits(bits.load(Relaxed))));
    REGISTRY.visit_histograms(|key, latencies| {
        let (sketch, sum) = &*latencies.lock();
        QUANTILES.into_iter().for_each(|q| add(key, "summary", "", Some(q), sketch.quantile(q).unwrap_or(0.0)));
        add(key, "summary", "_sum", None, *sum);
        add(key, "summary", "_count", None, sketch.count() as f64);
    });
    families
}
