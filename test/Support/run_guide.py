"""Runs the examples of a guide in the current folder, in their order.

A fenced block of `python` or `sh` is run, and one marked `LANGUAGE file=NAME` is saved under that
name. An `output` block must be what the block before it printed last. Others are only shown.
"""

import contextlib
import io
import re
import subprocess
import sys
from pathlib import Path

blocks = re.findall(r"^```(.*)\n((?s:.*?))^```", Path(sys.argv[1]).read_text(), re.MULTILINE)
names = {}
printed = ""
for kind, text in blocks:
    if "file=" in kind:
        Path(kind.partition("file=")[2]).write_text(text)
    elif kind == "sh":
        printed = subprocess.check_output(["bash", "-exo", "pipefail", "-c", text], text=True)
    elif kind == "python":
        with contextlib.redirect_stdout(io.StringIO()) as output:
            exec(text, names)
        printed = output.getvalue()
    elif kind == "output" and not printed.endswith(text):
        sys.exit(f"the guide shows\n{text}but the example printed\n{printed}")
if not any(kind == "output" for kind, _ in blocks):
    sys.exit("the guide shows no output")
