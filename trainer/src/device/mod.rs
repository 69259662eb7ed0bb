//! From a model file to a verified device: the memory it needs, its form for flashing, its
//! self-test, and the comparison of a device's bits with the host's.
//!
//! ```no_run
//! use graphcam::device::{Chip, Device, Target, VerifyOptions};
//! use graphcam::{ModelFile, data};
//!
//! let model = ModelFile::open("model.gcam")?;
//! let data = data::load("ba2grid", &data::ReadOptions::default())?;
//! let mut device = Device::emulate(Target::Chip(Chip::CortexM4), &model, None)?;
//! let verification = device.verify(&model, &data, &VerifyOptions::default())?;
//! assert_eq!(verification.mismatches, 0);
//! # Ok::<(), graphcam::Error>(())
//! ```

mod board;
mod chip;
mod cmake;
mod compare;
mod emulator;
mod firmware;
mod header;
mod hex;
mod link;
mod pace;
mod peer;
mod plan;
mod self_test;
mod serial;
mod verification;
mod wasm;

use std::path::Path;
use std::time::Duration;

use board::Board;
pub use chip::Chip;
pub(crate) use cmake::{CMAKE_START, CMakeFolder};
pub use compare::VerifyOptions;
pub(crate) use firmware::find_firmware;
pub(crate) use header::C_HEADER_START;
pub use header::c_header;
pub use hex::intel_hex;
use link::Link;
pub(crate) use pace::Pace;
use peer::Peer;
pub use plan::MemoryPlan;
pub use self_test::with_self_test;
pub(crate) use self_test::{SelfTestSize, choose_for_self_test};
pub use verification::{Mismatch, SelfTest, Verification};

use crate::data::Dataset;
use crate::{ModelFile, Result};

/// What can be emulated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// An example firmware, under QEMU or, for the RP2040, under Node.
    Chip(Chip),
    /// The WebAssembly package, under Node.
    Wasm,
}

impl Target {
    /// The spellings that [`named`](Self::named) knows.
    pub fn names() -> impl Iterator<Item = &'static str> {
        <Chip as strum::VariantNames>::VARIANTS.iter().copied().chain(["wasm"])
    }

    /// The target that the command line spells so.
    pub fn named(name: &str) -> Option<Self> {
        name.parse().ok().map(Self::Chip).or((name == "wasm").then_some(Self::Wasm))
    }
}

/// A running device that holds a model. Dropping an emulated one ends its emulator.
pub struct Device(Box<dyn Peer>);

impl Device {
    /// Starts an emulator with `model` in its flash. `firmware` is the folder of the images; by
    /// default it is `$GRAPHCAM_FIRMWARE`, `firmware` beside the running program, or where
    /// `cargo xtask firmware` puts it. For a chip it may also be an ELF file of your own.
    ///
    /// # Errors
    ///
    /// When the emulator or the image is missing, or the model does not fit or load.
    pub fn emulate(target: Target, model: &ModelFile, firmware: Option<&Path>) -> Result<Self> {
        Ok(Self(match target {
            Target::Chip(chip) => Box::new(Board::emulate(chip, model, firmware)?),
            Target::Wasm => wasm::start(model, &find_firmware(firmware, "wasm")?)?,
        }))
    }

    /// Greets the board at a serial port. From then on, it may be silent for up to `timeout`.
    ///
    /// # Errors
    ///
    /// When the port does not open, no device answers, or the device could not load its model.
    pub fn open(port: &str, baud: u32, timeout: Duration) -> Result<Self> {
        let link = Link::new(serial::Serial::open(port, baud)?, serial::patience(baud, timeout));
        Ok(Self(Box::new(Board::greet(link)?)))
    }

    /// Explains the graphs of `data` on the device and on the host, and compares every bit.
    ///
    /// # Errors
    ///
    /// When the device holds another model or arithmetic version, the link fails for good, or the
    /// host cannot explain a graph. Results that differ are no error: see [`Verification::check`].
    pub fn verify(
        &mut self,
        model: &ModelFile,
        data: &Dataset,
        options: &VerifyOptions,
    ) -> Result<Verification> {
        self.verify_with_progress(model, data, options, &mut || {})
    }

    /// [`verify`](Self::verify), with a call to `progress` after each graph.
    pub(crate) fn verify_with_progress(
        &mut self,
        model: &ModelFile,
        data: &Dataset,
        options: &VerifyOptions,
        progress: &mut dyn FnMut(),
    ) -> Result<Verification> {
        compare::verify(&mut *self.0, model, data, options, progress)
    }
}

impl std::fmt::Debug for Device {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Device").field(&self.0.identity()).finish()
    }
}
