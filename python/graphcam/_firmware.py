"""Where the firmware images and the WebAssembly package are."""

import os
import shutil
from pathlib import Path

VARIABLE = "GRAPHCAM_FIRMWARE"
OWN = Path(__file__).parent / "firmware"


def find() -> Path:
    """`$GRAPHCAM_FIRMWARE`, the wheel's own, or that of the `graphcam` program on the path."""
    if chosen := os.environ.get(VARIABLE):
        return Path(chosen)
    program = shutil.which("graphcam")
    near = list(Path(program).resolve().parents)[:3] if program else []
    for folder in [OWN.parent, *near]:
        if (folder / "firmware").is_dir():
            return folder / "firmware"
    raise FileNotFoundError(
        "this graphcam was built from source, which makes no firmware. Install a wheel, which has "
        "it; or in a clone of graphcam on Linux, run `cargo xtask firmware`, and set "
        f"{VARIABLE} to its target/firmware"
    )
