//! What a folder or a zip holds: TU data, or files of graphs with tables beside them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::folder::{Folder, file_name, split_extension};
use super::reader::Reader;
use super::text::Text;
use super::{detect, tu};
use crate::Result;
use crate::wording::listed;

const EXTENSIONS: [&str; 11] =
    ["json", "jsonl", "ndjson", "graphml", "xml", "txt", "csv", "tsv", "edgelist", "edges", "el"];

pub(super) fn read(reader: &mut Reader<'_>, mut folder: Folder) -> Result<()> {
    match &Vec::from_iter(tu_sets(&folder))[..] {
        [] => graph_files(reader, folder),
        [prefix] => tu::read(reader, &mut folder, prefix),
        several => Err(folder.error(format!(
            "it holds several TU data sets ({}); name the folder or the NAME_A.txt of one",
            listed(several)
        ))),
    }
}

/// The prefixes of the TU data in `folder`. Alone, `team_A.txt` is just an edge list.
pub(super) fn tu_sets(folder: &Folder) -> BTreeSet<String> {
    const MARKS: [&str; 3] = ["_graph_indicator", "_graph_labels", "_node_labels"];
    let prefixes = folder.files.iter().filter_map(|file| {
        let (stem, extension) = split_extension(file);
        MARKS.iter().find_map(|mark| stem.strip_suffix(mark)).filter(|_| extension == "txt")
    });
    let anchored: BTreeSet<_> =
        folder.files.iter().filter_map(|file| tu::prefix_of(file)).collect();
    prefixes.filter(|prefix| anchored.contains(prefix)).map(String::from).collect()
}

fn graph_files(reader: &mut Reader<'_>, mut folder: Folder) -> Result<()> {
    let options = reader.options;
    let given = [&options.node_table, &options.graph_table].into_iter().flatten();
    let given: Vec<PathBuf> = given.filter_map(|path| path.canonicalize().ok()).collect();
    let (mut graphs, mut classes, mut nodes, mut skipped) = (vec![], vec![], vec![], vec![]);
    for file in folder.files.clone() {
        let (stem, extension) = split_extension(file_name(&file));
        let stem = stem.to_lowercase();
        let is_table = matches!(&*extension, "csv" | "tsv" | "txt");
        let is_given =
            || folder.path.join(&file).canonicalize().is_ok_and(|path| given.contains(&path));
        match &*stem {
            _ if !given.is_empty() && is_given() => {}
            _ if stem.contains("readme") || stem.starts_with("licen") => {}
            "labels" | "label" | "classes" | "graph_labels" | "graph-labels" if is_table => {
                classes.push(file)
            }
            "graphs" if is_table && extension != "txt" => classes.push(file),
            "nodes" if is_table => nodes.push(file),
            _ if EXTENSIONS.contains(&&*extension) || options.data_format.is_some() => {
                graphs.push(file)
            }
            _ => skipped.push(file),
        }
    }
    if graphs.is_empty() {
        return Err(folder.error(format!(
            "it holds neither TU data (NAME_A.txt) nor files that end in {}; --data-format reads files of any name",
            listed(EXTENSIONS)
        )));
    }
    let mut table = |reader: &mut Reader<'_>, files: Vec<String>, chosen: Option<Text>, flag| {
        match &files[..] {
            [file] if chosen.is_none() => folder.read(reader, file).map(Some),
            [_, _, ..] if chosen.is_none() => {
                let files = listed(files);
                Err(folder
                    .error(format!("it holds several tables ({files}); choose one with {flag}")))
            }
            _ => {
                skipped.extend(files);
                Ok(chosen)
            }
        }
    };
    let (class_table, node_table) = (reader.graph_table.take(), reader.node_table.take());
    reader.graph_table = table(reader, classes, class_table, "--graph-table")?;
    reader.node_table = table(reader, nodes, node_table, "--node-table")?;
    if !skipped.is_empty() {
        reader.notes.say(format!("files not read: {}", listed(skipped)));
    }
    if reader.node_table.is_some() && graphs.len() > 1 {
        let message =
            format!("a table of nodes needs one table of edges, not several ({})", listed(graphs));
        return Err(folder.error(message));
    }
    graphs.sort_by_cached_key(|file| natural(file));
    for file in &graphs {
        let (text, before) = (folder.read(reader, file)?, reader.graphs.len());
        detect::read(reader, &text)?;
        match &mut reader.graphs[before..] {
            [] => return Err(text.error_at(0, "it holds no graph; remove the file")),
            [only] => only.graph.name = Some(file.replace('\\', "/")),
            _ => {}
        }
    }
    Ok(())
}

/// A key by which `g2` comes before `g10`.
fn natural(name: &str) -> Vec<(usize, Vec<u8>)> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let key = |run: &[u8]| match run[0] {
        b'0'..=b'9' => {
            let digits: Vec<_> = run.iter().copied().skip_while(|&digit| digit == b'0').collect();
            (digits.len(), digits)
        }
        _ => (usize::MAX, run.to_vec()),
    };
    runs.map(key).collect()
}
