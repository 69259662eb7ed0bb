//! Signs of life during long work: a bar on a terminal, and otherwise a line now and then.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::output::{self, BARS};

/// Work that ends sooner leaves no line in a log.
const FIRST_LINE: Duration = Duration::from_millis(600);
/// Each wait is twice the one before, up to this.
const LONGEST_WAIT: Duration = Duration::from_secs(30);
const REDRAW: Duration = Duration::from_millis(100);

/// Shown on stderr until it is dropped, which must be before any result is printed. Any thread may
/// report to it, and none has to.
pub(super) struct Progress {
    bar: ProgressBar,
    /// Without a terminal: the thread that writes lines, until the sender is gone.
    log: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    /// `label` names the work, such as `reading`.
    pub fn new(label: &'static str) -> Self {
        let mut progress = Self { bar: BARS.add(ProgressBar::no_length()), log: None };
        progress.begin(label);
        let bar = progress.bar.clone();
        if BARS.is_hidden() {
            let (alive, end) = mpsc::channel();
            progress.log = Some((alive, thread::spawn(move || log(&bar, &end))));
        } else {
            bar.enable_steady_tick(REDRAW);
        }
        progress
    }

    /// Goes on to other work, without a position or a message.
    pub fn begin(&self, label: &'static str) {
        self.bar.set_style(style("{spinner} {prefix} {wide_msg} {elapsed}"));
        self.bar.unset_length();
        self.bar.set_prefix(label);
        self.bar.set_message("");
    }

    pub fn at(&self, position: usize, total: usize) {
        if self.bar.length().is_none() {
            self.bar
                .set_style(style("{spinner} {prefix} {pos}/{len} {bar:20} {wide_msg} {elapsed}"));
        }
        self.bar.update(|state| {
            state.set_len(total as u64);
            state.set_pos(position as u64);
        });
    }

    pub fn say(&self, message: String) {
        self.bar.set_message(message);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((alive, thread)) = self.log.take() {
            drop(alive);
            drop(thread.join());
        }
        self.bar.finish_and_clear();
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the templates are sound")
}

fn log(bar: &ProgressBar, end: &mpsc::Receiver<()>) {
    let (began, mut wait) = (Instant::now(), FIRST_LINE);
    while end.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
        let mut line = bar.prefix();
        line.extend(bar.length().map(|total| format!(" {}/{total}", bar.position())));
        line.extend(Some(bar.message()).filter(|text| !text.is_empty()).map(|m| format!(", {m}")));
        output::to_stderr(format_args!("{line} ({:.0} s)", began.elapsed().as_secs_f64()));
        wait = (2 * wait).min(LONGEST_WAIT);
    }
}
