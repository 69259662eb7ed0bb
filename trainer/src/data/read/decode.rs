//! From bytes as people save them to clean text: the one place that knows compression, encodings
//! and line ends.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::limits;
use super::reader::Reader;
use super::text::Text;
use crate::{Error, Result};

/// Enough of a file to tell what it is.
const HEAD: u64 = 4096;
const GZIP: &[u8] = b"\x1f\x8b";

pub(super) fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06")
}

impl Reader<'_> {
    pub(super) fn file_text(&mut self, path: &Path) -> Result<Text> {
        let bytes = self.file_bytes(path)?;
        self.text(&path.display().to_string(), bytes)
    }

    /// The one of `files` that has this `name`.
    pub(super) fn text_in(
        &mut self,
        files: &BTreeMap<String, Vec<u8>>,
        name: &str,
    ) -> Result<Text> {
        let absent = || Error::new("it is not among the files; open it with them").at(name);
        let bytes = self.bytes(name, &files.get(name).ok_or_else(absent)?[..])?;
        self.text(name, bytes)
    }

    pub(super) fn file_bytes(&mut self, path: &Path) -> Result<Vec<u8>> {
        let failure = |error| Error::io(path, "read", &error);
        let file = std::fs::File::open(path).map_err(failure)?;
        let origin = path.display().to_string();
        self.check_size(&origin, file.metadata().map_err(failure)?.len())?;
        self.bytes(&origin, file)
    }

    /// All of `source`, gunzipped if need be. What is neither text nor a zip is refused unread.
    pub(super) fn bytes(&mut self, origin: &str, mut source: impl Read) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let fill = |bytes: &mut Vec<u8>, source: &mut dyn Read, limit| {
            source.take(limit).read_to_end(bytes).map_err(|error| unreadable(origin, &error))
        };
        fill(&mut bytes, &mut source, HEAD)?;
        let mut source: Box<dyn Read> = Box::new(source);
        if bytes.starts_with(GZIP) {
            let packed = io::Cursor::new(std::mem::take(&mut bytes)).chain(source);
            source = Box::new(flate2::read::MultiGzDecoder::new(packed));
            fill(&mut bytes, &mut source, HEAD)?;
        }
        if !is_zip(&bytes) {
            check_is_text(&bytes).map_err(|error| error.at(origin))?;
        }
        fill(&mut bytes, &mut source, self.bytes_left + 1)?;
        self.check_size(origin, bytes.len() as u64)?;
        self.bytes_left -= bytes.len() as u64;
        Ok(bytes)
    }

    pub(super) fn check_size(&self, origin: &str, bytes: u64) -> Result<()> {
        if bytes > self.bytes_left {
            let limit = limits::BYTES >> 30;
            let message = format!("the data is larger than {limit} GiB once unpacked; split it");
            return Err(Error::new(message).at(origin));
        }
        Ok(())
    }

    pub(super) fn text(&mut self, origin: &str, bytes: Vec<u8>) -> Result<Text> {
        check_is_text(&bytes).map_err(|error| error.at(origin))?;
        let body = if let Some(encoding) = wide_encoding(&bytes) {
            let body = encoding.decode_without_bom_handling_and_without_replacement(&bytes);
            let damaged = || Error::new("its UTF-16 is damaged; save it as UTF-8").at(origin);
            body.ok_or_else(damaged)?.into_owned()
        } else {
            String::from_utf8(bytes).unwrap_or_else(|failure| {
                self.notes.say(format!(
                    "{origin} is not UTF-8 and was read as Windows-1252; if names look wrong, save it as UTF-8"
                ));
                mended(failure.as_bytes())
            })
        };
        Ok(Text { origin: origin.into(), body: tidied(body) })
    }
}

/// Line by line, so that names in the lines that are UTF-8 stay what they are.
fn mended(bytes: &[u8]) -> String {
    let bytes = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
    let lines =
        bytes.split_inclusive(|&byte| byte == b'\n').map(|line| match str::from_utf8(line) {
            Ok(line) => line.into(),
            Err(_) => WINDOWS_1252.decode_without_bom_handling(line).0,
        });
    lines.collect()
}

fn tidied(mut body: String) -> String {
    // Files that were joined with `cat` have a byte-order mark at each seam.
    if body.contains('\u{FEFF}') {
        body = body.replace('\u{FEFF}', "");
    }
    if body.contains('\r') {
        body = body.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
    }
    // DOS ends a file with Ctrl-Z.
    body.truncate(body.trim_end_matches('\x1a').len());
    body
}

/// The same text as [`Reader::text`] gives, a piece at a time.
pub(super) struct Stream<'r> {
    source: Box<dyn BufRead + Send + 'r>,
    piece: io::Cursor<String>,
}

impl<'r> Stream<'r> {
    /// The most bytes of a line that are decoded together.
    const PIECE: u64 = 1 << 20;

    pub fn new(source: impl Read + Send + 'r) -> io::Result<Self> {
        let mut source: Box<dyn BufRead + Send> = Box::new(BufReader::new(source));
        if source.fill_buf()?.starts_with(GZIP) {
            source = Box::new(BufReader::new(flate2::bufread::MultiGzDecoder::new(source)));
        }
        if let Some(encoding) = wide_encoding(source.fill_buf()?) {
            let decoder = DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(source);
            source = Box::new(BufReader::new(decoder));
        }
        Ok(Self { source, piece: io::Cursor::default() })
    }
}

impl Read for Stream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.piece.fill_buf()?.is_empty() {
            let mut line = Vec::new();
            if self.source.by_ref().take(Self::PIECE).read_until(b'\n', &mut line)? == 0 {
                break;
            }
            self.piece = io::Cursor::new(tidied(mended(&line)));
        }
        self.piece.read(buffer)
    }
}

pub(super) fn unreadable(origin: &str, error: &io::Error) -> Error {
    if error.raw_os_error().is_some() {
        return Error::io(Path::new(origin), "read", error);
    }
    Error::new(format!("it is damaged or cut short ({error}); copy or download it again"))
        .at(origin)
}

/// Without a byte-order mark, UTF-16 shows by the zero half of each ASCII character.
fn wide_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    match bytes {
        [0xFF, 0xFE, 0, 0, ..] => None,
        [0xFF, 0xFE, ..] | [1..=127, 0, 1..=127, 0, ..] => Some(UTF_16LE),
        [0xFE, 0xFF, ..] | [0, 1..=127, 0, 1..=127, ..] => Some(UTF_16BE),
        _ => None,
    }
}

fn check_is_text(bytes: &[u8]) -> Result<()> {
    let head = &bytes[..bytes.len().min(HEAD as usize)];
    let fault = match head {
        _ if head.starts_with(&graphcam_runtime::format::MAGIC) => {
            "it is a model, where graphs were expected; check the order of the arguments"
        }
        _ if is_zip(head) => "it is a zip or a workbook; unpack it, or save the sheet as CSV",
        [0x1F, 0x8B, ..] => "it is gzipped twice; unpack it first",
        [b'B', b'Z', b'h', _, b'1', b'A', ..]
        | [0xFD, b'7', b'z', b'X', b'Z', ..]
        | [0x28, 0xB5, 0x2F, 0xFD, ..]
        | [b'7', b'z', 0xBC, 0xAF, ..] => "only gzip and zip are unpacked; unpack it first",
        _ if head.get(257..262) == Some(b"ustar") && head.contains(&0) => {
            "it is a tar archive; unpack it first"
        }
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => "it is UTF-32; save it as UTF-8",
        _ if head.contains(&0) && wide_encoding(head).is_none() => {
            "it is not text; export the graphs as node-link JSON, GraphML or a CSV of edges"
        }
        _ => return Ok(()),
    };
    Err(Error::new(fault))
}
