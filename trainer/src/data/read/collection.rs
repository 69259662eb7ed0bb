//! What a folder or a zip holds: TU or OGB data, or files of graphs with tables beside them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::folder::{Folder, file_name, natural, split_extension};
use super::molecules::Layout;
use super::reader::Reader;
use super::side_tables::{self, Content};
use super::text::Text;
use super::{detect, ogb, tu};
use crate::data::Format;
use crate::wording::listed;
use crate::{Error, Result};

const EXTENSIONS: [&str; 11] =
    ["json", "jsonl", "ndjson", "graphml", "xml", "txt", "csv", "tsv", "edgelist", "edges", "el"];

pub(super) fn read(reader: &mut Reader<'_>, mut folder: Folder) -> Result<()> {
    match &Vec::from_iter(tu_sets(&folder))[..] {
        [] => match &Vec::from_iter(ogb::sets(&folder))[..] {
            [] => graph_files(reader, folder),
            [raw] => ogb::read(reader, &mut folder, raw),
            several => Err(folder.error(format!(
                "it holds OGB's raw data several times ({}); name one folder, of a set that is not heterogeneous",
                listed(several)
            ))),
        },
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

/// The files of a folder by what they hold, each in natural order.
struct Sorted {
    folder: Folder,
    graphs: Vec<String>,
    nodes: Vec<String>,
    classes: Vec<String>,
    keyed: Vec<String>,
    skipped: Vec<String>,
    /// The files that had to be read to be sorted.
    texts: BTreeMap<String, Text>,
}

impl Sorted {
    fn new(reader: &mut Reader<'_>, mut folder: Folder) -> Result<Self> {
        let options = reader.options;
        let given = [&options.node_table, &options.graph_table].into_iter().flatten();
        let given: Vec<PathBuf> = given.filter_map(|path| path.canonicalize().ok()).collect();
        let (mut files, mut skipped) = (Vec::new(), Vec::new());
        for file in &folder.files {
            let (stem, extension) = split_extension(file_name(file));
            let stem = stem.to_lowercase();
            let is_given =
                || folder.path.join(file).canonicalize().is_ok_and(|path| given.contains(&path));
            if !given.is_empty() && is_given()
                || stem.contains("readme")
                || stem.starts_with("licen")
            {
                continue;
            }
            let is_read = EXTENSIONS.contains(&&*extension) || options.data_format.is_some();
            if is_read { &mut files } else { &mut skipped }.push(file.clone());
        }
        files.sort_by_cached_key(|file| natural(file));
        let unsettled = files.iter().filter(|file| side_tables::by_name(file).is_none());
        let tables = unsettled.map(|file| Ok((file.clone(), folder.read(reader, file)?)));
        let tables = tables.collect::<Result<Vec<_>>>()?;
        let mut contents = side_tables::sort(&tables, &files, options).into_iter();
        let (graphs, nodes, classes, keyed) = Default::default();
        let texts = tables.into_iter().collect();
        let mut sorted = Self { folder, graphs, nodes, classes, keyed, skipped, texts };
        for file in files {
            match side_tables::by_name(&file).or_else(|| contents.next()) {
                Some(Content::Graph) | None => sorted.graphs.push(file),
                Some(Content::Nodes) => sorted.nodes.push(file),
                Some(Content::Classes) => sorted.classes.push(file),
                Some(Content::Keyed) => sorted.keyed.push(file),
            }
        }
        Ok(sorted)
    }

    fn text(&mut self, reader: &mut Reader<'_>, file: &str) -> Result<Text> {
        self.texts.remove(file).map_or_else(|| self.folder.read(reader, file), Ok)
    }

    /// The table that the user has `chosen` with `flag`, or else the only one among `files`.
    fn table(
        &mut self,
        reader: &mut Reader<'_>,
        mut files: Vec<String>,
        chosen: Option<Text>,
        flag: &str,
    ) -> Result<Option<Text>> {
        if files.iter().any(|file| side_tables::by_name(file).is_some()) {
            self.skipped.extend(files.extract_if(.., |file| side_tables::by_name(file).is_none()));
        }
        match &files[..] {
            [file] if chosen.is_none() => self.text(reader, file).map(Some),
            [_, _, ..] if chosen.is_none() => {
                let files = listed(files);
                Err(self
                    .folder
                    .error(format!("it holds several tables ({files}); choose one with {flag}")))
            }
            _ => {
                self.skipped.extend(files);
                Ok(chosen)
            }
        }
    }

    /// The table of nodes that is named after each graph file, if there are several and all have one.
    fn pairs(&self) -> Option<Vec<String>> {
        let own: BTreeMap<_, _> = self
            .nodes
            .iter()
            .filter_map(|file| Some((side_tables::pair_name(file)?, file)))
            .collect();
        let tables = self
            .graphs
            .iter()
            .map(|file| Some((*own.get(&side_tables::pair_name(file)?)?).clone()));
        tables
            .collect::<Option<Vec<_>>>()
            .filter(|tables| tables.len() > 1 && tables.len() == self.nodes.len())
    }
}

fn graph_files(reader: &mut Reader<'_>, folder: Folder) -> Result<()> {
    let mut sorted = Sorted::new(reader, folder)?;
    let pairs = sorted.pairs().filter(|_| reader.node_table.is_none());
    let (classes, nodes) = (std::mem::take(&mut sorted.classes), std::mem::take(&mut sorted.nodes));
    let (class_table, node_table) = (reader.graph_table.take(), reader.node_table.take());
    reader.graph_table = sorted.table(reader, classes, class_table, "--graph-table")?;
    let shared = match pairs {
        Some(_) => None,
        None => sorted.table(reader, nodes, node_table, "--node-table")?,
    };
    // Beside a table of graphs, a file that is wrongly left out shows as a row without a graph.
    if let Some(file) = sorted.keyed.first().filter(|_| reader.graph_table.is_none()) {
        let message = "this looks like a table with a row for each node or graph, and not for each edge; give it to --node-table or --graph-table, move it out of the folder, or name the ends of its edges with --edge-columns FROM,TO";
        return Err(Error::new(message).at(&sorted.texts[file].origin));
    }
    let graphs = std::mem::take(&mut sorted.graphs);
    if graphs.is_empty() {
        return Err(sorted.folder.error(format!(
            "it holds neither TU data (NAME_A.txt) nor graphs in files that end in {}; --data-format reads files of any name",
            listed(EXTENSIONS)
        )));
    }
    sorted.skipped.append(&mut sorted.keyed);
    if !sorted.skipped.is_empty() {
        reader.notes.say(format!("files not read: {}", listed(&sorted.skipped)));
    }
    for (index, file) in graphs.iter().enumerate() {
        let own = pairs.as_ref().map(|tables| sorted.text(reader, &tables[index])).transpose()?;
        let (text, before) = (sorted.text(reader, file)?, reader.graphs.len());
        if Layout::find(&text, reader.options)?.is_some() {
            return Err(detect::among_others(&text));
        }
        let format = detect::read(reader, &text, own.as_ref().or(shared.as_ref()))?;
        if shared.is_some() && graphs.len() > 1 && format != Format::Matrix {
            let files = listed(&graphs);
            let message =
                format!("a table of nodes needs one table of edges, not several ({files})");
            return Err(sorted.folder.error(message));
        }
        match &mut reader.graphs[before..] {
            [] => return Err(text.error_at(0, "it holds no graph; remove the file")),
            [only] => only.graph.name = Some(file.replace('\\', "/")),
            _ => {}
        }
        if let Some(name) = own.and(side_tables::pair_name(file)) {
            reader.aliases.entry("name".into()).or_default().push((before, name));
        }
    }
    Ok(())
}
