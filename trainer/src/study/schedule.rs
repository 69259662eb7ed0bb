//! Running fits side by side, each on one thread.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{OnceLock, mpsc};
use std::time::Instant;

use super::accuracy::{self, Subtrees};
use super::folder::Folder;
use super::options::Progress;
use super::patterns;
use super::plan::{Job, Learner, Protocol};
use super::source::Subject;
use crate::train::Trainer;
use crate::{Error, Result};

/// What the fits on one data set share.
struct Bench<'s> {
    subject: &'s Subject,
    trainer: Trainer<'s>,
    subtrees: OnceLock<Subtrees>,
}

/// Runs `jobs`, until the first error or until `observer` breaks. Fits in flight are finished.
pub(super) fn run(
    folder: &Folder,
    subjects: &BTreeMap<&str, Subject>,
    jobs: &[Job<'_>],
    threads: usize,
    observer: &mut dyn FnMut(Progress<'_>) -> ControlFlow<()>,
) -> Result<()> {
    let benches = subjects.iter().map(|(&name, subject)| {
        (name, Bench { subject, trainer: Trainer::new(&subject.data), subtrees: OnceLock::new() })
    });
    let benches: BTreeMap<_, _> = benches.collect();
    let next = AtomicUsize::new(0);
    let stop = || next.store(jobs.len(), Ordering::Relaxed);
    let work = |finished: mpsc::Sender<Result<()>>| {
        // Evaluation spreads over its thread's pool, which must not be the other fits' cores.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().map_err(Error::new);
        while let Some(&job) = jobs.get(next.fetch_add(1, Ordering::Relaxed)) {
            let bench = &benches[job.configuration.data.as_str()];
            let pool = pool.as_ref().map_err(Error::clone);
            let result = pool.and_then(|pool| pool.install(|| fit(folder, bench, job)));
            finished.send(result.inspect_err(|_| stop())).expect("results are read to the end");
        }
    };
    let mut tell = |done| {
        if observer(Progress::Fits { done, total: jobs.len() }).is_break() {
            stop();
        }
    };
    tell(0);
    std::thread::scope(|scope| {
        let (sender, results) = mpsc::channel();
        for sender in std::iter::repeat_n(sender, threads.min(jobs.len())) {
            scope.spawn(|| work(sender));
        }
        let results = results.into_iter().zip(1..);
        let results = results.map(|(result, done)| result.inspect(|()| tell(done)));
        results.collect::<Vec<_>>().into_iter().collect()
    })
}

fn fit(folder: &Folder, bench: &Bench<'_>, job: Job<'_>) -> Result<()> {
    let (began, worked) = (Instant::now(), thread_seconds());
    let (Bench { subject, trainer, subtrees }, seed) = (bench, job.seed(&folder.plan));
    let split = &subject.splits[job.fold];
    let fitted = match &job.configuration.learner {
        Learner::Subtree(rounds) => {
            let subtrees = subtrees.get_or_init(|| Subtrees::of(&subject.data, *rounds));
            subtrees.fit(&subject.data, split).map(|record| (record, None))
        }
        Learner::Network(settings) => {
            let mut settings = settings.clone();
            settings.seed = seed;
            match folder.plan.protocol {
                Protocol::Patterns => patterns::fit(trainer, subject, &settings, split),
                Protocol::Accuracy => accuracy::fit(trainer, &subject.data, &settings, split)
                    .map(|record| (record, None)),
            }
        }
    };
    let (mut record, model) = fitted.map_err(|error| error.at(&job.configuration.variant))?;
    let worked = thread_seconds().zip(worked).map(|(now, then)| now - then);
    (record.seed, record.seconds) = (seed, worked.unwrap_or(began.elapsed().as_secs_f64()));
    folder.save_fit(job, &record, model.as_ref())
}

/// The processor time of the calling thread, which only Linux tells without a system call of ours.
fn thread_seconds() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/thread-self/stat").ok()?;
    // The thread's name may hold spaces. User and system time are in hundredths of a second.
    let times = status.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
    Some(times.map(|ticks| ticks.parse::<f64>().ok()).sum::<Option<f64>>()? / 100.0)
}
