"""The `diffdvr` command."""

import os
import sys
from pathlib import Path


def main() -> None:
    """Becomes the executable, so that signals and the exit status are its own."""
    os.execv(Path(__file__).parent / "bin" / "diffdvr", ["diffdvr", *sys.argv[1:]])


if __name__ == "__main__":
    main()
