//! The C library: one object for each processor and set of features, in which all but `graphcam_*`
//! is private.
//!
//! cargo's own archive also exports libm, the compiler's routines and `memcpy`. A linker would give
//! those to the application, and the application's floats to the runtime.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget};
use serde_json::{Value, json};
use xshell::{Shell, cmd};

use super::footprint::flash_bytes;
use super::workspace::{Abi, HOST, M0, M4, RISCV, artefact, cargo, install};

const FUSED: &str = "gin,graphconv,gcn";

/// A name, and the cargo features with all that they imply. `embed` takes the smallest that runs a
/// model. The last has them all.
const VARIANTS: [(&str, &[&str]); 10] = [
    ("float-gin", &["float,gin"]),
    ("integer-gin", &["integer,gin"]),
    ("float-fused", &["float", FUSED]),
    ("integer-fused", &["integer", FUSED]),
    ("float-gine", &["float,program,edges"]),
    ("float-version-1", &["float,pna,gesn", FUSED]),
    ("float-program", &["float,program,edges", FUSED]),
    ("float-functions", &["float,program,edges,functions", FUSED]),
    ("integer-program", &["integer,float,program,edges,shifts", FUSED]),
    ("", &["integer,float,program,edges,functions,shifts,pna,gesn", FUSED]),
];

/// What firmware calls at the least.
const TO_EXPLAIN: [&str; 5] = [
    "graphcam_model_load",
    "graphcam_graph_from_csr",
    "graphcam_graph_set_labels",
    "graphcam_graph_set_attributes",
    "graphcam_explain",
];

/// Builds and installs each library of `abi`, and gives its entry of `c/libraries.json`.
pub fn build(sh: &Shell, abi: Abi) -> Result<Vec<Value>> {
    let variants = &VARIANTS[if Some(abi) == HOST { VARIANTS.len() - 1 } else { 0 }..];
    let tools =
        PathBuf::from(cmd!(sh, "rustc --print target-libdir").read()?).with_file_name("bin");
    let scratch = sh.create_temp_dir()?;
    let [object, archive, image] = ["graphcam.o", "lib.a", "image"].map(|f| scratch.path().join(f));
    let link = |roots: &[String]| {
        let roots = roots.iter().map(|name| format!("--undefined={name}"));
        cmd!(sh, "{tools}/rust-lld -flavor gnu --gc-sections {roots...}").quiet()
    };
    let mut entries = Vec::new();
    for (name, features) in variants {
        let (features, built) = (features.join(","), artefact(abi, "libgraphcam.a"));
        let only = ["--package", "graphcam-c", "--no-default-features", "--features", &features];
        cargo(sh, "build", abi)?.arg("--quiet").args(only).run()?;
        let exports = exports(&sh.read_binary_file(&built)?)?;
        link(&exports)
            .args(["-r", "--force-group-allocation", "-o"])
            .arg(&object)
            .arg(built)
            .run()?;
        let private = "--wildcard --keep-global-symbol=graphcam_* --strip-debug --discard-locals \
                       --remove-section=.llvmbc --remove-section=.llvmcmd";
        let objcopy = cmd!(sh, "{tools}/rust-objcopy {object}").args(private.split(' ')).quiet();
        // Where the toolchain keeps LLVM.
        objcopy.env("LD_LIBRARY_PATH", tools.join("../../..")).run()?;
        check_calls(sh, abi, &object).with_context(|| format!("{}, {features}", abi.name))?;
        sh.remove_path(&archive)?;
        cmd!(sh, "ar rcsD {archive} {object}").quiet().run()?;

        let dash = if name.is_empty() { "" } else { "-" };
        let file = format!("lib/{}/libgraphcam{dash}{name}.a", abi.name);
        install(sh, &archive, &format!("c/{file}"))?;
        if name.is_empty() && [M0, M4, RISCV].contains(&abi) {
            // Where makefiles that were written for release 1 look.
            install(sh, &archive, &format!("c/lib/{}/libgraphcam.a", abi.target))?;
        }
        let size = |roots: &[String]| -> Result<Option<u64>> {
            if Some(abi) == HOST {
                return Ok(None);
            }
            link(roots).args(["--entry=graphcam_explain", "-o"]).arg(&image).arg(&object).run()?;
            flash_bytes(sh, &image).map(Some)
        };
        entries.push(json!({
            "abi": abi.name,
            "file": file,
            "features": Vec::from_iter(features.split(',')),
            "least_bytes": size(&TO_EXPLAIN.map(String::from))?,
            "most_bytes": size(&exports)?,
        }));
    }
    Ok(entries)
}

/// The functions of the API that cargo's `archive` holds.
fn exports(archive: &[u8]) -> Result<Vec<String>> {
    let index = object::read::archive::ArchiveFile::parse(archive)?.symbols()?;
    let names = index.context("cargo's archive has no index")?.flatten();
    let names = names.map(|symbol| String::from_utf8_lossy(symbol.name()).into_owned());
    Ok(names.filter(|name| name.starts_with("graphcam_")).collect())
}

/// On a chip the library needs nothing from outside. And on a Cortex-M0, only libm uses the
/// compiler's floats, which a Rust application may replace: see runtime/src/ieee.
fn check_calls(sh: &Shell, abi: Abi, path: &Path) -> Result<()> {
    let bytes = sh.read_binary_file(path)?;
    let file = object::File::parse(&*bytes)?;
    let mut faults = BTreeSet::new();
    for section in file.sections() {
        let caller = section.name()?;
        for (_, relocation) in section.relocations() {
            let RelocationTarget::Symbol(index) = relocation.target() else { continue };
            let symbol = file.symbol_by_index(index)?;
            let name = symbol.name()?;
            let is_float =
                name.starts_with("__aeabi_f") || name.ends_with("2f") || name.contains("sf");
            let is_ours = caller.contains("graphcam") && !caller.contains("ieee7library");
            if symbol.is_undefined() && Some(abi) != HOST
                || abi == M0 && name.starts_with("__") && is_float && is_ours
            {
                faults.insert(format!("{caller} calls {name}"));
            }
        }
    }
    ensure!(faults.is_empty(), "{}", Vec::from_iter(faults).join("\n"));
    Ok(())
}
