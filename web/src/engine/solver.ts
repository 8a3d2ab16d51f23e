/**
 * `backward` and `answer` of sim/fate/solver/kernel.py, for a Python that has no numba.
 *
 * That file explains them. Sums here keep its order, so that both give the very same numbers.
 */

import type { PyBuffer, PyProxy } from "pyodide/ffi";

const TIE = 1e-12;
const [LEAF, END, ROLL, SPEND] = [0, 1, 2, 4];
const [ME, UNSCRIPTED] = [0, -1];
const [RANGE, HAND, MINE, ITS, BLOCK] = [0, 1, 2, 3, 4]; // a block's columns, and their number
const [KIND, FIRST, COUNT, WHO, SCRIPT, CLOSE, HOLDER] = [0, 1, 2, 3, 4, 5, 6];
const [LEAST, BARRED, ROOTS] = [CLOSE, 2, 2];
const [MY_HIT, ITS_HIT, MY_BOOSTS, ITS_BOOSTS, NODE] = [7, 8, 9, 10, 11];

/** A typed array. The graph keeps every index in bounds, which `number` would have us check. */
// biome-ignore lint/suspicious/noExplicitAny: see above
type Numbers = { length: number; [index: number]: any };
type Lent = { data: Numbers; shape: Numbers };
type Lend = (array: PyProxy) => Lent;

/** Python's memory is used in place, which is safe as no Python runs meanwhile. */
function borrowing(work: (lend: Lend) => void): void {
  const returns: (() => void)[] = [];
  const lend: Lend = (array) => {
    const view = (array as PyBuffer).getBuffer();
    returns.push(() => view.release());
    if (!view.c_contiguous) throw new Error("the solver's arrays must be in C order");
    return { data: view.data as Numbers, shape: view.shape };
  };
  try {
    work(lend);
  } finally {
    for (const each of returns) each();
  }
}

function ones(bits: number): number {
  let found = 0;
  for (let left = bits; left; left &= left - 1) found++;
  return found;
}

const GRAPHS = [
  ...["nodes", "children", "program", "spans", "scripts", "bits", "acting", "after"],
  ...["consequences", "pays", "earns", "runs", "dice", "ends", "offsets"],
] as const;

/** One turn's graphs, and the tile that is being worked on. */
class Walk {
  readonly g: Record<(typeof GRAPHS)[number], Lent>;
  readonly value: Numbers;
  readonly picks: Numbers;
  readonly width: number; // of a row of `value`
  readonly pairs: number;
  readonly itsPurses: number;
  readonly blocks: Numbers;
  readonly later: Numbers;
  readonly payoff: Numbers;
  tile = 0; // where its first block begins
  lanes = 0;

  constructor(lend: Lend, g: PyProxy, room: PyProxy, given: [PyProxy, PyProxy, PyProxy]) {
    const field = (owner: PyProxy, name: string) => {
      const array: PyProxy = owner[name];
      const lent = lend(array);
      array.destroy();
      return lent;
    };
    this.g = Object.fromEntries(GRAPHS.map((name) => [name, field(g, name)])) as Walk["g"];
    const value = field(room, "value");
    this.value = value.data;
    this.width = value.shape[1];
    this.picks = new Uint32Array(this.width);
    this.pairs = this.g.pays.shape[2];
    this.itsPurses = g.its_purses;
    this.blocks = lend(given[0]).data;
    this.later = lend(given[1]).data;
    this.payoff = lend(given[2]).data;
  }

  /** A block's place among all blocks, and that of its states when times `pairs`. */
  place(close: number, holder: number, mine: number, its: number): number {
    const { shape } = this.g.program;
    return ((close * shape[1] + holder) * shape[2] + mine) * shape[3] + its;
  }

  placeOf(lane: number): number {
    const { blocks } = this;
    const at = this.tile + lane * BLOCK;
    return this.place(blocks[at + RANGE], blocks[at + HAND], blocks[at + MINE], blocks[at + ITS]);
  }

  /** Gives where the spans of its program begin. */
  moveTo(tiles: Numbers, number: number): number {
    this.tile = tiles[2 * number] * BLOCK;
    this.lanes = tiles[2 * number + 1] - tiles[2 * number];
    return this.g.program.data[this.placeOf(0)] * this.g.spans.shape[1] * this.g.spans.shape[2];
  }

  /** The pair of purses after an option, or -1. */
  paid(node: number, option: number, pair: number): number {
    const { nodes, pays } = this.g;
    const spent = nodes.data[node * NODE + KIND] === SPEND ? option : 0;
    return pays.data[(nodes.data[node * NODE + WHO] * pays.shape[1] + spent) * this.pairs + pair];
  }

  /** Where the values of a node's child begin. */
  child(node: number, option: number, first: number): number {
    const { nodes, children } = this.g;
    return (children.data[nodes.data[node * NODE + FIRST] + option] - first) * this.width;
  }

  readScript(script: number, out: Numbers): void {
    const { blocks, lanes, itsPurses } = this;
    const [strides, bits, row] = [this.g.scripts.data, this.g.bits.data, 5 * script];
    for (let lane = 0, at = this.tile; lane < lanes; lane++, at += BLOCK) {
      const hulls = blocks[at + MINE] * strides[row + 1] + blocks[at + ITS] * strides[row + 2];
      for (let mine = 0, cell = lane; mine * itsPurses < this.pairs; mine++) {
        const start = strides[row] + hulls + mine * strides[row + 3];
        for (let its = 0; its < itsPurses; its++, cell += lanes) {
          out[cell] = bits[start + its * strides[row + 4]];
        }
      }
    }
  }

  evaluate(first: number, last: number): void {
    const nodes = this.g.nodes.data;
    for (let node = first; node <= last; node++) {
      const kind = nodes[node * NODE + KIND];
      const out = (node - first) * this.width;
      if (kind === LEAF || kind === END) this.leaf(node * NODE, out);
      else if (kind === ROLL) this.roll(node, first, out);
      else if (nodes[node * NODE + SCRIPT] === UNSCRIPTED) this.choose(node, first, out);
      else this.follow(node, first, out);
    }
  }

  leaf(row: number, out: number): void {
    const { g, value, later, blocks, lanes, pairs } = this;
    const nodes = g.nodes.data;
    const after = g.after.data;
    const taken = g.consequences.data;
    const earns = g.earns.data;
    const hits = g.after.shape[2];
    for (let lane = 0, at = this.tile; lane < lanes; lane++, at += BLOCK) {
      const mine = blocks[at + MINE] * hits + nodes[row + MY_HIT];
      const its = (g.after.shape[1] + blocks[at + ITS]) * hits + nodes[row + ITS_HIT];
      let cell = out + lane;
      if (nodes[row + KIND] === END || after[mine] < 0 || after[its] < 0) {
        const how = nodes[row + WHO] * g.ends.shape[1] + after[mine] + 1;
        const end = g.ends.data[how * g.ends.shape[2] + after[its] + 1];
        for (let pair = 0; pair < pairs; pair++, cell += lanes) {
          value[cell] = this.payoff[end + g.offsets.data[pair]];
        }
        continue;
      }
      const myGain = nodes[row + MY_BOOSTS] + taken[its];
      const earned = (myGain * g.earns.shape[1] + nodes[row + ITS_BOOSTS] + taken[mine]) * pairs;
      const next = this.place(nodes[row + CLOSE], nodes[row + HOLDER], after[mine], after[its]);
      for (let pair = 0, start = next * pairs; pair < pairs; pair++, cell += lanes) {
        value[cell] = later[start + earns[earned + pair]];
      }
    }
  }

  roll(node: number, first: number, out: number): void {
    const { value: v, lanes, pairs } = this;
    const odds = this.g.dice.data;
    const [p0, p1, p2, p3, p4] = [odds[0], odds[1], odds[2], odds[3], odds[4]];
    const face = (n: number) => this.child(node, n, first);
    const [c0, c1, c2, c3, c4] = [face(0), face(1), face(2), face(3), face(4)];
    const [c5, c6, c7, c8] = [face(5), face(6), face(7), face(8)];
    for (let n = 0, cells = lanes * pairs; n < cells; n++) {
      v[out + n] =
        p0 * (v[c0 + n] + v[c8 + n]) +
        p1 * (v[c1 + n] + v[c7 + n]) +
        p2 * (v[c2 + n] + v[c6 + n]) +
        p3 * (v[c3 + n] + v[c5 + n]) +
        p4 * v[c4 + n];
    }
  }

  choose(node: number, first: number, out: number): void {
    const { value, lanes } = this;
    const nodes = this.g.nodes.data;
    const { data: runs, shape } = this.g.runs;
    const who = nodes[node * NODE + WHO];
    const spends = nodes[node * NODE + KIND] === SPEND;
    const eldest = this.child(node, 0, first);
    const [row, cells] = [value as Float64Array, lanes * this.pairs];
    if (nodes[node * NODE + LEAST]) row.fill(who === ME ? -BARRED : BARRED, out, out + cells);
    else row.copyWithin(out, eldest, eldest + cells);
    for (let option = 1; option < nodes[node * NODE + COUNT]; option++) {
      const child = this.child(node, option, first);
      let run = (who * shape[1] + (spends ? option : 0)) * shape[2] * 3;
      for (const stop = run + shape[2] * 3; run < stop && runs[run + 2]; run += 3) {
        let own = out + runs[run] * lanes;
        let paid = child + runs[run + 1] * lanes;
        const end = own + runs[run + 2] * lanes;
        if (who === ME) {
          for (; own < end; own++, paid++) if (value[paid] > value[own]) value[own] = value[paid];
        } else {
          for (; own < end; own++, paid++) if (value[paid] < value[own]) value[own] = value[paid];
        }
      }
    }
  }

  /** The mean over the answers that a script may give. */
  follow(node: number, first: number, out: number): void {
    const { value, lanes, picks } = this;
    this.readScript(this.g.nodes.data[node * NODE + SCRIPT], picks);
    for (let pair = 0, cell = 0; pair < this.pairs; pair++) {
      for (let lane = 0; lane < lanes; lane++, cell++) {
        let summed = 0;
        for (let left = picks[cell]; left; left &= left - 1) {
          const option = 31 - Math.clz32(left & -left);
          const paid = this.paid(node, option, pair) * lanes + lane;
          summed += value[this.child(node, option, first) + paid];
        }
        value[out + cell] = summed / ones(picks[cell]);
      }
    }
  }

  /** The first option that is as good as any. */
  best(node: number, first: number, pair: number, lane: number): number {
    const { value, lanes } = this;
    const best = value[(node - first) * this.width + pair * lanes + lane];
    const least = this.g.nodes.data[node * NODE + LEAST];
    for (let option = least; option < this.g.nodes.data[node * NODE + COUNT]; option++) {
      const paid = this.paid(node, option, pair);
      const cell = this.child(node, option, first) + paid * lanes + lane;
      if (paid >= 0 && Math.abs(value[cell] - best) <= TIE) return option;
    }
    return least;
  }
}

type Solved = { now: Numbers; chosen: Numbers; ties: Numbers };
/** For one kind of help: where its copy of the states begins, and each action's bit and worth. */
type Help = { copy: number; acts: Numbers; worth: Numbers };

/** The value of each state in the tile, from the worth of each action that is open in it. */
function decide(walk: Walk, free: boolean, { copy, acts, worth }: Help, to: Solved) {
  const { lanes, pairs, width } = walk;
  const { now, chosen, ties } = to;
  const actions = worth.length / width;
  for (let lane = 0; lane < lanes; lane++) {
    let state = copy + walk.placeOf(lane) * pairs;
    for (let cell = lane; cell < pairs * lanes; cell += lanes, state++) {
      const open = acts[cell];
      let best = free ? -Infinity : 0;
      for (let action = 0; action < actions; action++) {
        if (!((open >>> action) & 1)) continue;
        const own = worth[action * width + cell];
        best = free ? Math.max(best, own) : best + own / ones(open);
      }
      now[state] = best;
      for (let action = actions - 1; action >= 0; action--) {
        if (!((open >>> action) & 1 && worth[action * width + cell] >= best - TIE)) continue;
        chosen[state] = action;
        if (!ties.length) continue;
        ties[state] |= 1 << action;
        ties[now.length + state] = open;
      }
    }
  }
}

type Given = [PyProxy, PyProxy, PyProxy, PyProxy, PyProxy, PyProxy];

function backward(...given: [...Given, PyProxy, PyProxy, PyProxy]): void {
  const [g, room, blocks, tiling, later, payoff, now, chosen, ties] = given;
  borrowing((lend) => {
    const walk = new Walk(lend, g, room, [blocks, later, payoff]);
    const to = { now: lend(now).data, chosen: lend(chosen).data, ties: lend(ties).data };
    const { width, g: graphs } = walk;
    const [tiles, spans, actions] = [lend(tiling).data, graphs.spans.data, graphs.spans.shape[1]];
    const [kinds, ranges, holders] = Array.from(graphs.acting.shape);
    const helps = Array.from({ length: kinds }, (_, kind) => ({
      copy: (kind * to.now.length) / kinds,
      acts: new Uint32Array(width) as Numbers,
      worth: new Float64Array(actions * width),
    }));
    const free: boolean = g.free;
    for (let number = 0; 2 * number < tiles.length; number++) {
      const span = walk.moveTo(tiles, number);
      const position = walk.blocks[walk.tile + RANGE] * holders + walk.blocks[walk.tile + HAND];
      const cells = walk.pairs * walk.lanes;
      let wanted = 0;
      for (const [kind, { acts }] of helps.entries()) {
        walk.readScript(graphs.acting.data[kind * ranges * holders + position], acts);
        for (let cell = 0; cell < cells; cell++) wanted |= acts[cell];
      }
      for (let action = 0; action < actions; action++) {
        if (!((wanted >>> action) & 1)) continue;
        const own = span + (ROOTS + kinds) * action;
        walk.evaluate(spans[own], spans[own + 1]);
        for (const [kind, { worth }] of helps.entries()) {
          const start = (spans[own + ROOTS + kind] - spans[own]) * width;
          worth.set((walk.value as Float64Array).subarray(start, start + cells), action * width);
        }
      }
      for (const help of helps) decide(walk, free, help, to);
    }
  });
}

function answer(...given: [...Given, number, PyProxy, PyProxy]): void {
  const [g, room, blocks, tiling, later, payoff, action, asked, found] = given;
  borrowing((lend) => {
    const walk = new Walk(lend, g, room, [blocks, later, payoff]);
    const [tiles, asks, out] = [lend(tiling).data, lend(asked).data, lend(found).data];
    for (let number = 0, row = 0; 2 * number < tiles.length; number++) {
      const { spans } = walk.g;
      const first = spans.data[walk.moveTo(tiles, number) + spans.shape[2] * action];
      const begun = row;
      let last = -1;
      for (; row < out.length && asks[3 * row] < tiles[2 * number + 1]; row++) {
        last = Math.max(last, asks[3 * row + 1]);
      }
      if (last >= 0) walk.evaluate(first, last);
      for (let n = begun; n < row; n++) {
        const [lane, node] = [asks[3 * n] - tiles[2 * number], asks[3 * n + 1]];
        if (node >= 0) out[n] = walk.best(node, first, asks[3 * n + 2], lane);
      }
    }
  });
}

export const solverKernel = { backward, answer };
