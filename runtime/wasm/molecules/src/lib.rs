//! SMILES to features as a WebAssembly module. Only `js/molecules.js` calls it, so this interface is
//! free to change.
//!
//! The caller asks for [`room`], writes its text there, and calls [`read`].

use std::cell::RefCell;

use graphcam_chem::{Error, Featurizer, Molecule};

thread_local! {
    /// The caller's text, and then the answer.
    static TEXT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// The address of room for `bytes` of UTF-8: a featurizer's name, a space, and a SMILES string.
#[unsafe(no_mangle)]
pub extern "C" fn room(bytes: usize) -> *mut u8 {
    TEXT.with_borrow_mut(|text| {
        text.resize(bytes, 0);
        text.as_mut_ptr()
    })
}

/// The address of a text that ends with a zero byte: the molecule as JSON, or else why it is none.
#[unsafe(no_mangle)]
pub extern "C" fn read(chirality: u32) -> *const u8 {
    TEXT.with_borrow_mut(|text| {
        let answer = json(&String::from_utf8_lossy(text), chirality != 0);
        *text = (answer.unwrap_or_else(|fault| fault.to_string()) + "\0").into();
        text.as_ptr()
    })
}

fn json(text: &str, chirality: bool) -> Result<String, Error> {
    let (name, smiles) = text.split_once(' ').unwrap_or_default();
    let (featurizer, molecule) = (Featurizer::new(name.parse()?), Molecule::parse(smiles)?);
    let features = featurizer.with_chirality(chirality).features(&molecule)?;
    // Lists of numbers and of element symbols print as JSON.
    Ok(format!(
        r#"{{"elements":{:?},"ends":{:?},"atoms":{:?},"bonds":{:?}}}"#,
        Vec::from_iter(molecule.elements()),
        Vec::from_iter(molecule.bonds().flatten()),
        features.atoms.as_flattened(),
        features.bonds.as_flattened(),
    ))
}
