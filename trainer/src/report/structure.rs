//! A molecule's structural formula, over a shading by CAM.

use graphcam_chem::{Drawing, Mark, Script};
use svg::Node;
use svg::node::Blob;
use svg::node::element::{Circle, Group, Path, Text, Title};

use super::layout::Point;
use super::scale::{Scale, fill, signed};
use crate::data::Graph;

const INK: &str = "#111";
/// So that the discs of two bonded atoms just meet.
const RADIUS: f64 = Drawing::BOND / 2.0;
/// Black letters must stay legible on the strongest shade.
pub(super) const STRENGTH: f64 = 0.62;

/// The drawing and its size, if `graph` is a molecule that can be laid out. The atoms of `truth` are ringed.
pub(super) fn draw(graph: &Graph, cam: &[f32], truth: Option<&[bool]>) -> Option<(Group, Point)> {
    let molecule = graph.molecule()?;
    let (drawing, scale) = (Drawing::of(&molecule)?, Scale::of(cam));
    let mut group = Group::new();
    let mut atoms = Vec::from_iter(molecule.elements().zip(&drawing.atoms).enumerate());
    // In a cage the discs overlap, and the strongest should show.
    atoms.sort_by(|a, b| cam[a.0].abs().total_cmp(&cam[b.0].abs()));
    for (atom, (element, &[x, y])) in atoms {
        let tip = format!("atom {atom} ({element}): {}", signed(cam[atom], scale.peak));
        let disc = Circle::new().set("cx", format!("{x:.1}")).set("cy", format!("{y:.1}"));
        let shade = fill(STRENGTH * scale.fraction(cam[atom]));
        group.append(disc.clone().set("r", RADIUS).set("fill", shade).add(Title::new(tip)));
        if truth.is_some_and(|mask| mask[atom]) {
            group.append(dotted(disc.set("r", RADIUS - 1.0)));
        }
    }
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
    let lines = Path::new().set("d", lines).set("stroke", INK).set("stroke-width", 1.6);
    let mut ink = ink
        .add(lines.set("stroke-linecap", "round"))
        .add(Path::new().set("d", wedges))
        .set("fill", INK)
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
    Some((group.add(ink), size))
}

/// A ring that cannot be taken for a bond.
pub(super) fn dotted(circle: Circle) -> Circle {
    circle
        .set("fill", "none")
        .set("stroke", "#1a7f37")
        .set("stroke-width", 1.8)
        .set("stroke-dasharray", "3 2.5")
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
