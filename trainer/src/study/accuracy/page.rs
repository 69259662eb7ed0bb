//! The report.

use super::cell::{Cell, percent};
use super::tables;
use crate::study::chart::{Chart, Series, Stroke, colour};
use crate::study::file::SUBTREE;
use crate::study::html::Page;
use crate::study::plan::distinct;
use crate::study::results::Results;
use crate::study::standing::Standing;
use crate::wording::counted;

pub(super) fn page(results: &Results<'_>, cells: &[Cell<'_>], standings: &[Standing]) -> String {
    let (plan, mut page) = (&results.folder.plan, Page::new(results, standings));
    let honest = match plan.held_out {
        0.0 => "each fold's last epoch, since no graphs were held out for validation".into(),
        share => format!(
            "for each fold the epoch that does best on a validation set, which is {:.0}% of the \
             other folds and is not trained on",
            100.0 * share
        ),
    };
    let method = format!(
        "Test accuracy in percent under stratified {}-fold cross-validation, ± the standard \
         deviation over the folds. Best epoch is the figure of Xu, Hu, Leskovec and Jegelka \
         (2019): the epoch whose mean over the test folds is highest, which is optimistic. Honest \
         takes {honest}. Where a variant has several configurations, each figure chooses among \
         them as it does among epochs; so does the baseline among its rounds and costs. \
         Balanced is the mean recall of the classes at the honest epoch, and majority the accuracy \
         of always answering a test fold's commonest class.",
        plan.folds
    );
    page.element("h2", "Test accuracy");
    page.element("p", &method);
    page.table(&tables::digest(cells));

    page.element("h2", "Training accuracy");
    page.element("p", CURVES);
    let variants = distinct(cells.iter().map(|cell| cell.variant).filter(|&name| name != SUBTREE));
    let charts =
        cells.chunk_by(|a, b| a.data == b.data).map(|cells| curves(results, cells, &variants));
    page.charts(&charts.filter(|chart| !chart.series.is_empty()).collect::<Vec<_>>());
    page.finish()
}

const CURVES: &str = "\
On the training graphs, without dropout, averaged over the folds. No message-passing model can pass \
WL's ceiling: the accuracy of giving each group of training graphs that the Weisfeiler–Lehman test \
cannot tell apart its commonest class. It is drawn where the baseline has run.";

/// Of the `cells` of one data set.
fn curves(results: &Results<'_>, cells: &[Cell<'_>], variants: &[&str]) -> Chart {
    let curve = |cell: &Cell<'_>| {
        let colour = colour(variants.iter().position(|&name| name == cell.variant)?);
        let points = cell.training_curve();
        Some(Series { name: cell.variant.into(), colour, stroke: Stroke::Solid, points })
    };
    let mut series: Vec<_> = cells.iter().filter_map(curve).collect();
    let facts = results.facts(cells[0].data);
    let mut subtitle = counted(facts.graphs, "graph");
    let last = series.iter().flat_map(|series| &series.points).map(|[x, _]| *x).reduce(f64::max);
    if let Some(((rounds, ceiling), last)) = ceiling(cells).zip(last) {
        subtitle += &format!("; ceiling {ceiling:.1} after {}", counted(rounds, "round"));
        let (name, points) = ("WL's ceiling".into(), vec![[0.0, ceiling], [last, ceiling]]);
        series.push(Series { name, colour: "#111", stroke: Stroke::Dashed, points });
    }
    Chart {
        title: cells[0].data.into(),
        subtitle,
        x_label: "epoch",
        x_whole: true,
        y_label: "training accuracy, %",
        y_range: [90.0, 100.0],
        series,
    }
}

/// With a round more than the deepest model has layers, since degree features are one round.
fn ceiling(cells: &[Cell<'_>]) -> Option<(usize, f64)> {
    let trials = cells.iter().flat_map(|cell| &cell.trials);
    let layers = trials.clone().filter_map(|t| Some(t.configuration.settings()?.layers)).max()?;
    let records = &trials.into_iter().find(|t| t.configuration.settings().is_none())?.records;
    let rounds = (layers + 1).min(records[0].ceilings.len().checked_sub(1)?);
    let [mean, _] = percent(records.iter().map(|record| record.ceilings.get(rounds).copied()))?;
    Some((rounds, mean))
}
