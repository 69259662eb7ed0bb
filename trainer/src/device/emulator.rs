//! An emulated chip as a wire: its UART is the emulator's standard input and output.

use std::io::{Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use tempfile::TempDir;

use super::Chip;
use super::firmware::find_firmware;
use super::link::{Patience, Wire};
use crate::{Error, ModelFile, Result};

/// Pipes lose nothing, so a late reply means a large graph or a busy machine.
pub(super) const PATIENCE: Patience =
    Patience { repeat: Duration::from_secs(10), timeout: Duration::from_secs(60) };

/// The clock advances by 16 ns for each instruction, and by nothing else while the chip is awake.
/// The boards' 32-bit timers then resolve 4 instructions, and wrap only after 10¹⁰.
const COUNT_INSTRUCTIONS: [&str; 2] = ["-icount", "shift=4"];

pub(super) struct Emulator {
    name: String,
    program: &'static str,
    process: Child,
    guard: Option<Child>,
    received: mpsc::Receiver<Vec<u8>>,
    /// The emulator's standard error.
    log: std::fs::File,
    /// Holds the model until the emulator has read it.
    flash: Option<TempDir>,
}

/// The command that runs `image` with the file `model`, if there is an `address` for that; and where
/// to get its program.
fn command(
    chip: Chip,
    image: &Path,
    address: Option<u32>,
    firmware: Option<&Path>,
) -> Result<(Command, &'static str)> {
    const ARM: [&str; 2] = [
        "qemu-system-arm",
        "QEMU, with `sudo apt-get install qemu-system-arm`, `brew install qemu` or from qemu.org",
    ];
    const RISCV: [&str; 2] = [
        "qemu-system-riscv32",
        "QEMU, with `sudo apt-get install qemu-system-misc`, `brew install qemu` or from qemu.org",
    ];
    let ([program, source], machine) = match chip {
        Chip::CortexM4 => (ARM, "mps2-an386"),
        Chip::CortexM0 => (ARM, "microbit"),
        Chip::CortexM33 => (ARM, "mps2-an505"),
        Chip::CortexM55 => (ARM, "mps3-an547"),
        Chip::Riscv32 => (RISCV, "virt -bios none -cpu rv32,a=false,f=false,d=false"),
        Chip::Rp2040 => {
            let library = absolute(&find_firmware(firmware, "rp2040js.mjs")?)?;
            let mut node = Command::new("node");
            node.args(["--input-type=module", "--eval", include_str!("rp2040.mjs"), "--"]);
            node.args([&library, image]).args(address.map(|address| address.to_string()));
            return Ok((node, "Node 20.16 or later"));
        }
    };
    let mut qemu = Command::new(program);
    qemu.arg("-machine").args(machine.split(' ')).args(COUNT_INSTRUCTIONS);
    qemu.args(["-nodefaults", "-display", "none", "-serial", "stdio", "-kernel"]).arg(image);
    if let Some(address) = address {
        qemu.args(["-device", &format!("loader,file=model,addr={address:#x},force-raw=on")]);
    }
    Ok((qemu, source))
}

impl Emulator {
    /// `firmware` is the folder of the example images, or an image of the user's own.
    pub fn start(chip: Chip, model: &ModelFile, firmware: Option<&Path>) -> Result<Self> {
        let own = firmware.filter(|path| path.is_file());
        let image = match own {
            Some(image) => image.to_owned(),
            None => chip
                .address_for(model)
                .and_then(|_| find_firmware(firmware, &chip.image_for(model)))?,
        };
        let address = match holds_model(&image, model)? {
            true => None,
            false => Some(chip.address_for(model)?),
        };
        let folder = firmware.filter(|_| own.is_none());
        let (mut command, source) = command(chip, &absolute(&image)?, address, folder)?;
        let unwritable = |error| Error::io(&std::env::temp_dir(), "write", &error);
        let flash = tempfile::tempdir().map_err(unwritable)?;
        std::fs::write(flash.path().join("model"), model.bytes()).map_err(unwritable)?;
        let log = tempfile::tempfile().map_err(unwritable)?;

        command.current_dir(flash.path()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process =
            command.stderr(log.try_clone().map_err(unwritable)?).spawn().map_err(|error| {
                let program = command.get_program().display();
                Error::new(format!("cannot start {program}: {}; install {source}", error.kind()))
            })?;

        let mut output = process.stdout.take().expect("it is piped");
        let (sender, received) = mpsc::sync_channel(1024);
        std::thread::spawn(move || {
            let mut bytes = [0; 1024];
            while let Ok(count @ 1..) = output.read(&mut bytes)
                && sender.send(bytes[..count].to_vec()).is_ok()
            {}
        });
        let (name, guard) = (format!("emulated {}", chip.name()), guard(&process));
        let program = if chip == Chip::Rp2040 { "Node" } else { "QEMU" };
        Ok(Self { name, program, process, guard, received, log, flash: Some(flash) })
    }

    fn stopped(&mut self) -> Error {
        let mut log = String::new();
        let _ = self.log.rewind().and_then(|()| self.log.read_to_string(&mut log));
        // This board has a network interface, which nothing here uses.
        let mut said = log.lines().filter(|line| !line.ends_with("has no peer"));
        let said = said.next().unwrap_or("it gave no reason");
        Error::new(format!("{} stopped ({said}); {}", self.program, self.remedy())).at(&self.name)
    }
}

/// Whether `model` is linked into `image`. That must be an ELF file: QEMU would run any other as raw
/// code, and say nothing.
fn holds_model(image: &Path, model: &ModelFile) -> Result<bool> {
    let bytes = std::fs::read(image).map_err(|error| Error::io(image, "read", &error))?;
    if !bytes.starts_with(b"\x7fELF") {
        let message = "it is no ELF file; `cargo xtask firmware` makes the firmware";
        return Err(Error::new(message).at(image.display()));
    }
    Ok(bytes.windows(model.bytes().len()).any(|window| window == model.bytes()))
}

fn absolute(path: &Path) -> Result<std::path::PathBuf> {
    std::path::absolute(path).map_err(|error| Error::io(path, "read", &error))
}

/// QEMU ignores the end of its input, so it would outlive a program that is killed. This shell
/// waits for the end of its own input, which comes only then, and ends QEMU.
fn guard(qemu: &Child) -> Option<Child> {
    if cfg!(windows) {
        // Its shells, where it has any, number processes in their own way.
        return None;
    }
    let script = format!("trap '' HUP INT TERM; read -r _; kill -s KILL {}", qemu.id());
    let mut shell = Command::new("sh");
    shell.args(["-c", &script]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    shell.spawn().ok()
}

impl Wire for Emulator {
    fn name(&self) -> &str {
        &self.name
    }

    fn remedy(&self) -> &'static str {
        "check that the firmware is built for this chip, as `cargo xtask firmware` does"
    }

    fn send(&mut self, bytes: &[u8]) -> Result<()> {
        let input = self.process.stdin.as_mut().expect("it is piped");
        input.write_all(bytes).map_err(|_| self.stopped())
    }

    fn receive(&mut self, wait: Duration) -> Result<Vec<u8>> {
        match self.received.recv_timeout(wait) {
            Ok(bytes) => {
                self.flash = None;
                Ok(bytes)
            }
            Err(RecvTimeoutError::Timeout) => Ok(Vec::new()),
            Err(RecvTimeoutError::Disconnected) => Err(self.stopped()),
        }
    }
}

impl Drop for Emulator {
    fn drop(&mut self) {
        for process in self.guard.iter_mut().chain([&mut self.process]) {
            let _ = process.kill().and_then(|()| process.wait());
        }
    }
}
