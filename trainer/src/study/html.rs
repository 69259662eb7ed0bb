//! A study's page, with its warnings, tables and charts.

use std::ops::{Deref, DerefMut};

use super::chart::{Chart, Stroke};
use super::plan::distinct;
use super::results::Results;
use super::standing::Standing;
use super::table::Table;
use crate::report::{Html, escape};
use crate::wording::counted;

pub(super) struct Page(Html);

impl Deref for Page {
    type Target = Html;

    fn deref(&self) -> &Html {
        &self.0
    }
}

impl DerefMut for Page {
    fn deref_mut(&mut self) -> &mut Html {
        &mut self.0
    }
}

impl Page {
    /// With the study's title, and a warning if fits are missing or failed, or their figures may
    /// mislead.
    pub fn new(results: &Results<'_>, standings: &[Standing]) -> Self {
        let mut page = Self(Html::titled(&results.folder.plan.title));
        let (status, all) = (&results.status, counted(results.status.fits, "fit"));
        if status.finished < status.fits {
            let text = format!(
                "Run so far: {} of {all}. A configuration is shown once all its folds have run.",
                status.finished
            );
            page.element("aside", &text);
        }
        if status.failed > 0 {
            let failed = counted(status.failed, "fit");
            page.element(
                "aside",
                &format!("{failed} gave no model; runs.csv tells which and why."),
            );
        }
        if let Some(warning) = Standing::warning(standings) {
            page.element("aside", &format!("Warning: {warning}."));
        }
        for (name, facts) in &results.sets {
            let Some(overlap) = facts.overlap.filter(|found| found.repeated > 0) else { continue };
            match overlap.warning("graph") {
                Some(warning) => page.element("aside", &format!("Warning: in {name}, {warning}.")),
                None => page.element("p", &format!("In {name}, {}.", overlap.sentence("graph"))),
            }
        }
        page
    }

    /// Folded away under `summary`.
    pub fn details(&mut self, summary: &str, fill: impl FnOnce(&mut Self)) {
        self.markup("<details>");
        self.element("summary", summary);
        fill(self);
        self.markup("</details>");
    }

    pub fn table(&mut self, table: &Table) {
        self.rich_table(table, escape);
    }

    /// `cell` makes the HTML of each cell below the names of the columns.
    pub fn rich_table(&mut self, table: &Table, cell: impl Fn(&str) -> String) {
        self.markup("<div class=\"table\"><table>");
        for (index, line) in table.lines().enumerate() {
            let cells = line.iter().map(|text| match index {
                0 => format!("<th>{}</th>", escape(text)),
                _ => format!("<td>{}</td>", cell(text)),
            });
            self.markup(&format!("<tr>{}</tr>", cells.collect::<String>()));
        }
        self.markup("</table></div>");
    }

    /// Side by side, under one legend.
    pub fn charts(&mut self, charts: &[Chart]) {
        let series = charts.iter().flat_map(|chart| &chart.series);
        let key = |(name, colour, stroke): (&String, &str, Stroke)| {
            let line = if stroke == Stroke::Dashed { "dashed" } else { "solid" };
            format!("<span><i style=\"border-top:3px {line} {colour}\"></i>{}</span>", escape(name))
        };
        let keys = distinct(series.map(|series| (&series.name, series.colour, series.stroke)));
        let keys: String = keys.into_iter().map(key).collect();
        self.markup(&format!("<p class=\"legend\">{keys}</p><div class=\"charts\">"));
        charts.iter().for_each(|chart| self.markup(&chart.svg()));
        self.markup("</div>");
    }

    pub fn finish(self) -> String {
        self.0.finish()
    }
}
