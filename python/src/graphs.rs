//! The graphs of a call.

use graphcam::chem::{Featurizer, Molecule};
use graphcam::data::{Arrays, Dataset};
use numpy::{Element, PyArray1, PyReadonlyArray1};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyTuple};

use crate::errors::{bad_value, exception};
use crate::tensors::{self, Numbers};
use crate::threads::on_all_cores;

/// One graph or one batch. It owns its numbers, so that a later edit cannot reach a picture.
#[pyclass(frozen, module = "graphcam._core")]
#[derive(Default)]
pub struct Part {
    /// Where each graph's nodes end.
    ends: Vec<usize>,
    /// The senders, and then the receivers.
    edge_index: Vec<i64>,
    /// The nodes' attributes, the arcs', and the arcs' weights.
    numbers: [Vec<f32>; 3],
    /// The nodes' labels, the arcs', and what the user calls the nodes.
    names: [Vec<String>; 3],
    /// In place of all that: SMILES strings, and how they become graphs.
    molecules: Option<(Vec<String>, Featurizer)>,
}

/// A featurizer's name, and whether it gives chirality.
type Named = (String, bool);

fn named((name, chirality): &Named) -> PyResult<Featurizer> {
    Ok(Featurizer::new(name.parse().map_err(bad_value)?).with_chirality(*chirality))
}

/// A molecule's rows: those of its atoms, the two atoms of each bond, and the rows of those.
#[pyfunction]
#[allow(clippy::type_complexity)]
pub fn featurize(smiles: &str, featurizer: Named) -> PyResult<(Vec<u8>, Vec<[u32; 2]>, Vec<u8>)> {
    let refusal = |fault| bad_value(format!("\"{smiles:.60}\": {fault}"));
    let molecule = Molecule::parse(smiles).map_err(refusal)?;
    let features = named(&featurizer)?.features(&molecule).map_err(refusal)?;
    Ok((features.atoms.concat(), molecule.bonds().collect(), features.bonds.concat()))
}

fn listed<T: Element + Copy>(array: PyReadonlyArray1<'_, T>) -> Vec<T> {
    array.as_array().to_vec()
}

#[pymethods]
impl Part {
    #[new]
    #[pyo3(signature = (ends, edge_index, numbers, names, molecules=None))]
    fn new(
        ends: Vec<usize>,
        edge_index: PyReadonlyArray1<'_, i64>,
        numbers: [Option<PyReadonlyArray1<'_, f32>>; 3],
        names: [Vec<String>; 3],
        molecules: Option<(Vec<String>, Named)>,
    ) -> PyResult<Self> {
        let numbers = numbers.map(|array| array.map(listed).unwrap_or_default());
        let molecules = molecules.map(|(strings, with)| named(&with).map(|with| (strings, with)));
        Ok(Self {
            ends,
            edge_index: listed(edge_index),
            numbers,
            names,
            molecules: molecules.transpose()?,
        })
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let numbers = self.numbers.each_ref().map(|list| PyArray1::from_slice(py, list));
        let molecules = self.molecules.as_ref();
        let molecules =
            molecules.map(|(strings, with)| (strings, (with.columns.to_string(), with.chirality)));
        (&self.ends, PyArray1::from_slice(py, &self.edge_index), numbers, &self.names, molecules)
            .into_pyobject(py)
    }
}

/// The short way in, for one graph of plain tensors: a key and a width for each of a part's numbers.
#[pyclass(frozen, module = "graphcam._core")]
pub struct Shortcut([(Py<PyString>, usize); 3]);

#[pymethods]
impl Shortcut {
    #[new]
    fn new(wanted: [(Py<PyString>, usize); 3]) -> Self {
        Self(wanted)
    }

    /// Whatever is unusual or wrong gives `None`, and is left to Python.
    pub fn part(&self, tensors: &Bound<'_, PyDict>) -> Option<Part> {
        let py = tensors.py();
        let read = |key| tensors::copied(&tensors.get_item(key).ok()??);
        (!tensors.contains(intern!(py, "batch")).ok()?).then_some(())?;
        let ([2, arcs], Numbers::Integers(edge_index)) = read(intern!(py, "edge_index"))? else {
            return None;
        };
        let mut part = Part { edge_index, ..Part::default() };
        for (place, (key, width)) in self.0.iter().enumerate().filter(|(_, (_, width))| *width > 0)
        {
            let ([rows, columns], numbers) = read(key.bind(py))?;
            (columns == *width && (place == 0 || rows == arcs)).then_some(())?;
            part.ends.extend((place == 0).then_some(rows));
            part.numbers[place] = match numbers {
                Numbers::Floats(floats) => floats,
                Numbers::Integers(integers) => integers.iter().map(|&code| code as f32).collect(),
            };
        }
        Some(part)
    }
}

impl Part {
    pub fn graphs(&self) -> usize {
        self.molecules.as_ref().map_or(self.ends.len(), |(strings, _)| strings.len())
    }

    pub fn dataset(&self) -> graphcam::Result<Dataset> {
        match &self.molecules {
            Some((strings, featurizer)) => Dataset::from_smiles(strings, *featurizer),
            None => Dataset::from_arrays("", &[self.arrays()]),
        }
    }

    /// Graph `index` alone, if it is a molecule.
    pub fn molecule(&self, index: usize) -> Option<graphcam::Result<Dataset>> {
        let (strings, featurizer) = self.molecules.as_ref()?;
        Some(Dataset::from_smiles(strings.get(index..=index)?, *featurizer))
    }

    fn arrays(&self) -> Arrays<'_> {
        let (senders, receivers) = self.edge_index.split_at(self.edge_index.len() / 2);
        let ([attributes, arc_attributes, arc_weights], [labels, arc_labels, ids]) =
            (&self.numbers, &self.names);
        let ends = &self.ends;
        Arrays {
            ends,
            senders,
            receivers,
            attributes,
            labels,
            arc_attributes,
            arc_labels,
            arc_weights,
            ids,
        }
    }
}

/// Does `work` on the graphs of `parts`, without the GIL. It may use rayon if there are several; for
/// one small graph, waking a thread would take longer than the work.
pub fn with_graphs<T: Send>(
    py: Python<'_>,
    parts: &[Py<Part>],
    work: impl FnOnce(Dataset) -> PyResult<T> + Send,
) -> PyResult<T> {
    let is_alone = matches!(parts, [only] if only.get().graphs() == 1);
    let work = || work(dataset("", parts)?);
    if is_alone { py.detach(work) } else { on_all_cores(py, work) }
}

/// The same for longer work, which may always use rayon. Errors and records name the graphs.
pub fn with_examples<T: Send>(
    py: Python<'_>,
    parts: &[Py<Part>],
    work: impl FnOnce(Dataset) -> PyResult<T> + Send,
) -> PyResult<T> {
    on_all_cores(py, || work(dataset("the examples", parts)?))
}

fn dataset(name: &str, parts: &[Py<Part>]) -> PyResult<Dataset> {
    if let [only] = parts
        && only.get().molecules.is_some()
    {
        return only.get().dataset().map_err(exception);
    }
    let arrays = Vec::from_iter(parts.iter().map(|part| part.get().arrays()));
    Dataset::from_arrays(name, &arrays).map_err(exception)
}
