//! A node's category.

/// A node's category, as it stood in the training data: a number, or a name such as `"C"`.
///
/// It does not depend on any model, so a firmware's labels stay right when a retrained model has
/// another vocabulary.
///
/// ```
/// use graphcam_runtime::Label;
///
/// const CARBON: Label = Label::named("C");
/// assert_ne!(CARBON, Label::named("N"));
/// assert_eq!(Label::named("-7"), Label::from_code(-7));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(transparent)]
pub struct Label(i32);

impl Label {
    /// The label with this code. A label that is a whole number is its own code.
    pub const fn from_code(code: i32) -> Self {
        Self(code)
    }

    /// The label with this name. Unless the name is a whole number, written the plain way, its
    /// code is the 32-bit FNV-1a hash of its UTF-8 bytes.
    pub const fn named(name: &str) -> Self {
        let mut rest = name.as_bytes();
        if let Some(number) = plain_integer(rest) {
            return Self(number);
        }
        let mut hash = 0x811C_9DC5_u32;
        while let [byte, tail @ ..] = rest {
            hash = (hash ^ *byte as u32).wrapping_mul(0x0100_0193);
            rest = tail;
        }
        Self(hash as i32)
    }

    /// The number that stands for this label in model files and in the C API.
    pub const fn code(self) -> i32 {
        self.0
    }
}

/// Reads `0`, `12` and `-12`, but not `012`, `+12` or `-0`, which are names of their own.
const fn plain_integer(text: &[u8]) -> Option<i32> {
    let (sign, mut digits) = match text {
        [b'0'] => return Some(0),
        [b'-', digits @ ..] => (-1, digits),
        digits => (1, digits),
    };
    if digits.len() > 10 || !matches!(digits, [b'1'..=b'9', ..]) {
        return None;
    }
    let mut value = 0_i64;
    while let [digit @ b'0'..=b'9', rest @ ..] = digits {
        value = value * 10 + sign * (*digit - b'0') as i64;
        digits = rest;
    }
    if digits.is_empty() && value as i32 as i64 == value { Some(value as i32) } else { None }
}

impl From<i32> for Label {
    fn from(number: i32) -> Self {
        Self(number)
    }
}

impl From<&str> for Label {
    fn from(name: &str) -> Self {
        Self::named(name)
    }
}

#[cfg(test)]
mod tests {
    use super::Label;

    #[test]
    fn whole_numbers_are_their_own_codes() {
        for (name, code) in [("0", 0), ("42", 42), ("-2147483648", i32::MIN)] {
            assert_eq!(Label::named(name).code(), code);
        }
        for name in ["042", "+42", "42 ", "4294967338"] {
            assert_ne!(Label::named(name).code(), 42);
        }
    }

    #[test]
    fn names_hash_as_the_fnv_test_vectors_say() {
        assert_eq!(Label::named("").code() as u32, 0x811C_9DC5);
        assert_eq!(Label::named("foobar").code() as u32, 0xBF9C_F968);
    }
}
