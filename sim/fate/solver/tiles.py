"""Dealing a turn's blocks into the tiles that the kernel works on."""

from typing import NamedTuple, Self

import numpy as np

from sim.core.arrays import Integers
from sim.fate.solver.kernel import Graphs, lanes_of


class Tiling(NamedTuple):
    blocks: Integers  # [n]: its range, upper hand and two hulls
    tiles: Integers  # [tile]: its first block, and the one after its last

    @classmethod
    def of(cls, graphs: Graphs, numbers: Integers) -> Self:
        """`numbers` are places in `graphs.program`. Those that share a program must be adjacent."""
        programs, places = graphs.program.take(numbers), np.arange(len(numbers), dtype=np.intp)
        firsts = np.maximum.accumulate(places * (np.diff(programs, prepend=-1) != 0))
        starts = np.flatnonzero((places - firsts) % lanes_of(graphs) == 0)
        blocks = np.column_stack(np.unravel_index(numbers, graphs.program.shape))
        tiles = np.column_stack([starts, np.append(starts[1:], len(numbers))])
        return cls(blocks.astype(np.int32), tiles.astype(np.int32))

    @classmethod
    def whole(cls, graphs: Graphs) -> Self:
        return cls.of(graphs, np.argsort(graphs.program, axis=None, kind="stable"))

    def part(self, number: int, parts: int) -> Self:
        return self._replace(tiles=np.ascontiguousarray(self.tiles[number::parts]))
