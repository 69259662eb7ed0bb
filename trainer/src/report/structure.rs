//! A molecule's structural formula, over a shading by CAM.

use graphcam_chem::{Drawing, Mark, Molecule, Script};
use svg::Node;
use svg::node::element::{Circle, Group, Path, TSpan, Text, Title};

use super::layout::Point;
use super::scale::{Scale, fill, signed};

const INK: &str = "#111";
/// So that the discs of two bonded atoms just meet.
const RADIUS: f64 = Drawing::BOND / 2.0;
/// Black letters must stay legible on the strongest shade.
pub(super) const STRENGTH: f64 = 0.62;

/// The drawing, and its size. The atoms of `truth` are ringed.
pub(super) fn draw(molecule: &Molecule, cam: &[f32], truth: Option<&[bool]>) -> (Group, Point) {
    let (drawing, scale) = (Drawing::of(molecule), Scale::of(cam));
    let mut group = Group::new();
    for (atom, (element, &[x, y])) in molecule.elements().zip(&drawing.atoms).enumerate() {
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
    let ink = ink
        .add(lines.set("stroke-linecap", "round"))
        .add(Path::new().set("d", wedges))
        .set("fill", INK)
        .set("font-family", "Arial, Helvetica, sans-serif")
        .set("font-size", Drawing::LETTERS)
        // The discs beneath give the tooltips.
        .set("pointer-events", "none");
    (group.add(ink), drawing.size.into())
}

/// A ring that cannot be taken for a bond.
pub(super) fn dotted(circle: Circle) -> Circle {
    circle
        .set("fill", "none")
        .set("stroke", "#1a7f37")
        .set("stroke-width", 1.8)
        .set("stroke-dasharray", "3 2.5")
}

fn label([x, y]: [f64; 2], parts: Vec<(Script, String)>) -> Text {
    let baseline = y + 0.36 * Drawing::LETTERS;
    let mut text = Text::new("").set("x", format!("{x:.1}")).set("y", format!("{baseline:.1}"));
    let mut drop = 0.0;
    for (script, letters) in parts {
        let (size, below) = match script {
            Script::Normal => (1.0, 0.0),
            Script::Sub => (0.7, 0.25),
            Script::Super => (0.7, -0.4),
        };
        let step = (below - std::mem::replace(&mut drop, below)) * Drawing::LETTERS;
        let size = format!("{:.1}", size * Drawing::LETTERS);
        text.append(TSpan::new(letters).set("font-size", size).set("dy", format!("{step:.1}")));
    }
    text
}
