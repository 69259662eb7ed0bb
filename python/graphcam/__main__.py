"""The command line: `graphcam`, or `python -m graphcam`."""

import os
import signal
import sys

from . import _core, _firmware


def main() -> int:
    """Runs the command that the process was given, and returns its exit status."""
    # Python's own handler would wait for the command to end.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if _firmware.OWN.is_dir() and not os.environ.get(_firmware.VARIABLE):
        os.environ[_firmware.VARIABLE] = str(_firmware.OWN)
    return _core.run_command(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
