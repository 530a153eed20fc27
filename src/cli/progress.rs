//! Progress bars, on stderr where that is a terminal.

use std::io::{self, IsTerminal};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tokio::sync::watch;

use crate::{
    actors::ProgressSink,
    index::progress::{Progress, Stage},
};

#[derive(Default)]
pub struct Bars(Option<(Stage, ProgressBar)>);

impl Bars {
    pub fn show(&mut self, Progress { stage, done, total }: Progress) {
        self.0.take_if(|(shown, _)| *shown != stage);
        let (_, bar) = self.0.get_or_insert_with(|| {
            let template =
                if stage == Stage::Waiting { "{spinner} {msg}" } else { "{msg} {wide_bar} {percent}%, {eta} left" };
            let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
            let bar = ProgressBar::new(total).with_style(style).with_message(stage.label()).with_position(done);
            (stage, bar.with_finish(ProgressFinish::AndClear))
        });
        bar.set_position(done);
    }
}

/// Runs a call, with a bar for any build that it waits for.
pub async fn shown<F: Future>(call: impl FnOnce(Option<ProgressSink>) -> F) -> F::Output {
    let (sink, mut progress) = watch::channel(None);
    let (mut call, mut bars) = (std::pin::pin!(call(io::stderr().is_terminal().then_some(sink))), Bars::default());
    loop {
        tokio::select! {
            answer = &mut call => return answer,
            Ok(()) = progress.changed() => {
                if let Some(step) = *progress.borrow_and_update() {
                    bars.show(step);
                }
            }
        }
    }
}
