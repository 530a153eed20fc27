//! Counts and latencies, kept in constant memory, for `doc_status` and `/metrics`.

use std::{
    collections::BTreeMap,
    fmt::Write,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use metrics::{CounterFn, GaugeFn, HistogramFn, Key, Label};
use metrics_util::{
    registry::{Registry, Storage},
    storage::Summary,
};
use schemars::JsonSchema;
use serde::Serialize;

const SECONDS: &str = "apple_docs_call_seconds";
const ERRORS: &str = "apple_docs_call_errors_total";
const REFUSALS: &str = "apple_docs_refusals_total";
const RESTARTS: &str = "apple_docs_restarts_total";
const QUEUE: &str = "apple_docs_queue_depth";
const QUANTILES: [f64; 3] = [0.5, 0.95, 0.99];

/// A sketch of the values, and their sum.
pub struct Latencies(Mutex<(Summary, f64)>);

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

pub struct Metrics(Registry<Key, Sketches>);

#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Figures {
    pub calls: Vec<CallFigures>,
    /// Calls admitted and not yet answered.
    pub queue_depth: u64,
    pub refusals: u64,
    /// By actor; `worker` counts panics in read workers.
    pub restarts: BTreeMap<String, u64>,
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

impl Default for Metrics {
    fn default() -> Self {
        Self(Registry::new(Sketches))
    }
}

impl Metrics {
    pub fn count_call(&self, tool: &'static str, mode: Option<&'static str>, took: Duration, failed: bool) {
        let labels: Vec<Label> =
            [Label::new("tool", tool)].into_iter().chain(mode.map(|mode| Label::new("mode", mode))).collect();
        self.add(&Key::from_parts(ERRORS, labels.clone()), failed.into());
        self.0.get_or_create_histogram(&Key::from_parts(SECONDS, labels), |latencies| {
            latencies.record(took.as_secs_f64())
        });
    }

    pub fn count_refusal(&self) {
        self.add(&Key::from_static_name(REFUSALS), 1);
    }

    pub fn count_restart(&self, actor: &'static str) {
        self.add(&Key::from_parts(RESTARTS, vec![Label::new("actor", actor)]), 1);
    }

    pub fn move_queue(&self, change: f64) {
        self.0.get_or_create_gauge(&Key::from_static_name(QUEUE), |depth| GaugeFn::increment(depth, change));
    }

    pub fn figures(&self) -> Figures {
        let label = |key: &Key, name: &str| {
            key.labels().find(|label| label.key() == name).map(|label| label.value().to_owned())
        };
        let mut figures = Figures {
            queue_depth: self.queue_depth(),
            refusals: self.count(&Key::from_static_name(REFUSALS)),
            ..Figures::default()
        };
        self.0.visit_counters(|key, count| {
            figures.restarts.extend(label(key, "actor").map(|actor| (actor, count.load(Relaxed))))
        });
        for (key, latencies) in self.0.get_histogram_handles() {
            let errors = self.count(&Key::from_parts(ERRORS, key.labels()));
            let (sketch, _) = &*latencies.lock();
            let [p50_ms, p95_ms, p99_ms] = QUANTILES.map(|q| (sketch.quantile(q).unwrap_or(0.0) * 1e6).round() / 1e3);
            let (tool, mode) = (label(&key, "tool").unwrap_or_default(), label(&key, "mode"));
            figures.calls.push(CallFigures {
                tool,
                mode,
                calls: sketch.count() as u64,
                errors,
                p50_ms,
                p95_ms,
                p99_ms,
            });
        }
        figures.calls.sort_by(|a, b| (&a.tool, &a.mode).cmp(&(&b.tool, &b.mode)));
        figures
    }

    /// Prometheus's text format. Label values are our own constants, so none needs escaping.
    pub fn prometheus(&self) -> String {
        let labels = |key: &Key, extra: Option<String>| {
            let all: Vec<String> =
                key.labels().map(|label| format!("{}=\"{}\"", label.key(), label.value())).chain(extra).collect();
            if all.is_empty() { String::new() } else { format!("{{{}}}", all.join(",")) }
        };
        self.add(&Key::from_static_name(REFUSALS), 0);
        let mut text = format!("# TYPE {QUEUE} gauge\n{QUEUE} {}\n", self.queue_depth());
        for name in [ERRORS, REFUSALS, RESTARTS] {
            let _ = writeln!(text, "# TYPE {name} counter");
            for (key, count) in self.0.get_counter_handles().iter().filter(|(key, _)| key.name() == name) {
                let _ = writeln!(text, "{name}{} {}", labels(key, None), count.load(Relaxed));
            }
        }
        let _ = writeln!(text, "# TYPE {SECONDS} summary");
        self.0.visit_histograms(|key, latencies| {
            let (sketch, sum) = &*latencies.lock();
            for q in QUANTILES {
                let _ = writeln!(
                    text,
                    "{SECONDS}{} {}",
                    labels(key, Some(format!("quantile=\"{q}\""))),
                    sketch.quantile(q).unwrap_or(0.0)
                );
            }
            let _ = writeln!(text, "{SECONDS}_sum{0} {sum}\n{SECONDS}_count{0} {1}", labels(key, None), sketch.count());
        });
        text
    }

    fn add(&self, key: &Key, count: u64) {
        self.0.get_or_create_counter(key, |counter| CounterFn::increment(counter, count));
    }

    fn count(&self, key: &Key) -> u64 {
        self.0.get_counter(key).map_or(0, |count| count.load(Relaxed))
    }

    fn queue_depth(&self) -> u64 {
        self.0.get_gauge(&Key::from_static_name(QUEUE)).map_or(0, |bits| f64::from_bits(bits.load(Relaxed)) as u64)
    }
}
