//! A model file on the host.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use graphcam_runtime::format::{Header, tag};
use graphcam_runtime::{Explanation, Model};
use rayon::prelude::*;

use super::runner::Runner;
use crate::compile::{Fusing, lower};
use crate::data::Dataset;
use crate::export::{AlignedBytes, Provenance, program_of, with_section, write};
use crate::program::Program;
use crate::{Error, Result, files};

/// The bytes of a model that the runtime has accepted.
#[derive(Clone)]
pub struct ModelFile {
    checked: Arc<Checked>,
}

self_cell::self_cell! {
    struct Checked {
        owner: AlignedBytes,
        #[covariant]
        dependent: Model,
    }
}

impl ModelFile {
    /// Reads and checks a model file.
    ///
    /// # Errors
    ///
    /// When the file cannot be read, or is not a whole and sound model.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let read = || {
            let (mut file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
            // The header first, so that a large file of another kind is refused at once.
            file.by_ref().take(Header::BYTES as u64).read_to_end(&mut bytes)?;
            if Header::read(&bytes).is_some() {
                file.take(u32::MAX.into()).read_to_end(&mut bytes)?;
            }
            Ok(bytes)
        };
        let bytes = read().map_err(|error| Error::io(path, "read", &error))?;
        Self::from_bytes(&bytes).map_err(|error| error.at(path.display()))
    }

    /// Copies and checks the bytes of a model file.
    ///
    /// # Errors
    ///
    /// When they are not a whole and sound model.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let checked =
            Checked::try_new(AlignedBytes::new(bytes), |own| Model::from_bytes(own.get()));
        Ok(Self { checked: Arc::new(checked.map_err(Error::new)?) })
    }

    /// Writes the file in one step: a failure leaves an existing file as it was.
    ///
    /// # Errors
    ///
    /// When the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        files::write_atomically(path.as_ref(), self.bytes())
    }

    /// The file's bytes.
    pub fn bytes(&self) -> &[u8] {
        self.checked.borrow_owner().get()
    }

    /// The model as the runtime sees it.
    pub fn runtime(&self) -> Model<'_> {
        *self.checked.borrow_dependent()
    }

    /// What runs this model on graphs of any size.
    pub fn runner(&self) -> Runner<'_> {
        Runner::new(self.runtime())
    }

    /// Does `work` for each of `graphs` on all cores. Results, and the first error, keep their order.
    pub(crate) fn map_graphs<T: Send>(
        &self,
        graphs: &[usize],
        work: impl Fn(&mut Runner<'_>, usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let runner = self.runner();
        let results =
            graphs.par_iter().map_init(|| runner.clone(), |runner, &graph| work(runner, graph));
        results.collect::<Vec<_>>().into_iter().collect()
    }

    /// Explains `graphs` in batches on all cores, and does `work` on each result. That is given the
    /// place in `graphs`, and a runner for any further question. Results, and the first error, keep
    /// their order.
    pub(crate) fn explain_graphs<T: Send>(
        &self,
        data: &Dataset,
        graphs: &[usize],
        work: impl Fn(&mut Runner<'_>, usize, Result<Explanation<'_>>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let bare = self.runner();
        let results = bare.on_all_cores(graphs, |runner, first, graphs| {
            let spare = &mut bare.clone();
            runner.explain_batch(data, graphs, |place, result| work(spare, first + place, result))
        });
        results.into_iter().collect()
    }

    /// The file of `program`, in the oldest format version that can hold it.
    #[doc(hidden)]
    pub fn from_program(program: &Program, provenance: Option<&Provenance>) -> Result<Self> {
        let program = program.optimised()?;
        Self::from_bytes(&write(&program, &lower(&program, Fusing::On), provenance)?)
    }

    /// The file of `program` as it is written, without the passes and fused loops that make it fast.
    #[doc(hidden)]
    pub fn unfused(program: &Program) -> Result<Self> {
        let program = program.for_inference()?;
        Self::from_bytes(&write(&program, &lower(&program, Fusing::Off), None)?)
    }

    /// The model's operations. In an integer model's, the matrices hold zeros.
    #[doc(hidden)]
    pub fn program(&self) -> Result<Program> {
        program_of(&self.runtime())
    }

    /// Where the model came from; empty if the file does not say.
    #[doc(hidden)]
    pub fn provenance(&self) -> Result<Provenance> {
        let section = self.runtime().section(tag::PROVENANCE).unwrap_or(b"{}");
        serde_json::from_slice(section).map_err(|error| {
            Error::new(format!(
                "the model's record of its training is unreadable ({error}); export it again"
            ))
        })
    }

    /// This model with an optional section replaced, added or, for `None`, removed.
    #[doc(hidden)]
    pub fn with_section(&self, tag: u32, bytes: Option<&[u8]>) -> Result<Self> {
        let model = self.runtime();
        if model.section(tag) == bytes {
            return Ok(self.clone());
        }
        Self::from_bytes(&with_section(&model, tag, bytes)?)
    }
}

impl std::fmt::Debug for ModelFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "ModelFile({} bytes, checksum {:08x})",
            self.bytes().len(),
            self.runtime().checksum()
        )
    }
}
