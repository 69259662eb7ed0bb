// An RP2040 under rp2040js, whose UART is standard input and output. emulator.rs starts it.
//
// arguments: rp2040js.mjs image.elf [the address for the file `model`]

import { readFileSync, readSync, writeSync } from "node:fs";
import { pathToFileURL } from "node:url";

const FLASH = 0x10000000;
/** No RP2040 has this block. A write starts it, and it reads as cycles and as instructions. */
const METER = 0x40070;

const [library, image, address] = process.argv.slice(1);
const { RP2040 } = await import(pathToFileURL(library).href);
const chip = new RP2040();
const { core } = chip;
const [uart] = chip.uart;

/** @param {string} cause @returns {never} */
function stop(cause) {
  writeSync(2, `${cause}\n`);
  process.exit(1);
}

/** Puts the segments of an ELF file into flash. @param {Buffer} elf */
function load(elf) {
  const ARM = 40;
  if (elf.readUint16LE(18) !== ARM) stop("the image is not for an Arm processor");
  for (let index = 0; index < elf.readUint16LE(44); index++) {
    const header = elf.readUint32LE(28) + index * elf.readUint16LE(42);
    const [type, offset, , place, size] = [0, 4, 8, 12, 16].map((at) =>
      elf.readUint32LE(header + at),
    );
    if (type === 1 && place >= FLASH && place + size <= FLASH + chip.flash.length) {
      chip.flash.set(elf.subarray(offset, offset + size), place - FLASH);
    }
  }
}

load(readFileSync(image));
if (address) chip.flash.set(readFileSync("model"), Number(address) - FLASH);
[core.SP, core.PC] = [chip.readUint32(FLASH), chip.readUint32(FLASH + 4) & ~1];
const complain = (/** @type {string} */ part, /** @type {string} */ text) =>
  stop(`${part}: ${text}`);
chip.logger = { debug() {}, info() {}, warn: complain, error: complain };

let [instructions, cyclesBefore] = [0, 0];
chip.peripherals[METER] = {
  readUint32: (/** @type {number} */ offset) =>
    (offset === 0 ? core.cycles - cyclesBefore : instructions) >>> 0,
  writeUint32Atomic: () => ([instructions, cyclesBefore] = [0, core.cycles]),
};

/** @type {number[]} */
const sent = [];
uart.onByte = (/** @type {number} */ byte) => sent.push(byte);
const received = Buffer.alloc(1);
for (;;) {
  for (; !core.waiting; instructions++) core.executeInstruction();
  for (let rest = Uint8Array.from(sent.splice(0)); rest.length > 0;)
    rest = rest.subarray(writeSync(1, rest));
  if (readSync(0, received) === 0) break;
  // While it waits, rp2040js would take the interrupt although that is masked.
  core.waiting = false;
  uart.feedByte(received[0]);
}
