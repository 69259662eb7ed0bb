//! A bar for each comparison that has a target, on a logarithmic axis.

use svg::Document;
use svg::node::element::{Line, Rectangle, Text};

use super::table::{Row, Unit};

const WIDTH: f64 = 860.0;
const LABELS: f64 = 470.0;
const BARS: f64 = 330.0;
const TOP: f64 = 44.0;
const PITCH: f64 = 22.0;

pub fn draw(rows: &[Row]) -> String {
    let rows = Vec::from_iter(rows.iter().filter(|row| row.target.is_some()));
    let reach = rows.iter().map(|row| row.lead()).fold(10.0, f64::max).log10();
    let x = |lead: f64| (LABELS + BARS * lead.max(1.0).log10() / reach).round();
    let bottom = TOP + PITCH * rows.len() as f64;
    let text = |words: String, x: f64, y: f64, anchor| {
        Text::new(words).set("x", x).set("y", y).set("text-anchor", anchor)
    };

    let title = "How many times as long the peer takes (grey: in emulated instructions)".into();
    let mut chart = Document::new()
        .set("viewBox", (0.0, 0.0, WIDTH, bottom + 30.0))
        .set("font-family", "sans-serif")
        .set("font-size", 13)
        .add(Rectangle::new().set("width", "100%").set("height", "100%").set("fill", "white"))
        .add(text(title, WIDTH / 2.0, 24.0, "middle").set("font-weight", "bold"));
    for tick in [1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0]
        .into_iter()
        .filter(|tick: &f64| tick.log10() <= reach)
    {
        let line = Line::new()
            .set("x1", x(tick))
            .set("x2", x(tick))
            .set("y1", TOP - 4.0)
            .set("y2", bottom);
        chart = chart.add(line.set("stroke", "#ddd")).add(text(
            format!("{tick}×"),
            x(tick),
            bottom + 18.0,
            "middle",
        ));
    }
    for (index, row) in rows.into_iter().enumerate() {
        let (y, end) = (TOP + PITCH * index as f64, x(row.lead()));
        let colour = if row.unit == Unit::Instructions { "#8c96a3" } else { "#2166ac" };
        let bar = Rectangle::new()
            .set("x", LABELS)
            .set("y", y)
            .set("width", end - LABELS)
            .set("height", PITCH - 6.0);
        chart = chart
            .add(text(
                format!("{}, {} · {}", row.work, row.place, row.peer),
                LABELS - 8.0,
                y + 13.0,
                "end",
            ))
            .add(bar.set("fill", colour))
            .add(text(row.lead_in_words(), end + 6.0, y + 13.0, "start"));
    }
    format!("{chart}\n")
}
