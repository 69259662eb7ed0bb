//! A page that needs no other file and runs no script.

use std::fmt::Write;

use crate::wording::printable;

/// Its methods take plain text, unless they say otherwise.
pub(crate) struct Html(String);

pub(crate) fn escape(text: &str) -> String {
    quick_xml::escape::escape(printable(text)).into_owned()
}

impl Html {
    pub fn titled(title: &str) -> Self {
        let (title, style) = (escape(title), include_str!("page.css"));
        Self(format!(
            "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"/>\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n\
             <title>{title}</title>\n<style>\n{style}</style></head>\n<body><h1>{title}</h1>\n"
        ))
    }

    pub fn element(&mut self, tag: &str, text: &str) {
        self.markup(&format!("<{tag}>{}</{tag}>", escape(text)));
    }

    /// `html` is taken as it is.
    pub fn markup(&mut self, html: &str) {
        writeln!(self.0, "{html}").expect("a string takes any write");
    }

    pub fn finish(self) -> String {
        self.0 + "</body></html>\n"
    }
}
