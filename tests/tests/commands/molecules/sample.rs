//! Molecules and a model to try them on.

use graphcam_tests::repository;

use crate::files::Folder;

/// A folder with `model.gcam`, which tells aromatic molecules and knows C, N, O and Na, and with `files`.
pub fn folder(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::of([]);
    let model = repository("tests/golden/molecules/aromatic.gcam");
    std::fs::copy(model, folder.path("model.gcam")).unwrap();
    files.iter().for_each(|(name, text)| folder.write(name, [text]));
    folder
}

pub fn text(folder: &Folder, name: &str) -> String {
    std::fs::read_to_string(folder.path(name)).unwrap()
}
