//! `runs.csv`, `summary.csv`, and what the terminal shows.

use super::cell::{self, Cell, Model};
use crate::analysis::DEGREE;
use crate::data::MOTIF;
use crate::study::record::Finding;
use crate::study::results::Results;
use crate::study::table::{Row, Table, fixed, percentage, setting_columns};

/// A user's pattern has a prefix, so that no name can take the place of another column.
fn column(pattern: &str, suffix: &str) -> String {
    match pattern {
        MOTIF | DEGREE => format!("{pattern}{suffix}"),
        _ => format!("pattern:{pattern}{}", suffix.replacen('_', ":", 1)),
    }
}

pub(super) fn runs(results: &Results<'_>) -> Table {
    let plan = &results.folder.plan;
    let settings = setting_columns(&plan.configurations);
    let mut rows = Vec::new();
    for trial in &results.trials {
        let (configuration, kept) = (trial.configuration, cell::is_kept(trial, plan.threshold));
        for (job, record) in plan.jobs_of(configuration).zip(&trial.records) {
            let model =
                record.finding.as_ref().filter(|_| kept).map(|finding| Model { job, finding });
            let mut row = Row::default();
            row.text("dataset", &configuration.data).text("arch", &configuration.variant);
            row.text("layers", configuration.settings().map_or(0, |settings| settings.layers));
            row.settings(&settings, configuration).fit(job, record);
            row.text("kept", model.is_some());
            row.text("model", model.map(|model| model.file()).unwrap_or_default());
            row.number("mean_validation_accuracy", cell::validation_accuracy(trial), 4);
            let majority = results.facts(&configuration.data).majority.get(job.fold).copied();
            record.finding.iter().for_each(|finding| describe(finding, majority, &mut row));
            rows.push(row);
        }
    }
    Table::new(&["dataset", "arch", "layers"], rows)
}

fn describe(finding: &Finding, majority: Option<f64>, row: &mut Row) {
    let test = &finding.test;
    row.number("validation_accuracy", finding.validation_accuracy, 4);
    row.number("test_accuracy", test.accuracy, 4);
    row.number("balanced_accuracy", test.balanced_accuracy, 4);
    row.number("majority_baseline", majority, 4);
    row.verdict(majority.map(|majority| test.accuracy > majority));
    row.text("unconverged", test.unconverged);
    row.text("pattern", cell::lead(finding).names());
    row.number("fooled", finding.fooled, 4);
    if let Some(fooled) = finding.fooled_by_rewirings {
        row.number("fooled_by_rewirings", fooled, 4);
    }
    for name in cell::patterns(std::iter::once(finding)) {
        let (found, column) = (test.plausibility[name], |suffix| column(name, suffix));
        row.number(column(""), found.mean, 4).number(column("_spread"), found.spread, 4);
        row.text(column("_scored"), found.scored).text(column("_skipped"), found.skipped);
        row.number(column("_by_degree"), found.degree_alone, 4);
        row.number(column("_all"), test.plausibility_all.get(name).and_then(|all| all.mean), 4);
    }
    let layers = test.weight_norms.layers.iter().zip(1..);
    let layers = layers.map(|(layer, number)| (format!("_{number}"), layer.norms));
    for (suffix, norms) in std::iter::once((String::new(), test.weight_norms.total)).chain(layers) {
        row.number(format!("spectral_norm{suffix}"), f64::from(norms.spectral), 4);
        row.number(format!("frobenius_norm{suffix}"), f64::from(norms.frobenius), 4);
    }
}

fn head(cell: &Cell<'_>) -> Row {
    let mut row = Row::default();
    row.text("dataset", cell.data).text("arch", cell.arch).text("layers", cell.layers);
    row.text("models", cell.models.len());
    row
}

pub(super) fn summary(cells: &[Cell<'_>]) -> Table {
    let row = |cell: &Cell<'_>| {
        let mut row = head(cell);
        row.text("pattern", cell.lead().names());
        row.number("fooled", cell.mean(|model| model.finding.fooled), 3);
        let standing = cell.standing();
        row.number("test_accuracy", standing.accuracy, 3);
        row.number("balanced_accuracy", standing.balanced_accuracy, 3);
        row.number("majority_baseline", standing.majority_baseline, 3);
        row.verdict(standing.beats_baseline);
        row.number("models_at_baseline", cell.at_baseline().map(|count| count as f64), 0);
        row.text("configurations", cell.configurations[0]);
        row.text("kept_configurations", cell.configurations[1]);
        for name in cell.patterns() {
            let column = |suffix| column(name, suffix);
            row.number(column(""), cell.plausibility(name), 3);
            row.number(column("_spread"), cell.spread(name), 3);
            row.text(column("_models"), cell.models.iter().filter(|m| m.follows(name)).count());
            if let Some(any) = cell.any(name) {
                row.text(column("_scored"), any.scored).text(column("_skipped"), any.skipped);
                row.number(column("_by_degree"), any.degree_alone, 3);
            }
            row.number(column("_spectral_rho"), cell.correlation(name, |n| n.spectral), 2);
            row.number(column("_frobenius_rho"), cell.correlation(name, |n| n.frobenius), 2);
        }
        let norm = |model: &Model<'_>| Some(model.finding.test.weight_norms.total.spectral.into());
        if let Some([least, most]) = cell.range(norm) {
            row.number("spectral_norm_least", least, 2).number("spectral_norm_most", most, 2);
        }
        if let Some(fooled) = cell.mean(|model| model.finding.fooled_by_rewirings) {
            row.number("fooled_by_rewirings", fooled, 3);
        }
        row
    };
    Table::new(&["dataset", "arch", "layers", "models", MOTIF, DEGREE], cells.iter().map(row))
}

pub(super) fn digest(cells: &[Cell<'_>]) -> Table {
    let row = |cell: &Cell<'_>| {
        let mut row = head(cell);
        let standing = cell.standing();
        row.number("accuracy", standing.accuracy, 2);
        row.number("balanced", standing.balanced_accuracy, 2);
        row.number("majority", standing.majority_baseline, 2);
        for name in cell.patterns() {
            let spread = cell.spread(name).map(|spread| format!(" ±{spread:.2}"));
            let both = fixed(cell.plausibility(name), 2) + &spread.unwrap_or_default();
            row.text(column(name, ""), both);
        }
        let follows = cell.following().map(|following| following.brief());
        row.text("follows", follows.as_deref().unwrap_or("(none passed the threshold)"));
        if let Some(fooled) = cell.mean(|model| model.finding.fooled) {
            row.text("fooled", percentage(fooled, 0));
        }
        if let Some(fooled) = cell.mean(|model| model.finding.fooled_by_rewirings) {
            row.text("by rewirings", percentage(fooled, 0));
        }
        standing.mark("warning", &mut row);
        row
    };
    let models = cells.iter().flat_map(|cell| &cell.models);
    let names = cell::patterns(models.map(|model| model.finding));
    let names: Vec<_> = names.into_iter().map(|name| column(name, "")).collect();
    let first = ["dataset", "arch", "layers", "models", "accuracy", "balanced", "majority"];
    let first: Vec<_> = first.into_iter().chain(names.iter().map(String::as_str)).collect();
    Table::new(&first, cells.iter().map(row))
}
