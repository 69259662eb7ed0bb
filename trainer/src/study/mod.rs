//! Many fits under cross-validation, which can be resumed and spread over machines, and their
//! report.
//!
//! ```
//! use std::ops::ControlFlow;
//!
//! use graphcam::study::{RunOptions, Study};
//!
//! let toml = r#"
//!     folds = 2
//!     data = [{ source = "ba2motif" }]
//!     grid = [{ arch = "gesn", layers = 1, hidden = 8 }]
//! "#;
//! let out = tempfile::tempdir().unwrap();
//! let study = Study::parse("example.toml", toml)?;
//! let status = study.run(out.path(), &RunOptions::default(), |_| ControlFlow::Continue(()))?;
//! assert_eq!((status.finished, status.fits), (2, 2));
//! assert!(out.path().join("summary.csv").exists());
//! # Ok::<(), graphcam::Error>(())
//! ```

mod accuracy;
mod chart;
mod file;
mod folder;
mod html;
mod lease;
mod options;
mod patterns;
mod plan;
mod record;
mod report;
mod results;
mod schedule;
mod source;
mod standing;
mod table;

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use file::Text;
use folder::Folder;
pub(crate) use folder::{PAGE, PLAN, RUNS, SUMMARY};
use lease::Lease;
pub use options::{Progress, RunOptions, Shard, Status};
use plan::{Job, Plan, distinct};
use results::Results;
use source::{Location, Source};
pub use standing::Standing;
use table::Table;

use crate::data::ReadOptions;
use crate::wording::{listed, quoted};
use crate::{Error, Result};

macro_rules! presets {
    ($($name:literal),+) => { &[$(($name, include_str!(concat!("presets/", $name, ".toml")))),+] };
}

const PRESETS: &[(&str, &str)] =
    presets!("quick", "paper", "norms", "cure", "mutagenicity", "gin", "gin-full", "reddit");

/// Data sets, a grid of settings, and the protocol that joins them. See the [module](self).
#[derive(Clone, Debug)]
pub struct Study {
    text: Text,
}

impl Study {
    /// A preset by its name, or else a TOML file.
    ///
    /// # Errors
    ///
    /// When there is neither, or as [`parse`](Self::parse).
    pub fn open(name: impl AsRef<Path>) -> Result<Self> {
        let path = name.as_ref();
        let origin = path.display().to_string();
        if let Some((_, toml)) = PRESETS.iter().find(|(name, _)| *name == origin) {
            return Self::parse(&origin, toml);
        }
        if !path.exists() {
            let presets = listed(PRESETS.iter().map(|(name, _)| name));
            let message = format!("it is no file and no preset; the presets are {presets}");
            return Err(Error::new(message).at(origin));
        }
        let bytes = std::fs::read(path).map_err(|error| Error::io(path, "read", &error))?;
        // A byte order mark, as Windows writes one, chooses the encoding.
        let (toml, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        if malformed {
            return Err(Error::new("it is not UTF-8, as TOML must be; save it so").at(origin));
        }
        Self::parse(&origin, &toml)
    }

    /// Reads `toml` as if it were the file at `path`, to whose folder its own paths are relative.
    ///
    /// # Errors
    ///
    /// For the first key or value that is wrong, with its line.
    pub fn parse(path: &str, toml: &str) -> Result<Self> {
        let folder = Path::new(path).parent().map(Path::to_owned).unwrap_or_default();
        let text = Text { origin: path.into(), contents: toml.into(), folder };
        text.plan(&[])?;
        Ok(Self { text })
    }

    /// Its text, from which to start a study of one's own.
    pub fn toml(&self) -> &str {
        &self.text.contents
    }

    /// Runs the fits that the folder `out` lacks, then writes the tables and the report there.
    /// A shard writes those only if no fit of another shard is missing.
    ///
    /// `observer` may end the run; the fits in flight are then finished, and a later run resumes.
    ///
    /// # Errors
    ///
    /// When data cannot be read or does not suit the settings, `out` holds another study or
    /// one is running there, or a file cannot be written. A fit that diverges is recorded, and is no
    /// error.
    pub fn run(
        &self,
        out: impl AsRef<Path>,
        options: &RunOptions,
        mut observer: impl FnMut(Progress<'_>) -> ControlFlow<()>,
    ) -> Result<Status> {
        let (plan, sources) = self.plan(options)?;
        let folder = Folder::claim(out.as_ref(), plan)?;
        let chosen = chosen_jobs(&folder.plan, options)?;
        let mut subjects = BTreeMap::new();
        for source in &sources {
            if source.is_used_by(&chosen) {
                let subject = source.load(&folder.plan, options.data_dir.as_deref())?;
                folder.check_facts(&source.name, &subject.facts)?;
                let named = |text: &String| format!("{}: {text}", source.name);
                let [notes, warnings] = [subject.data.notes(), &subject.warnings]
                    .map(|texts| Vec::from_iter(texts.iter().map(named)));
                let notes = notes.iter().map(|text| Progress::Note(text));
                let mut remarks = notes.chain(warnings.iter().map(|text| Progress::Warning(text)));
                if remarks.try_for_each(&mut observer).is_break() {
                    return Ok(Results::read(&folder)?.status);
                }
                subjects.insert(source.name.as_str(), subject);
            }
        }
        let sets = subjects.iter().map(|(&name, subject)| (name, &subject.facts));
        let lease = Lease::take(&folder, sets.collect())?;

        let mut due = missing(&folder, &chosen)?;
        due.retain(|&(index, _)| options.shard.is_none_or(|shard| shard.takes(index)));
        let due: Vec<_> = due.into_iter().map(|(_, job)| job).collect();
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let threads = options.jobs.map_or_else(cores, usize::from);
        schedule::run(&folder, &subjects, &due, threads, &mut observer)?;
        lease.check()?;

        // Asked first, since other shards may finish while the results are read.
        let complete = missing(&folder, &chosen)?.is_empty();
        let results = Results::read(&folder)?;
        if complete { report::write(results) } else { Ok(results.status) }
    }

    /// A table with a row for each graph of the chosen sets, and its part in each fold.
    pub(crate) fn splits(&self, options: &RunOptions) -> Result<String> {
        let (plan, sources) = self.plan(options)?;
        let (chosen, mut rows) = (chosen_jobs(&plan, options)?, Vec::new());
        for source in sources.iter().filter(|source| source.is_used_by(&chosen)) {
            rows.extend(source.load(&plan, options.data_dir.as_deref())?.parts(&source.name));
        }
        Ok(String::from_utf8_lossy(&Table::new(&[], rows).csv()).into())
    }

    /// The data that [`run`](Self::run) may read, without the public sets that cannot be found.
    pub(crate) fn sources(&self, options: &RunOptions) -> Result<Vec<(PathBuf, ReadOptions)>> {
        let located =
            |source: Source| Some((source.path(options.data_dir.as_deref()).ok()?, source.read));
        Ok(self.plan(options)?.1.into_iter().filter_map(located).collect())
    }

    fn plan(&self, options: &RunOptions) -> Result<(Plan, Vec<Source>)> {
        let own = options
            .data
            .iter()
            .map(|path| Source::new(Location::Path(path.clone()), options.read.clone(), None));
        let own: Vec<_> = own.collect();
        if distinct(own.iter().map(|source| &source.name)).len() < own.len() {
            return Err(Error::new(
                "two of --data have one name; give each a `name` in a TOML file",
            ));
        }
        let (mut plan, mut sources) = self.text.plan(&own)?;
        if plan.configurations.is_empty() {
            let message = "it has nothing to fit; add a [[data]] with a `source`, or pass --data";
            return Err(Error::new(message).at(&self.text.origin));
        }
        for source in &mut sources {
            source.class = options.class.clone().or(source.class.take());
        }
        set_threshold(&mut plan, options.threshold)?;
        Ok((plan, sources))
    }
}

/// Gathers the fits of `parts`, which are folders of one study, in `out`, and writes the tables and
/// the report there, with another `threshold` if one is given. It needs no data, and fits nothing.
/// Without `parts` it only rewrites those of `out`.
///
/// ```
/// # use std::ops::ControlFlow;
/// # use graphcam::study::{self, Progress, RunOptions, Study};
/// # let study = Study::parse("s.toml", "folds = 2\ndata = [{ source = 'ba2motif' }]\ngrid = [{ arch = 'gesn', layers = 1, hidden = 4 }]")?;
/// # let folder = tempfile::tempdir().unwrap();
/// # let (out, options) = (folder.path(), RunOptions::default());
/// let (parts, mut options) = ([out.join("a"), out.join("b")], options);
/// for (part, shard) in parts.iter().zip(["1/2", "2/2"]) {
///     options.shard = Some(shard.parse()?);
///     study.run(part, &options, |_| ControlFlow::Continue(()))?;
/// }
/// assert_eq!(study::merge(&parts, out.join("all"), None)?.finished, 2);
/// # Ok::<(), graphcam::Error>(())
/// ```
///
/// # Errors
///
/// When the folders are of different studies, or a file is damaged or cannot be written.
pub fn merge(
    parts: &[impl AsRef<Path>],
    out: impl AsRef<Path>,
    threshold: Option<f64>,
) -> Result<Status> {
    let parts = parts.iter().map(|part| Folder::open(part.as_ref())).collect::<Result<Vec<_>>>()?;
    let mut folder = match parts.first() {
        Some(first) => Folder::claim(out.as_ref(), first.plan.clone())?,
        None => Folder::open(out.as_ref())?,
    };
    set_threshold(&mut folder.plan, threshold)?;
    let mut facts = BTreeMap::new();
    for part in &parts {
        let refuse = |why: String| {
            let first = parts[0].path.display();
            let message = format!("it is of another study than {first}: {why}; leave one out");
            Error::new(message).at(part.path.display())
        };
        let begun = part.begun();
        folder.plan.clone().extend_from(&begun).map_err(refuse)?;
        for data in distinct(begun.configurations.iter().map(|c| &c.data)) {
            let found = part.needed_facts(data)?;
            folder.check_facts(data, &found)?;
            if !facts.entry(data.clone()).or_insert_with(|| found.clone()).is_same_data(&found) {
                return Err(refuse(format!("its data {} differs", quoted(data))));
            }
        }
    }
    let sets = facts.iter().map(|(data, facts)| (data.as_str(), facts));
    let _lease = Lease::take(&folder, sets.collect())?;
    parts.iter().try_for_each(|part| folder.absorb(part))?;
    report::write(Results::read(&folder)?)
}

fn set_threshold(plan: &mut Plan, threshold: Option<f64>) -> Result<()> {
    plan.threshold = threshold.unwrap_or(plan.threshold);
    if (0.0..=1.0).contains(&plan.threshold) {
        return Ok(());
    }
    Err(Error::new(format!("--threshold is a share, such as 0.9, not {}", plan.threshold)))
}

/// The fits on the sets and of the variants that `options` name, for all shards.
fn chosen_jobs<'p>(plan: &'p Plan, options: &RunOptions) -> Result<Vec<Job<'p>>> {
    let mut jobs = plan.jobs();
    let (sets, variants): (Vec<_>, Vec<_>) =
        plan.configurations.iter().map(|c| (&c.data, &c.variant)).unzip();
    for (noun, names, known) in
        [("set", &options.sets, sets), ("variant", &options.variants, variants)]
    {
        if let Some(name) = names.iter().find(|name| !known.contains(name)) {
            let (name, known) = (quoted(name), listed(distinct(known)));
            return Err(Error::new(format!("the study has no {noun} {name}; it has {known}")));
        }
    }
    let among = |names: &[String], name| names.is_empty() || names.contains(name);
    jobs.retain(|Job { configuration, .. }| {
        among(&options.sets, &configuration.data)
            && among(&options.variants, &configuration.variant)
    });
    if jobs.is_empty() {
        return Err(Error::new("the study runs none of these --variants on these --sets"));
    }
    Ok(jobs)
}

/// Those of `jobs` that have no record yet, with their places.
fn missing<'p>(folder: &Folder, jobs: &[Job<'p>]) -> Result<Vec<(usize, Job<'p>)>> {
    let mut missing = Vec::new();
    for (index, &job) in jobs.iter().enumerate() {
        missing.extend(folder.record(job)?.is_none().then_some((index, job)));
    }
    Ok(missing)
}
