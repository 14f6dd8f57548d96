"""Writes the seeds of pane-fuzz-npy into a folder."""

import sys
from pathlib import Path

# The version, dtype, Fortran order, shape, and bytes of data.
SEEDS = {
    "plain": (1, "'<f4'", False, "(2, 3)", 24),
    "fortran": (2, "'>c8'", True, "(2, 1, 3)", 48),
    "scalar": (3, "'|b1'", False, "()", 1),
    "raw": (1, "'|V1'", False, "(4L,)", 4),
    "narrow": (1, "'<f1'", True, "(2, 2)", 4),
    "empty": (1, "'>u2'", True, "(0, 5)", 0),
    "records": (1, "[('a', '<i4')]", False, "(1,)", 4),
    "cut": (1, "'<i8'", False, "(3,)", 23),
    "overflow": (1, "'<c16'", True, f"({2**62}, {2**62}, 0)", 0),
}

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for name, (version, dtype, order, shape, size) in SEEDS.items():
    header = f"{{'descr': {dtype}, 'fortran_order': {order}, 'shape': {shape}, }}\n".encode()
    length = len(header).to_bytes(2 if version == 1 else 4, "little")
    start = b"\x93NUMPY" + bytes([version, 0]) + length
    (folder / name).write_bytes(start + header + bytes(range(size)))
