"""Cuts a footprint into straight pieces of a few lengths.

A table holds the fold of the piece that starts at each element, so a piece costs one read. Where
pieces may overlap, a disk of radius 3 needs a table for the length 5, and 8 reads:

    . . . 1 . . .
    . 5 - - - - .
    . 5 - - - - .
    5 - 5 - - - -
    . 5 - - - - .
    . 5 - - - - .
    . . . 1 . . .
"""

import collections
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

Mask = np.ndarray[Any, Any]
#: The first position of some elements in a row, and their number.
Piece = tuple[tuple[int, ...], int]

# Making a table, and its way through memory, take about as long as this many reads.
_TABLE_COST = 10


def _find_runs(mask: Mask, along: int) -> list[Piece]:
    edges = np.argwhere(np.diff(np.moveaxis(mask, along, -1), prepend=False, append=False)).tolist()
    return [
        ((*row[:along], begin, *row[along:]), end - begin)
        for (*row, begin), (*_, end) in zip(edges[::2], edges[1::2], strict=True)
    ]


def _cover(run: int, lengths: Sequence[int], may_overlap: bool) -> Iterator[tuple[int, int]]:
    """The starts and the lengths of pieces that make up a run."""
    start = 0
    while start < run:
        length = max(each for each in lengths if each <= (run if may_overlap else run - start))
        yield min(start, run - length), length
        start += length


def _choose_lengths(runs: Sequence[Piece], may_overlap: bool) -> tuple[int, list[int]]:
    """Adds the table that saves most, while any does. Gives the cost, and the tables' lengths."""
    counts = collections.Counter(length for _, length in runs)
    candidates = sorted({*counts, *(1 << bits for bits in range(max(counts).bit_length()))})

    def price(lengths: list[int]) -> tuple[int, list[int]]:
        reads = sum(n * len(list(_cover(run, lengths, may_overlap))) for run, n in counts.items())
        return reads + _TABLE_COST * (len(lengths) - 1), lengths

    best = price([1])
    while (better := min(price([*best[1], length]) for length in candidates))[0] < best[0]:
        best = better
    return best


def decompose(mask: Mask, may_overlap: bool) -> tuple[int, list[Piece]]:
    """The axis along which pieces are cheapest, and those pieces."""
    runs = [_find_runs(mask, along) for along in range(mask.ndim)]
    choices = [_choose_lengths(each, may_overlap) for each in runs]
    along = min(range(mask.ndim), key=lambda d: choices[d][0])
    return along, [
        ((*first[:along], first[along] + start, *first[along + 1 :]), length)
        for first, run in runs[along]
        for start, length in _cover(run, choices[along][1], may_overlap)
    ]
