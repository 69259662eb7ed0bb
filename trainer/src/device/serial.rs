//! A serial port as a wire.

use std::io::{ErrorKind, Read, Write};
use std::time::Duration;

use graphcam_protocol::frame;
use serialport::SerialPort;

use super::link::{Patience, Wire};
use crate::{Error, Result};

/// Allows for two frames on the line, and for a USB bridge's buffering.
pub(super) fn patience(baud: u32, timeout: Duration) -> Patience {
    const BITS_PER_BYTE: u32 = 10;
    let frames = Duration::from_secs(2 * frame::BYTES as u64) * BITS_PER_BYTE / baud.max(1);
    // `Instant` cannot reach the largest durations.
    let timeout = timeout.min(Duration::from_secs(u32::MAX.into()));
    Patience { repeat: frames + Duration::from_millis(200), timeout }
}

/// A USB device may send nothing until DTR is asserted, which Windows does not do by itself.
fn open(path: &str, baud: u32) -> serialport::Result<Box<dyn SerialPort>> {
    serialport::new(path, baud).dtr_on_open(true).open()
}

pub(super) struct Serial {
    path: String,
    baud: u32,
    /// A USB port goes away while its device resets, and is opened again when it is back.
    port: Option<Box<dyn SerialPort>>,
}

impl Serial {
    pub fn open(path: &str, baud: u32) -> Result<Self> {
        let port = open(path, baud).map_err(|error| {
            let remedy = match error.kind() {
                serialport::ErrorKind::Io(ErrorKind::PermissionDenied) => {
                    "join the group that owns it, often `dialout`"
                }
                serialport::ErrorKind::NoDevice => {
                    "check its name, and close any serial monitor that has it open"
                }
                _ => "name the board's port, such as /dev/ttyACM0 or COM3",
            };
            Error::new(format!("cannot open it as a serial port: {error}; {remedy}")).at(path)
        })?;
        Ok(Self { path: path.into(), baud, port: Some(port) })
    }
}

impl Wire for Serial {
    fn name(&self) -> &str {
        &self.path
    }

    fn remedy(&self) -> &'static str {
        match self.port {
            Some(_) => {
                "check the cable, --baud, and that the firmware runs graphcam-protocol's server \
                 on this port; a slow model may need a longer --timeout"
            }
            None => "its port has gone, so check the cable",
        }
    }

    fn send(&mut self, bytes: &[u8]) -> Result<()> {
        let port = self.port.take().or_else(|| open(&self.path, self.baud).ok());
        let Some(mut port) = port else { return Ok(()) };
        let limited = port.set_timeout(Duration::from_secs(1)).map_err(Into::into);
        let sent = limited.and_then(|()| port.write_all(bytes));
        self.port = sent.map_or_else(|error| is_passing(&error), |()| true).then_some(port);
        Ok(())
    }

    fn receive(&mut self, wait: Duration) -> Result<Vec<u8>> {
        let Some(port) = &mut self.port else {
            std::thread::sleep(wait);
            return Ok(Vec::new());
        };
        let mut bytes = [0; 1024];
        match port.set_timeout(wait).map_err(Into::into).and_then(|()| port.read(&mut bytes)) {
            Ok(count @ 1..) => return Ok(bytes[..count].to_vec()),
            Err(error) if is_passing(&error) => {}
            _ => self.port = None,
        }
        Ok(Vec::new())
    }
}

fn is_passing(error: &std::io::Error) -> bool {
    matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::Interrupted | ErrorKind::WouldBlock)
}
