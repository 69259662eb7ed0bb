//! What a command may replace: an earlier output of the same kind, and with `--force` anything.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf, absolute};

use graphcam_runtime::format::Header;
use quick_xml::events::Event;

use crate::data::{Reach, ReadOptions};
use crate::device::{C_HEADER_START, CMAKE_START};
use crate::wording::quoted;
use crate::{Error, Result, files};

/// The help of every `--force`.
pub(super) const HELP: &str = "Write even over an input, or over a file of another kind";

/// Enough of a file to tell what it is.
const HEAD: u64 = 1 << 16;

/// The kinds of file that commands write.
#[derive(Clone, Copy)]
pub(super) enum Product {
    Model,
    Svg,
    Html,
    IntelHex,
    CHeader,
    CMakeLists,
    TuPart,
    StudyTable,
    Scores,
    Graphs,
}

impl Product {
    fn noun(self) -> &'static str {
        match self {
            Self::Model => "a model",
            Self::Svg => "an SVG picture",
            Self::Html => "an HTML page",
            Self::IntelHex => "Intel HEX",
            Self::CHeader => "a C header from `graphcam embed`",
            Self::CMakeLists => "a CMakeLists.txt from `graphcam embed`",
            Self::TuPart => "a file of TU data",
            Self::StudyTable => "a study's table",
            Self::Scores => "a table of scores",
            Self::Graphs => "a file of graphs from `graphcam convert`",
        }
    }

    /// Whether a file that starts with `head` is of this kind.
    fn starts(self, head: &[u8]) -> bool {
        let text = String::from_utf8_lossy(head);
        let text = text.trim_start_matches('\u{FEFF}');
        match self {
            // In a text that starts with the magic number, two letters stand for the version.
            Self::Model => Header::read(head).is_some_and(|header| header.format < 256),
            Self::Svg => root(text).is_some_and(|name| name == "svg"),
            Self::Html => root(text).is_some_and(|name| name == "html"),
            Self::IntelHex => {
                text.lines().next().is_some_and(|line| line.parse::<ihex::Record>().is_ok())
            }
            Self::CHeader => text.starts_with(C_HEADER_START),
            Self::CMakeLists => text.starts_with(CMAKE_START),
            Self::TuPart => text.chars().all(|c| c.is_ascii_digit() || "+-.eE, \r\n".contains(c)),
            Self::StudyTable => text.starts_with("dataset,"),
            Self::Scores => text
                .lines()
                .next()
                .is_some_and(|line| line.contains("score") && line.ends_with("note")),
            Self::Graphs => {
                text.starts_with(r#"{"directed":"#) && text.contains(r#","multigraph":"#)
            }
        }
    }
}

/// The name of a document's type, or of its outermost element, in lower case.
fn root(text: &str) -> Option<String> {
    let mut reader = quick_xml::Reader::from_str(text);
    loop {
        let rest = &text[reader.buffer_position() as usize..];
        let name = match reader.read_event().ok()? {
            Event::Start(_) | Event::Empty(_) => rest.get(1..)?,
            Event::DocType(_) => rest.get("<!DOCTYPE".len()..)?.trim_start(),
            Event::Decl(_) | Event::PI(_) | Event::Comment(_) => continue,
            Event::Text(_) if rest.trim_start().starts_with('<') => continue,
            _ => return None,
        };
        return name
            .split(|c: char| c.is_whitespace() || "/>".contains(c))
            .next()
            .map(str::to_lowercase);
    }
}

/// All that a command reads, against which it checks its outputs before any long work.
pub(super) struct Guard {
    force: bool,
    files: Vec<PathBuf>,
    sources: Vec<(PathBuf, ReadOptions)>,
}

impl Guard {
    pub fn new(force: bool) -> Self {
        Self { force, files: Vec::new(), sources: Vec::new() }
    }

    /// The command reads these files.
    pub fn files<'a>(mut self, files: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        self.files.extend(files.into_iter().cloned());
        self
    }

    /// The command reads graphs from each of `sources`, and the tables that `options` name.
    pub fn data<'a>(
        mut self,
        sources: impl IntoIterator<Item = &'a PathBuf>,
        options: &ReadOptions,
    ) -> Self {
        self.sources.extend(sources.into_iter().map(|source| (source.clone(), options.clone())));
        self
    }

    /// Fails unless the file `out` can be written, and nothing but an earlier `product` is lost.
    pub fn check(&self, out: &Path, product: Product) -> Result<()> {
        self.protect(&[(out.into(), Some(product))])?;
        files::check_writable(out)
    }

    /// The same for the files `outs` in `folder`, which need not exist yet. Where a file has no
    /// product, whoever writes it judges what is there.
    pub fn check_folder(&self, folder: &Path, outs: &[(PathBuf, Option<Product>)]) -> Result<()> {
        if folder.exists() && !folder.is_dir() {
            let message = "it is a file, and this command writes a folder; choose another --out";
            return Err(Error::new(message).at(folder.display()));
        }
        self.protect(outs)
    }

    fn protect(&self, outs: &[(PathBuf, Option<Product>)]) -> Result<()> {
        if self.force {
            return Ok(());
        }
        let reaches = self.sources.iter().map(|(source, read)| (source, Reach::of(source, read)));
        let reaches = Vec::from_iter(reaches);
        let inputs = || self.files.iter().chain(reaches.iter().flat_map(|(_, reach)| &reach.files));
        for (out, product) in outs {
            let refuse = |why: String| {
                let message = format!("{why}; write elsewhere, or pass --force");
                Err(Error::new(message).at(out.display()))
            };
            // Writing to a device or a pipe replaces nothing.
            if out.exists() && !out.is_file() {
                continue;
            }
            if let Some(input) = files::find_same(out, inputs()) {
                let differs = absolute(input).ok() != absolute(out).ok();
                let alias = differs.then(|| format!(" as {}", input.display()));
                let alias = alias.unwrap_or_default();
                return refuse(format!("this command reads it{alias}, and would replace it"));
            }
            if let Some((source, _)) = reaches.iter().find(|(_, reach)| reach.would_take(out)) {
                let source = quoted(&source.to_string_lossy());
                return refuse(format!("from then on it would be read as part of {source}"));
            }
            if let Some(product) = product.filter(|_| out.exists()) {
                let mut head = Vec::new();
                File::open(out)
                    .and_then(|file| file.take(HEAD).read_to_end(&mut head))
                    .map_err(|error| Error::io(out, "read", &error))?;
                if !head.is_empty() && !product.starts(&head) {
                    let noun = product.noun();
                    return refuse(format!("it is not {noun}, and this command would replace it"));
                }
            }
        }
        Ok(())
    }
}
