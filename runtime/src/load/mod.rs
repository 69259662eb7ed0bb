//! From the bytes of a file to stages, and the check that they fit together.

mod body;
mod v1;

pub(crate) use body::Body;

use crate::Error;
use crate::kernels::Number;
use crate::stages::Pass;

/// The sections of a file of this `version`, once all in them is known to be sound.
pub(crate) fn checked(_version: u16, sections: &[u8]) -> Result<Body<'_>, Error> {
    let mut body = Body::read(sections)?;
    body.sizes = v1::check(&body)?;
    Ok(body)
}

/// The sizes that belong in the header of a file with these sections, which are checked on the way.
pub fn header_sizes(version: u16, sections: &[u8]) -> Result<[u16; 4], Error> {
    Ok(checked(version, sections)?.sizes)
}

/// Decodes each stage as its turn comes, so that a model of any depth takes no RAM.
#[inline(always)]
pub(crate) fn run_stages<N: Number>(body: &Body<'_>, pass: &mut Pass<'_, '_>) -> Result<(), Error> {
    v1::run_stages::<N>(body, pass)
}
