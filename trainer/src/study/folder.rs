//! A study's folder. Every file is written whole or not at all, so several processes can share it,
//! and any of them can be killed.
//!
//! ```text
//! study.json     the plan
//! study.lock     empty; each process that works here holds a lock on it
//! data/*.json    facts about each data set
//! fits/*.json    a record for each finished fit, written after its model
//! fits/*.gcam
//! ```

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::plan::{Configuration, Job, Plan, hash, slug};
use super::record::Record;
use super::source::Facts;
use crate::wording::quoted;
use crate::{Error, ModelFile, Result, files};

const VERSION: u32 = 1;
pub(crate) const PLAN: &str = "study.json";
pub(crate) const RUNS: &str = "runs.csv";
pub(crate) const SUMMARY: &str = "summary.csv";
pub(crate) const PAGE: &str = "report.html";
const OURS: [&str; 6] = ["fits", "data", "models", RUNS, SUMMARY, PAGE];

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    contents: T,
}

pub(super) struct Folder {
    pub path: PathBuf,
    pub plan: Plan,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self> {
        let message = format!("it holds no study (there is no {PLAN}); check the path");
        Self::find(path)?.ok_or_else(|| Error::new(message).at(path.display()))
    }

    pub fn find(path: &Path) -> Result<Option<Self>> {
        let file = path.join(PLAN);
        let Some(plan) = read::<Plan>(&file)? else { return Ok(None) };
        // An id becomes part of a path.
        let plain = |id: &str| id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        if !(2..=100).contains(&plan.folds) || !plan.configurations.iter().all(|c| plain(&c.id)) {
            return Err(damaged(&file, "its fits are not ones that graphcam would plan"));
        }
        Ok(Some(Self { path: path.into(), plan }))
    }

    /// The folder for `plan`: a new one, or one whose finished fits are all in `plan`. So a grid
    /// can be widened, and a mistake mended. It writes nothing: a lease does.
    pub fn claim(path: &Path, mut plan: Plan) -> Result<Self> {
        // In this order, since another shard may be making the folder, and writes its plan first.
        let taken = OURS.iter().find(|name| path.join(name).exists());
        let refuse = |why: String| Error::new(format!("{why}; choose another --out"));
        let claimed = match (Self::find(path)?, taken) {
            (Some(earlier), _) => plan
                .extend_from(&earlier.begun())
                .map_err(|why| refuse(format!("it holds another study: {why}"))),
            (None, Some(name)) => Err(refuse(format!("it holds no study, but has a {name}"))),
            (None, None) => Ok(()),
        };
        claimed.map_err(|error| error.at(path.display()))?;
        Ok(Self { path: path.into(), plan })
    }

    /// The plan, without the configurations of which no fit has finished.
    pub fn begun(&self) -> Plan {
        let mut plan = self.plan.clone();
        plan.configurations.retain(|configuration| self.has_begun(configuration));
        plan
    }

    fn has_begun(&self, configuration: &Configuration) -> bool {
        self.plan.jobs_of(configuration).any(|job| self.record_path(job).exists())
    }

    pub fn save(&self) -> Result<()> {
        self.make("")?;
        write(&self.path.join(PLAN), &self.plan)?;
        ["data", "fits"].into_iter().try_for_each(|name| self.make(name))
    }

    pub fn make(&self, name: &str) -> Result<()> {
        let path = self.path.join(name);
        std::fs::create_dir_all(&path).map_err(|error| Error::io(&path, "create", &error))
    }

    pub fn facts(&self, data: &str) -> Result<Option<Facts>> {
        read(&self.facts_path(data))
    }

    /// Of a data set that has fits.
    pub fn needed_facts(&self, data: &str) -> Result<Facts> {
        let missing = Error::new("it is missing; run the study again to replace it");
        self.facts(data)?.ok_or_else(|| missing.at(self.facts_path(data).display()))
    }

    /// Refuses data other than that of the fits so far.
    pub fn check_facts(&self, data: &str, facts: &Facts) -> Result<()> {
        let begun = self.plan.configurations.iter().any(|c| c.data == data && self.has_begun(c));
        if !begun || self.facts(data)?.is_none_or(|earlier| earlier.is_same_data(facts)) {
            return Ok(());
        }
        let message = format!(
            "it holds another study: the graphs, the patterns or the scored class of {} differ; \
             choose another --out",
            quoted(data)
        );
        Err(Error::new(message).at(self.path.display()))
    }

    pub fn save_facts(&self, data: &str, facts: &Facts) -> Result<()> {
        write(&self.facts_path(data), facts)
    }

    pub fn record(&self, job: Job<'_>) -> Result<Option<Record>> {
        let path = self.record_path(job);
        match read::<Record>(&path)? {
            Some(record) if record.seed != job.seed(&self.plan) => {
                Err(damaged(&path, "it is of another fit than its name says"))
            }
            record => Ok(record),
        }
    }

    pub fn save_fit(&self, job: Job<'_>, record: &Record, model: Option<&ModelFile>) -> Result<()> {
        model.map_or(Ok(()), |model| model.save(self.model_path(job)))?;
        write(&self.record_path(job), record)
    }

    pub fn model_path(&self, job: Job<'_>) -> PathBuf {
        self.record_path(job).with_extension("gcam")
    }

    fn record_path(&self, job: Job<'_>) -> PathBuf {
        self.path.join(format!("fits/{}.json", job.name()))
    }

    fn facts_path(&self, data: &str) -> PathBuf {
        self.path.join(format!("data/{}-{:08x}.json", slug(data), hash(data) >> 32))
    }

    /// Copies the fits that `other` has and this folder lacks.
    pub fn absorb(&self, other: &Self) -> Result<()> {
        for job in self.plan.jobs() {
            if let (None, Some(record)) = (self.record(job)?, other.record(job)?) {
                let model = record.finding.as_ref().map(|_| ModelFile::open(other.model_path(job)));
                self.save_fit(job, &record, model.transpose()?.as_ref())?;
            }
        }
        Ok(())
    }
}

fn write(path: &Path, contents: &impl Serialize) -> Result<()> {
    let json = serde_json::to_string(&Versioned { version: VERSION, contents });
    files::write_atomically(path, json.map_err(Error::new)? + "\n")
}

/// `None` if there is no such file.
fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    #[derive(Deserialize)]
    struct Anything {}

    let bytes = match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        other => other.map_err(|error| Error::io(path, "read", &error))?,
    };
    let head = serde_json::from_slice::<Versioned<Anything>>(&bytes);
    let version = head.map_err(|error| damaged(path, error))?.version;
    if version > VERSION {
        let message =
            format!("it is of version {version}, from a newer graphcam; upgrade this one");
        return Err(Error::new(message).at(path.display()));
    }
    let whole = serde_json::from_slice::<Versioned<T>>(&bytes);
    Ok(Some(whole.map_err(|error| damaged(path, error))?.contents))
}

fn damaged(path: &Path, cause: impl std::fmt::Display) -> Error {
    let remedy = match path.ends_with(PLAN) {
        true => "restore it, or choose another --out",
        false => "delete it, and run the study again to replace it",
    };
    Error::new(format!("it is damaged ({cause}); {remedy}")).at(path.display())
}
