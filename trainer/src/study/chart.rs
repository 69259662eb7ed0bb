//! Small line and scatter charts, as SVG.

use svg::node::element::{Circle, Line, Polyline, Text, Title};
use svg::{Document, Node};

use crate::wording::printable;

// In pixels.
const SIZE: [f64; 2] = [300.0, 250.0];
const ACROSS: [f64; 2] = [46.0, 288.0];
const UP: [f64; 2] = [210.0, 42.0];
const LINE: f64 = 13.0;
const SUBTITLE_LETTERS: usize = 46;
const GREY: &str = "#59636e";

/// Okabe and Ito's colours, which stay apart in colour blindness.
const COLOURS: [&str; 7] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8c6d31"];

pub(super) fn colour(index: usize) -> &'static str {
    COLOURS[index % COLOURS.len()]
}

pub(super) struct Chart {
    pub title: String,
    pub subtitle: String,
    pub x_label: &'static str,
    /// Whether `x` counts something.
    pub x_whole: bool,
    pub y_label: &'static str,
    /// The axis covers at least this.
    pub y_range: [f64; 2],
    pub series: Vec<Series>,
}

pub(super) struct Series {
    pub name: String,
    pub colour: &'static str,
    pub stroke: Stroke,
    pub points: Vec<[f64; 2]>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stroke {
    Solid,
    Dashed,
    /// Dots alone.
    None,
}

/// Round ticks that cover some values.
#[derive(Debug, PartialEq)]
struct Axis {
    first: f64,
    step: f64,
    steps: usize,
}

impl Axis {
    fn over(values: impl Iterator<Item = f64> + Clone, whole: bool) -> Self {
        let (low, high) =
            values.clone().reduce(f64::min).zip(values.reduce(f64::max)).unwrap_or_default();
        let (low, high) = if high - low < 1e-9 { (low - 1.0, high + 1.0) } else { (low, high) };
        let rough = ((high - low) / 6.0).max(if whole { 1.0 } else { 0.0 });
        let power = 10_f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].map(|n| n * power).into_iter().find(|&step| step >= rough);
        let step = step.unwrap_or(10.0 * power);
        // Rounding must not add a tick at either end.
        let first = (low / step + 1e-9).floor() * step;
        Self { first, step, steps: ((high - first) / step - 1e-9).ceil() as usize }
    }

    fn place(&self, value: f64, [from, to]: [f64; 2]) -> f64 {
        let share = (value - self.first) / (self.step * self.steps as f64);
        ((from + share * (to - from)) * 10.0).round() / 10.0
    }

    fn ticks(&self, pixels: [f64; 2]) -> impl Iterator<Item = (f64, String)> {
        let decimals = (-self.step.log10() - 1e-9).ceil().max(0.0) as usize;
        (0..=self.steps).map(move |tick| {
            let value = self.first + tick as f64 * self.step;
            (self.place(value, pixels), format!("{value:.decimals$}"))
        })
    }
}

impl Chart {
    pub fn svg(&self) -> String {
        let points = self.series.iter().flat_map(|series| &series.points);
        let across = Axis::over(points.clone().map(|point| point[0]), self.x_whole);
        let up = Axis::over(points.map(|point| point[1]).chain(self.y_range), false);
        let middle = |[from, to]: [f64; 2]| (from + to) / 2.0;
        // The chart grows upwards to hold a long subtitle. It parts after a comma.
        let joined = self.subtitle.replace(' ', "\u{a0}").replace(",\u{a0}", ", ");
        let subtitle = textwrap::wrap(&joined, SUBTITLE_LETTERS);
        let top = LINE * (1.0 - subtitle.len() as f64);
        let mut chart = Document::new()
            .set("viewBox", (0, top, SIZE[0], SIZE[1] - top))
            .set("role", "img")
            .set("font-size", 11)
            .set("text-anchor", "middle")
            .add(Title::new(printable(&format!(
                "{}: {} by {}",
                self.title, self.y_label, self.x_label
            ))))
            .add(
                label(&self.title, SIZE[0] / 2.0, top + 14.0)
                    .set("font-size", 13)
                    .set("fill", "#111"),
            )
            .add(label(self.x_label, middle(ACROSS), SIZE[1] - 6.0))
            .add(label(self.y_label, -middle(UP), 12.0).set("transform", "rotate(-90)"));
        for (line, row) in subtitle.iter().zip(0..) {
            let y = top + 30.0 + LINE * f64::from(row);
            chart.append(label(&line.replace('\u{a0}', " "), SIZE[0] / 2.0, y));
        }
        for (y, tick) in up.ticks(UP) {
            let line = Line::new().set("x1", ACROSS[0]).set("x2", ACROSS[1]);
            chart.append(line.set("y1", y).set("y2", y).set("stroke", "#e6eaef"));
            chart.append(label(&tick, ACROSS[0] - 6.0, y + 4.0).set("text-anchor", "end"));
        }
        across.ticks(ACROSS).for_each(|(x, tick)| chart.append(label(&tick, x, UP[0] + 16.0)));
        for Series { colour, stroke, points, .. } in &self.series {
            let places = points.iter().map(|&[x, y]| (across.place(x, ACROSS), up.place(y, UP)));
            let dashed = *stroke == Stroke::Dashed;
            if *stroke != Stroke::None {
                let line = Polyline::new().set("points", places.clone().collect::<Vec<_>>());
                let line = line.set("fill", "none").set("stroke", *colour);
                let (width, dashes) = if dashed { (1.2, "4 3") } else { (1.8, "none") };
                chart.append(line.set("stroke-width", width).set("stroke-dasharray", dashes));
            }
            for (x, y) in places.filter(|_| *stroke == Stroke::None || points.len() <= 8) {
                let dot = Circle::new().set("cx", x).set("cy", y).set("r", 2.6);
                let dot = dot.set("stroke", *colour).set("fill", *colour);
                chart.append(dot.set("fill-opacity", if dashed { 0.0 } else { 0.6 }));
            }
        }
        chart.to_string()
    }
}

fn label(words: &str, x: f64, y: f64) -> Text {
    Text::new(printable(words)).set("x", x).set("y", y).set("fill", GREY)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ticks(values: &[f64], whole: bool) -> String {
        let axis = Axis::over(values.iter().copied(), whole);
        axis.ticks(UP).map(|(_, tick)| tick).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_are_round_and_cover_the_values() {
        assert_eq!(ticks(&[0.5, 1.0], false), "0.5 0.6 0.7 0.8 0.9 1.0");
        assert_eq!(ticks(&[3.2, 17.0], false), "0 5 10 15 20");
        assert_eq!(ticks(&[1.0, 2.0], true), "1 2");
        assert_eq!(ticks(&[1.0], true), "0 1 2");
    }
}
