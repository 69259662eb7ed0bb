//! A model, and all that the commands do with one.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use graphcam::data::Dataset;
use graphcam::device::{self, Device, MemoryPlan, Target, VerifyOptions};
use graphcam::program::{Domain, Instruction, Op, Program};
use graphcam::{ModelFile, out_of_range, quantize};
use numpy::{PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::json;

use crate::errors::{bad_value, exception};
use crate::explanation::Explanation;
use crate::graphs::{Part, Shortcut, with_examples};
use crate::program;
use crate::reasons::{self, Asked, parsed, to_json};
use crate::running::{Loaded, explained, predicted};

#[pyclass(frozen, module = "graphcam._core")]
pub struct Model(Arc<Loaded>);

fn target(name: &str) -> PyResult<Target> {
    Target::named(name).ok_or_else(|| {
        let known = Vec::from_iter(Target::names()).join(", ");
        bad_value(format!("there is no target {name:?}; choose one of {known}"))
    })
}

fn all(data: &Dataset) -> Vec<usize> {
    (0..data.graphs().len()).collect()
}

fn reads_arcs(program: &Program) -> bool {
    let of_arcs = |Instruction { op, domain, .. }: &Instruction| {
        *domain == Domain::Arc || matches!(op, Op::Degree(_) | Op::Reservoir { .. })
    };
    program.inputs.nodes.degrees > 0 || program.instructions.iter().any(of_arcs)
}

impl Model {
    fn of(file: ModelFile) -> Self {
        Self(Arc::new(Loaded::of(file)))
    }

    fn file(&self) -> &ModelFile {
        self.0.file()
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(contents: &[u8]) -> PyResult<Self> {
        ModelFile::from_bytes(contents).map(Self::of).map_err(exception)
    }

    #[staticmethod]
    fn open(path: PathBuf) -> PyResult<Self> {
        ModelFile::open(path).map(Self::of).map_err(exception)
    }

    #[staticmethod]
    fn compile(
        py: Python<'_>,
        program: &str,
        tensors: Vec<PyReadonlyArray2<f32>>,
    ) -> PyResult<Self> {
        program::compile(py, program, &tensors).map(Self::of)
    }

    fn contents(&self) -> &[u8] {
        self.file().bytes()
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.file().save(path).map_err(exception)
    }

    fn describe(&self) -> PyResult<String> {
        let (model, provenance) = (self.file().runtime(), self.file().provenance());
        let provenance = provenance.map_err(exception)?;
        to_json(&json!({
            "classes": Vec::from_iter(model.class_names()),
            "task": model.task(),
            "node_level": model.is_node_level(),
            "exact": model.is_exact(),
            "integer": model.is_integer(),
            "attributes": model.attributes(),
            "node_columns": Vec::from_iter(model.column_names()),
            "edge_columns": Vec::from_iter(model.edge_column_names()),
            "labels_are_ids": model.schema().labels_are_ids,
            "schema_hash": model.schema_hash(),
            "user_version": model.user_version(),
            "labels": Vec::from_iter(model.label_names()),
            "edge_attributes": model.edge_attributes(),
            "edge_labels": Vec::from_iter(model.edge_label_names()),
            "edge_weights": model.reads_edge_weights(),
            "reads_arcs": self.file().program().ok().is_none_or(|program| reads_arcs(&program)),
            "node_fields": provenance.node_fields,
            "edge_fields": provenance.edge_fields,
            "featurizer": provenance.featurizer,
        }))
    }

    fn program(&self, outline: bool) -> PyResult<String> {
        let program = self.file().program().map_err(exception)?;
        Ok(if outline { program.outline().to_string() } else { program.to_string() })
    }

    /// The outputs of all graphs, or of all their nodes, end to end.
    fn predict<'py>(
        &self,
        py: Python<'py>,
        parts: Vec<Py<Part>>,
    ) -> PyResult<Bound<'py, PyArray1<f32>>> {
        let mut each = self.0.each(py, &parts, predicted)?;
        Ok(PyArray1::from_vec(py, if each.len() == 1 { each.remove(0) } else { each.concat() }))
    }

    fn explain(&self, py: Python<'_>, parts: Vec<Py<Part>>) -> PyResult<Vec<Explanation>> {
        let places = parts.iter().flat_map(|part| (0..part.get().graphs()).map(move |i| (part, i)));
        let each = self.0.each(py, &parts, explained)?.into_iter().zip(places);
        let whole = |(values, (part, index)): (_, (&Py<Part>, _))| {
            Explanation::of(&self.0, values, part.clone_ref(py), index)
        };
        Ok(each.map(whole).collect())
    }

    /// [`Shortcut::part`] and [`Self::explain`] in one call, as a second would take a tenth of the time.
    fn explain_one(
        &self,
        shortcut: &Shortcut,
        tensors: &Bound<'_, PyDict>,
    ) -> PyResult<Option<Explanation>> {
        let (py, Some(part)) = (tensors.py(), shortcut.part(tensors)) else { return Ok(None) };
        let values = self.0.one(py, &part, explained)?;
        Ok(Some(Explanation::of(&self.0, values, Py::new(py, part)?, 0)))
    }

    /// `question` is JSON, and `node` an id.
    fn ask(
        &self,
        py: Python<'_>,
        parts: Vec<Py<Part>>,
        question: &str,
        node: Option<String>,
    ) -> PyResult<Vec<Explanation>> {
        let asked = Arc::new(Asked { question: parsed(question)?, node });
        let all = Vec::from_iter(0..parts.iter().map(|part| part.get().graphs()).sum());
        let each = asked.answers(py, &self.0, &parts, &all)?;
        let answered = self.explain(py, parts)?.into_iter().zip(each);
        Ok(answered.map(|(plain, reasons)| plain.with(&asked, reasons)).collect())
    }

    fn patterns(
        &self,
        py: Python<'_>,
        parts: Vec<Py<Part>>,
        options: &str,
    ) -> PyResult<([String; 3], Option<String>)> {
        let options = parsed(options)?;
        with_examples(py, &parts, |data| reasons::patterns(self.file(), data, &options))
    }

    fn compare_methods(
        &self,
        py: Python<'_>,
        parts: Vec<Py<Part>>,
        asked: &str,
    ) -> PyResult<String> {
        let asked = parsed(asked)?;
        with_examples(py, &parts, |data| reasons::compared(self.file(), data, asked))
    }

    /// A list for each graph, as JSON.
    fn out_of_range(&self, py: Python<'_>, parts: Vec<Py<Part>>) -> PyResult<String> {
        with_examples(py, &parts, |data| {
            let model = self.file().runtime();
            to_json(&Vec::from_iter(data.graphs().iter().map(|graph| out_of_range(&model, graph))))
        })
    }

    fn with_ranges(&self, py: Python<'_>, parts: Vec<Py<Part>>) -> PyResult<Self> {
        with_examples(py, &parts, |data| {
            self.file().with_ranges_of(&data).map(Self::of).map_err(exception)
        })
    }

    fn with_user_version(&self, version: u32) -> PyResult<Self> {
        self.file().with_user_version(version).map(Self::of).map_err(exception)
    }

    fn quantize(
        &self,
        py: Python<'_>,
        parts: Vec<Py<Part>>,
        headroom: f64,
        row_shifts: Option<bool>,
    ) -> PyResult<Self> {
        let mut options = quantize::Options::default();
        (options.headroom, options.row_shifts) = (headroom, row_shifts);
        with_examples(py, &parts, |data| {
            quantize::quantize(self.file(), &data, &all(&data), &options)
                .map(Self::of)
                .map_err(exception)
        })
    }

    fn compare(&self, py: Python<'_>, integer: &Self, parts: Vec<Py<Part>>) -> PyResult<String> {
        with_examples(py, &parts, |data| {
            let loss = quantize::compare(self.file(), integer.file(), &data, &all(&data));
            to_json(&loss.map_err(exception)?)
        })
    }

    fn memory(&self, nodes: Option<u64>, edges: Option<u64>, ram: Option<u64>) -> PyResult<String> {
        let plan = match ram {
            Some(ram) => MemoryPlan::largest(self.file(), ram, nodes, edges),
            None => MemoryPlan::with_defaults(self.file(), nodes, edges),
        };
        to_json(&plan.map_err(bad_value)?)
    }

    fn emulate(
        &self,
        py: Python<'_>,
        parts: Vec<Py<Part>>,
        name: &str,
        firmware: PathBuf,
    ) -> PyResult<String> {
        let target = target(name)?;
        with_examples(py, &parts, |data| {
            verify(self.file(), Device::emulate(target, self.file(), Some(&firmware)), &data)
        })
    }

    fn verify_board(
        &self,
        py: Python<'_>,
        parts: Vec<Py<Part>>,
        port: &str,
        baud: u32,
        timeout: f64,
    ) -> PyResult<String> {
        let timeout = Duration::try_from_secs_f64(timeout).map_err(bad_value)?;
        with_examples(py, &parts, |data| {
            verify(self.file(), Device::open(port, baud, timeout), &data)
        })
    }

    fn model_address(&self, chip: &str) -> PyResult<u32> {
        match target(chip)? {
            Target::Chip(chip) => chip.address_for(self.file()).map_err(exception),
            _ => Err(bad_value(format!("{chip} has no flash; give it the model's file"))),
        }
    }

    fn intel_hex(&self, address: u32) -> PyResult<String> {
        device::intel_hex(self.file(), address).map_err(exception)
    }

    fn c_header(&self, name: &str) -> PyResult<String> {
        device::c_header(self.file(), name).map_err(exception)
    }

    #[staticmethod]
    fn write(path: PathBuf, text: &str) -> PyResult<()> {
        graphcam::write_atomically(&path, text).map_err(exception)
    }
}

fn verify(model: &ModelFile, device: graphcam::Result<Device>, data: &Dataset) -> PyResult<String> {
    let found = device.and_then(|mut device| device.verify(model, data, &VerifyOptions::default()));
    let found = found.and_then(|found| found.check().map(|()| found)).map_err(exception)?;
    to_json(&found)
}
