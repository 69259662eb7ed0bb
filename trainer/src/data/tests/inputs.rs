//! Data for the tests beside this file.

use std::io::{Cursor, Write};

use crate::Result;
use crate::data::{self, Dataset, ReadOptions};

/// The files in `tests/samples/bonds`, which hold the same three graphs in each format.
pub(super) const BONDS: [&str; 4] = ["bonds.jsonl", "bonds.graphml", "tables", "tu"];

/// `options` are spelled as in a study's file.
pub(super) fn sample(name: &str, options: &str) -> Dataset {
    let path = format!("{}/../tests/samples/bonds/{name}", env!("CARGO_MANIFEST_DIR"));
    data::load(path, &toml::from_str(options).unwrap()).unwrap()
}

pub(super) fn read(contents: impl AsRef<[u8]>, options: &str) -> Result<Dataset> {
    data::parse("in", contents.as_ref(), &toml::from_str::<ReadOptions>(options).unwrap())
}

pub(super) fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for &(name, contents) in files {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(contents.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[track_caller]
pub(super) fn says(message: impl ToString, phrases: &[&str]) {
    let message = message.to_string();
    assert!(phrases.iter().all(|phrase| message.contains(phrase)), "{phrases:?}: {message}");
}
