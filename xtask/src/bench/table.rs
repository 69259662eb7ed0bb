//! The results, as rows and as Markdown.

#[derive(Clone, Copy)]
pub struct Measure {
    pub value: f64,
    /// Against PyTorch Geometric in float64.
    pub error: Option<f64>,
}

impl From<f64> for Measure {
    fn from(value: f64) -> Self {
        Self { value, error: None }
    }
}

/// Per graph.
#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Microseconds,
    Instructions,
    Seconds,
}

#[derive(Clone)]
pub struct Row {
    pub work: String,
    pub place: String,
    pub peer: &'static str,
    pub unit: Unit,
    pub ours: Measure,
    pub theirs: Measure,
    /// What the work would take at the processor's peak, if none of it were skipped.
    pub at_peak: f64,
    /// The lead that graphcam is held to. The headline rows have one.
    pub target: Option<f64>,
}

impl Row {
    pub fn lead(&self) -> f64 {
        self.theirs.value / self.ours.value
    }

    /// Rounded down, so that no miss reads as a hit.
    pub fn lead_in_words(&self) -> String {
        let steps = if self.lead() < 2.0 { 100.0 } else { 10.0 };
        format!("{:.*}×", f64::log10(steps) as usize, (self.lead() * steps).floor() / steps)
    }
}

/// Three significant digits, or all before the point.
pub fn figure(value: f64) -> String {
    format!("{value:.*}", (2.0 - value.log10().floor()).clamp(0.0, 3.0) as usize)
}

/// The rows that have a target, or the others.
pub fn markdown(rows: &[Row], with_targets: bool) -> String {
    let lines = rows.iter().filter(|row| row.target.is_some() == with_targets).map(|row| {
        let [ours, theirs] = [row.ours, row.theirs].map(|measure| match row.unit {
            Unit::Microseconds => format!("{} µs", figure(measure.value)),
            Unit::Instructions => format!("{} k", figure(measure.value / 1e3)),
            Unit::Seconds => format!("{} s", figure(measure.value)),
        });
        let errors = [row.ours.error, row.theirs.error].into_iter().flatten();
        let errors = Vec::from_iter(errors.map(|error| format!("{error:.0e}"))).join(", ");
        let target = row.target.map_or(String::new(), |target| {
            format!(" {target}×{} |", if row.lead() < target { ", missed" } else { "" })
        });
        let (Row { work, place, peer, .. }, lead) = (row, row.lead_in_words());
        let peak = 100.0 * row.at_peak / row.ours.value;
        format!("| {work} | {place} | {ours} | {peer} | {theirs} | **{lead}** |{target} {peak:.0}% | {errors} |\n")
    });
    let (target, rule) = if with_targets { (" Target |", "--:|") } else { ("", "") };
    format!(
        "| Work | Where | graphcam | Peer | Peer takes | Lead |{target} Of peak | Errors |\n\
         |---|---|--:|---|--:|--:|{rule}--:|--:|\n{}",
        lines.collect::<String>()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_narrow_miss_reads_as_one() {
        let (work, place, unit, ours) = ("w".into(), "p".into(), Unit::Microseconds, 2.0.into());
        let theirs = 49.98.into();
        let row =
            Row { work, place, peer: "q", unit, ours, theirs, at_peak: 1.0, target: Some(25.0) };
        let table = markdown(&[row], true);
        assert!(table.ends_with("| 50.0 µs | **24.9×** | 25×, missed | 50% |  |\n"), "{table}");
    }
}
