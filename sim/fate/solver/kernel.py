"""The compiled walks over a turn's graphs: values backwards, odds forwards, and single decisions.

A block is one range, upper hand and pair of hulls, a ship's tracks being part of its hull. Within it,
a node has a value for each pair of purses. Values are the mover's: it maximises them, and the enemy
minimises. A leaf's range also says which copy of the states it leads to, where steps follow an action.

numba bakes constants into its cache, and compiles again only when this file changes. So this file
imports nothing of ours: what it needs is defined here or passed in.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numba
import numpy as np

TIE = 1e-12  # options this close are equal, and the first of them is taken
LEAF, END, ROLL, CHOOSE, SPEND = range(5)
ME, ENEMY = range(2)
UNSCRIPTED = -1
_SLOTS = 64
SUNK, I_FLEE, I_CONCEDE, IT_CONCEDES = range(4)  # how a ship leaves
# Columns of a node: its kind and its children; then who decides and by what script, or for a
# leaf the new range and upper hand, the hits and the boosts. An END says in WHO how.
KIND, FIRST, COUNT, WHO, SCRIPT, CLOSE, HOLDER, MY_HIT, ITS_HIT, MY_BOOSTS, ITS_BOOSTS = range(11)


class Graphs(NamedTuple):
    """A turn, as the arrays that the kernel reads."""

    nodes: Any
    children: Any
    program: Any  # [range, upper hand, my hull, its hull]
    spans: Any  # [program, action]: its first node and its last, the root; -1 if it is not legal
    scripts: Any  # [script]: where its bits begin in `bits`, and their four strides
    bits: Any
    acting: (
        Any  # [range, upper hand]: the script that picks the action, or if `free` the legal ones
    )
    free: bool
    after: Any  # [who, hull, hit]: the next hull, or -1
    consequences: Any
    pays: Any  # [who, invokes, pair of purses]: the pair after spending, or -1
    earns: Any  # [my invokes, its invokes, pair of purses]
    its_purses: int
    dice: Any  # the odds of each total of 4dF, from -4 up
    ends: Any  # [how, my hull + 1, its hull + 1]: where in the payoffs it is, when a ship leaves


class _Room(NamedTuple):
    """One thread's scratch space. A route is a script's answers, decoded for the nodes that share it."""

    value: Any  # [node - first, pair]
    picks: Any
    routes: Any  # [slot, pair]: the option, and the pair after paying for it
    routed: Any  # [slot]: whose route it holds, and whether every answer is a single option
    runs: Any  # [who, invokes, n]: neighbours that pay alike: the first, what it becomes, how many


def _compiled(function: Callable[..., Any], **options: Any) -> Any:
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
def _read_script(
    scripts: Any, bits: Any, script: int, mine: int, its: int, its_purses: int, out: Any
) -> None:
    start = scripts[script, 0] + mine * scripts[script, 1] + its * scripts[script, 2]
    pair = 0
    for my_purse in range(len(out) // its_purses):
        for its_purse in range(its_purses):
            out[pair] = bits[start + my_purse * scripts[script, 3] + its_purse * scripts[script, 4]]
            pair += 1


@_inner
def _route(g: Graphs, node: int, mine: int, its: int, room: _Room) -> int:
    """The slot with this node's route, or -1 if its script leaves something to chance."""
    script, who, spends = g.nodes[node, SCRIPT], g.nodes[node, WHO], g.nodes[node, KIND] == SPEND
    start = g.scripts[script, 0] + mine * g.scripts[script, 1] + its * g.scripts[script, 2]
    key, slot = 4 * start + 2 * who + spends + 1, script % _SLOTS
    if room.routed[slot, 0] != key:
        _read_script(g.scripts, g.bits, script, mine, its, g.its_purses, room.picks)
        room.routed[slot, 0], room.routed[slot, 1] = key, True
        for pair in range(len(room.picks)):
            bits = room.picks[pair]
            if bits == 0 or bits & (bits - 1):
                room.routed[slot, 1] = False
                break
            option = _ones(bits - 1)
            room.routes[slot, pair, 0] = option
            room.routes[slot, pair, 1] = g.pays[who, option * spends, pair]
    return slot if room.routed[slot, 1] else -1


@_inner
def _evaluate(
    g: Graphs, first: int, last: int, mine: int, its: int, later: Any, payoff: Any, room: _Room
) -> None:
    """Fill room.value for one action's nodes in one block."""
    value, picks, routes, runs = room.value, room.picks, room.routes, room.runs
    nodes, children, pays, earns, after, taken = (
        g.nodes,
        g.children,
        g.pays,
        g.earns,
        g.after,
        g.consequences,
    )
    pairs = value.shape[1]
    p0, p1, p2, p3, p4 = g.dice[0], g.dice[1], g.dice[2], g.dice[3], g.dice[4]
    for node in range(first, last + 1):
        row, kind, start = node - first, nodes[node, KIND], nodes[node, FIRST]
        if kind == LEAF:
            my_hit, its_hit = nodes[node, MY_HIT], nodes[node, ITS_HIT]
            my_hull, its_hull = after[ME, mine, my_hit], after[ENEMY, its, its_hit]
            if my_hull < 0 or its_hull < 0:
                worth = payoff[g.ends[SUNK, my_hull + 1, its_hull + 1]]
                for pair in range(pairs):
                    value[row, pair] = worth
                continue
            my_gain = nodes[node, MY_BOOSTS] + taken[ENEMY, its, its_hit]
            its_gain = nodes[node, ITS_BOOSTS] + taken[ME, mine, my_hit]
            close, holder = nodes[node, CLOSE], nodes[node, HOLDER]
            for pair in range(pairs):
                value[row, pair] = later[
                    close, holder, my_hull, its_hull, np.uint32(earns[my_gain, its_gain, pair])
                ]
        elif kind == END:
            for pair in range(pairs):
                value[row, pair] = payoff[g.ends[nodes[node, WHO], mine + 1, its + 1]]
        elif kind == ROLL:
            c0, c1, c2 = (
                np.uint32(children[start] - first),
                np.uint32(children[start + 1] - first),
                np.uint32(children[start + 2] - first),
            )
            c3, c4, c5 = (
                np.uint32(children[start + 3] - first),
                np.uint32(children[start + 4] - first),
                np.uint32(children[start + 5] - first),
            )
            c6, c7, c8 = (
                np.uint32(children[start + 6] - first),
                np.uint32(children[start + 7] - first),
                np.uint32(children[start + 8] - first),
            )
            for pair in range(pairs):
                value[row, pair] = (
                    p0 * (value[c0, pair] + value[c8, pair])
                    + p1 * (value[c1, pair] + value[c7, pair])
                    + p2 * (value[c2, pair] + value[c6, pair])
                    + p3 * (value[c3, pair] + value[c5, pair])
                    + p4 * value[c4, pair]
                )
        elif nodes[node, SCRIPT] == UNSCRIPTED:
            who, child = nodes[node, WHO], np.uint32(children[start] - first)
            for pair in range(pairs):
                value[row, pair] = value[child, pair]
            for option in range(1, nodes[node, COUNT]):
                child, spent = np.uint32(children[start + option] - first), option * (kind == SPEND)
                for run in range(pairs):
                    own, paid = runs[who, spent, run, 0], runs[who, spent, run, 1]
                    length = runs[who, spent, run, 2]
                    if length == 0:
                        break
                    if who == ME:
                        for n in range(length):
                            best, other = value[row, own + n], value[child, paid + n]
                            value[row, own + n] = other if other > best else best
                    else:
                        for n in range(length):
                            best, other = value[row, own + n], value[child, paid + n]
                            value[row, own + n] = other if other < best else best
        else:
            slot = _route(g, node, mine, its, room)
            if slot >= 0:
                for pair in range(pairs):
                    child = np.uint32(children[np.uint32(start + routes[slot, pair, 0])] - first)
                    value[row, pair] = value[child, routes[slot, pair, 1]]
                continue
            who = nodes[node, WHO]
            _read_script(g.scripts, g.bits, nodes[node, SCRIPT], mine, its, g.its_purses, picks)
            for pair in range(pairs):
                summed, bits, option, ways = 0.0, picks[pair], 0, 0
                while bits:
                    if bits & 1:
                        summed += value[
                            children[start + option] - first,
                            pays[who, option * (kind == SPEND), pair],
                        ]
                        ways += 1
                    bits >>= 1
                    option += 1
                value[row, pair] = summed if ways == 1 else summed / ways


@_inner
def _best(
    nodes: Any, children: Any, pays: Any, node: int, first: int, pair: int, value: Any
) -> int:
    """The first option that is as good as any."""
    who, spends = nodes[node, WHO], nodes[node, KIND] == SPEND
    for option in range(nodes[node, COUNT]):
        paid = pays[who, option * spends, pair]
        if (
            paid >= 0
            and abs(
                value[children[nodes[node, FIRST] + option] - first, paid]
                - value[node - first, pair]
            )
            <= TIE
        ):
            return option
    return 0


@_compiled
def _runs(pays: Any) -> Any:
    """A run is compared several pairs at a time, which looking each one up would prevent."""
    runs = np.zeros((*pays.shape, 3), np.uint64)
    for who, spent in np.ndindex(pays.shape[:2]):
        run, paid = -1, pays[who, spent]
        for pair in range(len(paid)):
            if paid[pair] < 0:
                continue
            if pair == 0 or paid[pair - 1] < 0 or paid[pair] != paid[pair - 1] + 1:
                run += 1
                runs[who, spent, run, 0], runs[who, spent, run, 1] = pair, paid[pair]
            runs[who, spent, run, 2] += 1
    return runs


@_compiled
def _room(g: Graphs) -> _Room:
    nodes, pairs = (g.spans[:, :, 1] - g.spans[:, :, 0]).max() + 1, g.pays.shape[2]
    return _Room(
        np.zeros((nodes, pairs), np.float64),
        np.zeros(pairs, np.int64),
        np.zeros((_SLOTS, pairs, 2), np.uint16),
        np.zeros((_SLOTS, 2), np.int64),
        _runs(g.pays),
    )


@_compiled
def backward(
    g: Graphs, later: Any, payoff: Any, now: Any, chosen: Any, ties: Any, part: int, parts: int
) -> None:
    """The value of each state and the action that `optimal` takes, for every `parts`th block.

    Unless `ties` is empty it gets a bit for each best action, and 32 above those, for each legal one.
    """
    actions, pairs = g.spans.shape[1], g.pays.shape[2]
    room, worth = _room(g), np.zeros((actions, pairs), np.float64)
    for block, (close, holder, mine, its) in enumerate(np.ndindex(g.program.shape)):
        if block % parts != part:
            continue
        program, script = g.program[close, holder, mine, its], g.acting[close, holder]
        acts, wanted = np.zeros(pairs, np.int64), 0
        _read_script(g.scripts, g.bits, script, mine, its, g.its_purses, acts)
        for pair in range(pairs):
            wanted |= acts[pair]
        for action in range(actions):
            first, root = g.spans[program, action, 0], g.spans[program, action, 1]
            worth[action] = -np.inf
            if root >= 0 and wanted >> action & 1:
                _evaluate(g, np.int64(first), np.int64(root), mine, its, later, payoff, room)
                for pair in range(pairs):
                    worth[action, pair] = room.value[root - first, pair]
        for pair in range(pairs):
            best = -np.inf if g.free else 0.0
            for action in range(actions):
                if not acts[pair] >> action & 1:
                    worth[action, pair] = -np.inf
                elif g.free:
                    best = max(best, worth[action, pair])
                else:
                    best += worth[action, pair] / _ones(acts[pair])
            now[close, holder, mine, its, pair] = best
            for action in range(actions - 1, -1, -1):
                if worth[action, pair] >= best - TIE:
                    chosen[close, holder, mine, its, pair] = action
                    if len(ties):
                        ties[close, holder, mine, its, pair] |= 1 << action | acts[pair] << 32


@_inner
def _push(
    g: Graphs,
    first: int,
    root: int,
    mine: int,
    its: int,
    value: Any,
    mass: Any,
    picks: Any,
    onward: Any,
    ended: Any,
) -> None:
    """Carry the odds at an action's root down to the next states, leaving `mass` at zero."""
    nodes, children, pays, earns, after, taken = (
        g.nodes,
        g.children,
        g.pays,
        g.earns,
        g.after,
        g.consequences,
    )
    pairs = mass.shape[1]
    for node in range(root, first - 1, -1):
        row, kind, start = node - first, nodes[node, KIND], nodes[node, FIRST]
        here = 0.0
        for pair in range(pairs):
            here += mass[row, pair]
        if here == 0:
            continue
        if kind == END:
            ended[g.ends[nodes[node, WHO], mine + 1, its + 1]] += here
        elif kind == LEAF:
            my_hit, its_hit = nodes[node, MY_HIT], nodes[node, ITS_HIT]
            my_hull, its_hull = after[ME, mine, my_hit], after[ENEMY, its, its_hit]
            if my_hull < 0 or its_hull < 0:
                ended[g.ends[SUNK, my_hull + 1, its_hull + 1]] += here
            else:
                my_gain = nodes[node, MY_BOOSTS] + taken[ENEMY, its, its_hit]
                its_gain = nodes[node, ITS_BOOSTS] + taken[ME, mine, my_hit]
                close, holder = nodes[node, CLOSE], nodes[node, HOLDER]
                for pair in range(pairs):
                    onward[close, holder, my_hull, its_hull, earns[my_gain, its_gain, pair]] += (
                        mass[row, pair]
                    )
        elif kind == ROLL:
            for face in range(9):
                child, chance = np.uint32(children[start + face] - first), g.dice[face]
                for pair in range(pairs):
                    mass[child, pair] += chance * mass[row, pair]
        else:
            who, script = nodes[node, WHO], nodes[node, SCRIPT]
            if script != UNSCRIPTED:
                _read_script(g.scripts, g.bits, script, mine, its, g.its_purses, picks)
            for pair in range(pairs):
                if mass[row, pair] == 0:
                    continue
                bits = (
                    1 << _best(nodes, children, pays, node, first, pair, value)
                    if script == UNSCRIPTED
                    else picks[pair]
                )
                share = mass[row, pair] / _ones(bits)
                for option in range(nodes[node, COUNT]):
                    if bits >> option & 1:
                        mass[
                            children[start + option] - first,
                            pays[who, option * (kind == SPEND), pair],
                        ] += share
        for pair in range(pairs):
            mass[row, pair] = 0


@_compiled
def forward(
    g: Graphs,
    odds: Any,
    later: Any,
    payoff: Any,
    chosen: Any,
    solved: bool,
    onward: Any,
    ended: Any,
    part: int,
    parts: int,
) -> int:
    """Play one turn from these odds of each state. Returns a position with no action, or -1."""
    actions, pairs = g.spans.shape[1], g.pays.shape[2]
    room = _room(g)
    mass, acts = np.zeros_like(room.value), np.zeros(pairs, np.int64)
    for block, (close, holder, mine, its) in enumerate(np.ndindex(g.program.shape)):
        if block % parts != part:
            continue
        program, script, wanted = g.program[close, holder, mine, its], g.acting[close, holder], 0
        _read_script(g.scripts, g.bits, script, mine, its, g.its_purses, acts)
        for pair in range(pairs):
            if g.free:
                acts[pair] = 1 << chosen[close, holder, mine, its, pair]
            if odds[close, holder, mine, its, pair] > 0:
                if not acts[pair]:
                    return int(3 * close + holder)
                wanted |= acts[pair]
        for action in range(actions):
            if wanted >> action & 1:
                first, root = (
                    np.int64(g.spans[program, action, 0]),
                    np.int64(g.spans[program, action, 1]),
                )
                if solved:
                    _evaluate(g, first, root, mine, its, later, payoff, room)
                for pair in range(pairs):
                    if acts[pair] >> action & 1:
                        mass[root - first, pair] = odds[close, holder, mine, its, pair] / _ones(
                            acts[pair]
                        )
                _push(g, first, root, mine, its, room.value, mass, room.picks, onward, ended)
    return -1


@_compiled
def answer(g: Graphs, later: Any, payoff: Any, asks: Any, out: Any) -> None:
    """The best option for each (first node, my hull, its hull, node, pair), sorted last to first."""
    room = _room(g)
    for row in range(len(asks)):
        first, mine, its, node, pair = (
            asks[row, 0],
            asks[row, 1],
            asks[row, 2],
            asks[row, 3],
            asks[row, 4],
        )
        if (
            row == 0
            or first != asks[row - 1, 0]
            or mine != asks[row - 1, 1]
            or its != asks[row - 1, 2]
        ):
            _evaluate(g, first, node, mine, its, later, payoff, room)
        out[row] = _best(g.nodes, g.children, g.pays, node, first, pair, room.value)
