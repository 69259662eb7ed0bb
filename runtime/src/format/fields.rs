//! Decoders of single fields. They read what serde's own would; where flash is scarce, they keep
//! one copy of each loop, and not one for each field.

use serde::de::IntoDeserializer;
use serde::{Deserialize, Deserializer};

#[cfg_attr(not(simd), inline(never))]
pub(super) fn shared<'a, D: Deserializer<'a>, T: Deserialize<'a>>(
    decoder: D,
) -> Result<T, D::Error> {
    T::deserialize(decoder)
}

/// An enum without fields.
#[inline]
pub(super) fn variant<'a, D: Deserializer<'a>, T: Deserialize<'a>>(
    decoder: D,
) -> Result<T, D::Error> {
    T::deserialize(shared::<D, u32>(decoder)?.into_deserializer())
}
