//! `runs.csv`, `summary.csv`, and what the terminal shows.

use super::cell::{self, Best, Cell};
use crate::study::results::{Results, Trial};
use crate::study::table::{Row, Table, setting_columns};

fn in_percent(share: Option<f64>) -> Option<f64> {
    share.map(|share| 100.0 * share)
}

pub(super) fn runs(results: &Results<'_>) -> Table {
    let plan = &results.folder.plan;
    let settings = setting_columns(&plan.configurations);
    let mut rows = Vec::new();
    for &Trial { configuration, ref records } in &results.trials {
        for (job, record) in plan.jobs_of(configuration).zip(records) {
            let mut row = Row::default();
            row.text("dataset", &configuration.data).text("variant", &configuration.variant);
            row.settings(&settings, configuration).fit(job, record);
            if let Some((at, step)) = cell::choose(record.steps.iter()) {
                let epoch = (record.epochs > 0).then_some(at as f64 + 1.0);
                row.number("honest_epoch", epoch, 0);
                row.number("validation_accuracy", in_percent(step.validation), 2);
                row.number("honest_accuracy", 100.0 * step.test, 2);
                let majority = results.facts(&configuration.data).majority.get(job.fold).copied();
                row.number("balanced_accuracy", in_percent(step.balanced), 2);
                row.number("majority_baseline", in_percent(majority), 2);
                row.verdict(majority.map(|majority| step.test > majority));
            }
            rows.push(row);
        }
    }
    Table::new(&["dataset", "variant"], rows)
}

pub(super) fn summary(cells: &[Cell<'_>]) -> Table {
    let row = |cell: &Cell<'_>| {
        let mut row = Row::default();
        row.text("dataset", cell.data).text("variant", cell.variant);
        let best = cell.best.as_ref().map(|best| best.accuracy);
        for (name, figure) in
            [("best_epoch", best), ("honest", cell.honest), ("paper", cell.published)]
        {
            row.number(format!("{name}_accuracy"), figure.map(|[mean, _]| mean), 1);
            row.number(format!("{name}_std"), figure.map(|[_, deviation]| deviation), 1);
        }
        row.text("configurations", cell.trials.len());
        if let Some(Best { trial, step, .. }) = cell.best {
            let last = trial.records[0].steps.len() - 1;
            let train = cell::over_folds(trial, last, |step| step.train);
            row.number("train_accuracy", train.map(|[mean, _]| mean), 1);
            if trial.records[0].epochs > 0 {
                row.text("best_epoch", step + 1).text("epochs", trial.records[0].epochs);
            }
        }
        row.number("balanced_accuracy", in_percent(cell.standing.balanced_accuracy), 1);
        row.number("majority_baseline", in_percent(cell.standing.majority_baseline), 1);
        row.verdict(cell.standing.beats_baseline);
        row
    };
    let first = ["dataset", "variant", "best_epoch_accuracy", "honest_accuracy"];
    Table::new(&first, cells.iter().map(row))
}

pub(super) fn digest(cells: &[Cell<'_>]) -> Table {
    let both = |figure: Option<[f64; 2]>| {
        figure.map(|[mean, deviation]| format!("{mean:.1} ± {deviation:.1}")).unwrap_or_default()
    };
    let row = |cell: &Cell<'_>| {
        let mut row = Row::default();
        row.text("dataset", cell.data).text("variant", cell.variant);
        row.text("honest", both(cell.honest));
        row.text("best epoch", both(cell.best.as_ref().map(|best| best.accuracy)));
        if cell.published.is_some() {
            row.text("paper", both(cell.published));
        }
        row.number("balanced", in_percent(cell.standing.balanced_accuracy), 1);
        row.number("majority", in_percent(cell.standing.majority_baseline), 1);
        cell.standing.mark("warning", &mut row);
        row
    };
    Table::new(&["dataset", "variant"], cells.iter().map(row))
}
