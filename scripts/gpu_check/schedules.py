"""Schedules near the one that the cost model chooses, so that a device can rank them."""

import re
from collections.abc import Iterator
from pathlib import Path

from project import run_tool

METHODS = ["direct", "doubling", "van-herk"]
TILE = re.compile(r"tile (\[[\d, ]+\])")


def describe(text: str) -> str:
    """The decisions in a scheduled program."""
    found = re.findall(r"schedule (<.*>) :|sched\.scatter.* (tile \[.*?\])", text)
    return "; ".join(window or scatter for window, scatter in found) or "maps alone"


def vary_tiles(text: str) -> Iterator[str]:
    """The program with one size of one tile halved or doubled."""
    for match in TILE.finditer(text):
        tile = [int(size) for size in match[1].strip("[]").split(",")]
        for d, size in enumerate(tile):
            for other in (size // 2, size * 2) if size > 1 else ():
                varied = [*tile[:d], other, *tile[d + 1 :]]
                yield f"{text[: match.start(1)]}{varied}{text[match.end(1) :]}"


def find_schedules(tools: Path, source: Path, flags: list[str]) -> list[str]:
    """Scheduled programs that all differ. The first is the compiler's own choice."""
    command = [source, *flags, "--emit=linalg"]
    texts = [run_tool(tools, "compile", *command)]
    if "window_dimensions" in source.read_text():
        texts += [
            run_tool(tools, "compile", *command, f"--window-method={method}") for method in METHODS
        ]
    texts += vary_tiles(texts[0])
    distinct: dict[str, str] = {}
    for text in texts:
        distinct.setdefault(describe(text), text)
    return list(distinct.values())
