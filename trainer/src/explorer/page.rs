//! The explorer's page, with other models and graphs inside.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde_json::{Value, json};

use super::shelf::Shelf;
use crate::{Error, ModelFile, Result};

/// `explorer/build.js` writes this tag, and `src/library.js` reads what is in it. The id
/// changes with the form of that, so that an older page is refused.
const OPENING: &str = r#"<script id="library" type="application/json">"#;
const CLOSING: &str = "</script>";

/// What goes into a page.
pub(crate) struct Page<'a> {
    /// With their names. The page opens on the first two.
    pub models: &'a [(String, ModelFile)],
    pub shelf: &'a Shelf,
    /// Words for the reader, above the pictures.
    pub note: Option<&'a str>,
}

impl Page<'_> {
    /// The built explorer at `template`, with these contents in place of its examples.
    pub fn html(&self, template: &Path) -> Result<String> {
        let page = std::fs::read_to_string(template)
            .map_err(|error| Error::io(template, "read", &error))?;
        let parts = page.split_once(OPENING);
        let parts = parts.and_then(|(before, rest)| Some((before, rest.split_once(CLOSING)?.1)));
        let (before, after) = parts.ok_or_else(|| {
            Error::new(
                "it is not this release's explorer; build it again with `cargo xtask firmware`",
            )
            .at(template.display())
        })?;

        let models = self.models.iter();
        let models =
            models.map(|(name, m)| json!({"name": name, "base64": BASE64.encode(m.bytes())}));
        let models = models.collect::<Value>();
        let contents = json!({"models": models, "shelves": [self.shelf], "note": self.note});
        // Without a `<`, no text of the user's can end the script or open a comment.
        let contents = contents.to_string().replace('<', "\\u003c");
        Ok([before, OPENING, &contents, CLOSING, after].concat())
    }
}
