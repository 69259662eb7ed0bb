//! From bytes as people save them to clean text: the one place that knows compression, encodings
//! and line ends.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use content_inspector::ContentType;
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::limits;
use super::reader::Reader;
use super::text::Text;
use crate::{Error, Result};

/// Enough of a file to tell what it is.
const HEAD: u64 = 4096;
/// Enough of a text that is not ASCII to tell its encoding.
const SAMPLE: usize = 1 << 16;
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
        let (body, encoding, is_malformed) = decoded(&bytes);
        let name = encoding.name();
        if is_malformed {
            let line = body.lines().take_while(|line| !line.contains('\u{FFFD}')).count() + 1;
            let message = format!("the file is in {name}, and this line is not; save it as UTF-8");
            return Err(Error::new(message).at(format_args!("{origin}:{line}")));
        }
        // UTF-16 too is put out as UTF-8.
        if encoding.output_encoding() != UTF_8 {
            self.notes.say(format!(
                "{origin} is not UTF-8 and was read as {name}; if names look wrong, save it as UTF-8"
            ));
        }
        Ok(Text { origin: origin.into(), body: tidied(body.into_owned()) })
    }
}

/// The text, its encoding, and whether some bytes made no sense in that. A byte-order mark names the
/// encoding. Without one it is chardetng's choice, as for a page from a Western European country.
fn decoded(bytes: &[u8]) -> (Cow<'_, str>, &'static Encoding, bool) {
    // chardetng is far slower than the readers, and learns nothing from ASCII.
    let telling = bytes.chunks(256).filter(|chunk| !chunk.is_ascii());
    let sample = Vec::from_iter(telling.flatten().copied().take(SAMPLE));
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&sample, sample.len() < SAMPLE);
    detector.guess(Some(b"fr"), Utf8Detection::Allow).decode(bytes)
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
    source: Box<dyn Read + Send + 'r>,
    /// Read from the source, and not yet decoded.
    ahead: Vec<u8>,
    /// What the source failed with, behind those bytes.
    failure: Option<io::Error>,
    piece: io::Cursor<String>,
}

impl<'r> Stream<'r> {
    /// The most bytes that are decoded together.
    const PIECE: usize = 1 << 20;

    pub fn new(source: impl Read + Send + 'r) -> io::Result<Self> {
        let mut source: Box<dyn BufRead + Send> = Box::new(BufReader::new(source));
        if source.fill_buf()?.starts_with(GZIP) {
            source = Box::new(BufReader::new(flate2::bufread::MultiGzDecoder::new(source)));
        }
        // What has a byte-order mark becomes UTF-8 here, so that its line ends can be found.
        let source = DecodeReaderBytesBuilder::new().utf8_passthru(true).build(source);
        let source = Box::new(source);
        Ok(Self { source, ahead: Vec::new(), failure: None, piece: io::Cursor::default() })
    }

    /// The next whole lines, or else all that is left.
    fn lines(&mut self) -> Vec<u8> {
        if self.failure.is_none() {
            let room = (Self::PIECE - self.ahead.len()) as u64;
            self.failure = self.source.by_ref().take(room).read_to_end(&mut self.ahead).err();
        }
        let after_last = |end| Some(self.ahead.iter().rposition(|&byte| byte == end)? + 1);
        let length = after_last(b'\n').or_else(|| after_last(b'\r')).unwrap_or(self.ahead.len());
        self.ahead.drain(..length).collect()
    }
}

impl Read for Stream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.piece.fill_buf()?.is_empty() {
            let lines = self.lines();
            if lines.is_empty() {
                return self.failure.take().map_or(Ok(0), Err);
            }
            self.piece = io::Cursor::new(tidied(decoded(&lines).0.into_owned()));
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

fn check_is_text(bytes: &[u8]) -> Result<()> {
    const EXPORT: &str = "export the graphs as node-link JSON, GraphML or a CSV of edges";
    if bytes.starts_with(&graphcam_runtime::format::MAGIC) {
        let fault = "it is a model, where graphs were expected; check the order of the arguments";
        return Err(Error::new(fault));
    }
    let fault = match content_inspector::inspect(bytes) {
        ContentType::UTF_32LE | ContentType::UTF_32BE => "it is UTF-32; save it as UTF-8".into(),
        ContentType::BINARY => match infer::get(bytes).map(|kind| kind.extension()) {
            Some("zip" | "xlsx" | "xls" | "ods") => {
                "it is a zip or a workbook; unpack it, or save the sheet as CSV".into()
            }
            Some("gz") => "it is gzipped twice; unpack it first".into(),
            Some(kind @ ("tar" | "bz2" | "xz" | "zst" | "7z" | "rar")) => {
                format!(
                    "it is a {kind} archive, and only gzip and zip are unpacked; unpack it first"
                )
            }
            Some(_) => format!("it is not text; {EXPORT}"),
            None => format!(
                "it is not text, or is UTF-16 without a byte-order mark; {EXPORT}, in UTF-8"
            ),
        },
        _ => return Ok(()),
    };
    Err(Error::new(fault))
}
