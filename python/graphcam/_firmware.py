"""Where the firmware images and the WebAssembly package are."""

import os
import shutil
from pathlib import Path


def find() -> Path:
    """`$GRAPHCAM_FIRMWARE`, the wheel's own, or that of the `graphcam` program on the path."""
    if chosen := os.environ.get("GRAPHCAM_FIRMWARE"):
        return Path(chosen)
    program = shutil.which("graphcam")
    near = list(Path(program).resolve().parents)[:3] if program else []
    for folder in [Path(__file__).parent, *near]:
        if (folder / "firmware").is_dir():
            return folder / "firmware"
    raise FileNotFoundError(
        "this graphcam was built from source, which makes no firmware. In a checkout, run "
        "`cargo xtask wheel` and install that wheel, or run `cargo xtask build` and pass "
        "firmware='target/firmware'"
    )
