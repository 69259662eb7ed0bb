//! What a comparison found.

use std::fmt;

use serde::Serialize;

use crate::wording::counted;
use crate::{Error, Result};

/// The outcome of [`Device::verify`](super::Device::verify).
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Verification {
    /// The graphs that were compared.
    pub graphs: usize,
    /// The graphs that were beyond the device's capacity, and so were not compared.
    pub skipped: usize,
    /// The compared graphs on which any bit differed.
    pub mismatches: usize,
    /// The first of them.
    pub first_mismatch: Option<Mismatch>,
    /// The indices of the skipped graphs.
    pub skipped_graphs: Vec<usize>,
    /// How the model's self-test went when the device started.
    pub self_test: SelfTest,
    /// How often a request had to be repeated.
    pub retries: usize,
    /// On an emulated chip, the instructions that checking and explaining each compared graph
    /// took. They are not cycles.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instructions: Option<Vec<u64>>,
    /// On the RP2040, the cycles of the same, as its emulator models them: without wait states of flash.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cycles: Option<Vec<u64>>,
    /// The largest workspace that a compared graph needed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workspace_bytes: Option<usize>,
    /// The peak stack of the whole firmware, if it measures that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stack_bytes: Option<usize>,
    /// Workspace and stack together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ram_bytes: Option<usize>,
}

/// How a device's self-test went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SelfTest {
    /// The model carries none, or the device runs none.
    #[default]
    Absent,
    /// Every bit was as stored.
    Passed,
    /// A result differed from the stored one.
    Failed,
    /// One of its graphs is beyond the device's capacity.
    TooLarge,
}

/// Where and by how much a device left the host on one graph.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Mismatch {
    /// The graph's index in the data.
    pub graph: usize,
    /// The first layer whose embeddings differ, where 0 is the input features. `None` if only the
    /// readout differs, or if the device does not show its embeddings.
    pub layer: Option<usize>,
    /// The largest difference in that layer, or else in the logits and CAM. `None` if the device
    /// gave an error, or another number of values.
    pub difference: Option<f64>,
    /// All that is known, in words.
    pub description: String,
}

impl Verification {
    /// Whether the device is verified on the graphs that were compared.
    ///
    /// # Errors
    ///
    /// When a result differed, the self-test failed, or no graph was compared.
    pub fn check(&self) -> Result<()> {
        Err(Error::difference(match &self.first_mismatch {
            Some(Mismatch { graph, description, .. }) => format!("graph {graph}: {description}"),
            None if self.graphs == 0 && self.skipped > 0 => {
                "nothing was compared, as no graph fits the device; \
                 `graphcam inspect MODEL --ram SIZE` tells what would"
                    .into()
            }
            None if self.graphs == 0 => "nothing was compared, as no graph was chosen".into(),
            None if self.self_test == SelfTest::Failed => {
                "the device failed the model's self-test, though these graphs agree; \
                 verify the self-test's graphs, or store them anew with `graphcam self-test`"
                    .into()
            }
            None => return Ok(()),
        }))
    }
}

impl fmt::Display for Verification {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (graphs, mismatches) =
            (counted(self.graphs, "graph"), counted(self.mismatches, "mismatch"));
        write!(f, "{graphs} compared bit for bit: {mismatches}, {} skipped", self.skipped)?;
        if let Some(first) = self.skipped_graphs.first() {
            write!(
                f,
                "\nnot verified   the skipped graphs are beyond the device's capacity; the first is graph {first}"
            )?;
        }
        match self.self_test {
            SelfTest::Absent => {}
            SelfTest::Passed => write!(f, "\nself-test      passed")?,
            SelfTest::Failed => write!(f, "\nself-test      FAILED")?,
            SelfTest::TooLarge => {
                write!(f, "\nself-test      not run: it is beyond the device's capacity")?
            }
        }
        for (name, counts, caveat) in [
            ("instructions", &self.instructions, "emulated; not cycles"),
            ("cycles", &self.cycles, "modelled, without the wait states of flash"),
        ] {
            let counts = counts.as_deref().unwrap_or_default();
            if let Some(most) = counts.iter().max() {
                let mean = counts.iter().sum::<u64>() / counts.len() as u64;
                write!(f, "\n{name:<14} {mean} a graph on average, at most {most} ({caveat})")?;
            }
        }
        if let (Some(ram), Some(stack)) = (self.ram_bytes, self.stack_bytes) {
            write!(
                f,
                "\nRAM            {ram} bytes: {} of workspace, {stack} of peak stack",
                ram - stack
            )?;
        }
        if self.retries > 0 {
            write!(f, "\nlink           {} repeated", counted(self.retries, "request"))?;
        }
        Ok(())
    }
}
