//! Prints `graphcam.h`. It is a program of its own so that no other build waits for cbindgen.

use std::path::Path;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let library = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let bindings = cbindgen::Builder::new()
        .with_config(cbindgen::Config::from_file(library.join("cbindgen.toml"))?)
        .with_src(library.join("../protocol/src/status.rs"))
        .with_src(library.join("src/lib.rs"))
        .generate()?;
    let mut header = Vec::new();
    bindings.write(&mut header);
    print!("{}", with_portable_enums(&String::from_utf8(header)?).ok_or("an enum has a new form")?);
    Ok(())
}

/// cbindgen's enumerations are not C++98: they name their type, and end in a comma.
fn with_portable_enums(header: &str) -> Option<String> {
    let mut parts = header.split("\nenum ");
    let mut text = parts.next()?.to_owned();
    for part in parts {
        let (name, rest) = part.split_once('\n')?;
        let (values, rest) = rest.split_once(" {\n")?.1.split_once(",\n};")?;
        let rest = rest.split_once("#endif // __cplusplus")?.1;
        text += &format!("\nGRAPHCAM_ENUM({name}) {{\n{values}\n}};{rest}");
    }
    Some(text)
}
