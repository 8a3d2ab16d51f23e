"""The compiled walks over a turn's graphs: values backwards, odds forwards, and single decisions.

A block is one range, upper hand and pair of hulls, a ship's tracks being part of its hull. Within it,
a node has a value for each pair of purses. Blocks that share a graph are worked out together, as the
lanes of a tile, so that the inner loops are long enough for vector instructions.

Values are the mover's: it maximises them, and the enemy minimises. A leaf's range also says which copy
of the states it leads to, where steps or another phase follow. The states that a phase begins in have a
copy for each kind of help so far. An action has a root for each kind, and those share their nodes.

numba bakes constants into its cache, and compiles again only when this file changes. So this file
imports nothing of ours: what it needs is defined here or passed in.
"""

import importlib
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

TIE = 1e-12  # options this close are equal, and the first of them is taken
LEAF, END, ROLL, CHOOSE, SPEND = range(5)
ME, ENEMY = range(2)
UNSCRIPTED = -1
_SLOTS = 64
_CELLS = 512  # in a tile. With more, its values outgrow the processor's cache
RANGE, HAND, MINE, ITS = range(4)  # the columns of a block
SUNK, I_FLEE, I_CONCEDE, IT_CONCEDES = range(4)  # how a ship leaves
# Columns of a node: its kind and its children; then who decides and by what script, or for a
# leaf the new range and upper hand, the hits and the boosts. An END says in WHO how.
KIND, FIRST, COUNT, WHO, SCRIPT, CLOSE, HOLDER, MY_HIT, ITS_HIT, MY_BOOSTS, ITS_BOOSTS = range(11)
LEAST = CLOSE  # of a decision: its first option that may be taken
BARRED = 2.0  # further from 0 than any value
ROOTS = 2  # the column of a span at which they begin


class Graphs(NamedTuple):
    """One phase of a turn, as the arrays that the kernel reads."""

    nodes: Any
    children: Any
    program: Any  # [range, upper hand, my hull, its hull]
    spans: Any  # [program, action]: its first node, its last, and its roots; -1 if it is not legal
    scripts: Any  # [script]: where its bits begin in `bits`, and their four strides
    bits: Any
    # [help, range, upper hand]: the script that picks the action, or if `free` the legal ones
    acting: Any
    free: bool
    after: Any  # [who, hull, hit]: the next hull, or -1
    consequences: Any
    pays: Any  # [who, invokes, pair of purses]: the pair after spending, or -1
    earns: Any  # [my invokes, its invokes, pair of purses]
    runs: Any  # [who, invokes, n]: pairs in a row that pay alike: the first, what it becomes, how many
    its_purses: int
    dice: Any  # the odds of each total of 4dF, from -4 up
    ends: Any  # [how, my hull + 1, its hull + 1]: where in the payoffs it is, when a ship leaves
    offsets: (
        Any  # [pair of purses]: how much further on, where a voyage counts what is left in them
    )


class _Room(NamedTuple):
    """One thread's scratch space. A cell is `pair * lanes + lane`, in a tile of so many lanes."""

    value: Any  # [node - first, cell]
    picks: Any  # [cell]: a script's bits
    routes: Any  # [slot, cell]: a script's option, and the cell after paying for it
    routed: Any  # [slot]: whose route it holds, and whether every answer is a single option


def lanes_of(g: Graphs) -> int:
    return max(_CELLS // int(g.pays.shape[2]), 1)


def room_for(g: Graphs) -> _Room:
    nodes, cells = (g.spans[:, :, 1] - g.spans[:, :, 0]).max() + 1, g.pays.shape[2] * lanes_of(g)
    return _Room(
        np.empty((nodes, cells), np.float64),
        np.empty(cells, np.uint32),
        np.empty((_SLOTS, cells, 2), np.uint16),
        np.empty((_SLOTS, 2), np.int32),
    )


def _compiled(function: Callable[..., Any], **options: Any) -> Any:
    if sys.platform == "emscripten":  # which has no numba. The page brings its own: solver.ts
        return getattr(importlib.import_module("solver_kernel"), function.__name__, None)
    import numba

    try:
        return numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function)
    except RuntimeError:  # nowhere to keep the compiled code
        return numba.njit(nogil=True, error_model="numpy", **options)(function)


def _inner(function: Callable[..., Any]) -> Any:
    """For what allocates nothing. Counting references to arrays that threads share is slow."""
    return _compiled(function, _nrt=False)


@_inner
def _ones(bits: int) -> int:
    found = 0
    while bits:
        bits &= bits - 1
        found += 1
    return found


@_inner
def _read_script(g: Graphs, script: int, tile: Any, out: Any) -> None:
    strides, lanes = g.scripts[script], len(tile)
    for lane in range(lanes):
        start = strides[0] + tile[lane, MINE] * strides[1] + tile[lane, ITS] * strides[2]
        cell = lane
        for my_purse in range(g.pays.shape[2] // g.its_purses):
            for its_purse in range(g.its_purses):
                out[cell] = g.bits[start + my_purse * strides[3] + its_purse * strides[4]]
                cell += lanes


@_inner
def _route(g: Graphs, node: int, tile: Any, room: _Room) -> int:
    """The slot with this node's route, or -1 if its script leaves something to chance."""
    script, who, spends = g.nodes[node, SCRIPT], g.nodes[node, WHO], g.nodes[node, KIND] == SPEND
    key, slot, lanes = 4 * script + 2 * who + spends + 1, script % _SLOTS, len(tile)
    if room.routed[slot, 0] != key:
        _read_script(g, script, tile, room.picks)
        room.routed[slot, 0], room.routed[slot, 1] = key, False
        for pair in range(g.pays.shape[2]):
            for lane in range(lanes):
                bits = room.picks[pair * lanes + lane]
                if bits == 0 or bits & (bits - 1):
                    return -1
                option = _ones(bits - 1)
                room.routes[slot, pair * lanes + lane, 0] = option
                room.routes[slot, pair * lanes + lane, 1] = (
                    g.pays[who, option * spends, pair] * lanes + lane
                )
        room.routed[slot, 1] = True
    return slot if room.routed[slot, 1] else -1


@_inner
def _evaluate(
    g: Graphs, first: int, last: int, tile: Any, later: Any, payoff: Any, room: _Room
) -> None:
    """Fill room.value for one action's nodes in one tile."""
    value, nodes, children, after, taken = room.value, g.nodes, g.children, g.after, g.consequences
    lanes, pairs = np.uint64(len(tile)), np.uint64(g.pays.shape[2])
    cells = lanes * pairs
    p0, p1, p2, p3, p4 = g.dice[0], g.dice[1], g.dice[2], g.dice[3], g.dice[4]
    room.routed[:, 0] = 0
    for node in range(first, last + 1):
        out, kind, start = value[node - first], nodes[node, KIND], nodes[node, FIRST]
        if kind in (LEAF, END):
            my_hit, its_hit = nodes[node, MY_HIT], nodes[node, ITS_HIT]
            for lane in range(lanes):
                mine, its = tile[lane, MINE], tile[lane, ITS]
                my_hull, its_hull = after[ME, mine, my_hit], after[ENEMY, its, its_hit]
                if kind == END or my_hull < 0 or its_hull < 0:
                    end = g.ends[nodes[node, WHO], my_hull + 1, its_hull + 1]
                    for pair in range(pairs):
                        out[pair * lanes + lane] = payoff[np.uint32(end + g.offsets[pair])]
                    continue
                earned = g.earns[
                    nodes[node, MY_BOOSTS] + taken[ENEMY, its, its_hit],
                    nodes[node, ITS_BOOSTS] + taken[ME, mine, my_hit],
                ]
                next_ = later[nodes[node, CLOSE], nodes[node, HOLDER], my_hull, its_hull]
                for pair in range(pairs):
                    out[pair * lanes + lane] = next_[np.uint32(earned[pair])]
        elif kind == ROLL:
            faces = children[start : start + 9]
            c0, c1, c2 = value[faces[0] - first], value[faces[1] - first], value[faces[2] - first]
            c3, c4, c5 = value[faces[3] - first], value[faces[4] - first], value[faces[5] - first]
            c6, c7, c8 = value[faces[6] - first], value[faces[7] - first], value[faces[8] - first]
            for n in range(cells):
                out[n] = (
                    p0 * (c0[n] + c8[n])
                    + p1 * (c1[n] + c7[n])
                    + p2 * (c2[n] + c6[n])
                    + p3 * (c3[n] + c5[n])
                    + p4 * c4[n]
                )
        elif nodes[node, SCRIPT] == UNSCRIPTED:
            who, child = nodes[node, WHO], value[children[start] - first]
            if nodes[node, LEAST]:
                for n in range(cells):
                    out[n] = -BARRED if who == ME else BARRED
            else:
                for n in range(cells):
                    out[n] = child[n]
            for option in range(1, nodes[node, COUNT]):
                child = value[children[start + option] - first]
                runs = g.runs[who, option * (kind == SPEND)]
                for run in range(len(runs)):
                    own, paid = runs[run, 0] * lanes, runs[run, 1] * lanes
                    if who == ME:
                        for n in range(runs[run, 2] * lanes):
                            best, other = out[own + n], child[paid + n]
                            out[own + n] = other if other > best else best
                    else:
                        for n in range(runs[run, 2] * lanes):
                            best, other = out[own + n], child[paid + n]
                            out[own + n] = other if other < best else best
                    if runs[run, 2] == 0:
                        break
        else:
            _scripted(g, node, first, tile, room)


@_inner
def _scripted(g: Graphs, node: int, first: int, tile: Any, room: _Room) -> None:
    """The value of a script's answer, or the mean over those that it may give."""
    start, who, spends = g.nodes[node, FIRST], g.nodes[node, WHO], g.nodes[node, KIND] == SPEND
    slot, value, children = _route(g, node, tile, room), room.value, g.children
    if slot >= 0:
        out, route = value[node - first], room.routes[slot]
        for n in range(np.uint64(len(tile) * g.pays.shape[2])):
            out[n] = value[np.uint32(children[np.uint32(start + route[n, 0])] - first), route[n, 1]]
        return
    _read_script(g, g.nodes[node, SCRIPT], tile, room.picks)
    for pair in range(g.pays.shape[2]):
        for lane in range(len(tile)):
            summed, bits = 0.0, room.picks[pair * len(tile) + lane]
            for option in range(g.nodes[node, COUNT]):
                if bits >> option & 1:
                    paid = g.pays[who, option * spends, pair] * len(tile) + lane
                    summed += value[children[start + option] - first, paid]
            value[node - first, pair * len(tile) + lane] = summed / _ones(bits)


@_inner
def _best(g: Graphs, node: int, first: int, pair: int, lane: int, lanes: int, value: Any) -> int:
    """The first option that is as good as any."""
    who, spends = g.nodes[node, WHO], g.nodes[node, KIND] == SPEND
    best = value[node - first, pair * lanes + lane]
    for option in range(g.nodes[node, LEAST], g.nodes[node, COUNT]):
        paid, child = g.pays[who, option * spends, pair], g.children[g.nodes[node, FIRST] + option]
        if paid >= 0 and abs(value[child - first, paid * lanes + lane] - best) <= TIE:
            return option
    return int(g.nodes[node, LEAST])


@_inner
def _read_acts(g: Graphs, tile: Any, acts: Any) -> None:
    """For each kind of help, a bit for each action that may be taken."""
    scripts = g.acting[:, tile[0, RANGE], tile[0, HAND]]
    for help_ in range(len(scripts)):
        if help_ and scripts[help_] == scripts[0]:
            for cell in range(acts.shape[1]):
                acts[help_, cell] = acts[0, cell]
        else:
            _read_script(g, np.int64(scripts[help_]), tile, acts[help_])


@_inner
def _any_of(acts: Any, cells: int) -> int:
    found = 0
    for help_ in range(len(acts)):
        for cell in range(cells):
            found |= acts[help_, cell]
    return found


@_inner
def _decide(
    free: bool, wanted: int, acts: Any, worth: Any, cells: int, best: Any, picks: Any
) -> None:
    """In each cell: the best action's worth, or the mean of a script's; and the first that has it."""
    for cell in range(cells):
        best[cell], picks[cell] = -np.inf if free else 0.0, 0
    for action in range(len(worth)):
        own, bit = worth[action], np.uint32(1 << action)
        if wanted & bit and free:
            for cell in range(cells):
                best[cell] = (
                    own[cell] if (acts[cell] & bit != 0) & (own[cell] > best[cell]) else best[cell]
                )
        elif wanted & bit:
            for cell in range(cells):
                if acts[cell] & bit:
                    best[cell] += own[cell] / _ones(acts[cell])
    for action in range(len(worth) - 1, -1, -1):
        own, bit = worth[action], np.uint32(1 << action)
        for cell in range(cells if wanted & bit else 0):
            is_best = (acts[cell] & bit != 0) & (own[cell] >= best[cell] - TIE)
            picks[cell] = action if is_best else picks[cell]


@_compiled
def backward(
    g: Graphs,
    room: _Room,
    blocks: Any,
    tiles: Any,
    later: Any,
    payoff: Any,
    now: Any,
    chosen: Any,
    ties: Any,
) -> None:
    """The value of each state in these tiles, and the action that `optimal` takes.

    Unless it is empty, `ties` gets a bit for each best action in [0], and for each legal one in [1].
    """
    actions, pairs, helps = g.spans.shape[1], g.pays.shape[2], len(g.acting)
    worth = np.zeros((helps, actions, len(room.picks)), np.float64)
    acts, best = np.zeros((helps, len(room.picks)), np.uint32), np.zeros_like(worth[0, 0])
    picks = np.zeros(len(room.picks), np.int8)
    for number in range(len(tiles)):
        tile = blocks[tiles[number, 0] : tiles[number, 1]]
        close, holder, lanes = tile[0, RANGE], tile[0, HAND], len(tile)
        spans = g.spans[g.program[close, holder, tile[0, MINE], tile[0, ITS]]]
        _read_acts(g, tile, acts)
        wanted = _any_of(acts, pairs * lanes)
        for action in range(actions):
            if wanted >> action & 1:
                first, last = np.int64(spans[action, 0]), np.int64(spans[action, 1])
                _evaluate(g, first, last, tile, later, payoff, room)
                for help_ in range(helps):
                    root, own = (
                        room.value[spans[action, ROOTS + help_] - first],
                        worth[help_, action],
                    )
                    for cell in range(pairs * lanes):
                        own[cell] = root[cell]
        for help_ in range(helps):
            _decide(g.free, wanted, acts[help_], worth[help_], pairs * lanes, best, picks)
            for lane in range(lanes):
                block = help_ * len(g.program) + close, holder, tile[lane, MINE], tile[lane, ITS]
                values, choices = now[block], chosen[block]
                for pair in range(pairs):
                    values[pair], choices[pair] = (
                        best[pair * lanes + lane],
                        picks[pair * lanes + lane],
                    )
                for pair in range(pairs if len(ties) else 0):
                    open_ = ties[1][block][pair] = acts[help_, pair * lanes + lane]
                    for action in range(actions):
                        tied = worth[help_, action, pair * lanes + lane] >= values[pair] - TIE
                        ties[0][block][pair] |= open_ & tied << action


@_inner
def _push(
    g: Graphs,
    first: int,
    last: int,
    tile: Any,
    lane: int,
    room: _Room,
    mass: Any,
    onward: Any,
    ended: Any,
) -> None:
    """Carry one block's odds at an action's roots down to the next states, leaving `mass` at zero."""
    nodes, children, after, taken = g.nodes, g.children, g.after, g.consequences
    mine, its, pairs = tile[lane, MINE], tile[lane, ITS], mass.shape[1]
    for node in range(last, first - 1, -1):
        row, kind, start = node - first, nodes[node, KIND], nodes[node, FIRST]
        here = 0.0
        for pair in range(pairs):
            here += mass[row, pair]
        if here == 0:
            continue
        if kind in (LEAF, END):
            my_hit, its_hit = nodes[node, MY_HIT], nodes[node, ITS_HIT]
            my_hull, its_hull = after[ME, mine, my_hit], after[ENEMY, its, its_hit]
            if kind == END or my_hull < 0 or its_hull < 0:
                ended[g.ends[nodes[node, WHO], my_hull + 1, its_hull + 1]] += here
            else:
                earned = g.earns[
                    nodes[node, MY_BOOSTS] + taken[ENEMY, its, its_hit],
                    nodes[node, ITS_BOOSTS] + taken[ME, mine, my_hit],
                ]
                next_ = onward[nodes[node, CLOSE], nodes[node, HOLDER], my_hull, its_hull]
                for pair in range(pairs):
                    next_[earned[pair]] += mass[row, pair]
        elif kind == ROLL:
            for face in range(9):
                child, chance = np.uint32(children[start + face] - first), g.dice[face]
                for pair in range(pairs):
                    mass[child, pair] += chance * mass[row, pair]
        else:
            who, script = nodes[node, WHO], nodes[node, SCRIPT]
            if script != UNSCRIPTED:
                _read_script(g, script, tile[lane : lane + 1], room.picks)
            for pair in range(pairs):
                if mass[row, pair] == 0:
                    continue
                bits = (
                    1 << _best(g, node, first, pair, lane, len(tile), room.value)
                    if script == UNSCRIPTED
                    else room.picks[pair]
                )
                share = mass[row, pair] / _ones(bits)
                for option in range(nodes[node, COUNT]):
                    if bits >> option & 1:
                        paid = g.pays[who, option * (kind == SPEND), pair]
                        mass[children[start + option] - first, paid] += share
        for pair in range(pairs):
            mass[row, pair] = 0


@_compiled
def forward(
    g: Graphs,
    room: _Room,
    blocks: Any,
    tiles: Any,
    odds: Any,
    later: Any,
    payoff: Any,
    chosen: Any,
    solved: bool,
    onward: Any,
    ended: Any,
) -> int:
    """Play one phase from these odds of each state. Returns a position with no action, or -1."""
    actions, pairs, helps = g.spans.shape[1], g.pays.shape[2], len(g.acting)
    mass = np.zeros((len(room.value), pairs), np.float64)
    acts = np.zeros((helps, len(room.picks)), np.uint32)
    for number in range(len(tiles)):
        tile = blocks[tiles[number, 0] : tiles[number, 1]]
        close, holder, lanes = tile[0, RANGE], tile[0, HAND], len(tile)
        spans = g.spans[g.program[close, holder, tile[0, MINE], tile[0, ITS]]]
        _read_acts(g, tile, acts)
        for help_ in range(helps):
            for lane in range(lanes):
                block = help_ * len(g.program) + close, holder, tile[lane, MINE], tile[lane, ITS]
                here, choices = odds[block], chosen[block]
                for pair in range(pairs):
                    cell = help_, pair * lanes + lane
                    if here[pair] == 0:
                        acts[cell] = 0
                    elif g.free:
                        acts[cell] = 1 << choices[pair]
                    elif not acts[cell]:
                        return int(3 * close + holder)
        wanted = _any_of(acts, pairs * lanes)
        for action in range(actions):
            if not wanted >> action & 1:
                continue
            first, last = np.int64(spans[action, 0]), np.int64(spans[action, 1])
            if solved:
                _evaluate(g, first, last, tile, later, payoff, room)
            for lane in range(lanes):
                taken = False
                for help_ in range(helps):
                    copy, root = (
                        help_ * len(g.program) + close,
                        spans[action, ROOTS + help_] - first,
                    )
                    here = odds[copy, holder, tile[lane, MINE], tile[lane, ITS]]
                    for pair in range(pairs):
                        open_ = acts[help_, pair * lanes + lane]
                        if open_ >> action & 1:
                            mass[root, pair] += here[pair] / _ones(open_)
                            taken = True
                if taken:
                    _push(g, first, last, tile, lane, room, mass, onward, ended)
    return -1


@_inner
def answer(
    g: Graphs,
    room: _Room,
    blocks: Any,
    tiles: Any,
    later: Any,
    payoff: Any,
    action: int,
    asks: Any,
    out: Any,
) -> None:
    """The best option for each (block's number, node, pair) of an action, in the order of the blocks.

    Where the node is -1, `out` is left alone.
    """
    row = 0
    for number in range(len(tiles)):
        tile, begun, last = blocks[tiles[number, 0] : tiles[number, 1]], row, -1
        program = g.program[tile[0, RANGE], tile[0, HAND], tile[0, MINE], tile[0, ITS]]
        while row < len(asks) and asks[row, 0] < tiles[number, 1]:
            last = max(last, asks[row, 1])
            row += 1
        first = np.int64(g.spans[program, action, 0])
        if last >= 0:
            _evaluate(g, first, last, tile, later, payoff, room)
        for n in range(begun, row):
            lane = asks[n, 0] - tiles[number, 0]
            if asks[n, 1] >= 0:
                out[n] = _best(g, asks[n, 1], first, asks[n, 2], lane, len(tile), room.value)
