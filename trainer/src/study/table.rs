//! Rows of named cells, as CSV and as plain text.

use serde_json::{Map, Value};

use super::plan::{Configuration, Job, distinct};
use super::record::{Failure, Record};
use crate::train::Settings;

/// Its columns are those that any row has, in the order of first appearance.
#[derive(Default)]
pub(super) struct Table {
    columns: Vec<String>,
    rows: Vec<Vec<String>>,
}

/// A row in the making.
#[derive(Default)]
pub(super) struct Row(Vec<(String, String)>);

impl Row {
    pub fn text(&mut self, column: impl Into<String>, value: impl ToString) -> &mut Self {
        self.0.push((column.into(), value.to_string()));
        self
    }

    /// An empty cell for `None`.
    pub fn number(
        &mut self,
        column: impl Into<String>,
        value: impl Into<Option<f64>>,
        decimals: usize,
    ) -> &mut Self {
        self.text(column, fixed(value.into(), decimals))
    }

    /// `beats_baseline`, which is empty where that is not known.
    pub fn verdict(&mut self, beats: Option<bool>) -> &mut Self {
        self.text("beats_baseline", beats.map(|beats| beats.to_string()).unwrap_or_default())
    }

    /// How a fit went.
    pub fn fit(&mut self, job: Job<'_>, record: &Record) -> &mut Self {
        let status = match &record.failure {
            None => "fitted".into(),
            Some(Failure::Diverged) => "diverged".into(),
            Some(Failure::Refused(why)) => format!("refused: {why}"),
        };
        self.text("configuration", &job.configuration.id).text("fold", job.fold + 1);
        self.text("seed", record.seed).text("status", status).text("epochs_run", record.epochs)
    }

    /// A cell for each of the `columns` from [`setting_columns`].
    pub fn settings(&mut self, columns: &[String], configuration: &Configuration) -> &mut Self {
        let all = configuration.settings().map(by_name).unwrap_or_default();
        for column in columns {
            let value = all.get(column).map(|v| v.as_str().map_or(v.to_string(), str::to_owned));
            self.text(column, value.unwrap_or_default());
        }
        self
    }
}

pub(super) fn fixed(value: Option<f64>, decimals: usize) -> String {
    value.map(|value| format!("{value:.decimals$}")).unwrap_or_default()
}

pub(super) fn percentage(share: f64, decimals: usize) -> String {
    format!("{:.decimals$}%", 100.0 * share)
}

/// The usual settings, and those that differ from their default in any configuration; without the
/// ones that have columns of their own.
pub(super) fn setting_columns(configurations: &[Configuration]) -> Vec<String> {
    let default = by_name(&Settings::default());
    let all = configurations.iter().filter_map(Configuration::settings).flat_map(by_name);
    let changed = all.filter(|(name, value)| default.get(name) != Some(value));
    let usual = ["hidden", "learning_rate", "weight_decay"].map(String::from);
    let mut names = distinct(usual.into_iter().chain(changed.map(|(name, _)| name)));
    names.retain(|name| !matches!(&name[..], "arch" | "layers" | "seed"));
    names
}

fn by_name(settings: &Settings) -> Map<String, Value> {
    match serde_json::to_value(settings) {
        Ok(Value::Object(map)) => map,
        _ => unreachable!("settings are a JSON object"),
    }
}

impl Table {
    /// `first` are its columns even if it has no row.
    pub fn new(first: &[&str], rows: impl IntoIterator<Item = Row>) -> Self {
        let mut table =
            Self { columns: first.iter().map(|&name| name.into()).collect(), rows: vec![] };
        for Row(cells) in rows {
            let mut row = Vec::new();
            for (column, value) in cells {
                let at = table.columns.iter().position(|known| *known == column);
                let at = at.unwrap_or_else(|| {
                    table.columns.push(column);
                    table.columns.len() - 1
                });
                row.resize(table.columns.len(), String::new());
                row[at] = value;
            }
            table.rows.push(row);
        }
        table.rows.iter_mut().for_each(|row| row.resize(table.columns.len(), String::new()));
        table
    }

    /// The names of the columns, then each row.
    pub fn lines(&self) -> impl Iterator<Item = &Vec<String>> + Clone {
        std::iter::once(&self.columns).chain(&self.rows)
    }

    pub fn csv(&self) -> Vec<u8> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for line in self.lines() {
            writer
                .write_record(line.iter().map(|cell| inert(cell)))
                .expect("rows are of one length");
        }
        writer.into_inner().expect("memory takes any write")
    }

    pub fn text(&self) -> String {
        let width = |at: usize| self.lines().map(|line| line[at].chars().count()).max();
        let widths: Vec<_> = (0..self.columns.len()).filter_map(width).collect();
        let line = |line: &Vec<String>| {
            let cells = line.iter().zip(&widths).map(|(cell, width)| format!("{cell:<width$}  "));
            cells.collect::<String>().trim_end().to_owned()
        };
        self.lines().map(line).collect::<Vec<_>>().join("\n")
    }
}

/// A spreadsheet would run a name such as `=SUM(A1)`; behind an apostrophe it is text.
fn inert(cell: &str) -> String {
    let formula =
        cell.starts_with(['=', '+', '-', '@', '\t', '\r']) && cell.parse::<f64>().is_err();
    if formula { format!("'{cell}") } else { cell.into() }
}
