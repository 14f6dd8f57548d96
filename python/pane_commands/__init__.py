"""Starts the `pane-*` commands that the wheel carries, without the cost of importing `pane`."""

import os
import sys
from pathlib import Path


def main() -> None:
    command = Path(__file__).parents[1] / "pane" / "bin" / Path(sys.argv[0]).name
    # The tools read serialized programs through this Python's JAX.
    os.environ.setdefault("PANE_PYTHON", sys.executable)
    os.execv(command, [command.name, *sys.argv[1:]])
