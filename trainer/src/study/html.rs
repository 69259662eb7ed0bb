//! A page that needs no other file and runs no script.

use std::fmt::Write;

use super::chart::{Chart, Stroke};
use super::plan::distinct;
use super::results::Results;
use super::standing::Standing;
use super::table::Table;
use crate::wording::{counted, printable};

/// Its methods take plain text, unless they say otherwise.
pub(super) struct Page(String);

pub(super) fn escape(text: &str) -> String {
    quick_xml::escape::escape(printable(text)).into_owned()
}

impl Page {
    /// With the study's title, and a warning if fits are missing or failed, or their figures may
    /// mislead.
    pub fn new(results: &Results<'_>, standings: &[Standing]) -> Self {
        let (title, style) = (escape(&results.folder.plan.title), include_str!("report.css"));
        let mut page = Self(format!(
            "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"/>\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n\
             <title>{title}</title>\n<style>\n{style}</style></head>\n<body><h1>{title}</h1>\n"
        ));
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

    pub fn element(&mut self, tag: &str, text: &str) {
        self.markup(&format!("<{tag}>{}</{tag}>", escape(text)));
    }

    /// `html` is taken as it is.
    pub fn markup(&mut self, html: &str) {
        writeln!(self.0, "{html}").expect("a string takes any write");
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
        self.0 + "</body></html>\n"
    }
}
