//! A graph coloured by an explanation, as SVG.

use svg::node::element::{Circle, Group, Rectangle, Title};
use svg::{Document, Node};

use super::layout::Point;
use super::marks::{FONT, GREY, cross, dotted, legible, outlined, ring, text};
use super::network::{MOST_NODES, Part, fits};
use super::ranking::{has_telling_labels, label};
use super::scale::{Scale, fill, signed};
use super::sentences::{Sentences, graph_title};
use super::shading::Shading;
use super::structure;
use crate::analysis::{Account, Question, explain};
use crate::data::{Dataset, MOTIF};
use crate::wording::{listed, prefixed, printable};
use crate::{Error, ModelFile, Result};

// In pixels.
const MARGIN: f64 = 44.0;
const TITLE: f64 = 30.0;
const LINE: f64 = 18.0;
const FOOTER: f64 = 84.0;
const LEAST_WIDTH: f64 = 600.0;
/// A larger drawing is scaled down.
const MOST_WIDTH: f64 = 1000.0;
/// The least scale at which nodes get text.
const LEGIBLE: f64 = 0.4;
/// What is drawn around a node whose prediction is explained.
const NEAR_NODES: usize = 120;

const RED: &str = "#b3261e";

/// Draws graph `index` of `data` as SVG, coloured by the CAM of `class`, or by default by the
/// contrast of the prediction with the runner-up. Nodes of the data's ground truth are ringed. A
/// molecule is drawn as its structural formula.
///
/// Of a graph with more than 1500 nodes it draws those nearest to the node with the highest score,
/// and says so. The picture uses no ids and no style sheet, so a page can hold many.
///
/// # Errors
///
/// When there is no such graph or class, the model cannot read the graph, or it is a node-level one.
pub fn picture(
    model: &ModelFile,
    data: &Dataset,
    index: usize,
    class: Option<usize>,
) -> Result<String> {
    if model.runtime().is_node_level() {
        return Err(Error::new("a node-level model has no CAM to draw; name a node to explain"));
    }
    let question = Question { class, logit: class.is_some(), ..Question::default() };
    picture_of(model, data, index, &explain(model, data, index, &question)?)
}

/// The same for the `account` of that graph. Its edges are coloured in place of its nodes if they
/// have scores, and those of a counterfactual are crossed out.
///
/// # Errors
///
/// When the model cannot read the graph, or `account` is of another.
pub fn picture_of(
    model: &ModelFile,
    data: &Dataset,
    index: usize,
    account: &Account,
) -> Result<String> {
    let (runtime, mut runner) = (model.runtime(), model.runner());
    let (result, graph) = (runner.predict(data, index)?, &data.graphs()[index]);
    if !account.suits(graph, &result) {
        return Err(Error::new("the account is of another graph or model").at(data.place(index)));
    }
    let says = Sentences { model: &runtime, graph, account };
    let truth = graph.masks.get_key_value(MOTIF).or(graph.masks.first_key_value());
    let truth = truth.filter(|(_, mask)| mask.contains(&true));
    let shading = Shading {
        nodes: &account.nodes.contrast,
        edges: account.edges.as_ref().map(|scores| &scores.contrast[..]),
        truth: truth.map(|(_, mask)| mask.as_slice()),
        removed: account.counterfactual.as_ref().map_or(&[], |found| &found.removed),
        centre: account.node,
        focus: None,
    };
    let mut subtitle = format!("Predicted {}", says.verdict(data, &result));
    let formula = structure::draw(graph, shading);
    let is_formula = formula.is_some();
    let (drawing, size) = formula.unwrap_or_else(|| {
        let part = Part::of(graph, shading, account.node.map_or(MOST_NODES, |_| NEAR_NODES));
        subtitle.extend(part.left_out());
        subtitle.extend(graph.smiles().map(|_| ". Too large for a formula"));
        (part.draw(data, with_margins(part.size()).1 > LEGIBLE), part.size())
    });
    let new = graph.new_elements(&model.provenance().unwrap_or_default().elements);
    subtitle.extend((!new.is_empty()).then(|| format!(". Training never saw {}", listed(new))));
    let lines = [subtitle].into_iter().chain(says.sums()).chain(says.counterfactual());
    let mut remarks = Vec::from_iter(lines.map(|line| (capitalised(&line), GREY)));
    if result.out_of_range() {
        remarks.push((format!("DOUBTFUL: {}", crate::out_of_range(&runtime, graph)), RED));
    }

    let (size, zoom) = with_margins(size);
    let width = size.x.clamp(LEAST_WIDTH, MOST_WIDTH).ceil();
    let letters = (width / 7.0) as usize;
    let (lines, header) = wrapped(&remarks, letters);
    let left = (width - zoom * size.x) / 2.0 + zoom * MARGIN;
    let place = format!("translate({left:.1} {:.1}) scale({zoom:.4})", header + zoom * MARGIN);
    let drawing = drawing.set("transform", place).set("text-anchor", "middle");

    let title = prefixed(data.name(), &graph_title(data, index));
    let summary = remarks.iter().fold(title.clone(), |all, (remark, _)| all + ". " + remark);
    // A SMILES string is mostly capitals.
    let title_letters = if data.name().is_empty() && graph.smiles().is_some() {
        letters / 2
    } else {
        letters * 3 / 4
    };
    let disc = || Circle::new().set("r", 8);
    let (strength, mark) =
        if is_formula { (structure::STRENGTH, dotted(disc())) } else { (1.0, ring(8.0)) };
    let mut keys = Vec::new();
    keys.extend(truth.map(|(name, _)| (Group::new().add(mark), format!("ground truth: {name}"))));
    let explained = || Group::new().add(outlined(disc().set("fill", "none")));
    keys.extend(account.node.map(|_| (explained(), "the node that is explained".into())));
    let removed = || (Group::new().add(cross([Point::zeros(); 2])), "removed".into());
    keys.extend((!shading.removed.is_empty()).then(removed));
    if has_telling_labels(data, graph) && zoom > LEGIBLE {
        let key = match (0..graph.nodes()).filter_map(|node| label(data, graph, node)).any(fits) {
            true => "in a node its label, below it its id",
            false => "below a node its id and its label",
        };
        keys.push((Group::new(), key.into()));
    }
    let footer = FOOTER + 20.0 * keys.len().saturating_sub(2) as f64;
    let height = (header + zoom * size.y + footer).ceil();
    let legend = legend(shading.scale(), strength, &legible(&says.heading(), letters), keys);
    let document = Document::new()
        .set("viewBox", (0, 0, width, height))
        .set("width", width)
        .set("height", height)
        .set("role", "img")
        .set("font-family", FONT)
        .set("font-size", 13)
        .add(Title::new(legible(&summary, usize::MAX)))
        .add(Rectangle::new().set("width", width).set("height", height).set("fill", "#fff"))
        .add(text(&title, title_letters, 20.0, 28.0).set("font-size", 16).set("font-weight", 600))
        .add(lines)
        .add(drawing)
        .add(legend.set("transform", format!("translate(20 {})", height - footer + 16.0)));
    Ok(format!("{document}\n"))
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Each remark in its colour, on up to three lines below the title; and where they end.
fn wrapped(remarks: &[(String, &str)], letters: usize) -> (Group, f64) {
    let (mut lines, mut y) = (Group::new(), TITLE);
    for (remark, colour) in remarks {
        let filled = textwrap::fill(&printable(remark), letters);
        for line in filled.splitn(3, '\n') {
            y += LINE;
            lines.append(text(&line.replace('\n', " "), letters, 20.0, y).set("fill", *colour));
        }
    }
    (lines, y + 8.0)
}

/// The `size` of a drawing with its margins, and the zoom at which that fits.
fn with_margins(size: Point) -> (Point, f64) {
    let size = size.add_scalar(2.0 * MARGIN);
    (size, (MOST_WIDTH / size.max()).min(1.0))
}

/// `strength` is the share of the colour scale that is in use. Each key is a mark, and its meaning.
fn legend(scale: Scale, strength: f64, heading: &str, keys: Vec<(Group, String)>) -> Group {
    const STEPS: i32 = 41;
    const STEP: f64 = 7.0;
    let width = f64::from(STEPS) * STEP;
    let mut legend = Group::new().set("font-size", 12).add(text(heading, usize::MAX, 0.0, 8.0));
    for step in 0..STEPS {
        let colour = fill(strength * (2.0 * f64::from(step) / f64::from(STEPS - 1) - 1.0));
        let strip = Rectangle::new().set("x", f64::from(step) * STEP).set("y", 16);
        legend.append(strip.set("width", STEP + 0.5).set("height", 12).set("fill", colour));
    }
    let ticks = [
        (format!("{} against", signed(-scale.peak, scale.peak)), 0.0, "start"),
        ("0".to_owned(), width / 2.0, "middle"),
        (format!("for {}", signed(scale.peak, scale.peak)), width, "end"),
    ];
    for (tick, x, anchor) in ticks {
        legend.append(text(&tick, 30, x, 44.0).set("text-anchor", anchor).set("fill", GREY));
    }
    for (row, (mark, meaning)) in (0..).zip(keys) {
        let y = 24.0 + 20.0 * f64::from(row);
        legend.append(mark.set("transform", format!("translate({} {y})", width + 36.0)));
        legend.append(text(&meaning, 36, width + 52.0, y + 4.0));
    }
    legend
}
