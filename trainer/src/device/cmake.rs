//! A folder for CMake's `add_subdirectory`: a model, and for each processor the smallest library that
//! runs it.

use std::fmt;
use std::path::{Path, PathBuf};

use super::firmware::find_firmware;
use super::header::Source;
use crate::export::cargo_features;
use crate::{Error, ModelFile, Result};

/// By which an earlier `CMakeLists.txt` is told from the user's own.
pub(crate) const CMAKE_START: &str = "# The graphcam model";

/// An entry of `c/libraries.json`, which `cargo xtask firmware` writes.
#[derive(Clone, serde::Deserialize)]
struct Library {
    abi: String,
    file: PathBuf,
    features: Vec<String>,
    /// What it adds to firmware that loads and explains, and to one that calls every function. The
    /// host's has neither.
    least_bytes: Option<usize>,
    most_bytes: Option<usize>,
}

pub(crate) struct CMakeFolder {
    /// By their paths in the folder.
    pub files: Vec<(PathBuf, Vec<u8>)>,
    libraries: Vec<Library>,
    model_bytes: usize,
}

impl CMakeFolder {
    /// With `all_features`, the libraries also run any later model.
    pub fn new(
        model: &ModelFile,
        name: &str,
        all_features: bool,
        firmware: Option<&Path>,
    ) -> Result<Self> {
        let source = Source::new(model, name)?;
        if name.to_ascii_lowercase().starts_with("graphcam") {
            return Err(Error::new(
                "names that start with graphcam are the library's; choose another",
            ));
        }
        let list = find_firmware(firmware, "c/libraries.json")?;
        let read = |file: &Path| {
            let path = list.with_file_name(file);
            std::fs::read(&path).map_err(|error| Error::io(&path, "read", &error))
        };
        let all: Vec<Library> =
            serde_json::from_slice(&read("libraries.json".as_ref())?).map_err(|error| {
                Error::new(format!("{error}; `cargo xtask firmware` writes it anew"))
                    .at(list.display())
            })?;
        let libraries = choose(&all, &cargo_features(&model.runtime()), all_features);

        let model_bytes = model.bytes().len();
        let flash = libraries.iter().filter_map(|library| {
            let bytes = library.least_bytes? + model_bytes;
            Some(format!(
                "set(flash_{} \": about {bytes} bytes of flash, with the model\")\n",
                library.abi
            ))
        });
        let script = include_str!("cmake/CMakeLists.txt.in")
            .replace("@CHECKSUM@", &format!("{:08x}", model.runtime().checksum()))
            .replace(
                "@ABIS@",
                &Vec::from_iter(libraries.iter().map(|library| &*library.abi)).join(" "),
            )
            .replace("@FLASH@", &String::from_iter(flash))
            .replace("@NAME@", name);
        let [header, code] = sources(&source, name, model_bytes);
        let mut files = vec![
            (format!("{name}.gcam"), model.bytes().to_vec()),
            ("include/graphcam.h".into(), read("include/graphcam.h".as_ref())?),
            (format!("include/{name}.h"), header.into()),
            (format!("src/{name}.c"), code.into()),
            ("src/graphcam_abi.h".into(), include_bytes!("cmake/graphcam_abi.h").into()),
        ];
        for library in &libraries {
            files.push((format!("lib/{}/libgraphcam.a", library.abi), read(&library.file)?));
        }
        files.push(("CMakeLists.txt".into(), script.into()));
        let files = files.into_iter().map(|(path, bytes)| (path.into(), bytes)).collect();
        Ok(Self { files, libraries, model_bytes })
    }
}

/// For each processor, the smallest library that has the `needed` features, or the largest.
fn choose(all: &[Library], needed: &[&str], largest: bool) -> Vec<Library> {
    let suits = |library: &&Library| {
        needed.iter().all(|need| library.features.iter().any(|has| has == need))
    };
    let best = |libraries: &[Library]| match largest {
        true => libraries.iter().max_by_key(|library| library.features.len()).cloned(),
        false => libraries.iter().filter(suits).min_by_key(|library| library.least_bytes).cloned(),
    };
    let mut chosen = Vec::from_iter(all.chunk_by(|a, b| a.abi == b.abi).filter_map(best));
    chosen.sort_by_key(|library| (library.least_bytes.is_none(), library.abi.clone()));
    chosen
}

fn sources(source: &Source<'_>, name: &str, length: usize) -> [String; 2] {
    let [declaration, definition] = source.graph_function().unwrap_or_default();
    let declarations = format!(
        "\
#include \"graphcam.h\"

#ifdef __cplusplus
extern \"C\" {{
#endif

/* For graphcam_model_load. */
extern const uint8_t {name}_bytes[{length}];

{declaration}
#ifdef __cplusplus
}}
#endif
"
    );
    let code = format!(
        "\
{}
#include \"{name}.h\"

/* A library for another processor might link, and be fifty times as slow. */
#include \"graphcam_abi.h\"
#if !defined(GRAPHCAM_ABI_IS_CHOSEN) && !GRAPHCAM_ABI
#error \"this target's flags are for another processor than CMAKE_C_FLAGS; name it in CMake's GRAPHCAM_ABI\"
#endif

{definition}
{}",
        source.opening("CMake compiles it as a part of each target that links the model."),
        source.array("")
    );
    [source.header("Any number of source files may include it.", &declarations), code]
}

/// A table of the flash that it takes.
impl fmt::Display for CMakeFolder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let model = self.model_bytes;
        writeln!(f, "Bytes of flash, of which the model takes {model}:")?;
        write!(f, "  {:<18} {:>10} {:>18}", "GRAPHCAM_ABI", "to explain", "with all functions")?;
        for Library { abi, least_bytes, most_bytes, .. } in &self.libraries {
            match least_bytes.zip(*most_bytes) {
                Some((least, most)) => {
                    write!(f, "\n  {abi:<18} {:>10} {:>18}", least + model, most + model)?
                }
                None => write!(f, "\n  {abi:<18} for tests on this machine")?,
            }
        }
        Ok(())
    }
}
