//! The sample log, and ways to change it.

use graphcam_tests::repository;

use crate::files::Folder;

pub const LOG: &str = "skeleton.csv --node-table log.csv --graph-id window --node-id sensor";

/// `subject,window,sensor,ax,ay,az,gesture`, and then a hip and a knee for each of 24 windows.
pub fn rows() -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(repository("tests/samples/log/log.csv")).unwrap();
    text.lines().map(|line| line.split(',').map(String::from).collect()).collect()
}

pub fn write(folder: &Folder, name: &str, change: impl FnOnce(&mut Vec<Vec<String>>)) {
    let mut rows = rows();
    change(&mut rows);
    folder.write(name, rows.iter().map(|row| row.join(",") + "\n"));
}

/// With `log.csv` and `skeleton.csv`.
pub fn folder(change: impl FnOnce(&mut Vec<Vec<String>>)) -> Folder {
    let folder = Folder::of([]);
    write(&folder, "log.csv", change);
    folder.write("skeleton.csv", ["source,target\nhip,knee\n"]);
    folder
}

/// With `model.gcam` too.
pub fn trained() -> Folder {
    let folder = folder(|_| {});
    folder.run(&format!("train {LOG} --graph-label gesture --epochs 30 --out model.gcam")).ok();
    folder
}
