//! The report's charts and pictures.

use graphcam_runtime::Direction;

use super::cell::{self, Cell, Model};
use crate::analysis::{DEGREE, Question};
use crate::chem::{Columns, Featurizer};
use crate::data::{Dataset, Graph, MOTIF};
use crate::study::chart::{Chart, Series, Stroke, colour};
use crate::study::html::Page;
use crate::study::plan::distinct;
use crate::study::results::Results;
use crate::study::source::Example;
use crate::wording::counted;
use crate::{ModelFile, Result, analysis, report};

/// Gives a pattern one colour throughout the report, and Motif and Degree theirs in every report.
pub(super) struct Palette<'r>(Vec<&'r str>);

impl<'r> Palette<'r> {
    pub fn of(cells: &[Cell<'r>]) -> Self {
        let findings = cells.iter().flat_map(|cell| &cell.models).map(|model| model.finding);
        Self(distinct([MOTIF, DEGREE].into_iter().chain(cell::patterns(findings))))
    }

    fn colour(&self, pattern: &str) -> &'static str {
        colour(self.0.iter().take_while(|&&name| name != pattern).count())
    }
}

fn chart(title: String, subtitle: String, x_label: &'static str, series: Vec<Series>) -> Chart {
    let (y_label, y_range) = ("plausibility", [0.5, 1.0]);
    Chart { title, subtitle, x_label, x_whole: false, y_label, y_range, series }
}

/// A chart for each architecture that has several depths among the `cells` of one data set.
pub(super) fn by_depth(cells: &[Cell<'_>], palette: &Palette<'_>) -> Vec<Chart> {
    let names = distinct(cells.iter().flat_map(Cell::patterns));
    let chart = |cells: &[Cell<'_>]| {
        let mut series = Vec::new();
        for &name in &names {
            let colour = palette.colour(name);
            let mut add = |name, stroke, figure: &dyn Fn(&Cell<'_>) -> Option<f64>| {
                let point = |cell| figure(cell).map(|figure| [cell.layers as f64, figure]);
                let points = cells.iter().filter_map(point).collect();
                series.push(Series { name, colour, stroke, points });
            };
            add(name.into(), Stroke::Solid, &|cell| cell.plausibility(name));
            add(format!("{name}, in the paper"), Stroke::Dashed, &|cell| cell.published(name));
        }
        series.retain(|series| !series.points.is_empty());
        Chart { x_whole: true, ..chart(cells[0].arch.into(), String::new(), "layers", series) }
    };
    let charts =
        cells.chunk_by(|a, b| a.arch == b.arch).filter(|depths| depths.len() > 1).map(chart);
    charts.filter(|chart| !chart.series.is_empty()).collect()
}

/// The paper's two figures first, if the study has their cells, and then every cell's.
pub(super) fn by_norm(by_set: &[&[Cell<'_>]], palette: &Palette<'_>, page: &mut Page) {
    let figure = |(number, layers)| {
        let mut cells = by_set.iter().copied().flatten();
        let cell = cells.find(|c| (c.data, c.arch, c.layers) == ("ba2motif", "gin", layers))?;
        let chart = scatter(cell, palette)?;
        Some(Chart { title: format!("Figure {number}: {}", chart.title), ..chart })
    };
    let figures: Vec<_> = [(2, 2), (3, 1)].into_iter().filter_map(figure).collect();
    if !figures.is_empty() {
        page.element("h3", "The paper's figures, on ba2motif");
        page.charts(&figures);
    }
    for cells in by_set {
        let charts: Vec<_> = cells.iter().filter_map(|cell| scatter(cell, palette)).collect();
        if figures.is_empty() {
            page.element("h3", cells[0].data);
            page.charts(&charts);
        } else {
            page.details(&format!("Every cell of {}", cells[0].data), |page| page.charts(&charts));
        }
    }
}

fn scatter(cell: &Cell<'_>, palette: &Palette<'_>) -> Option<Chart> {
    let names = cell.patterns();
    let rho = |name: &&str| Some(format!("{name} {:+.2}", cell.correlation(name, |n| n.spectral)?));
    let rhos: Vec<_> = names.iter().filter_map(rho).collect();
    let subtitle = if rhos.is_empty() { String::new() } else { format!("ρ: {}", rhos.join(", ")) };
    let series = names.iter().map(|&name| {
        let points = cell.scatter(name, |norms| norms.spectral);
        Series { name: name.into(), colour: palette.colour(name), stroke: Stroke::None, points }
    });
    let (layers, models) = (counted(cell.layers, "layer"), counted(cell.models.len(), "model"));
    let title = format!("{}, {layers}, {models}", cell.arch);
    (!names.is_empty()).then(|| chart(title, subtitle, "weight norm", series.collect()))
}

/// The paper's Figure 1, as the models see it.
pub(super) fn examples(
    results: &Results<'_>,
    by_set: &[&[Cell<'_>]],
    page: &mut Page,
) -> Result<()> {
    page.markup("<div class=\"pictures\">");
    for cells in by_set {
        let (name, facts) = (cells[0].data, results.facts(cells[0].data));
        let Some(example) = &facts.example else { continue };
        for pattern in distinct(cells.iter().flat_map(Cell::patterns)) {
            let Some((cell, model, plausibility)) = median_follower(cells, pattern) else {
                continue;
            };
            let file = ModelFile::open(results.folder.model_path(model.job))?;
            let class = file.runtime().class_names().position(|class| class == facts.class);
            let (data, index) = (marked(name, example, pattern)?, example.index);
            let question = Question { class, logit: true, ..Question::default() };
            let account = analysis::explain(&file, &data, index, &question)?;
            let picture = report::picture_of(&file, &data, index, &account)?;
            let aurocs = analysis::aurocs(&data.graphs[index], &account.nodes.contrast);
            let own = match aurocs.get(pattern).copied().flatten() {
                Some(own) => format!("{own:.2} in this picture"),
                None => "marks all of its nodes or none".into(),
            };
            let (arch, layers) = (cell.arch, counted(cell.layers, "layer"));
            let graphs = counted(model.finding.test.plausibility[pattern].scored, "graph");
            let caption = format!(
                "Graph {} of {name}, by {arch} with {layers}: {pattern} {own}. Over {graphs}, \
                 the model scores {plausibility:.2}.",
                data.number(index)
            );
            page.markup("<figure>");
            page.element("figcaption", &caption);
            page.markup(&format!("{picture}</figure>"));
        }
    }
    page.markup("</div>");
    Ok(())
}

fn median_follower<'c, 'r>(
    cells: &'c [Cell<'r>],
    pattern: &str,
) -> Option<(&'c Cell<'r>, Model<'r>, f64)> {
    let mut all = Vec::new();
    for cell in cells {
        let followers = cell.models.iter().filter(|model| model.follows(pattern));
        all.extend(followers.filter_map(|&m| Some((cell, m, m.plausibility(pattern)?))));
    }
    all.sort_by(|a, b| a.2.total_cmp(&b.2));
    all.get(all.len() / 2).copied()
}

/// The example with `pattern` as its only ground truth. Empty graphs keep it at its own index, by
/// which its picture names it.
fn marked(name: &str, example: &Example, pattern: &str) -> Result<Dataset> {
    let mut data = Dataset::from_json("example.json", &example.node_link)?;
    (data.name, data.origin) = (name.into(), format!("{name} example"));
    let graph = &mut data.graphs[0];
    // Its features stay those that were stored. The string only lets it be drawn as a formula.
    if let Some(smiles) = &example.smiles {
        let mut molecule = Dataset::from_smiles(&[smiles], Featurizer::new(Columns::Ogb))?;
        graph.written =
            molecule.graphs.remove(0).written.filter(|it| it.elements.len() == graph.nodes());
        graph.written.iter_mut().for_each(|written| written.row = example.row());
    }
    let mask = example.masks.get(pattern).filter(|mask| mask.len() == graph.nodes()).cloned();
    let mask = mask.or_else(|| analysis::mask(graph, pattern).map(Vec::from));
    graph.masks = mask.map(|mask| (pattern.to_owned(), mask)).into_iter().collect();
    let empty = Graph::from_edges(0, &[], Direction::Undirected)?;
    data.graphs.splice(..0, std::iter::repeat_n(empty, example.index));
    Ok(data)
}
