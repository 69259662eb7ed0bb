//! The small shapes and letters that all drawings share.

use svg::node::element::{Circle, Path, Text};

use super::layout::Point;
use crate::wording::printable;

pub(super) const GREY: &str = "#59636e";
pub(super) const FONT: &str = "system-ui, Helvetica, Arial, sans-serif";

pub(super) fn at(point: Point) -> String {
    format!("{:.1} {:.1}", point.x, point.y)
}

pub(super) fn line([from, to]: [Point; 2], colour: &str, width: f64) -> Path {
    let path = Path::new().set("d", format!("M{}L{}", at(from), at(to)));
    path.set("stroke", colour).set("stroke-width", width).set("stroke-linecap", "round")
}

/// Over an edge that is removed. It takes in the edge, as a node may hide its middle.
pub(super) fn cross([from, to]: [Point; 2]) -> Path {
    let middle = at((from + to) / 2.0);
    let strokes = format!("M{}L{}M{middle}m-7 -7l14 14m0 -14l-14 14", at(from), at(to));
    Path::new().set("d", strokes).set("stroke", "#8250df").set("stroke-width", 2.6)
}

pub(super) fn ring(radius: f64) -> Circle {
    Circle::new().set("r", radius).set("fill", "none").set("stroke", "#111").set("stroke-width", 2)
}

/// A ring that cannot be taken for a bond.
pub(super) fn dotted(circle: Circle) -> Circle {
    circle
        .set("fill", "none")
        .set("stroke", "#1a7f37")
        .set("stroke-width", 1.8)
        .set("stroke-dasharray", "3 2.5")
}

/// The edge of a centre's disc.
pub(super) fn outlined(circle: Circle) -> Circle {
    circle.set("stroke", "#d4a72c").set("stroke-width", 4)
}

pub(super) fn text(words: &str, most: usize, x: f64, y: f64) -> Text {
    Text::new(legible(words, most)).set("x", x).set("y", y)
}

/// At most `most` characters, and none that XML forbids even when escaped.
pub(super) fn legible(words: &str, most: usize) -> String {
    let words = printable(words);
    if words.chars().count() <= most {
        return words;
    }
    words.chars().take(most - 1).chain(['…']).collect()
}
