//! A molecule's structural formula, over a shading by its scores.

use graphcam_chem::{Drawing, Mark, Script};
use svg::Node;
use svg::node::Blob;
use svg::node::element::{Circle, Group, Path, Text, Title};

use super::layout::Point;
use super::marks::{GREY, cross, dotted, line, outlined};
use super::scale::{fill, signed};
use super::sentences::edge_name;
use super::shading::Shading;
use crate::data::Graph;

const INK: &str = "#111";
/// So that the discs of two bonded atoms just meet.
const RADIUS: f64 = Drawing::BOND / 2.0;
/// Black letters must stay legible on the strongest shade.
pub(super) const STRENGTH: f64 = 0.62;

/// The drawing and its size, if `graph` is a molecule that can be laid out.
pub(super) fn draw(graph: &Graph, shading: Shading<'_>) -> Option<(Group, Point)> {
    let molecule = graph.molecule()?;
    let (drawing, scale) = (Drawing::of(&molecule)?, shading.scale());
    let ends = |bond: [u32; 2]| bond.map(|atom| Point::from(drawing.atoms[atom as usize]));
    let mut group = Group::new();
    let mut bonds = Vec::from_iter(graph.edges().zip(shading.edges.unwrap_or_default()));
    let mut atoms = Vec::from_iter(molecule.elements().zip(&drawing.atoms).enumerate());
    // The shades overlap, and the strongest should show.
    bonds.sort_by(|a, b| a.1.abs().total_cmp(&b.1.abs()));
    atoms.sort_by(|a, b| shading.nodes[a.0].abs().total_cmp(&shading.nodes[b.0].abs()));
    for (bond, &score) in bonds {
        let tip = format!("bond {}: {}", edge_name(graph, bond), signed(score, scale.peak));
        let shade = fill(STRENGTH * scale.fraction(score));
        group.append(line(ends(bond), &shade, RADIUS).add(Title::new(tip)));
    }
    for (atom, (element, &[x, y])) in atoms.into_iter().filter(|it| shading.is_in_focus(it.0)) {
        let tip = format!("atom {atom} ({element}): {}", signed(shading.nodes[atom], scale.peak));
        let disc = Circle::new().set("cx", format!("{x:.1}")).set("cy", format!("{y:.1}"));
        let shade = fill(STRENGTH * shading.of_node(scale, atom));
        let mut shaded = disc.clone().set("r", RADIUS).set("fill", shade).add(Title::new(tip));
        shaded = match (shading.centre == Some(atom), shading.focus) {
            (true, _) => outlined(shaded.set("r", RADIUS - 2.0)),
            (false, Some(_)) => shaded.set("stroke", GREY).set("stroke-width", 0.7),
            (false, None) => shaded,
        };
        if shading.edges.is_none() {
            group.append(shaded);
        }
        if shading.truth.is_some_and(|mask| mask[atom]) {
            group.append(dotted(disc.set("r", RADIUS - 1.0)));
        }
    }
    let middles = shading.removed.iter().map(|&bond| ends(bond).iter().sum::<Point>() / 2.0);
    let crosses = Vec::from_iter(middles.map(|middle| cross([middle; 2])));
    let (ink, size) = formula(drawing, INK);
    Some((crosses.into_iter().fold(group.add(ink), Group::add), size))
}

/// The lines and letters alone, and their size.
pub(crate) fn formula(drawing: Drawing, colour: &str) -> (Group, Point) {
    let at = |[x, y]: [f64; 2]| format!("{x:.1} {y:.1}");
    let (mut lines, mut wedges, mut ink) = (String::new(), String::new(), Group::new());
    for mark in drawing.marks {
        match mark {
            Mark::Line([from, to]) => lines += &format!("M{}L{}", at(from), at(to)),
            Mark::Wedge([a, b, c]) => wedges += &format!("M{}L{}L{}Z", at(a), at(b), at(c)),
            Mark::Label(centre, parts) => ink.append(label(centre, parts)),
            _ => {}
        }
    }
    let lines = Path::new().set("d", lines).set("stroke", colour).set("stroke-width", 1.6);
    let mut ink = ink
        .add(lines.set("stroke-linecap", "round"))
        .add(Path::new().set("d", wedges))
        .set("fill", colour)
        .set("font-family", "Arial, Helvetica, sans-serif")
        .set("font-size", Drawing::LETTERS)
        // The discs beneath give the tooltips.
        .set("pointer-events", "none");
    let mut size = Point::from(drawing.size);
    if !drawing.is_stereo_true {
        size.y += 2.0 * Drawing::LETTERS;
        let caption =
            Text::new("The stereochemistry could not be drawn truly").set("font-size", 13);
        ink.append(
            caption.set("x", format!("{:.1}", size.x / 2.0)).set("y", format!("{:.1}", size.y)),
        );
    }
    (ink, size)
}

/// As markup: the svg crate would put a line break, and so a space, between the parts. They hold only
/// symbols of elements, digits and signs.
fn label([x, y]: [f64; 2], parts: Vec<(Script, String)>) -> Blob {
    let mut drop = 0.0;
    let spans = parts.into_iter().map(|(script, letters)| {
        let [size, below] = match script {
            Script::Normal => [1.0, 0.0],
            Script::Sub => [0.7, 0.25],
            Script::Super => [0.7, -0.4],
        }
        .map(|share| share * Drawing::LETTERS);
        let step = below - std::mem::replace(&mut drop, below);
        format!(r#"<tspan font-size="{size:.1}" dy="{step:.1}">{letters}</tspan>"#)
    });
    let (baseline, spans) = (y + 0.36 * Drawing::LETTERS, String::from_iter(spans));
    Blob::new(format!(r#"<text x="{x:.1}" y="{baseline:.1}">{spans}</text>"#))
}
