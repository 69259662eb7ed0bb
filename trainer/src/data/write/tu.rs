//! The TU format, for the built-in sets: classes, attributes and ground truth.

use std::path::{Path, PathBuf};

use crate::data::{Dataset, MOTIF};
use crate::{Error, Result, files};

/// The files that [`tu_folder`] writes for a set called `name`.
pub(crate) fn tu_files(name: &str, folder: &Path) -> [PathBuf; 5] {
    ["A", "graph_indicator", "graph_labels", "node_attributes", "node_gt"]
        .map(|part| folder.join(format!("{name}_{part}.txt")))
}

/// Writes `NAME_A.txt` and its companions into `folder`, which is created if need be.
pub(crate) fn tu_folder(data: &Dataset, folder: &Path) -> Result<()> {
    let [mut arcs, mut indicator, mut classes, mut attributes, mut truth] = Default::default();
    let line = |file: &mut String, line: String| file.extend([&line, "\n"]);
    let mut first = 1;
    for (index, graph) in data.graphs.iter().enumerate() {
        for node in 0..graph.nodes() {
            line(&mut indicator, (index + 1).to_string());
            for &other in graph.neighbours(node) {
                line(&mut arcs, format!("{}, {}", first + node, first + other as usize));
            }
        }
        for row in graph.attributes.chunks(data.attributes.max(1)) {
            line(&mut attributes, row.iter().map(f32::to_string).collect::<Vec<_>>().join(", "));
        }
        for &marked in graph.mask(MOTIF).unwrap_or_default() {
            line(&mut truth, u8::from(marked).to_string());
        }
        if let Some(class) = graph.class {
            line(&mut classes, data.classes[class].clone());
        }
        first += graph.nodes();
    }
    let paths = tu_files(&data.name, folder);
    std::fs::create_dir_all(folder).map_err(|error| Error::io(folder, "create", &error))?;
    // The files must agree with each other, so find what is in the way before replacing any.
    paths.iter().try_for_each(|path| files::check_writable(path))?;
    let mut parts = paths.iter().zip([arcs, indicator, classes, attributes, truth]);
    parts.try_for_each(|(path, text)| files::write_atomically(path, text))
}
