//! The report's section on models that were trained on counter-examples, and their controls.

use super::cell::{Cell, Model};
use crate::data::MOTIF;
use crate::study::html::Page;
use crate::study::table::{Row, Table, percentage};

const TEXT: &str = "\
A cured model was also trained on rewirings of its training graphs, which keep every degree and \
break the motif. A model is fooled by a graph without the motif if it answers as if it were there. \
The rewirings below are those of its validation graphs, which helped to choose a cured model's \
epoch. The generated sets also have trees with random edges added, on which no model was trained. \
Each figure is a mean, with the range over the kept models.";

/// Nothing, unless the study sets `counter_examples`.
pub(super) fn section(cells: &[Cell<'_>], page: &mut Page) {
    let rewirings: fn(&Model<'_>) -> _ = |model| model.finding.fooled_by_rewirings;
    let row = |cell: &Cell<'_>| {
        cell.mean(rewirings)?;
        let mut row = Row::default();
        row.text("Data set", cell.data).text("Architecture", cell.arch).text("Layers", cell.layers);
        for (column, figure) in [
            ("Fooled by rewirings", rewirings),
            ("Fooled by trees with edges added", |model| model.finding.fooled),
            ("Test accuracy", |model| Some(model.finding.test.accuracy)),
        ] {
            let Some((mean, range)) = cell.mean(figure).zip(cell.range(figure)) else { continue };
            let [mean, least, most] = [mean, range[0], range[1]].map(|share| percentage(share, 1));
            row.text(column, format!("{mean} ({least} to {most})"));
        }
        row.number("Plausibility: motif", cell.plausibility(MOTIF), 2);
        Some(row)
    };
    let rows = Vec::from_iter(cells.iter().filter_map(row));
    if !rows.is_empty() {
        page.element("h2", "Do the models need the motif?");
        page.element("p", TEXT);
        page.table(&Table::new(&[], rows));
    }
}
