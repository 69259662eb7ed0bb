//! From a source to a data set.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::folder::{Folder, file_name, split_extension};
use super::molecules::Layout;
use super::reader::Reader;
use super::{collection, decode, detect, keys, limits, molecules, ogb, table, tu};
use crate::data::{BuiltIn, Dataset, Format, ReadOptions};
use crate::wording::listed;
use crate::{Error, Result};

/// Reads a graph file, a table of molecules, a TU or OGB folder or zip, a folder of graph files, standard
/// input (`-`), a [`BuiltIn`] set by its name, or one SMILES string. Any file may be gzipped.
///
/// ```
/// use graphcam::data::{self, ReadOptions};
///
/// let data = data::load("ba2motif", &ReadOptions::default())?;
/// assert_eq!(data.graphs().len(), 960);
/// # Ok::<(), graphcam::Error>(())
/// ```
///
/// # Errors
///
/// When a file cannot be read, is malformed or ambiguous, or is past a limit. The message names
/// the file, the line and the remedy.
pub fn load(source: impl AsRef<Path>, options: &ReadOptions) -> Result<Dataset> {
    arranged(read(source.as_ref(), options)?, options)
}

fn arranged(mut data: Dataset, options: &ReadOptions) -> Result<Dataset> {
    data.arrange(&options.expected.headings).map(|()| data)
}

fn read(path: &Path, options: &ReadOptions) -> Result<Dataset> {
    let origin = path.display().to_string();
    let mut reader = Reader::open(&origin, options)?;
    match origin.parse::<BuiltIn>() {
        Ok(set) if set.name() == origin || !path.exists() => return reader.built_in(set),
        _ if origin == "-" => {
            let bytes = reader.bytes("stdin", std::io::stdin().lock())?;
            reader.name = "stdin".into();
            reader.contents("stdin", bytes)?;
            return reader.finish("stdin");
        }
        _ if path.is_dir() => {
            let whole = path.canonicalize().unwrap_or_else(|_| path.into());
            reader.name = whole.file_name().unwrap_or_default().to_string_lossy().into();
            collection::read(&mut reader, Folder::on_disk(path, limits::FOLDER_DEPTH)?)?;
        }
        _ => {
            if !path.exists()
                && let Some(molecule) = molecules::read_typed(&origin, options)?
            {
                return Ok(molecule);
            }
            reader.file(path, &origin)?;
        }
    }
    reader.finish(&origin)
}

/// Reads the contents of one file or zip, as [`load`] would read a file called `name`.
///
/// ```
/// let data = graphcam::data::parse("edges.csv", b"source,target\na,b\nb,c\n", &Default::default())?;
/// assert_eq!(data.graphs()[0].neighbours(1), [0, 2]);
/// # Ok::<(), graphcam::Error>(())
/// ```
///
/// # Errors
///
/// As [`load`].
pub fn parse(name: &str, contents: &[u8], options: &ReadOptions) -> Result<Dataset> {
    let mut reader = Reader::open(name, options)?;
    let bytes = reader.bytes(name, contents)?;
    reader.contents(name, bytes)?;
    arranged(reader.finish(name)?, options)
}

/// Reads files in memory, by their names, as [`load`] would read a folder of them. The tables that
/// the options name are among them.
pub(crate) fn parse_together(
    mut files: BTreeMap<String, Vec<u8>>,
    options: &ReadOptions,
) -> Result<Dataset> {
    options.check_roles()?;
    let origin = listed(files.keys());
    let mut reader = Reader::new(&origin, options);
    let mut table = |path: &Option<PathBuf>| {
        let Some(path) = path.as_ref().map(|path| path.to_string_lossy()) else { return Ok(None) };
        let text = reader.text_in(&files, file_name(&path))?;
        files.remove(file_name(&path));
        Result::Ok(Some(text))
    };
    let tables = (table(&options.node_table)?, table(&options.graph_table)?);
    (reader.node_table, reader.graph_table) = tables;
    match files.first_key_value().filter(|_| files.len() == 1) {
        Some((name, contents)) => {
            let bytes = reader.bytes(name, &contents[..])?;
            reader.contents(name, bytes)?;
        }
        None => collection::read(&mut reader, Folder::in_memory(&origin, files))?,
    }
    arranged(reader.finish(&origin)?, options)
}

impl Dataset {
    /// Reads node-link JSON or JSON Lines with the usual keys. [`parse`] takes options.
    ///
    /// ```
    /// let json = r#"{"graph": {"label": "pair"}, "nodes": [{"id": "a"}, {"id": "b"}],
    ///                "links": [{"source": "a", "target": "b"}]}"#;
    /// let data = graphcam::data::Dataset::from_json("example", json)?;
    /// assert_eq!(data.classes(), ["pair"]);
    /// # Ok::<(), graphcam::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// When the text is not such JSON.
    pub fn from_json(name: &str, json: &str) -> Result<Self> {
        let options = ReadOptions { data_format: Some(Format::Json), ..ReadOptions::default() };
        parse(name, json.as_bytes(), &options)
    }
}

impl<'o> Reader<'o> {
    fn open(origin: &str, options: &'o ReadOptions) -> Result<Self> {
        options.check_roles()?;
        let mut reader = Self::new(split_extension(file_name(origin)).0, options);
        let mut table =
            |path: &Option<PathBuf>| path.as_deref().map(|path| reader.file_text(path)).transpose();
        let tables = (table(&options.node_table)?, table(&options.graph_table)?);
        (reader.node_table, reader.graph_table) = tables;
        Ok(reader)
    }

    fn built_in(self, set: BuiltIn) -> Result<Dataset> {
        keys::check(self.options, &self.notes).map_err(|error| error.at(set))?;
        if let Some(table) = self.node_table.or(self.graph_table) {
            return Err(Error::new("a built-in set takes no table").at(table.origin));
        }
        let mut data = set.generate(set.graphs(), BuiltIn::SEED);
        data.level = self.options.level;
        if self.options.no_node_attributes {
            data.attributes = 0;
            data.graphs.iter_mut().for_each(|graph| graph.attributes.clear());
        }
        if Path::new(set.name()).exists() {
            data.notes.push(format!("{set} is the built-in set; write ./{set} for your own"));
        }
        Ok(data)
    }

    fn file(&mut self, path: &Path, origin: &str) -> Result<()> {
        // One file of TU or OGB data stands for them all.
        if let Some(prefix) = tu::prefix_of(file_name(origin)).filter(|_| path.exists()) {
            let mut folder = Folder::on_disk(path.parent().unwrap_or(path), 1)?;
            if collection::tu_sets(&folder).contains(prefix) {
                return tu::read(self, &mut folder, prefix);
            }
        }
        if ogb::is_part(origin) && path.exists() {
            let mut folder = Folder::on_disk(path.parent().unwrap_or(path), 1)?;
            if ogb::sets(&folder).contains("") {
                return ogb::read(self, &mut folder, "");
            }
        }
        let bytes = self.file_bytes(path)?;
        self.contents(origin, bytes)
    }

    fn contents(&mut self, origin: &str, bytes: Vec<u8>) -> Result<()> {
        if decode::is_zip(&bytes) {
            return collection::read(self, Folder::zipped(origin, bytes)?);
        }
        let text = self.text(origin, bytes)?;
        if let Some(layout) = Layout::find(&text, self.options)? {
            self.molecules = Some(molecules::read(&text, layout, self.options)?);
            return Ok(());
        }
        if let Some(edges) = table::log::edges_of_model(self, &text) {
            return table::edges::read(self, &edges, Some(&text));
        }
        let nodes = self.node_table.take();
        detect::read(self, &text, nodes.as_ref()).map(drop)
    }

    fn finish(mut self, origin: &str) -> Result<Dataset> {
        if let Some(mut data) = self.molecules {
            data.notes.extend(self.notes.said());
            return Ok(Dataset { name: self.name, ..data });
        }
        let log = self.log_origin.take();
        if let Some(log) = &log {
            self.name = split_extension(file_name(log)).0.into();
        }
        let origin = log.as_deref().unwrap_or(origin);
        if let Some(table) = &self.node_table {
            return Err(detect::without_edges(table, origin));
        }
        // Ones say that there is an edge, and are weights only beside matrices with other numbers.
        if self.binary_matrices == self.graphs.len() && self.options.edge_weight.is_none() {
            self.graphs
                .iter_mut()
                .for_each(|graph| (graph.edges, graph.graph.unmerged) = (None, None));
        }
        if let Some(table) = self.graph_table.take() {
            table::graphs::read(&mut self, &table)?;
        }
        let edge_problem =
            self.edge_findings.settle(self.options, origin, &mut self.graphs, &mut self.notes)?;
        let mut data =
            Dataset { edge_problem, ..Dataset::assemble(&self.name, origin, self.graphs)? };
        keys::check(self.options, &self.notes).map_err(|error| error.at(origin))?;
        data.level = self.options.level;
        data.columns = self.examples.finish(origin, !data.classes.is_empty(), &mut self.notes)?;
        if self.options.names_graph_target() {
            data.take_classes_from_target();
        }
        data.notes = self.notes.sentences(&data);
        data.headings = self.headings;
        if data.edge_attributes == 0 {
            data.headings.edge_columns.clear();
        }
        Ok(data)
    }
}
