//! Why a string is refused.

use std::fmt;

use omgkit_chem::{KekulizeError, SanitizeError, ValenceErrorKind};
use omgkit_io::error::{ParseError, ParseErrorKind};

/// A cause and its remedy, in words. Characters count from 1, and atoms from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(pub(crate) String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl Error {
    pub(crate) fn unless_within(count: usize, limit: usize, what: &str) -> Result<(), Self> {
        if count > limit {
            return Err(Self(format!("it has more than {limit} {what}; leave it out")));
        }
        Ok(())
    }

    pub(crate) fn of_syntax(error: &ParseError) -> Self {
        use ParseErrorKind as Kind;
        let before = error.input.get(..error.pos).unwrap_or_default();
        let place = before.chars().count() + 1;
        let found = error.input[before.len()..].chars().next();
        Self(match (&error.kind, found) {
            (Kind::Empty, _) => "it names no atom; write one".into(),
            (Kind::UnbalancedParen, None) => "a \"(\" is never closed; add its \")\"".into(),
            (Kind::UnclosedRingBond(ring), _) => {
                format!("ring {ring} opens at character {place} and is never closed; close it")
            }
            (Kind::UnknownElement(name), _) => {
                format!("{name:?} at character {place} is no element; correct it")
            }
            (Kind::RingBondToSelf(ring) | Kind::DuplicateRingBond(ring), _) => format!(
                "ring {ring} closes at character {place} with fewer than three atoms; correct it"
            ),
            (Kind::ConflictingRingBondOrder(ring), _) => {
                format!("the two ends of ring {ring} name different bonds; keep one")
            }
            (Kind::DanglingBond, _) => {
                format!("the bond at character {place} lacks an atom at one end; add it")
            }
            (Kind::NumberOverflow | Kind::StereoPermOutOfRange { .. }, _) => {
                format!("the number near character {place} is too large; correct it")
            }
            (Kind::UnexpectedChar(_), Some(letter)) if letter.is_ascii_alphabetic() => format!(
                "{letter:?} cannot stand at character {place}; elements other than B, C, N, O, P, S, \
                 F, Cl, Br and I go in brackets, as in [Na+]"
            ),
            (_, Some(other)) => format!("{other:?} cannot stand at character {place}; correct it"),
            (_, None) => "it ends too soon; see whether it was cut short".into(),
        })
    }

    pub(crate) fn of_chemistry(error: &SanitizeError) -> Self {
        Self(match error {
            SanitizeError::Valence(fault) => {
                let atom = format!("atom {} ({})", fault.atom, fault.symbol);
                match fault.kind {
                    ValenceErrorKind::UnreasonableFormalCharge => {
                        format!("{atom} cannot have this charge; correct it")
                    }
                    _ => format!(
                        "{atom} cannot have a valence of {}; remove a bond, or write its charge",
                        fault.valence
                    ),
                }
            }
            SanitizeError::Kekulize(KekulizeError::NonRingAromaticAtom { atom }) => {
                format!("atom {atom} is written as aromatic, but is in no ring; use a capital")
            }
            SanitizeError::Kekulize(KekulizeError::UnsupportedAromaticDummy { atom }) => {
                format!(
                    "atom {atom} is a * in an aromatic ring, which is not read; name its element"
                )
            }
            SanitizeError::Kekulize(_) => "its aromatic rings allow no pattern of double bonds; \
                 write a hydrogen that is missing, as in [nH], or write the double bonds"
                .into(),
        })
    }
}
