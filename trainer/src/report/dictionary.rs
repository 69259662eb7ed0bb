//! The patterns of a class, in columns and as a page.

use svg::Document;
use svg::node::element::Title;

use super::columns::Columns;
use super::marks::{FONT, legible};
use super::network::Part;
use super::page::Html;
use super::scale::signed;
use super::shading::Shading;
use super::structure;
use crate::analysis::{Dictionary, Grouping, Pattern};
use crate::data::Dataset;
use crate::wording::{counted, listed, prefixed};

/// What is drawn of an example's graph, beside the pattern itself.
const CONTEXT: usize = 16;
/// In pixels, around a drawing.
const MARGIN: f64 = 32.0;

fn percent(part: f64) -> String {
    format!("{:.0}%", 100.0 * part)
}

impl Dictionary {
    fn title(&self) -> String {
        let side = if self.against { "against" } else { "for" };
        let rivals = match &self.versus[..] {
            [] => String::new(),
            [only] => format!(" rather than {only}"),
            several => format!(" rather than {}", listed(several)),
        };
        let noun = if self.versus.is_empty() { "" } else { "class " };
        format!("What speaks {side} {noun}{}{rivals}", self.class)
    }

    /// What the shares are shares of.
    fn subject(&self) -> &'static str {
        if self.versus.is_empty() { "output" } else { "margin" }
    }

    fn number(&self, value: f64) -> String {
        let peak = self.patterns.iter().map(|it| it.share.abs()).fold(0.0, f64::max);
        // Three digits are as many as a mean over graphs is worth.
        signed(value as f32, 10.0 * peak as f32)
    }

    fn share(&self, pattern: &Pattern) -> String {
        format!(
            "{} {}",
            self.number(pattern.share),
            self.number(pattern.spread).replacen('+', "± ", 1)
        )
    }

    fn summary(&self) -> String {
        let graphs = counted(self.graphs, "graph");
        if self.patterns.is_empty() {
            return format!(
                "In {graphs}, no neighbourhood that recurs stands out from the others."
            );
        }
        let variance = self.variance_explained.map(|part| {
            format!(
                ", and account for {} of the variance of the {}",
                percent(part.max(0.0)),
                self.subject()
            )
        });
        let base = self
            .in_class
            .map(|part| format!(" Of all graphs, {} are in the class.", percent(part)));
        let (covered, variance) = (percent(self.covered), variance.unwrap_or_default());
        format!(
            "The patterns cover {covered} of the nodes of {graphs}{variance}.{}",
            base.unwrap_or_default()
        )
    }

    /// What a reader must know before trusting the patterns.
    pub(crate) fn remarks(&self) -> Vec<String> {
        let grouped = match self.grouped_by {
            Grouping::Features => None,
            Grouping::Label => Some("by label"),
            Grouping::Identity => Some("by identity"),
            Grouping::Structure => Some("by structure alone"),
        };
        let grouped = grouped.map(|way| {
            format!(
                "the nodes have continuous attributes, so that no two are alike, and are grouped \
                 {way}; shares are over the graphs that the model {}",
                if self.against { "does not give the class" } else { "gives the class" }
            )
        });
        let others = [
            (self.measured_edges, "the edges' continuous attributes are left out of the grouping"),
            (!self.exact, "the head is not linear, so the shares are those of its linearisation"),
        ];
        let others = others.into_iter().filter(|(applies, _)| *applies);
        grouped.into_iter().chain(others.map(|(_, text)| text.into())).collect()
    }

    /// If the class is one that is recognised by absence.
    #[doc(hidden)]
    pub fn warning(&self) -> Option<String> {
        (self.by_absence && !self.against).then(|| {
            format!(
                "the model recognises {} by the absence of anything else, so these patterns mean \
                 little; look at what speaks against it",
                self.class
            )
        })
    }

    /// A line for each pattern.
    #[doc(hidden)]
    pub fn table(&self) -> String {
        let rows = Vec::from_iter((1..).zip(&self.patterns));
        let mut table = Columns::of(&rows);
        table.right("", |(rank, _)| rank);
        table.left("pattern", |(_, it)| legible(&it.description, 44));
        table.right("radius", |(_, it)| it.radius);
        table.right("count", |(_, it)| it.count);
        table.right("graphs", |(_, it)| it.graphs);
        table.right("share", |(_, it)| self.share(it));
        if self.in_class.is_some() {
            table.right("in class", |(_, it)| it.in_class.map_or("-".into(), percent));
        }
        table.right("predicted", |(_, it)| percent(it.predicted));
        table.right("removed", |(_, it)| self.number(it.margin_change));
        table.left("example", |(_, it)| {
            format!("graph {}, node {}", it.example.graph, it.example.centre)
        });
        let table = (!rows.is_empty()).then(|| table.text());
        Vec::from_iter([self.title()].into_iter().chain(table).chain([self.summary()])).join("\n")
    }

    /// A page of HTML that draws each pattern. `data` is what they were found in.
    ///
    /// # Panics
    ///
    /// When it is other data.
    pub fn page(&self, data: &Dataset) -> String {
        let mut page = Html::titled(&prefixed(data.name(), &self.title()));
        page.element("p", &self.summary());
        self.warning().inspect(|text| page.element("aside", &format!("Warning: {text}.")));
        self.remarks().iter().for_each(|text| page.element("aside", &format!("Note: {text}.")));
        page.markup("<div class=\"patterns\">");
        for (rank, pattern) in (1..).zip(&self.patterns) {
            page.markup("<figure>");
            page.element("h3", &format!("{rank}. {}", pattern.description));
            page.markup(&self.drawing(data, pattern));
            page.markup("<dl>");
            for (term, value) in self.facts(pattern) {
                page.element("dt", term);
                page.element("dd", &value);
            }
            page.markup("</dl></figure>");
        }
        page.markup("</div>");
        page.element("h2", "How to read this");
        let margin = match self.versus.len() {
            0 => "",
            1 => " The margin is the class's logit less its rival's.",
            _ => " The margin is the class's logit less the mean of its rivals'.",
        };
        page.element("p", &format!(
            "A pattern is a node with all that lies within its radius. Each picture shows a typical \
             occurrence in its graph, with the centre outlined in gold. Red speaks for {} and blue \
             against it, and the strongest node of each graph has the full colour.{margin} The share \
             is the part of the {} that one occurrence carries, by class activation mapping (CAM), \
             with its standard deviation. Removing an occurrence makes a graph unlike those of \
             training, so the change need not match the share.",
            self.class,
            self.subject()
        ));
        page.finish()
    }

    fn facts(&self, pattern: &Pattern) -> Vec<(&'static str, String)> {
        let Pattern { count, graphs, radius, example, .. } = pattern;
        let truly = pattern.in_class.map(|part| format!("{} truly, ", percent(part)));
        let mut change = format!("{} {}", self.subject(), self.number(pattern.margin_change));
        if !self.versus.is_empty() {
            change += &format!(", logit {}", self.number(pattern.logit_change));
        }
        let merged = (pattern.merged > 0)
            .then(|| format!(", with {} merged", counted(pattern.merged, "variant")));
        vec![
            ("Support", format!("{} in {}", counted(*count, "time"), counted(*graphs, "graph"))),
            ("Share", self.share(pattern)),
            (
                if self.in_class.is_some() { "In class" } else { "Its graphs" },
                format!("{}{} by the model", truly.unwrap_or_default(), percent(pattern.predicted)),
            ),
            ("If removed", change),
            ("Radius", format!("{radius}{}", merged.unwrap_or_default())),
            ("Example", format!("graph {}, node {}", example.graph, example.centre)),
        ]
    }

    fn drawing(&self, data: &Dataset, pattern: &Pattern) -> String {
        let (index, nodes) = &pattern.example.places;
        let data = &data.subset(&[*index]).with_labels_renamed(&self.label_names);
        let (graph, centre, focus) = (&data.graphs()[0], Some(nodes[0]), Some(&nodes[..]));
        let shading =
            Shading { nodes: &pattern.example.contrast, centre, focus, ..Shading::default() };
        let (drawing, size) = structure::draw(graph, shading).unwrap_or_else(|| {
            let part = Part::of(graph, shading, nodes.len() + CONTEXT);
            (part.draw(data, true), part.size())
        });
        // A small graph is not blown up to fill its frame.
        let [width, height] =
            [(size.x + 2.0 * MARGIN).max(340.0), (size.y + 2.0 * MARGIN).max(230.0)];
        let frame =
            [(size.x - width) / 2.0, (size.y - height) / 2.0, width, height].map(f64::round);
        let document = Document::new()
            .set("viewBox", frame.to_vec())
            .set("role", "img")
            .set("font-family", FONT)
            .set("text-anchor", "middle")
            .add(Title::new(legible(&pattern.description, usize::MAX)));
        document.add(drawing).to_string()
    }
}
