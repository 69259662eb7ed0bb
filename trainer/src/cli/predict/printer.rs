//! Results as a table, as lines of JSON, or as both.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

use graphcam_runtime::{Model, Task};

use super::score::{Entry, Scores};
use crate::data::NodeId;
use crate::wording::listed;
use crate::{Error, OutOfRange, Result};

pub(super) struct Printer<'a> {
    names: Vec<&'a str>,
    classifies: bool,
    is_node_level: bool,
    /// The outputs that the table shows: of two classes, the second.
    shown: std::ops::Range<usize>,
    table: Option<(&'a Path, csv::Writer<&'a mut dyn Write>)>,
    json: bool,
}

#[derive(serde::Serialize)]
struct Line<'a> {
    graph: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(flatten)]
    outcome: Outcome<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    new_elements: Option<&'a BTreeSet<&'static str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    out_of_range: Option<&'a OutOfRange>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

#[derive(serde::Serialize)]
#[serde(untagged)]
enum Outcome<'a> {
    Graph {
        outputs: &'a [f32],
        #[serde(skip_serializing_if = "Option::is_none")]
        class_name: Option<&'a str>,
    },
    Nodes {
        nodes: &'a [NodeId],
        outputs: Vec<&'a [f32]>,
    },
    Failed {
        error: &'a str,
    },
}

impl<'a> Printer<'a> {
    pub fn new(
        model: Model<'a>,
        table: Option<(&'a Path, &'a mut (dyn Write + '_))>,
        json: bool,
    ) -> Self {
        let (names, classifies) =
            (Vec::from_iter(model.class_names()), model.task() == Task::Classify);
        let table = table.map(|(path, file)| {
            let is_tsv = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("tsv"));
            let mut builder = csv::WriterBuilder::new();
            builder.delimiter(if is_tsv { b'\t' } else { b',' }).buffer_capacity(1 << 16);
            (path, builder.from_writer(file as &mut dyn Write))
        });
        let shown = usize::from(classifies && names.len() == 2)..names.len();
        Self { names, classifies, is_node_level: model.is_node_level(), shown, table, json }
    }

    /// `columns` are the user's.
    pub fn print_header(&mut self, columns: &[String]) -> Result<()> {
        self.write(&self.header(columns.iter().map(|name| as_text(name)).collect()))
    }

    fn header(&self, mut header: Vec<String>) -> Vec<String> {
        let scores = self.names[self.shown.clone()].iter().map(|name| match self.shown.len() {
            1 => "score".into(),
            _ => format!("score_{name}"),
        });
        let words = [(self.is_node_level, "node"), (self.classifies, "prediction")];
        let own =
            words.into_iter().filter(|(applies, _)| *applies).map(|(_, word)| word.to_owned());
        for mut name in own.chain(scores).chain(["note".into()]) {
            while header.iter().any(|taken| taken.eq_ignore_ascii_case(&name)) {
                name.insert_str(0, "graphcam_");
            }
            header.push(name);
        }
        header
    }

    pub fn print(&mut self, entries: &[Entry]) -> Result<()> {
        if let Some((path, _)) = self.table {
            entries.iter().try_for_each(|entry| self.rows(entry))?;
            let flushed = self.table.iter_mut().try_for_each(|(_, table)| table.flush());
            flushed.map_err(|error| Error::io(path, "write", &error))?;
        }
        let mut lines = Vec::new();
        for entry in entries.iter().filter(|_| self.json) {
            serde_json::to_writer(&mut lines, &self.line(entry)).map_err(Error::new)?;
            lines.push(b'\n');
        }
        io::stdout()
            .write_all(&lines)
            .map_err(|error| Error::io(Path::new("stdout"), "write", &error))
    }

    fn rows(&mut self, entry: &Entry) -> Result<()> {
        let user = || entry.cells.iter().map(|cell| as_text(cell));
        let scores = match &entry.outcome {
            Ok(scores) => scores,
            Err(fault) => {
                let empty = usize::from(self.is_node_level)
                    + usize::from(self.classifies)
                    + self.shown.len();
                let own = std::iter::repeat_n(String::new(), empty).chain([as_text(fault)]);
                return self.write(&Vec::from_iter(user().chain(own)));
            }
        };
        for (row, values) in scores.scores.chunks(self.names.len()).enumerate() {
            let node = scores.nodes.get(row).map(|id| as_text(&id.to_string()));
            let class = scores.classes.get(row).map(|&class| as_text(self.names[class]));
            let values = values[self.shown.clone()].iter().map(f32::to_string);
            let own = node
                .into_iter()
                .chain(class)
                .chain(values)
                .chain([note(scores).unwrap_or_default()]);
            self.write(&Vec::from_iter(user().chain(own)))?;
        }
        Ok(())
    }

    fn write(&mut self, cells: &[String]) -> Result<()> {
        let Some((path, table)) = &mut self.table else { return Ok(()) };
        table.write_record(cells).map_err(|error| match error.kind() {
            csv::ErrorKind::Io(error) => Error::io(path, "write", error),
            _ => Error::new(error),
        })
    }

    fn line<'e>(&'e self, entry: &'e Entry) -> Line<'e> {
        let outcome = match &entry.outcome {
            Err(error) => Outcome::Failed { error },
            Ok(Scores { nodes, outputs, .. }) if self.is_node_level => {
                Outcome::Nodes { nodes, outputs: outputs.chunks(self.names.len()).collect() }
            }
            Ok(Scores { outputs, classes, .. }) => Outcome::Graph {
                outputs,
                class_name: classes.first().map(|&class| self.names[class]),
            },
        };
        let scores = entry.outcome.as_ref().ok();
        let new_elements = scores.map(|scores| &scores.new_elements).filter(|all| !all.is_empty());
        Line {
            graph: entry.graph,
            name: entry.name.as_deref(),
            outcome,
            new_elements,
            out_of_range: scores.map(|scores| &scores.out_of_range).filter(|all| !all.is_empty()),
            note: scores.and_then(note),
        }
    }
}

fn note(scores: &Scores) -> Option<String> {
    let new = &scores.new_elements;
    let new = (!new.is_empty()).then(|| format!("training never saw the element {}", listed(new)));
    let outside = (!scores.out_of_range.is_empty()).then(|| scores.out_of_range.to_string());
    new.into_iter()
        .chain(outside)
        .chain(scores.caution.map(String::from))
        .reduce(|a, b| format!("{a}; {b}"))
}

/// With a `'` before what a spreadsheet would run as a formula. Numbers and names such as
/// `(-)-menthol` or `+ control` call nothing, and stay as they are.
fn as_text(cell: &str) -> String {
    let calls = cell.starts_with('=')
        || cell.starts_with(['+', '-', '@']) && cell.contains(['(', '|', '!']);
    if calls { format!("'{cell}") } else { cell.into() }
}
