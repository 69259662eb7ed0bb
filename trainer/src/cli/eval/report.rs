//! What `eval` prints.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::{ClassFigures, Evaluation, Method, MethodFigures, Plausibility};
use crate::cli::novelties::Novelties;
use crate::cli::repeats::Repeated;
use crate::report::Columns;

/// A confusion matrix of more classes is too wide for a terminal.
const MOST_COLUMNS: usize = 12;

#[derive(Clone, Copy, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Split {
    /// Those that training held out
    Test,
    /// All that have a target
    All,
}

#[derive(serde::Serialize)]
pub(super) struct Report {
    pub split: Split,
    #[serde(flatten)]
    pub evaluation: Evaluation,
    /// Whose scores the evaluation's figures are of.
    pub method: Method,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub methods: Vec<MethodFigures>,
    /// The classes that the model recognises by the absence of anything else.
    pub by_absence: Vec<String>,
    #[serde(flatten)]
    pub repeated: Option<Repeated>,
    #[serde(flatten)]
    pub novelties: Novelties,
    /// The class or label that `methods` explain.
    #[serde(skip)]
    pub explained: String,
}

impl Report {
    /// `40 test graphs`
    pub fn examples(&self) -> String {
        let found = &self.evaluation;
        let (count, noun) = found.nodes.map_or((found.graphs, "graph"), |nodes| (nodes, "node"));
        match (self.split, count) {
            (_, 1) => format!("1 {noun}"),
            (Split::Test, count) => format!("{count} test {noun}s"),
            (Split::All, count) => format!("all {count} {noun}s"),
        }
    }

    /// `with_diagnostics` adds plausibility and the weights' norms.
    pub fn in_words(&self, with_diagnostics: bool) -> String {
        let (found, metrics) = (&self.evaluation, self.evaluation.metrics());
        let mut examples = format!(" on {}", self.examples());
        let line = |(name, figure): (_, Option<f64>)| {
            let (figure, context) = (figure?, metrics.context(name));
            Some(format!("{name:<9} {figure:.3}{}{context}", std::mem::take(&mut examples)))
        };
        let mut lines: Vec<_> = metrics.named(found.task).into_iter().filter_map(line).collect();
        let repeats = self.repeated.as_ref().and_then(Repeated::in_words);
        lines.extend(repeats.map(|text| format!("repeats   {text}")));
        let has_patterns = with_diagnostics && !found.plausibility.is_empty();
        lines.extend(has_patterns.then(|| format!("pattern   {}", self.pattern())));

        let mut blocks = vec![lines.join("\n"), self.by_class(has_patterns)];
        blocks.extend(self.confusion());
        let attribution =
            found.attribution.map(|all| ("best valid mask".into(), all)).into_iter().collect();
        let tables = [
            (format!("attribution, class {}", found.class), &attribution),
            (format!("plausibility, class {}", found.class), &found.plausibility),
            ("plausibility, all".into(), &found.plausibility_all),
        ];
        let tables = tables.iter().filter(|(_, rows)| has_patterns && !rows.is_empty());
        blocks.extend(tables.map(|(title, rows)| plausibility(title, rows)));
        blocks.extend(self.methods().or_else(|| self.fidelity()));
        blocks.extend(with_diagnostics.then(|| found.weight_norms.to_string()));
        blocks.join("\n\n")
    }

    fn pattern(&self) -> String {
        let found = &self.evaluation;
        match &found.pattern {
            None if self.by_absence.contains(&found.class) => {
                format!("none: class {} is recognised by the absence of anything else", found.class)
            }
            None => "none: no pattern scores above chance".to_owned(),
            Some(name) if found.plausibility.len() == 1 => {
                format!("{name} (the only one to compare with: the data has no ground truth)")
            }
            Some(name) => {
                let best = found.plausibility[name].mean;
                let equals = found.plausibility.iter().filter(|(_, pattern)| pattern.mean == best);
                Vec::from_iter(equals.map(|(name, _)| name.as_str())).join(" = ")
            }
        }
    }

    fn by_class(&self, with_patterns: bool) -> String {
        let all = &self.evaluation.by_class;
        let (title, name) = if all.iter().any(|row| row.recall.is_some()) {
            ("class", "recall")
        } else if all.iter().any(|row| row.rmse.is_some()) {
            ("target", "RMSE")
        } else {
            ("label", "AUROC")
        };
        let mut table = Columns::of(all);
        table.left(title, |row| format!("  {}", row.class));
        table.right("examples", |row| row.examples);
        table.right(name, |row| figure(row.recall.or(row.rmse).or(row.auroc)));
        if all.iter().any(|row| row.confusion.is_some()) {
            let kinds = [("true 1", 1, 1), ("missed", 1, 0), ("false 1", 0, 1), ("true 0", 0, 0)];
            for (heading, truth, said) in kinds {
                table.right(heading, |row| row.confusion.unwrap_or_default()[truth][said]);
            }
        }
        for pattern in self.evaluation.plausibility.keys().filter(|_| with_patterns) {
            let mean = |row: &ClassFigures| row.plausibility.get(pattern)?.mean;
            table.right(&format!("plausibility: {pattern}"), |row| figure(mean(row)));
        }
        table.left("", |row| if self.by_absence.contains(&row.class) { "by absence" } else { "" });
        table.text()
    }

    fn confusion(&self) -> Option<String> {
        let Evaluation { confusion, by_class, .. } = &self.evaluation;
        let name = |class: usize| &by_class[class].class;
        let classes = Vec::from_iter(0..confusion.len());
        if classes.len() <= MOST_COLUMNS {
            let mut table = Columns::of(&classes);
            table.left("true \\ predicted", |&truth| format!("  {}", name(truth)));
            for &said in &classes {
                table.right(name(said), |&truth| confusion[truth][said]);
            }
            return (!classes.is_empty()).then(|| table.text());
        }
        let cells =
            classes.iter().flat_map(|&truth| classes.iter().map(move |&said| (truth, said)));
        let mut mistakes = Vec::from_iter(cells.filter(|&(a, b)| a != b && confusion[a][b] > 0));
        mistakes.sort_by_key(|&(truth, said)| std::cmp::Reverse(confusion[truth][said]));
        mistakes.truncate(MOST_COLUMNS);
        let mut table = Columns::of(&mistakes);
        table.left("commonest mistakes", |&(truth, _)| format!("  {}", name(truth)));
        table.left("taken for", |&(_, said)| name(said));
        table.right("examples", |&(truth, said)| confusion[truth][said]);
        (!mistakes.is_empty()).then(|| table.text())
    }

    fn fidelity(&self) -> Option<String> {
        let (fidelity, class) = (self.evaluation.fidelity?, &self.evaluation.class);
        let top = format!("the top {:.0}% of nodes", fidelity.top * 100.0);
        Some(format!(
            "fidelity+ {:>6}  mean fall in p(class {class}) without {top}; high: they are needed\n\
             fidelity− {:>6}  mean fall in p(class {class}) with only {top}; low: they are enough",
            figure(fidelity.plus),
            figure(fidelity.minus)
        ))
    }

    fn methods(&self) -> Option<String> {
        let first = self.methods.first()?;
        let mut table = Columns::of(&self.methods);
        table.left(&format!("method, for {}", self.explained), |row| {
            format!("  {}{}", row.method, if row.contrast { ", contrast" } else { "" })
        });
        for pattern in BTreeSet::from_iter(first.plausibility.keys()) {
            table.right(&format!("{pattern}: nodes"), |row| figure(row.plausibility[pattern].mean));
            table.right("edges", |row| figure(row.edge_plausibility[pattern].mean));
        }
        table.right("fidelity+", |row| figure(row.fidelity.plus));
        table.right("fidelity−", |row| figure(row.fidelity.minus));
        Some(format!(
            "{}\nFidelity is the mean fall in the prediction without the top {:.0}% of nodes (+, \
             best high), and with only those (−, best low).",
            table.text(),
            first.fidelity.top * 100.0
        ))
    }
}

fn plausibility(title: &str, patterns: &BTreeMap<String, Plausibility>) -> String {
    let rows = Vec::from_iter(patterns);
    let mut table = Columns::of(&rows);
    table.left(&format!("{title:<24}"), |(name, _)| format!("  {name}"));
    table.right("mean", |(_, it)| figure(it.mean));
    table.right("spread", |(_, it)| figure(it.spread));
    table.right("scored", |(_, it)| it.scored);
    table.right("skipped", |(_, it)| it.skipped);
    table.right("degree alone", |(_, it)| figure(it.degree_alone));
    table.text()
}

fn figure(value: Option<f64>) -> String {
    value.map_or("-".to_owned(), |value| format!("{value:.3}"))
}
