//! Where the firmware images, the C libraries, the WebAssembly package and the explorer are.

use std::path::{Path, PathBuf};

use crate::{Error, Result};

const VARIABLE: &str = "GRAPHCAM_FIRMWARE";

/// Finds the file or folder `name` in `chosen`, in the folder that the variable names, or else in a
/// `firmware` folder near the program: beside it in an archive, or in cargo's `target`, up to two
/// folders above it.
pub(crate) fn find_firmware(chosen: Option<&Path>, name: &str) -> Result<PathBuf> {
    let named = std::env::var_os(VARIABLE).filter(|folder| !folder.is_empty()).map(PathBuf::from);
    if let Some(folder) = chosen.or(named.as_deref()) {
        let it =
            if chosen.is_some() { "it".into() } else { format!("{VARIABLE} names it, but it") };
        let missing = || lacking(&format!("{it} holds no {name}")).at(folder.display());
        return Some(folder.join(name)).filter(|path| path.exists()).ok_or_else(missing);
    }
    // Node and QEMU do not take the `\\?\` that std puts before a canonical path on Windows.
    let program = std::env::current_exe().and_then(dunce::canonicalize).unwrap_or_default();
    let mut places =
        program.ancestors().skip(1).take(3).map(|near| near.join("firmware").join(name));
    places.find(|path| path.exists()).ok_or_else(|| {
        lacking(&format!("this needs firmware/{name}, which an installation from source lacks"))
    })
}

fn lacking(cause: &str) -> Error {
    Error::new(format!(
        "{cause}. To get the firmware:\n  \
         1. unpack the slim archive of graphcam {}, which has it in `firmware`; or in a clone of \
         graphcam on Linux, run `cargo xtask firmware`, which builds it in `target/firmware`\n  \
         2. set {VARIABLE} to that folder, or pass it as --firmware DIR",
        env!("CARGO_PKG_VERSION")
    ))
}
