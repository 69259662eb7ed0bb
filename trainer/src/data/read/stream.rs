//! A source that is read as it is needed, if it is a table of molecules.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::decode::{Stream, is_zip, unreadable};
use super::limits;
use super::load::{load, parse};
use super::molecules::{Layout, Rows};
use super::text::Text;
use crate::data::{BuiltIn, Dataset, ReadOptions};
use crate::{Error, Result};

/// Enough for the lines that show a layout, however wide they are.
const HEAD: u64 = 1 << 18;

pub(crate) enum Opened {
    Molecules(Box<Rows<'static>>),
    /// Anything else, read whole.
    Graphs(Box<Dataset>),
}

/// Takes what [`load`] takes.
pub(crate) fn open(path: &Path, options: &ReadOptions) -> Result<Opened> {
    let whole = |data: Result<Dataset>| data.map(|data| Opened::Graphs(Box::new(data)));
    let is_built_in = BuiltIn::ALL.iter().any(|set| path == set.name());
    let (origin, mut source): (_, Box<dyn Read + Send>) = if path == "-" {
        ("stdin".into(), Box::new(io::stdin()))
    } else if path.is_dir() || is_built_in || !path.exists() {
        return whole(load(path, options));
    } else {
        let file = File::open(path).map_err(|error| Error::io(path, "read", &error))?;
        (path.display().to_string(), Box::new(file))
    };
    let failure = |error| unreadable(&origin, &error);
    let mut head = Vec::new();
    source.by_ref().take(HEAD).read_to_end(&mut head).map_err(failure)?;
    // A gzipped head ends in an error, after all that it holds.
    let mut start = Vec::new();
    drop(Stream::new(&head[..]).and_then(|text| text.take(HEAD).read_to_end(&mut start)));
    let start = Text { origin: origin.clone(), body: String::from_utf8_lossy(&start).into() };
    let is_text = !is_zip(&head) && !start.body.contains('\0');
    match is_text.then(|| Layout::find(&start, options)).transpose()?.flatten() {
        Some(layout) => {
            let text = Stream::new(io::Cursor::new(head).chain(source)).map_err(failure)?;
            Rows::new(&origin, layout, text, options).map(|rows| Opened::Molecules(Box::new(rows)))
        }
        None if path != "-" && path.is_file() => whole(load(path, options)),
        // What came from a pipe cannot be read again.
        None => {
            source.take(limits::BYTES).read_to_end(&mut head).map_err(failure)?;
            whole(parse(&origin, &head, options))
        }
    }
}
