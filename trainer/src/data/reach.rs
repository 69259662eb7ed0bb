//! Which files a source of graphs reaches, told from names alone, before anything is read.

use std::path::{Path, PathBuf};

use super::{BuiltIn, ReadOptions};
use crate::files::resolved;

/// The levels of a folder that are searched.
const DEPTH: usize = 4;
/// Of files of graphs, and of their tables.
const ENDINGS: [&str; 15] = [
    "json", "jsonl", "ndjson", "graphml", "xml", "txt", "csv", "tsv", "edgelist", "edges", "el",
    "mtx", "sif", "gml", "cyjs",
];
const TU_ANCHORS: [&str; 2] = ["_A.txt", "_graph_indicator.txt"];

/// What [`load`](super::load) may read. In doubt, a file is counted in.
pub(crate) struct Reach {
    /// Those that exist.
    pub files: Vec<PathBuf>,
    /// The folder in which it looks, and the names that it takes there.
    search: Option<(PathBuf, Names)>,
}

enum Names {
    Any,
    WithEnding,
    /// `PREFIX_*.txt`, where the prefix is a whole path.
    OfTuSet(String),
}

impl Reach {
    pub fn of(source: &Path, options: &ReadOptions) -> Self {
        let (mut files, mut search) = (Vec::new(), None);
        if source == "-" {
            files.push("/dev/stdin".into());
        } else if BuiltIn::ALL.iter().any(|set| source == set.name()) {
            // Its name wins over a file's.
        } else if source.is_dir() {
            let folder = resolved(source);
            list(&folder, DEPTH, &mut files);
            let names = match tu_set(&files, &files) {
                Some(set) => set,
                None if options.data_format.is_some() => Names::Any,
                None => Names::WithEnding,
            };
            files.retain(|file| names.include(file));
            search = Some((folder, names));
        } else {
            // One file of TU data stands for them all.
            let folder = resolved(source.parent().unwrap_or(source));
            let file = [folder.join(source.file_name().unwrap_or_default())];
            if TU_ANCHORS.iter().any(|anchor| name(&file[0]).ends_with(anchor)) {
                list(&folder, 1, &mut files);
            }
            search = tu_set(&file, &files).map(|set| (folder, set));
            files.retain(|file| search.as_ref().is_some_and(|(_, set)| set.include(file)));
            files.push(source.into());
        }
        files.extend(options.node_table.iter().chain(&options.graph_table).cloned());
        Self { files, search }
    }

    /// Whether a file that is written at `path` would be read from then on.
    pub fn would_take(&self, path: &Path) -> bool {
        let (Some((folder, names)), path) = (&self.search, resolved(path)) else { return false };
        let is_searched = path.strip_prefix(folder).is_ok_and(|within| {
            within.iter().count() <= DEPTH && !within.iter().any(|part| is_hidden(part.as_ref()))
        });
        is_searched && names.include(&path)
    }
}

impl Names {
    fn include(&self, file: &Path) -> bool {
        let name = name(file);
        let ending = Path::new(&name).extension().unwrap_or_default();
        match self {
            Self::Any => true,
            Self::WithEnding => ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known)),
            Self::OfTuSet(prefix) => {
                ending.eq_ignore_ascii_case("txt")
                    && name.strip_prefix(prefix).is_some_and(|part| part.starts_with('_'))
            }
        }
    }
}

/// The set to which one of `anchors` belongs, if `files` have both its edges and its graphs.
fn tu_set(anchors: &[PathBuf], files: &[PathBuf]) -> Option<Names> {
    let prefixes = anchors.iter().filter_map(|file| {
        TU_ANCHORS.iter().find_map(|anchor| Some(name(file).strip_suffix(anchor)?.to_owned()))
    });
    let names: std::collections::HashSet<_> = files.iter().map(|file| name(file)).collect();
    let has = |prefix: &str, anchor| names.contains(&format!("{prefix}{anchor}"));
    let mut whole = prefixes.filter(|prefix| TU_ANCHORS.iter().all(|anchor| has(prefix, anchor)));
    whole.next().map(Names::OfTuSet)
}

/// The whole path, without `.gz`.
fn name(file: &Path) -> String {
    file.to_string_lossy().trim_end_matches(".gz").into()
}

fn is_hidden(name: &Path) -> bool {
    name.as_os_str().as_encoded_bytes().starts_with(b".")
}

/// What cannot be listed is left for the reader to report.
fn list(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let path = entry.path();
        match path.is_dir() {
            _ if is_hidden(entry.file_name().as_ref()) => {}
            true if depth > 1 => list(&path, depth - 1, files),
            true => {}
            false => files.push(path),
        }
    }
}
