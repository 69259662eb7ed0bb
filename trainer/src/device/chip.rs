//! The chips of the example firmware.

use std::ops::Range;

use strum::{EnumString, IntoStaticStr, VariantNames};

use crate::wording::none_of;
use crate::{Error, ModelFile, Result};

/// A chip that has a firmware in `firmware-examples`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case", parse_err_ty = Error, parse_err_fn = none_of::<Self>)]
#[non_exhaustive]
pub enum Chip {
    /// A Cortex-M4F, on Arm's MPS2 AN386.
    CortexM4,
    /// A Cortex-M0 with 16 KB of RAM, on the BBC micro:bit v1.
    CortexM0,
    /// An RV32IMC, on QEMU's `virt`.
    Riscv32,
    /// A Cortex-M33 with an FPU, on Arm's MPS2 AN505.
    CortexM33,
    /// A Cortex-M55, on Arm's MPS3 AN547.
    CortexM55,
    /// The RP2040's Cortex-M0+, in an emulator that models its cycles.
    Rp2040,
}

impl Chip {
    /// Its name on the command line, and that of its firmware.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The flash from which its firmware loads a model: `MODEL` in its `memory.x`.
    pub fn model_region(self) -> Range<u32> {
        match self {
            Self::CortexM4 => 0x0004_0000..0x0040_0000,
            Self::CortexM0 => 0x0001_0000..0x0004_0000,
            Self::Riscv32 => 0x8004_0000..0x8040_0000,
            Self::CortexM33 => 0x1004_0000..0x1040_0000,
            Self::CortexM55 => 0x2800_0000..0x2880_0000,
            Self::Rp2040 => 0x1004_0000..0x1020_0000,
        }
    }

    /// What is left of that region beside the code of format version 2.
    fn room_beside_version_2(self) -> usize {
        self.model_region().len() - if self == Self::CortexM0 { 24 * 1024 } else { 0 }
    }

    /// The file of the firmware that has room for `model`.
    pub(crate) fn image_for(self, model: &ModelFile) -> String {
        let suffix = if model.bytes().len() > self.room_beside_version_2() { "-v1" } else { "" };
        format!("{}{suffix}.elf", self.name())
    }

    /// Where `model` goes in the flash of this chip's firmware.
    ///
    /// # Errors
    ///
    /// When it does not fit.
    pub fn address_for(self, model: &ModelFile) -> Result<u32> {
        let (region, bytes) = (self.model_region(), model.bytes().len());
        let room = if model.runtime().format_version() > 1 {
            self.room_beside_version_2()
        } else {
            region.len()
        };
        if bytes > room {
            return Err(Error::new(format!(
                "the model takes {bytes} bytes, and the {} firmware has {room} for it; \
                 train a narrower one, or shrink it with `graphcam quantize`",
                self.name()
            )));
        }
        Ok(region.start)
    }
}
