//! The files of a folder, of a zip or in memory, behind one face.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use super::limits;
use super::reader::Reader;
use super::text::Text;
use crate::{Error, Result};

pub(super) struct Folder {
    /// As the user wrote it.
    pub path: PathBuf,
    /// Relative paths, sorted, without hidden files.
    pub files: Vec<String>,
    store: Store,
}

enum Store {
    Disk,
    Zip(ZipArchive<Cursor<Vec<u8>>>),
    Memory(BTreeMap<String, Vec<u8>>),
}

impl Folder {
    /// The files in `path`, down to `depth` levels.
    pub fn on_disk(path: &Path, depth: usize) -> Result<Self> {
        let mut files = Vec::new();
        list(path, "", depth, &mut files)?;
        files.sort();
        Ok(Self { path: path.into(), files, store: Store::Disk })
    }

    pub fn in_memory(origin: &str, contents: BTreeMap<String, Vec<u8>>) -> Self {
        let files = contents.keys().filter(|name| !is_hidden(name)).cloned().collect();
        Self { path: origin.into(), files, store: Store::Memory(contents) }
    }

    pub fn zipped(origin: &str, bytes: Vec<u8>) -> Result<Self> {
        let zip = ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(origin, &error))?;
        let names = zip.file_names().map(|name| name.map(String::from));
        let mut files =
            names.collect::<Result<Vec<_>, _>>().map_err(|error| damaged(origin, &error))?;
        if files.iter().any(|name| name == "[Content_Types].xml" || name == "META-INF/manifest.xml")
        {
            return Err(
                Error::new("it is a workbook or a document; save the sheet as CSV").at(origin)
            );
        }
        files
            .retain(|name| !name.ends_with(['/', '\\']) && !name.split(['/', '\\']).any(is_hidden));
        files.sort();
        Ok(Self { path: origin.into(), files, store: Store::Zip(zip) })
    }

    pub fn read(&mut self, reader: &mut Reader<'_>, file: &str) -> Result<Text> {
        let zip = match &mut self.store {
            Store::Disk => return reader.file_text(&self.path.join(file)),
            Store::Memory(contents) => return reader.text_in(contents, file),
            Store::Zip(zip) => zip,
        };
        let origin = format!("{}/{file}", self.path.display());
        let entry = zip.by_name(file).map_err(|error| damaged(&origin, &error))?;
        reader.check_size(&origin, entry.size())?;
        let bytes = reader.bytes(&origin, entry)?;
        reader.text(&origin, bytes)
    }

    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        Error::new(message).at(self.path.display())
    }
}

fn damaged(origin: &str, error: &zip::result::ZipError) -> Error {
    Error::new(format!("cannot unzip it ({error}); download it again, or unpack it yourself"))
        .at(origin)
}

/// What archivers, editors and Excel leave beside the user's files.
fn is_hidden(name: &str) -> bool {
    name.starts_with('.') && name != "." && name != ".."
        || name.starts_with("~$")
        || name.ends_with('~')
        || matches!(name, "__MACOSX" | "Thumbs.db" | "desktop.ini")
}

fn list(folder: &Path, prefix: &str, depth: usize, files: &mut Vec<String>) -> Result<()> {
    let failure = |error| Error::io(folder, "read", &error);
    for entry in Path::new(".").join(folder).read_dir().map_err(failure)? {
        let entry = entry.map_err(failure)?;
        let name = entry.file_name().to_string_lossy().into_owned();
        let path = folder.join(entry.file_name());
        match path.metadata() {
            _ if is_hidden(&name) => {}
            Ok(kind) if kind.is_dir() && depth > 1 => {
                list(&path, &format!("{prefix}{name}/"), depth - 1, files)?;
            }
            // A pipe would never end. A broken link stays, to be reported if it is needed.
            Ok(kind) if !kind.is_file() => {}
            _ => files.push(format!("{prefix}{name}")),
        }
        limits::check(files.len(), limits::GRAPHS, "files").map_err(|e| e.at(folder.display()))?;
    }
    Ok(())
}

/// The last part of a path within a folder.
pub(super) fn file_name(file: &str) -> &str {
    file.rsplit(['/', '\\']).next().unwrap_or(file)
}

/// `("a/b", "csv")` of `a/b.CSV.gz`.
pub(super) fn split_extension(file: &str) -> (&str, String) {
    let file = file.strip_suffix(".gz").unwrap_or(file);
    match file.rsplit_once('.') {
        Some((stem, extension)) if !stem.is_empty() && !extension.contains(['/', '\\']) => {
            (stem, extension.to_lowercase())
        }
        _ => (file, String::new()),
    }
}

/// A key by which `g2` comes before `g10`.
pub(super) fn natural(name: &str) -> Vec<(usize, Vec<u8>)> {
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
