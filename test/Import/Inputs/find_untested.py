"""Fails if the table in the file given names an op that the tests on standard input do not."""

import re
import sys
from pathlib import Path

listed = re.findall(r"^\| `((?:stablehlo|chlo)\.\w+)`", Path(sys.argv[1]).read_text(), re.MULTILINE)
untested = set(listed) - set(re.findall(r"\w+\.\w+", sys.stdin.read()))
if untested or not listed:
    sys.exit(f"of {len(listed)} ops, these have no test: {sorted(untested)}")
