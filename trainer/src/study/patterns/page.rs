//! The report's text and tables.

use super::cell::Cell;
use super::figures::Palette;
use super::{cure, figures, published};
use crate::Result;
use crate::analysis::mean;
use crate::report::escape;
use crate::study::html::Page;
use crate::study::plan::distinct;
use crate::study::results::Results;
use crate::study::standing::{NO_BETTER, Standing};
use crate::study::table::{Row, Table, fixed, percentage};
use crate::wording::counted;

pub(super) fn page(
    results: &Results<'_>,
    cells: &[Cell<'_>],
    standings: &[Standing],
) -> Result<String> {
    let (plan, mut page) = (&results.folder.plan, Page::new(results, standings));
    let by_set: Vec<_> = cells.chunk_by(|a, b| a.data == b.data).collect();
    let palette = Palette::of(cells);
    let kept: usize = cells.iter().map(|cell| cell.configurations[1]).sum();
    let models = counted(cells.iter().map(|cell| cell.models.len()).sum(), "model");
    let method = format!(
        "The method is that of Fontanesi, Micheli and Podda (2024). A stratified {:.0}% of each \
         data set is held out for the test, and the rest is split into {} folds. Of {}, those \
         with a mean validation accuracy above {} are kept: {kept}, with {models}. A pattern's \
         plausibility is the mean AUROC of CAM against its nodes over the test graphs of one \
         class: 1 when they all rank first, and 0.5 by chance. Degree marks the nodes with three \
         or more neighbours. A model follows the pattern that scores highest.",
        100.0 * plan.held_out,
        plan.folds,
        counted(results.trials.len(), "configuration"),
        plan.threshold,
    );
    page.element("p", &method);
    if kept < results.trials.len() && cells.iter().any(|cell| cell.models.is_empty()) {
        let text = "Where a cell is empty, no configuration passed the threshold. \
                    `graphcam study merge --threshold` reports with a lower one, without refitting.";
        page.element("aside", text);
    }

    cure::section(cells, &mut page);

    page.element("h2", "Which pattern the models follow");
    page.element("p", &format!("Mean plausibility of the kept models. {}", agreement(cells)));
    for cells in &by_set {
        let data = cells[0].data;
        page.element("h3", &format!("{data}, class {}", results.facts(data).class));
        page.rich_table(&by_depth(cells), str::to_owned);
        page.charts(&figures::by_depth(cells, &palette));
    }

    page.element("h2", "Spread, baseline and counter-examples");
    page.element("p", DETAILS);
    for cells in &by_set {
        page.element("h3", cells[0].data);
        page.table(&baselines(cells));
        page.table(&details(cells));
    }

    page.element("h2", "Plausibility against weight norm");
    page.element("p", NORMS);
    figures::by_norm(&by_set, &palette, &mut page);

    page.element("h2", "Example explanations");
    page.element("p", EXAMPLES);
    figures::examples(results, &by_set, &mut page)?;

    page.element("h2", "Average degree by class");
    page.element(
        "p",
        "Where the classes' ranges do not meet, counting edges is enough to classify.",
    );
    page.table(&degrees(results));
    Ok(page.finish())
}

const DETAILS: &str = "\
Raw degree is what the nodes' degrees would score in place of CAM: a pattern's real floor. A graph \
is skipped if the pattern marks all its nodes or none. ± is the standard deviation over models. \
Follows names the pattern of the highest mean, and joins those that tie with =. Unless most models \
follow just that, it counts the models of each pattern. On the generated sets, a model is fooled by \
a graph with class 1's average degree and no motif if it answers class 1. Balanced accuracy is the \
mean recall of the classes, and the majority baseline the accuracy of always answering the commonest \
one. A row is marked if any of its models does no better.";

const NORMS: &str = "\
A dot for each model and pattern. The norm is the sum of the spectral norms of the message-passing \
layers' matrices, and ρ is Spearman's rank correlation.";

const EXAMPLES: &str = "\
One test graph, chosen before any fit. For each pattern it is explained by the model of median \
plausibility among those that follow the pattern. A caption gives the AUROC of the picture, and then \
that model's mean over the test graphs.";

/// How near the paper's Table 2 the cells are.
fn agreement(cells: &[Cell<'_>]) -> String {
    let gaps = cells.iter().flat_map(|cell| {
        let gap = |name| Some((cell.plausibility(name)? - cell.published(name)?).abs());
        cell.patterns().into_iter().filter_map(gap)
    });
    let gaps: Vec<_> = gaps.collect();
    let highest =
        if cells.iter().all(|cell| cell.patterns().len() <= 2) { "higher" } else { "highest" };
    let Some(mean) = mean(&gaps) else { return format!("The {highest} is in bold.") };
    format!(
        "The {highest} is in bold, and the paper's Table 2 in brackets. Over {} the two differ by \
         {mean:.3} on average, and by {:.2} at most.",
        counted(gaps.len(), "figure"),
        gaps.iter().copied().fold(0.0, f64::max)
    )
}

/// The paper's Table 2. Its cells are HTML.
fn by_depth(cells: &[Cell<'_>]) -> Table {
    let mut depths = distinct(cells.iter().map(|cell| cell.layers));
    depths.sort_unstable();
    let mut rows = Vec::new();
    for cells in cells.chunk_by(|a, b| a.arch == b.arch) {
        for name in distinct(cells.iter().flat_map(Cell::patterns)) {
            let mut row = Row::default();
            row.text("Architecture", escape(cells[0].arch)).text("Pattern", escape(name));
            for &layers in &depths {
                let cell = cells.iter().find(|cell| cell.layers == layers);
                let html = cell.map(|cell| {
                    let tag = if cell.lead().has(name) { "b" } else { "span" };
                    let paper = cell.published(name).map(|p| format!(" <small>({p:.2})</small>"));
                    let ours = fixed(cell.plausibility(name), 2);
                    let mark =
                        cell.standing().falls_short().then(|| format!(" <mark>{NO_BETTER}</mark>"));
                    format!(
                        "<{tag}>{ours}</{tag}>{}{}",
                        paper.unwrap_or_default(),
                        mark.unwrap_or_default()
                    )
                });
                row.text(counted(layers, "layer"), html.unwrap_or_default());
            }
            rows.push(row);
        }
    }
    Table::new(&[], rows)
}

fn baselines(cells: &[Cell<'_>]) -> Table {
    let row = |name| {
        let any = cells.iter().find_map(|cell| cell.any(name))?;
        let mut row = Row::default();
        row.text("Pattern", name).text("Graphs scored", any.scored).text("Skipped", any.skipped);
        row.number("Raw degree scores", any.degree_alone, 2);
        Some(row)
    };
    Table::new(&[], distinct(cells.iter().flat_map(Cell::patterns)).into_iter().filter_map(row))
}

fn details(cells: &[Cell<'_>]) -> Table {
    let names = distinct(cells.iter().flat_map(Cell::patterns));
    let row = |cell: &Cell<'_>| {
        let (mut row, [tried, kept]) = (Row::default(), cell.configurations);
        row.text("Architecture", cell.arch).text("Layers", cell.layers);
        row.text("Follows", cell.following().map(|all| all.in_full()).unwrap_or_default());
        row.text("Configurations kept", format!("{kept} of {tried}"));
        let standing = cell.standing();
        row.number("Test accuracy", standing.accuracy, 3);
        row.number("Balanced accuracy", standing.balanced_accuracy, 3);
        row.number("Majority baseline", standing.majority_baseline, 3);
        for name in &names {
            let both = cell.plausibility(name).zip(cell.spread(name));
            let both = both.map(|(mean, spread)| format!("{mean:.2} ± {spread:.2}"));
            row.text(format!("Plausibility: {name}"), both.unwrap_or_default());
        }
        if let Some(fooled) = cell.mean(|model| model.finding.fooled) {
            row.text("Fooled", percentage(fooled, 0));
        }
        standing.mark("Warning", &mut row);
        row
    };
    Table::new(&[], cells.iter().map(row))
}

/// The paper's Table 1.
fn degrees(results: &Results<'_>) -> Table {
    let range = |[least, most]: [f64; 2]| format!("{least:.2} to {most:.2}");
    let rows = results.sets.iter().flat_map(|(data, facts)| {
        facts.degrees.iter().map(move |(class, ours)| {
            let mut row = Row::default();
            row.text("Data set", data).text("Class", class).text("Average degree", range(*ours));
            if let Some(paper) = published::degrees(data, class).filter(|_| facts.built_in) {
                row.text("The paper's Table 1", range(paper));
            }
            row
        })
    });
    Table::new(&[], rows)
}
